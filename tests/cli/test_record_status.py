"""`record --status FILE`: one line for an overlay, at no risk to the game or to other files."""
import os
import re
import subprocess
import tempfile
from pathlib import Path

import pytest

from machines.replay import Machine
from support import lab, machines
from support.hanging import hanging_mount
from support.program import SSDTOP, run
from support.recordings import recording, samples_of, stop, summary_of
from support.waiting import wait_until

IDLE, ENDED = "no reads | no stall\n", "ssdtop: recording ended\n"
GAME = "--", "sh", "-c", "sleep 0.3; exit 42"


@pytest.fixture
def machine():
    with Machine(machines.workstation()) as built:
        yield built


@pytest.fixture
def status(tmp_path):
    return tmp_path / "status"


def text_of(file):
    return file.read_text(encoding="ascii") if file.exists() else None


def test_it_is_always_one_whole_line_and_tells_of_a_stall_and_of_the_end(machine, status, tmp_path):
    def shows(pattern):
        for _ in range(200):
            text = text_of(status)
            assert re.fullmatch(r"[ -~]{1,59}\n", text)
        return re.fullmatch(pattern, text)

    with recording(tmp_path / "r", "--status", status, prefix=machine.prefix) as process:
        wait_until(lambda: text_of(status) == IDLE)
        machine.set_counters("sda", in_flight=1)
        wait_until(lambda: shows(r"no reads \| sda stall [\d.]+ m?s now\n"))
        machine.set_counters("sda", in_flight=0, reads=1, read_ms=60000, weighted_ms=60000)
        wait_until(lambda: shows(r".* stall [\d.]+ m?s \d+ s ago\n"))
        stop(process)
    assert text_of(status) == ENDED
    assert sorted(path.name for path in tmp_path.iterdir()) == ["r", "status"]


def test_an_idle_line_is_not_written_again(machine, status, tmp_path):
    file = tmp_path / "r"
    with recording(file, "--status", status, prefix=machine.prefix):
        wait_until(lambda: text_of(status) == IDLE)
        written, count = status.stat().st_ctime_ns, len(samples_of(file))
        wait_until(lambda: len(samples_of(file)) > count + 16)
        assert status.stat().st_ctime_ns == written


@pytest.mark.parametrize("old, options", [
    ("", []), (ENDED, []), ("sda 12 MB/s 85 us | wait 60 ms 3 s ago\n", []),
    ("notes\n", ["--overwrite"])])
def test_it_replaces_its_own_line_or_what_it_is_told_to(status, old, options):
    status.write_text(old)
    os.utime(status, (0, 0))
    assert run("record", "--status", status, *options, *GAME).returncode == 42
    assert text_of(status) == ENDED and status.stat().st_mtime


def assert_only_the_status_fails(path, word, *arguments):
    done = run("record", "--status", path, *arguments, *GAME)
    assert done.returncode == 42 and done.stderr.count(word) == 1, done.stderr
    assert summary_of(*arguments[:1])["complete"]


@pytest.mark.parametrize("old", ["notes\n", "ssdtop: saved as x\n", ENDED + "notes\n",
                                 "notes\n" + IDLE, "a | b\n"])
def test_another_file_stays(status, old):
    status.write_text(old)
    assert_only_the_status_fails(status, "give another name")
    assert text_of(status) == old


def test_a_link_and_its_target_stay(status, tmp_path):
    status.symlink_to(tmp_path / "target")
    assert_only_the_status_fails(status, "give another name")
    assert status.is_symlink() and not status.exists()


@pytest.mark.parametrize("path, word", [("/nowhere/x", "does not exist"), ("/", "is a folder"),
                                        ("-", "standard output")])
def test_a_path_that_cannot_be_written_stops_nothing(path, word):
    assert_only_the_status_fails(path, word)


def test_it_is_never_the_recording_under_another_name(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path)
    assert_only_the_status_fails(tmp_path / "link/r", "is the recording", tmp_path / "r",
                                 "--overwrite")


def test_it_is_never_the_iolog(status):
    done = run("record", "--iolog", status, "--status", status, "--overwrite", *GAME)
    assert done.returncode == 42 and "is the iolog" in done.stderr
    assert not status.exists() or b"ssdtop: " not in status.read_bytes()


def test_it_comes_back_after_its_folder_was_gone(machine, tmp_path):
    folder = tmp_path / "folder"
    folder.mkdir()
    with recording(tmp_path / "r", "--status", folder / "s", prefix=machine.prefix) as process:
        wait_until(lambda: text_of(folder / "s") == IDLE)
        folder.rename(tmp_path / "gone")
        machine.set_counters("sda", in_flight=1)
        assert any("does not exist" in line for line in process.stderr)
        folder.mkdir()
        wait_until(lambda: "stall" in (text_of(folder / "s") or ""))
        assert "does not exist" not in stop(process)


@pytest.mark.parametrize("parent", ["/dev/shm", "/var/tmp"])
def test_a_file_on_a_drive_gets_a_hint(parent):
    if not os.access(parent, os.W_OK):
        pytest.skip(f"needs {parent}")
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        is_in_memory = lab.command("stat", "-fc%T", folder) in ("tmpfs", "ramfs")
        done = run("record", "--status", Path(folder, "s"), *GAME)
    assert ("is a write to a drive" in done.stderr) != is_in_memory


@pytest.mark.usefixtures("no_leak_check")
def test_a_file_that_hangs_holds_up_neither_the_recording_nor_the_exit(tmp_path):
    with hanging_mount() as folder:
        done = subprocess.run([SSDTOP, "record", tmp_path / "r", "--status", folder / "s", "--",
                               "sh", "-c", "sleep 1.5; exit 42"], timeout=20, text=True,
                              capture_output=True)
    assert done.returncode == 42 and "did not answer" in done.stderr
    assert summary_of(tmp_path / "r")["complete"] and len(samples_of(tmp_path / "r")) > 2
