"""Poor terminals, odd sizes, and every way out."""
import gzip
import os
import re
import shlex
import signal
import termios
from pathlib import Path

import pytest

from support import machines, recordings
from support.program import SSDTOP, run
from support.raw_terminal import raw_terminal
from support.terminal import PATIENCE_S, Terminal

COLOR = re.compile(r"\033\[(?:[\d;]*;)?(?:3[0-8]|4[0-8]|9[0-7])[;m]")


def test_without_a_terminal_it_prints_the_tree(workstation):
    assert run(prefix=workstation.prefix).stdout == run("tree", prefix=workstation.prefix).stdout


@pytest.mark.parametrize("term", ["dumb", "", None, "no-such-terminal"])
def test_a_terminal_that_cannot_draw_gets_the_tree_and_the_reason(workstation, term):
    with raw_terminal(prefix=workstation.prefix, term=term) as terminal:
        assert terminal.wait_for_end() == 0
        assert b"no screen" in terminal.output and b"nvme1n1" in terminal.output
        assert b"\033" not in terminal.output


def test_colour_is_used_unless_refused(show):
    assert COLOR.search(show().text(colors=True))
    assert COLOR.search(show(env={"NO_COLOR": ""}).text(colors=True))
    assert not COLOR.search(show(env={"NO_COLOR": "1"}).text(colors=True))
    assert not COLOR.search(show("--no-color").text(colors=True))


@pytest.mark.parametrize("arguments, env", [(["--ascii"], {}), ([], {"LC_ALL": "C"})])
def test_ascii(show, busy, arguments, env):
    terminal = show(*arguments, env=env)
    with busy("nvme0n1", reads=1000, read_sectors=40000, read_ms=200):
        screen = terminal.wait_for("read 200 us", "###")
    assert screen.isascii() and screen.count("?") == 1  # the help key
    terminal.keys("Enter")
    screen = terminal.wait_for("Firmware")
    assert screen.isascii() and "?" not in screen


def test_the_linux_console_gets_only_the_glyphs_of_its_font(workstation):
    with raw_terminal(prefix=workstation.prefix, term="linux") as terminal:
        terminal.read_until(lambda: b"idle" in terminal.output)
        assert not re.search("[\u2800-\u28ff╭▁▂▃▅▆▇━┃┊]", terminal.output.decode(errors="replace"))


def test_control_bytes_in_names_never_reach_the_terminal():
    with machines.build("control_bytes") as machine, \
            raw_terminal(prefix=machine.prefix) as terminal:
        terminal.wait_for_tree()
        for keys in (b"\r", b"\rjj\r", b"\rj\r", b"\rj\r", b"\rj\r", b"\r"):
            os.write(terminal.master, keys)
            terminal.drain(1)
        os.write(terminal.master, b"q")
        assert terminal.wait_for_end() == 0
        text = terminal.output.decode()
        assert "Evil?" in text
        for danger in ("\a", "\033]0;", "\033[5m", "\x9b", "\u202e"):
            assert danger not in text


def test_a_small_window_sheds_detail(show):
    terminal = show()
    terminal.resize(60, 12)
    terminal.wait_until_gone("throughput")
    terminal.wait_for("nvme0n1", "Gen3 x4", "q quit")
    terminal.resize(20, 2)
    terminal.wait_until_gone("Gen3")
    terminal.wait_for("nvme0n1")
    terminal.resize(1, 1)
    terminal.resize(120, 45)
    terminal.wait_for("latency (means)", "980 PRO")


@pytest.mark.parametrize("way_out", ["q", "SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGABRT"])
def test_the_terminal_is_restored(workstation, way_out, tmp_path):
    with raw_terminal(prefix=workstation.prefix, cwd=tmp_path) as terminal:
        terminal.read_until(lambda: b"Drives" in terminal.output)
        assert termios.tcgetattr(terminal.slave) != terminal.modes
        terminal.output = b""
        if way_out == "q":
            os.write(terminal.master, b"q")
        else:
            terminal.process.send_signal(getattr(signal, way_out))
        assert terminal.wait_for_end() == (-signal.SIGABRT if way_out == "SIGABRT" else 0)
        assert termios.tcgetattr(terminal.slave) == terminal.modes
        for undone in (b"\033[?1049l", b"\033[?25h", b"1000l"):  # screen, cursor, mouse
            assert undone in terminal.output


def test_a_hang_up_ends_it_even_without_the_signal(workstation):
    with raw_terminal(prefix=workstation.prefix) as terminal:
        terminal.wait_for_tree()
        terminal.hang_up()  # it is not the controlling terminal, so no SIGHUP comes
        assert terminal.process.wait(PATIENCE_S) == 0


def test_a_hang_up_leaves_a_whole_recording(workstation):
    folder = Path(os.environ["XDG_STATE_HOME"], "ssdtop/recordings")
    with raw_terminal(prefix=["env", "--ignore-signal=HUP", *workstation.prefix]) as terminal:
        terminal.wait_for_tree()
        terminal.type("R")
        terminal.read_until(lambda: any(map(recordings.samples_of, folder.glob("*.gz"))))
        terminal.hang_up()
        assert terminal.process.wait(PATIENCE_S) == 0
    file, = folder.iterdir()
    assert gzip.decompress(file.read_bytes()).endswith(b"\n")


def test_ctrl_z_and_back(workstation):
    with Terminal(command="PS1='ready ' bash --norc -i") as terminal:
        terminal.type(shlex.join([*map(str, workstation.prefix), SSDTOP]) + "\r")
        terminal.wait_for("throughput")
        terminal.keys("C-z")
        terminal.wait_for("Stopped")
        assert terminal.ask("alternate_on") == "0" and terminal.ask("mouse_any_flag") == "0"
        terminal.type("fg; exit\r")
        terminal.wait_for("throughput")
        terminal.keys("Down")  # the very first key
        terminal.wait_for("Chipset throughput")
        terminal.click_on("980 PRO")
        terminal.wait_for("nvme1n1 throughput")


def test_an_unknown_key_is_not_taken_for_escape(show):
    terminal = show()
    terminal.keys("Space")
    terminal.type("\033[27;2;13~")
    terminal.keys("Down")
    assert "PAUSED" in terminal.wait_for("Chipset throughput")
