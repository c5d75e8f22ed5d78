"""Random keys, odd locales and awkward names. KEY_COUNT sets how many keys each test types."""
import os
import random
import re
import resource
import signal
import subprocess

import pytest

from support import machines, recordings
from support.program import run, run_json
from support.raw_terminal import raw_terminal
from support.results import sample, store, store_a_move
from support.terminal import Terminal

KEY_COUNT = int(os.environ.get("KEY_COUNT", 3000))
KEYS_AT_ONCE = 25
MOST_FILE_BYTES = 16 << 20
AWKWARD = "固态\x1b[5me\u0301\udcff\x9b\u202e💾"
# All but those that quit. The rare ones write files, or are not text.
USUAL_KEYS = [*"jkhlHL+-g ?p123456sSI/frctynNzo[]<>MZKBDPT\t\r\r\r\x7f\x15é固",
              *["\033\0"] * 6,  # Esc, with a byte that ends the wait for a sequence
              *(f"\033{code}" for code in "OA OB OB OC OD OH OF [5~ [6~ [Z [1;2D [1;2C OP".split())]
# No "a", which would leave a recorder running for as long as any process that is selected.
RARE_KEYS = [*"RWG\f", "\033[27;2;13~", "\udcff", "\udce5x", "\u0301", "\033[<0;9999;9999M"]
SIZES = [(1, 1), (5, 3), (13, 70), (250, 2), (40, 12), (80, 24), (100, 30), (120, 40), (250, 70)]
KEY_BAR_ROWS = {rows for _, rows in SIZES if rows > 5}  # where a click can quit


def random_key(chance, size):
    kind = chance.random()
    if kind > 0.15:
        return chance.choice(RARE_KEYS if kind > 0.99 else USUAL_KEYS)
    row = chance.choice([row for row in range(1, size[1] + 1) if row not in KEY_BAR_ROWS])
    click = f"\033[<{chance.choice([0, 0, 0, 2, 64, 65])};{chance.randint(1, size[0])};{row}"
    return f"{click}M{click}m"


def type_at_random(terminal, seed, between=lambda chance: None):
    chance, size = random.Random(seed), (100, 30)
    for _ in range(KEY_COUNT // KEYS_AT_ONCE):
        terminal.type("".join(random_key(chance, size) for _ in range(KEYS_AT_ONCE)))
        between(chance)
        if chance.random() < 0.2:
            size = chance.choice(SIZES)
            terminal.resize(*size)
            terminal.process.send_signal(signal.SIGWINCH)
    terminal.stop()


def limit_files():
    resource.setrlimit(resource.RLIMIT_FSIZE, (MOST_FILE_BYTES, MOST_FILE_BYTES))


def awkward_machine():
    """Its mounts lead nowhere, so that no key can start a test or a probe on a real drive."""
    description = machines.workstation()
    description["board"]["name"] = description["cpu"]["name"] = AWKWARD
    for disk in description["disks"]:
        disk["model"] = AWKWARD
    for mount in description["mounts"]:
        mount["path"] = f"/nonexistent/{AWKWARD}{mount['path']}"
    return machines.Machine(description)


def test_random_keys_and_clicks_while_drives_come_and_go(tmp_path):
    powerless = ["setpriv", "--bounding-set=-all"] if os.geteuid() == 0 else []
    with awkward_machine() as machine:
        def change_machine(chance):
            machine.add_counters(chance.choice(["nvme0n1", "nvme1n1", "sda"]), reads=100,
                                 read_sectors=80000, read_ms=chance.choice([10, 10, 9000]))
            if chance.random() < 0.05 and "sdc" in machine.blocks:
                machine.remove_drive("sdc")
            elif chance.random() < 0.05 and "sdc" not in machine.blocks:
                machine.add_drive(machines.SPARE_DRIVE)

        for drive in run_json("tree", "--json", prefix=machine.prefix)["drives"][:2]:
            store_a_move(drive)
            store(sample("trim", drive))
        with raw_terminal("--interval", "50ms", prefix=[*powerless, *machine.prefix], cwd=tmp_path,
                          env={"HOME": tmp_path}, preexec_fn=limit_files) as terminal:
            terminal.wait_for_tree()
            terminal.type("t")
            terminal.wait_for("Cannot test")
            type_at_random(terminal, 1, change_machine)


def test_random_keys_and_clicks_in_a_replay():
    with raw_terminal("replay", recordings.SAMPLE) as terminal:
        terminal.wait_for("Drives")
        type_at_random(terminal, 2)


@pytest.mark.parametrize("term, locale", [("xterm-256color", "C.UTF-8"), ("linux", "C.UTF-8"),
                                          ("vt100", "C.UTF-8"), ("vt100", "C")])
def test_every_view_keeps_awkward_names_harmless(term, locale):
    """Without the mouse, for which curses loads a library that leaks on the console."""
    with awkward_machine() as machine, \
            raw_terminal("--no-mouse", prefix=machine.prefix, term=term,
                         env={"LC_ALL": locale}) as terminal:
        terminal.wait_for_tree()
        for keys, text in [("\r", "Firmware"), ("\r2", "empty"), ("3", "quick"), ("4", "stall"),
                           ("5", "filter"), ("6", "Health"), ("?", "PgUp")]:
            terminal.type(keys + "\f")  # all of it anew, so that no word comes in pieces
            terminal.wait_for(text)
        terminal.stop()
    text = terminal.output.decode("ascii" if locale == "C" else "utf-8")
    assert ("固态?[5me" if locale != "C" else "???[5me") in text
    assert not re.search("\033\\[5m|[\x9b\u202e]", text)
    if term != "xterm-256color":
        assert not re.search("[\u2800-\u28ff╭]", text)


def test_wide_names_keep_the_columns():
    with awkward_machine() as machine, Terminal(prefix=machine.prefix) as terminal:
        terminal.wait_for("nvme0n1", "q quit")
        line = terminal.line_with("├ port 1")
    assert line.endswith("│") and len(line) + sum(map(line.count, "固态💾")) == 120


def test_a_model_is_shortened_while_a_name_is_left():
    description = machines.workstation()
    description["disks"][0]["model"] = "Samsung SSD 980 1TB"
    with machines.Machine(description) as machine, Terminal(prefix=machine.prefix) as terminal:
        terminal.wait_for("nvme1n1", "q quit")
        assert re.search("nvme0n1 +Samsung SSD 980 +1 TB", terminal.line_with("~M.2 slot"))
        assert re.search("nvme1n1 +980 PRO +2 TB", terminal.line_with("980 PRO"))


def test_a_decimal_comma_changes_nothing(no_leak_check, workstation, tmp_path):
    """The C library leaks its copy of LOCPATH."""
    made = subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE"])
    if made.returncode:
        pytest.skip("needs the sources of the locales")
    german = {"LOCPATH": str(tmp_path), "LC_ALL": "de_DE"}
    options = {"prefix": workstation.prefix, "env": {**os.environ, **german}}
    assert subprocess.check_output(["locale", "decimal_point"], env=options["env"]) == b",\n"
    assert "3.94 GB/s" in run("tree", **options).stdout
    watched = run_json("watch", "--format", "json", "--count", 1, "--interval", "0.1", **options)
    assert watched["time_s"] >= 0.1
    with raw_terminal(prefix=workstation.prefix, env=german) as terminal:
        terminal.wait_for("3.94")
        terminal.stop()
    assert terminal.output.isascii() and b"3,94" not in terminal.output
