"""The Processes view, with real processes. Others may be at work too, so most steps filter."""
import os
import re
import subprocess
import sys
from contextlib import ExitStack

import pytest

from support.faults import build_mishaps
from support.recordings import SAMPLE, lines_of, write
from support.terminal import Terminal
from support.writers import MIB, writer

TAG = f"w{os.getpid() % 1000:03}"
BIG, SMALL = f"{TAG}z", f"{TAG}a"
# Moves about in one file and rests in another. A line of input closes both; a second ends it.
HOLDER = """
import select, sys
with open("/proc/self/comm", "w") as comm:
    comm.write(sys.argv[1])
with open(sys.argv[2], "wb", 0) as log, open(sys.argv[3], "rb", 0) as data:
    log.write(b"x")
    print(flush=True)
    while not select.select([0], [], [], 0.1)[0]:
        data.seek(1024 + (data.tell() - 1023) % 37)
input()
input()
"""


@pytest.fixture
def start(tmp_path):
    with ExitStack() as stack:
        yield lambda name, size: stack.enter_context(writer(name, tmp_path)).keep_writing(size)


def names(terminal):
    return re.findall(rf"^│ ({TAG}\w)", terminal.text(), re.M)


def test_filtering_sorting_and_pausing(start):
    start(BIG, MIB)
    start(SMALL, MIB // 16)
    with Terminal(size=(80, 24)) as terminal:
        terminal.wait_for("5 Processes")
        terminal.type(f"5/{TAG}q")
        terminal.wait_for(f"matches '{TAG}q'")
        terminal.keys("BSpace", "Enter")
        terminal.wait_until(lambda: names(terminal) == [BIG, SMALL], "the busiest first")
        assert re.search(r"\d [kM]B/s .* [kM]B", terminal.line_with(BIG))
        terminal.mouse(3, 1)
        terminal.wait_for("by name")
        assert names(terminal) == [SMALL, BIG]
        terminal.keys("I")
        terminal.wait_for("by name, inverted")
        assert names(terminal) == [BIG, SMALL]
        terminal.keys("s", "Space")
        held = terminal.wait_for("by pid", "PAUSED")
        start(f"{TAG}n", MIB)
        with Terminal() as witness:
            witness.wait_for("5 Processes")
            witness.type(f"5/{TAG}n")
            witness.wait_until(lambda: names(witness), "the newcomer")
        assert terminal.text() == held
        terminal.keys("Space")
        terminal.wait_for(f"{TAG}n")
        terminal.keys("Escape")
        terminal.wait_until_gone("Filter:")


def test_a_name_stays_text_and_keeps_the_columns(start):
    start(f"{TAG}\033[2J漢字", MIB)
    with Terminal(size=(80, 24)) as terminal:
        terminal.wait_for("5 Processes")
        terminal.type("5/漢")
        terminal.wait_for(f"{TAG}?[2J漢字")
        line = terminal.line_with(TAG)
        assert len(line) + 2 == 80 and line.endswith("│")


def test_a_click_in_the_overview_selects_the_process(tmp_path):
    rows = [{"pid": pid, "name": f"job-{pid}", "read_bytes_per_s": 1e9 / pid} for pid in (7, 8)]
    samples = [{"time_s": second, "unix_time_s": 1.7e9 + second, "interval_s": 1, "devices": [],
                "processes": rows} for second in range(1, 4)]
    with Terminal("replay", write(tmp_path / "file", [lines_of(SAMPLE)[0], *samples])) as terminal:
        terminal.click_on("job-8")
        terminal.wait_for("sorted by")
        terminal.keys("Enter")
        terminal.wait_for("Files of job-8, pid 8", "does not list open files")


def test_enter_lists_the_open_files_until_the_process_ends(tmp_path):
    moving = tmp_path / "b\033[2J漢.pak"
    moving.write_bytes(bytes(4096))
    with subprocess.Popen([sys.executable, "-c", HOLDER, f"{TAG}f", tmp_path / "a.log", moving],
                          bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL) as process, \
            Terminal(size=(80, 24)) as terminal:
        process.stdout.readline()
        terminal.wait_for("5 Processes")
        terminal.type(f"5/{TAG}f")
        terminal.wait_until(lambda: names(terminal), "the process")
        terminal.keys("Enter")
        assert "Files of" not in terminal.wait_for("Enter files")
        terminal.keys("Enter")
        screen = terminal.wait_for(f"Files of {TAG}f, pid {process.pid}", "▶ moving")
        assert re.search(r"▶ \S*/b\?\[2J漢\.pak .* read +4 KiB +25 % .*\n"
                         r".*/a\.log .* write +1 B +at end", screen)
        process.stdin.write(b"\n")
        terminal.wait_for("It has no files open.")
        process.stdin.write(b"\n")
        terminal.wait_for("This process has ended.")
        terminal.keys("Escape")
        terminal.wait_until_gone("Files of")


def test_a_list_of_files_that_hangs_does_not_hold_up_quitting(tmp_path):
    with writer(BIG, tmp_path) as idle, Terminal(
            prefix=[*build_mishaps(tmp_path), f"HANGING_LINK=/proc/{idle.pid}/fd/"]) as terminal:
        terminal.wait_for("5 Processes")
        terminal.type(f"5/{BIG}")
        terminal.wait_until(lambda: names(terminal), "the process")
        terminal.keys("Enter", "Enter")
        terminal.wait_for("does not answer")
        terminal.keys("q", "q")
        terminal.wait_until(lambda: terminal.status() == 0, "its end")


def test_the_empty_states(show):
    terminal = show()
    terminal.click_on("No process is seen to read or write.")
    terminal.wait_for("has read or written yet", "/ filter")
