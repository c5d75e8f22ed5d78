"""The tree on the screen: what it says, how it is steered, and that it is live."""
import re

import pytest

from support import machines
from support.terminal import Terminal


def test_every_drive_is_under_its_lanes(show):
    terminal = show(size=(200, 60))
    screen = terminal.wait_for("B550 Workstation", "throughput", "latency", "q quit")
    order = [screen.index(text)
             for text in ("Ryzen", "~M.2 slot", "Chipset", "nvme1n1", "RAID1")]
    assert order == sorted(order)
    assert " Gen3 x4" in terminal.line_with("~M.2 slot")
    assert "!Gen3 x4" in terminal.line_with("980 PRO")


def test_a_narrow_window_still_tells_all_about_the_selection(show):
    terminal = show(size=(80, 24))
    terminal.click_on("nvme1n1")
    terminal.wait_for("chipset lanes", "drive Gen4", "3.94 GB/s ceiling")


def test_names_line_up_and_80_columns_keep_every_figure(show, workstation):
    workstation.sensor("nvme1n1").write_text("45000\n")
    terminal = show(size=(80, 24))
    lines = terminal.wait_for("45°", "Processes ─").splitlines()
    assert lines[1].replace("─", " ").split()[2:-1] == [
        "size", "link", "read", "write", "busy", "temp", "used"]
    assert not re.search(r"\w \w", lines[1])
    starts = [match.start() for line in lines[2:10]
              if (match := re.search(r"nvme\dn1|sd[ab]|md0", line))]
    assert len(starts) == 5 and len(set(starts)) == 1
    assert re.search(r"~x4 port 5 nvme1n1 2 TB !Gen3 x4 ▁+ +0 +0 +0%┄ +45°▄",
                     terminal.line_with("port 5"))


def test_busy_time_has_a_meter_which_follows_the_cursor(show, busy):
    terminal = show()
    terminal.wait_until(lambda: "0% ┄┄┄┄┄" in terminal.line_with("port 1"), "an idle drive")
    with busy("sda", reads=10, read_sectors=1000, io_ms=500):
        terminal.wait_until(lambda: "100% ■■■■■" in terminal.line_with("port 1"), "a full meter")
        terminal.keys("Left")
        terminal.wait_for("PAUSED")
    terminal.keys(*["H"] * 20)
    terminal.wait_until(lambda: "100%" not in terminal.line_with("port 1"), "an earlier moment")


def test_the_selected_row_keeps_its_colours(show):
    terminal = show()
    terminal.wait_for("40° ■")
    row = next(line for line in terminal.text(colors=True).splitlines() if "970 EVO" in line)
    on_bar = row[row.index("48;5;"):row.index("┄", row.index("40°"))]
    assert len(set(re.findall(r"38;5;\d+", on_bar))) >= 4


def test_panels_are_hidden_and_shown_but_never_the_last(show):
    terminal = show()
    terminal.keys("d")
    assert "╭ Drives" not in terminal.wait_for("d show drives", "throughput", "╭ Processes")
    terminal.keys("b")
    assert terminal.wait_for("b show graphs").splitlines()[1].startswith("╭ Processes")
    terminal.keys("u")
    terminal.wait_for("The last panel cannot be hidden", "╭ Processes")
    terminal.keys("d", "u")
    screen = terminal.wait_for("u show processes", "╭ Drives", "970 EVO")
    assert "╭ Processes" not in screen and "throughput" not in screen


@pytest.mark.parametrize("down, up", [("Down", "Up"), ("j", "k")])
def test_keys_move_the_selection(show, down, up):
    terminal = show()
    terminal.keys(down)
    terminal.wait_for("Chipset throughput")
    terminal.keys(down, down, up)
    terminal.wait_until_gone("Chipset throughput")
    terminal.keys("Home")
    terminal.wait_for("CPU throughput")


def test_the_mouse_selects_opens_and_presses_keys(show):
    terminal = show()
    terminal.click_on("980 PRO")
    terminal.wait_for("nvme1n1 throughput")
    terminal.mouse(*terminal.find("980 PRO"), button=64)
    terminal.wait_until_gone("nvme1n1 throughput")
    terminal.click_on("970 EVO")
    terminal.wait_for("nvme0n1 throughput")
    terminal.click_on("970 EVO")
    terminal.wait_for("Firmware", "/boot/efi")
    terminal.click_on("Esc close")
    terminal.click_on("? help")
    terminal.wait_for("Show this help")
    terminal.keys("Escape")
    terminal.click_on("q quit")
    terminal.wait_until(lambda: terminal.status() == 0, "the end")


def test_drives_come_and_go_and_the_selection_stays(show, workstation):
    terminal = show()
    terminal.click_on("980 PRO")
    workstation.add_drive(machines.SPARE_DRIVE)
    terminal.wait_for("sdc", "nvme1n1 throughput")
    terminal.click_on("sdc")
    terminal.keys("Enter")
    terminal.wait_for("Firmware")
    workstation.remove_drive("sdc")
    terminal.wait_until_gone("sdc")
    assert "Firmware" not in terminal.text()


def test_a_failed_member_shows(show, workstation):
    terminal = show()
    workstation.fail_member("md0", "sdb1")
    terminal.wait_for("!degraded", "!failed")


def test_a_long_tree_scrolls():
    with machines.build("many", 40) as machine, \
            Terminal(prefix=machine.prefix, size=(80, 24)) as terminal:
        assert "nvme39n1" not in terminal.wait_for("nvme0n1")
        terminal.keys("End")
        assert "nvme0n1" not in terminal.wait_for("nvme39n1 throughput").split("╰")[0]


def test_a_machine_without_drives_says_so():
    with machines.build("empty") as machine, Terminal(prefix=machine.prefix) as terminal:
        terminal.wait_for("No drives found")
        terminal.keys("Down", "Enter", "t", "Left", "-", "g", "Tab", "Tab", "?")
        terminal.wait_for("Show this help")


def test_the_health_view_opens_on_the_selected_drive(show):
    terminal = show()
    terminal.click_on("980 PRO")
    terminal.wait_for("nvme1n1 throughput")
    terminal.keys("6")
    terminal.wait_for("nvme1n1 temperature")
