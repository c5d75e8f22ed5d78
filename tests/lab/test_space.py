"""Used space and the note on a full filesystem, on loop devices."""
import os
import re
from pathlib import Path

import pytest

from support import lab, machines, recordings
from support.hanging import hanging_mount
from support.lab import command
from support.program import run, run_json
from support.terminal import Terminal
from support.watching import device, watching

UNKNOWN = {"used_bytes": None, "total_bytes": None, "fullest_percent": None}


def df(folder):
    """Used bytes, and those with what is available."""
    used, available = map(int, command("df", "-B1", "--output=used,avail", folder).split()[2:])
    return used, used + available


def fill(disk, percent):
    used, total = df(disk.folder)
    with open(disk.folder / "filler", "ab") as file:
        os.posix_fallocate(file.fileno(), file.tell(), total * percent // 100 - used)
        os.fsync(file.fileno())


def mount(cleanup, *words):
    folder = cleanup.enter_context(lab.public_folder())
    command("mount", *words, folder)
    cleanup.callback(command, "umount", "--lazy", folder)
    return folder


def last_space(disk, prefix=()):
    with watching(disk.name, prefix=prefix) as watch:
        return watch.until(lambda sample: sample["time_s"] > 1)["devices"][0]["space"]


def notes_on(disk, **options):
    return [found for found in run_json("tree", "--json", "--all", **options)["findings"]
            if found["id"] == "filesystem-full" and disk.name in found["devices"]]


@pytest.mark.parametrize("filesystem", ["ext4", "xfs", "btrfs"])
def test_it_follows_df_and_counts_a_filesystem_once(filesystem, loop_disk, cleanup, ordinary_user):
    disk = loop_disk(filesystem)
    fill(disk, 40)
    for name in ("lower", "upper", "work"):
        (disk.folder / name).mkdir()
    mount(cleanup, "--bind", disk.folder / "lower")
    mount(cleanup, "-t", "overlay", "overlay", "-o",
          "lowerdir={0}/lower,upperdir={0}/upper,workdir={0}/work".format(disk.folder))
    command("sync", "-f", disk.folder)
    used, total = df(disk.folder)
    assert last_space(disk, ordinary_user) == pytest.approx(
        {"used_bytes": used, "total_bytes": total, "fullest_percent": 100 * used / total}, rel=0.01)


def test_the_note_starts_at_90_percent(loop_disk):
    disk = loop_disk()
    fill(disk, 88)
    assert notes_on(disk) == []
    fill(disk, 93)
    note, = notes_on(disk)
    assert (note["severity"], note["devices"]) == ("note", [disk.name]) and note["advice"]
    assert re.fullmatch(rf"{disk.folder} on {disk.name} is 93 % full, with 3\d.* MB free\.",
                        note["text"])
    assert f"{disk.name} is 93 % full" in " ".join(run("check", "--all").stdout.split())


def test_what_cannot_be_written_is_no_note(loop_disk):
    disk = loop_disk()
    fill(disk, 95)
    command("mount", "-o", "remount,ro", disk.folder)
    assert notes_on(disk) == []
    used, total = df(disk.folder)
    assert last_space(disk) == {"used_bytes": used, "total_bytes": total, "fullest_percent": None}


def test_a_hidden_mount_does_not_get_the_figures_of_what_hides_it(loop_disk, cleanup):
    disk = loop_disk()
    command("mount", "-t", "tmpfs", "tmpfs", disk.folder)
    cleanup.callback(command, "umount", "--lazy", disk.folder)
    assert last_space(disk) == UNKNOWN


def test_a_replayed_machine_does_not_get_the_figures_of_the_host():
    root = next(line for line in Path("/proc/self/mountinfo").read_text().splitlines()
                if line.split()[4] == "/")
    with machines.build("workstation") as machine:
        table = machine.top / "proc/self/mountinfo"
        text, count = re.subn(r"(?m)^\d+( 1 \S+ / / )", rf"{root.split()[0]}\1", table.read_text())
        assert count == 1
        table.write_text(text)
        sample = run_json("watch", "--json", "--count", 1, prefix=machine.prefix)
    assert all(found["space"] == UNKNOWN for found in sample["devices"])


def test_a_hung_mount_hides_no_other(loop_disk, no_leak_check):
    hung, sound = loop_disk(None), loop_disk()
    fill(sound, 95)
    with hanging_mount(device=hung.device):
        assert len(notes_on(sound, timeout=30)) == 1
        with watching(hung.name, sound.name) as watch:
            sample = watch.until(lambda now: device(now, sound.name)["space"]["used_bytes"])
            assert device(sample, hung.name)["space"] == UNKNOWN


def test_the_note_comes_and_goes_on_the_screen(loop_disk):
    disk = loop_disk()
    note = f"{disk.name} is 95 % full"
    with Terminal("--all", size=(200, 60)) as terminal:
        terminal.wait_for("Drives")
        terminal.keys("f")
        fill(disk, 95)
        terminal.wait_for(note)
        (disk.folder / "filler").unlink()
        command("sync", "-f", disk.folder)
        terminal.wait_until_gone(note)


def test_a_shared_recording_has_it_once_and_without_names(loop_disk, cleanup, tmp_path):
    disk = loop_disk()
    fill(disk, 95)
    home = cleanup.enter_context(lab.public_folder()) / "home/alice"
    home.mkdir(parents=True)
    command("mount", "--bind", disk.folder, home)
    cleanup.callback(command, "umount", "--lazy", home)
    command("umount", disk.folder)
    cleanup.callback(command, "mount", "--bind", home, disk.folder)
    file = tmp_path / "run.jsonl"
    assert run("record", "--all", file, "--", "sleep", 2).returncode == 0
    text = recordings.text_of(recordings.lines_of(file)).decode()
    assert f"/home/USER on {disk.name} is 95 % full" in text and "alice" not in text
    spaces = [device(sample, disk.name).get("space") for sample in recordings.samples_of(file)]
    assert [round(space["fullest_percent"]) for space in spaces if space] == [95]


def test_metrics(loop_disk):
    disk = loop_disk()
    fill(disk, 50)
    text = run("watch", "--format", "prometheus", "--count", 4, disk.name).stdout
    found = dict(re.findall(r"(?m)^ssdtop_space_(\w+){.*} (.*)", text))
    used, total = df(disk.folder)
    assert {name: float(value) for name, value in found.items()} == pytest.approx(
        {"used_bytes": used, "size_bytes": total, "fullest_ratio": 0.5}, rel=0.01)
