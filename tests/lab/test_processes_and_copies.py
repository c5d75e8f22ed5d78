"""Whose processes can be seen, and what limits a real copy between two drives."""
import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from support.lab import command, need_tools
from support.terminal import Terminal
from support.watching import watching
from support.writers import MIB, rows_of, writer

HIDEPID = ["unshare", "--mount", "sh", "-c",
           'mount -t proc -o hidepid=2 proc /proc && exec "$@"', "sh"]


@pytest.mark.parametrize("mounting", [[], HIDEPID], ids=["plain", "hidepid"])
def test_a_user_sees_their_own_and_is_told_of_the_rest(loop_disk, ordinary_user, mounting):
    need_tools("unshare")
    folder = loop_disk().folder
    with writer("theirs", folder) as theirs, writer("mine", folder, ordinary_user) as mine, \
            watching(prefix=[*mounting, *ordinary_user]) as watch:
        theirs.keep_writing(MIB)
        mine.keep_writing(MIB)
        assert watch.until(lambda sample: rows_of(sample, mine.pid))["other_users_hidden"]
    assert not any(rows_of(sample, theirs.pid) for sample in watch.samples)


@contextmanager
def copying(source, destination, mebibytes):
    """Copies from the drive, not from RAM, over and over: other tests' traffic may hide a round."""
    file = source.folder / "file"
    command("dd", "if=/dev/zero", f"of={file}", "bs=4M", f"count={mebibytes // 4}", "oflag=direct")
    rounds = 'while dd if="$0" iflag=nocache count=0 status=none; do cp "$0" "$1"; sync "$1"; done'
    with Terminal("--all") as terminal:
        terminal.wait_for("Processes")
        with subprocess.Popen(["sh", "-c", rounds, file, destination.folder / "copy"],
                              start_new_session=True) as copier:
            try:
                yield terminal
            finally:
                os.killpg(copier.pid, signal.SIGKILL)


def test_what_is_left_in_ram_is_told_with_its_time(model_ssd):
    source, target = model_ssd(fast_mbs=2000, read_us=10), model_ssd(fast_mbs=25)
    words = r"Likely limit: writing out RAM.*?\s([\d.]+) MB [^,]*in RAM[^,]*, \D*(\d+) s"

    def is_told():
        found = re.search(words, terminal.text(), re.DOTALL)
        return found and int(found[2]) == pytest.approx(float(found[1]) / 25, abs=1.5)
    with copying(source, target, 140) as terminal:
        terminal.wait_until(is_told, "what is in RAM, and the time that 25 MB/s takes")


@pytest.mark.skipif(not os.path.exists("/proc/pressure/io"), reason="needs I/O pressure")
def test_a_slow_source_is_named(model_ssd):
    source, destination = model_ssd(fast_mbs=2000, read_us=20000), model_ssd(fast_mbs=2000)
    with copying(source, destination, 120) as terminal:
        terminal.wait_for(f"Likely limit: the source, {source.name}", "I/O pressure")


def test_a_copy_shows_its_file_its_drives_and_its_progress(model_ssd):
    source, target = model_ssd(fast_mbs=2000, read_us=20000), model_ssd(fast_mbs=2000)
    row = rf"cp +file +{source.name} → {target.name} +[■┄]+ +\d+ % +\d+ s left"
    with copying(source, target, 120) as terminal:
        terminal.wait_until(lambda: re.search(row, terminal.text()), "the copy's row")


def test_files_that_may_not_be_listed_are_said_to_be_so(ordinary_user):
    program = "import ctypes; open('/proc/self/comm', 'w').write('protected'); print(flush=True);" \
        "input(); ctypes.CDLL(None).prctl(4, 0); input()"  # PR_SET_DUMPABLE
    with subprocess.Popen([*ordinary_user, sys.executable, "-c", program], bufsize=0,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL) as process, \
            Terminal(prefix=ordinary_user) as terminal:
        process.stdout.readline()
        terminal.wait_for("5 Processes")
        terminal.type("5/protected")
        terminal.wait_for("│ protected")
        process.stdin.write(b"\n")
        terminal.keys("Enter", "Enter")
        terminal.wait_for("only root sees its files")
