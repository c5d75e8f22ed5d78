"""Which drive the screen shows: the busiest, or the one that was named."""
from support.program import ROOT, run
from support.stored import CPU_PORT, labels_path, put
from support.terminal import Terminal

READS = {"reads": 100, "read_sectors": 40000, "read_ms": 200}
WRITES = {"writes": 100, "write_sectors": 40000, "write_ms": 200}
FOLLOWING = "following"


def test_it_follows_the_busiest_drive_until_the_user_selects_one(show, busy):
    with busy("nvme1n1", **READS):
        terminal = show()
        terminal.wait_for("nvme1n1 latency", FOLLOWING)
    with busy("nvme0n1", **READS):
        terminal.wait_for("nvme0n1 latency")
        terminal.click_on("Chipset")
        assert FOLLOWING not in terminal.wait_for("Chipset latency", "F follow")
        terminal.keys("F")
        terminal.wait_for("nvme0n1 latency", FOLLOWING)


def test_it_prefers_an_array_to_its_members(show, busy):
    with busy("sda", **WRITES), busy("sdb", **WRITES), busy("md0", **WRITES):
        show().wait_for("md0 latency")


def test_a_copy_shows_its_source_and_its_target(show, busy):
    with busy("nvme1n1", **READS), busy("nvme0n1", **WRITES):
        show().wait_for("nvme1n1 read", "nvme0n1 write")


def test_a_named_drive_stays_selected(show, busy):
    with busy("nvme1n1", **READS):
        terminal = show("--ascii", "/dev/sdb1", "--interval", "100ms")
        assert FOLLOWING not in terminal.wait_for("sdb latency", "F follow")


def test_a_drive_is_named_by_its_label(show):
    put(labels_path(), f"[B550 Workstation]\n{CPU_PORT[:-1]}2/00.2/04.0 = Lower\n")
    show("lower").wait_for("nvme1n1 latency")


def test_a_drive_of_a_saved_tree_is_selected():
    with Terminal("md0", "--from", ROOT / "tests/samples/tree-1.json") as terminal:
        terminal.wait_for("FROM A FILE")
        terminal.keys("Enter")
        terminal.wait_for("╭ md0")


def test_a_replay_opens_on_the_drive_that_was_busiest(workstation, busy, tmp_path):
    with busy("nvme1n1", **READS):
        done = run("record", tmp_path / "r", "--", "sleep", 1, prefix=workstation.prefix)
    assert done.returncode == 0, done.stderr
    with Terminal("replay", tmp_path / "r") as terminal:
        terminal.wait_for("nvme1n1 latency")
