"""The graphs, driven by counters that the test moves."""
import re

READS = {"reads": 100, "read_sectors": 40000, "read_ms": 200}  # 2 ms each


def test_two_graphs_are_shown_and_g_swaps_them(show):
    terminal = show(size=(120, 45))
    screen = terminal.wait_for("throughput", "latency (means)", "│1 MB/s ", "│1 ms ", "-10 s",
                               "now")
    assert "nvme0n1 IOPS" not in screen and "GB/s ceiling ╌" not in screen
    terminal.keys("g")
    assert "throughput" not in terminal.wait_for("nvme0n1 IOPS", "queue depth")
    terminal.keys("g")
    terminal.wait_for("throughput", "latency (means)")


def test_writes_alone_rise_and_hang_once_there_are_reads(show, busy):
    terminal = show()
    with busy("nvme0n1", writes=100, write_sectors=40000, write_ms=300):
        assert "↑ read" not in terminal.wait_for("↑ write", "write│")
        with busy("nvme0n1", **READS):
            terminal.wait_for("↑ read", "↓ write", "read│")


def test_a_copy_shows_the_reads_of_its_source_and_the_writes_of_its_target(show, busy):
    with busy("nvme0n1", **READS), busy("nvme1n1", writes=100, write_sectors=40000, write_ms=300):
        terminal = show()
        terminal.wait_for("nvme0n1 → nvme1n1 latency", "nvme0n1 read 2 ms", "nvme1n1 write 3 ms",
                          "↓ nvme1n1 write")
        show("--ascii").wait_for("nvme0n1 > nvme1n1 latency")
        terminal.keys("g")
        terminal.wait_for("nvme0n1 → nvme1n1 queue depth")


def test_reads_move_the_row_and_the_graphs(show, busy):
    terminal = show()
    with busy("nvme0n1", **READS):
        terminal.wait_for("read 2 ms", "write idle", "█")
        assert re.search(r"\d[MG] .* 2 ms", terminal.line_with("970 EVO"))


def test_a_trim_is_marked_with_its_size(show, workstation):
    terminal = show()
    terminal.wait_for("read idle")
    workstation.add_counters("nvme0n1", discards=10, discard_sectors=62_500_000)
    assert terminal.wait_for("TRIM 32 GB ▼").count("TRIM 32 GB") == 1


def test_the_cursor_reads_an_earlier_moment(show, workstation):
    terminal = show()
    terminal.keys("+")  # a column for each sample
    terminal.wait_for("read idle", "-5 s")
    workstation.add_counters("nvme0n1", reads=10, read_sectors=80, read_ms=8400)
    terminal.wait_for("│2 s ", "read idle")
    terminal.keys("Space")
    terminal.wait_for("PAUSED")

    def moment():
        found = re.search(r"\d\d:\d\d:\d\d\.\d\d|start", terminal.text())
        return found[0] if found else ""

    seen = ""
    while "read 840 ms" not in terminal.text():
        assert seen != "start"
        terminal.keys("h")
        terminal.wait_until(lambda: moment() != seen, "a step")
        seen = moment()
    terminal.keys("l")
    terminal.wait_until_gone("read 840 ms")
    terminal.keys("Escape")
    assert "PAUSED" not in terminal.wait_for("now")


def test_zooming_out_to_an_hour_keeps_a_spike(show, workstation):
    terminal = show()
    terminal.keys("+")
    terminal.wait_for("read idle", "-5 s")
    workstation.add_counters("nvme0n1", reads=1, read_sectors=8, read_ms=5000)
    terminal.wait_for("│10 s ")
    workstation.add_counters("nvme0n1", reads=100000, read_sectors=800000, read_ms=20000)
    terminal.wait_for("│200 µs ")
    terminal.type("-" * 12)
    terminal.wait_for("-1 h", "│10 s ")
    terminal.type("+" * 12)
    terminal.wait_for("-10 s")


def test_a_shared_link_shows_the_sum_of_its_drives(show, busy):
    terminal = show()
    with busy("sda", writes=10, write_sectors=4000, write_ms=30):
        terminal.click_on("Chipset")
        terminal.wait_for("Chipset latency", "write 3 ms")
