"""What the screen remembers, and files that are not as it wrote them."""
import os
import re

import pytest

from support.program import ROOT
from support.stored import put, settings_path
from support.terminal import Terminal

SAMPLE = (ROOT / "tests/samples/settings-1").read_text()


def saved():
    text = settings_path().read_text() if settings_path().exists() else ""
    return dict(re.findall(r"^(\w+) = (.*)$", text, re.MULTILINE))


def leave(terminal, keys=""):
    terminal.type(keys + "q")
    terminal.wait_until(lambda: terminal.status() == 0, "its end")


def test_changes_are_there_at_the_next_launch(show):
    leave(show(), "g--u5ssssI")
    assert saved() == {"format": "1", "graph": "iops", "zoom_s": "2", "show_processes": "no",
                       "sort": "write-total", "sort_reversed": "yes"}
    terminal = show()
    terminal.wait_for("nvme0n1 IOPS", "show processes")
    leave(terminal, "-5s")
    assert (saved()["zoom_s"], saved()["sort"]) == ("4", "name")


def test_the_zoom_means_the_same_at_another_interval(show):
    put(settings_path(), SAMPLE)
    leave(show("--interval", "1"), "+")
    assert saved()["zoom_s"] == "1"


def test_nothing_is_written_unless_the_user_changes_a_setting(show, workstation):
    terminal = show()
    workstation.set_counters("sda", in_flight=1)
    terminal.wait_for("sda has been stalled")
    terminal.keys("4", "Enter")
    terminal.wait_for("PAUSED")
    leave(terminal, "j2")
    with Terminal("replay", ROOT / "tests/samples/recording-1.jsonl.gz") as terminal:
        terminal.wait_for("REPLAY")
        leave(terminal, "]+-zg")
    assert not settings_path().exists()


def test_two_screens_keep_each_others_changes(show):
    first, second = show(), show()
    leave(first, "u-")
    leave(second, "d")
    assert saved() == {"format": "1", "show_processes": "no", "zoom_s": "1", "show_drives": "no"}


@pytest.mark.parametrize("content", [
    SAMPLE, "\ufeff" + SAMPLE.replace("\n", "\r\n"), SAMPLE.upper().encode("utf-16"),
    SAMPLE.replace("format = 1", "format = 2\ncolour = red"),
    SAMPLE + "zoom_s = 1e99\nsort = ?\nshow_drives\n= no\n" + "x" * 100_000,
], ids=["sample", "windows", "utf-16", "newer", "bad-lines"])
def test_good_values_are_used(show, content):
    put(settings_path(), content)
    show().wait_for("nvme0n1 IOPS", "show processes")


def test_a_file_that_hides_every_panel_hides_none(show):
    put(settings_path(), "show_drives = no\nshow_graphs = no\nshow_processes = no\n")
    terminal = show()
    terminal.wait_for("Drives", "nvme0n1 latency")
    leave(terminal, "u")
    assert saved() == {"show_drives": "yes", "show_graphs": "yes", "show_processes": "no"}


@pytest.mark.parametrize("make, cause", [
    (os.mkfifo, "not a regular file"), (os.mkdir, "not a regular file"),
    (lambda path: put(path, bytes(range(256))), "not a text file"),
    (lambda path: put(path, "#\n" * 3_000_000), "larger than"),
    (lambda path: put(path, "format = 2\n"), "a newer ssdtop"),
], ids=["fifo", "folder", "binary", "huge", "newer"])
def test_an_unusable_file_is_left_alone_and_that_is_said_once(show, make, cause):
    settings_path().parent.mkdir(parents=True)
    make(settings_path())
    before = settings_path().stat()
    terminal = show()
    assert "not saved" not in terminal.wait_for("nvme0n1 latency")
    terminal.keys("-")
    terminal.wait_for("Settings not saved", cause)
    terminal.keys("g")
    assert "not saved" not in terminal.wait_for("nvme0n1 IOPS")
    leave(terminal, "-")
    assert "not saved" not in terminal.text(history=True)
    assert settings_path().stat().st_ctime_ns == before.st_ctime_ns
