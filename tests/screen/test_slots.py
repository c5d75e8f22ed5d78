"""The Slots view, findings, labels, and another machine's tree."""
import os
import re
from pathlib import Path

from support.finding_machines import GEN4, am4
from support.machines import Machine
from support.program import run, run_json
from support.slot_machines import HEADING, Desktop, sd_status, steam_deck
from support.stored import boards_path, put
from support.terminal import Terminal


def test_a_full_link_says_so(show, busy):
    terminal = show()
    with busy("nvme1n1", writes=100, write_sectors=2_000_000, write_ms=100):
        terminal.wait_for("Chipset B550 is full: writing")
    terminal.wait_until_gone("is full")


def slot_of(machine, name):
    drives = run_json("tree", "--json", prefix=machine.prefix)["drives"]
    return next(drive["slot"] for drive in drives if drive["name"] == name)


def test_a_label_is_typed_kept_and_removed(show, workstation):
    terminal = show()
    terminal.keys("l")
    terminal.wait_for("Name the slot of nvme0n1")
    terminal.type("quite tüü")
    terminal.keys("BSpace", "BSpace")
    terminal.type("op")
    terminal.keys("Enter")
    terminal.wait_for("├ quite top    nvme0n1")
    slot = slot_of(workstation, "nvme0n1")
    assert (slot["name"], slot["source"]) == ("quite top", "user")
    terminal.keys("l", "C-u", "Enter")
    terminal.wait_until_gone("quite top")
    assert slot_of(workstation, "nvme0n1")["source"] == "inferred"


def test_a_label_that_cannot_be_saved_is_not_lost(show):
    folder = Path(os.environ["XDG_CONFIG_HOME"])
    folder.mkdir(exist_ok=True)
    (folder / "ssdtop").write_text("a file where the folder belongs")
    terminal = show()
    terminal.keys("l")
    terminal.type("M.2_1")
    terminal.keys("Enter")
    terminal.wait_until(lambda: re.search(r"! +cannot", terminal.text()), "the reason")
    assert "M.2_1_" in terminal.text()


def test_another_machine_opens_from_a_file(workstation, tmp_path):
    file = tmp_path / "friend.json"
    file.write_text(run("tree", "--json", prefix=workstation.prefix).stdout)
    with Terminal("--from", file) as terminal:
        screen = terminal.wait_for("FROM A FILE", "B550 Workstation", "980 PRO", "Firmware")
        assert "throughput" not in screen and "t test" not in screen and "l label" not in screen
        terminal.keys("t", "l", "Space", "Left", "3")
        terminal.wait_for("cannot be tested")
        terminal.keys("2")
        terminal.wait_for("Path to nvme0n1")


def test_a_link_that_stays_slow_at_work_becomes_a_warning():
    with Machine(am4(GEN4, link=(1, 4))) as machine, Terminal(prefix=machine.prefix) as terminal:
        terminal.wait_for("while idle")
        machine.set_counters("nvme0n1", in_flight=1)
        terminal.wait_for("under load")


def test_a_steam_deck_gets_its_sentence_but_no_advice():
    with Machine(steam_deck(sd_status(4, 3, 30, 2)).description, unprivileged=True) as machine, \
            Terminal(prefix=machine.prefix) as terminal:
        screen = " ".join(terminal.wait_for("microSD mmcblk0", "at half its speed").split())
        assert "faster" not in screen and "sudo" not in screen
        terminal.keys("2")
        terminal.wait_for("U3 V30 A2", "UHS-I")


def test_a_board_table_that_is_saved_shows_at_once_and_so_does_its_error():
    with Machine(Desktop().on_cpu().description) as machine, \
            Terminal(prefix=machine.prefix) as terminal:
        terminal.wait_for("the CPU M.2 slot")
        put(boards_path(), f"{HEADING}\nUpper m.2 cpu 5x4\n")
        terminal.wait_for("is in Upper")
        put(boards_path(), f"{HEADING}\nUpper m.2 north 5x4\n")
        terminal.wait_for("boards:2:")


def test_the_hint_at_root_is_on_the_screen_once():
    with Machine(Desktop().on_cpu().description, unprivileged=True) as machine, \
            Terminal(prefix=machine.prefix) as terminal:
        assert terminal.wait_for("sudo ssdtop").count("sudo") == 1
        terminal.keys("2")
        assert terminal.wait_for("Path to nvme0n1").count("sudo ssdtop") == 1
