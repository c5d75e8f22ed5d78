"""`ssdtop DRIVE` and `ssdtop FOLDER` without a terminal, and words that are neither."""
import pytest

from support import machines, usage
from support.program import ROOT, assert_refused, run


@pytest.fixture(scope="module")
def workstation():
    with machines.build("workstation") as machine:
        yield machine


@pytest.mark.parametrize("word", ["nvme1n1", "/dev/sda", "nvme0n1p2", "md0"])
def test_a_drive_gives_the_whole_tree(workstation, word):
    done = run(word, prefix=workstation.prefix)
    assert (done.returncode, done.stdout) == (0, run(prefix=workstation.prefix).stdout)


@pytest.mark.parametrize("words", ["tre --json", "wach sda", "tre --help", "help tre"])
def test_a_mistyped_command_is_what_is_wrong(words):
    assert_refused(run(*words.split()), 2, "unknown command", "ssdtop --help")


def test_after_a_drive_other_mistakes_are_named(workstation):
    assert_refused(run("sda", "--json", prefix=workstation.prefix), 2, "unknown option '--json'")
    assert_refused(run("sda", "sdb", prefix=workstation.prefix), 2, "unexpected word 'sdb'")


def test_paths_that_lead_to_no_drive(workstation):
    assert_refused(run("/proc"), 1, "'/proc' is on no drive", "its filesystem is proc")
    assert_refused(run("/dev/sdz", prefix=workstation.prefix), 1, "'/dev/sdz'", "nvme0n1, ")
    assert_refused(run("--from", ROOT / "tests/samples/tree-1.json", "sdz"), 1, "'sdz'", "md0")


def test_drives_and_folders_are_completed(workstation):
    assert {"sda", "slots"} <= set(usage.completions("s", prefix=workstation.prefix)[1])
    assert usage.completions("--all", "./") == ("files", {})
