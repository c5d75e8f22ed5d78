"""`watch --format waybar`, on an invented machine whose counters the tests move."""
import json
import subprocess

import pytest

from machines.replay import Machine
from support import machines
from support.program import SSDTOP, run
from support.watching import Watch


@pytest.fixture
def machine():
    with Machine(machines.workstation()) as built:
        yield built


def lines_of(machine, *arguments):
    done = run("watch", "--format", "waybar", *arguments, prefix=machine.prefix)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_the_count_is_of_lines_however_many_samples_each_has(machine):
    first, second = lines_of(machine, "--interval", "600ms", "--count", 2)
    assert list(first) == ["text", "tooltip", "class"]
    assert (second["text"].split(), second["class"]) == ("R 0 B/s W 0 B/s".split(), "idle")


def test_the_tooltip_has_the_devices_that_are_named_or_else_all(machine):
    def names(*devices):
        line, = lines_of(machine, "--interval", "50ms", "--count", 1, *devices)
        return [row.split()[0].rstrip(":") for row in line["tooltip"].splitlines()]

    assert names("sdb", "md0") == ["sdb", "md0"]
    assert {"sda", "sdb", "nvme0n1", "md0"} <= set(names())


def test_a_stall_shows_as_it_lasts_and_a_bar_that_leaves_ends_it(machine):
    with subprocess.Popen([*machine.prefix, SSDTOP, "watch", "--format", "waybar", "md0"],
                          text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            watch = Watch(process)
            assert watch.next()["class"] == "idle"
            machine.set_counters("sda", in_flight=1)
            line = watch.until(lambda line: line["class"] == "stalled")
            process.stdout.close()
            assert process.wait(60) == 0
        finally:
            process.kill()
    assert line["text"].startswith("sda stalled ")
    assert "\nsda has been stalled" in line["tooltip"]
