"""Used space and unplugging, on the USB drive of a real kernel."""
import subprocess
from pathlib import Path

from support import guest
from support.lab import command, need_tools, public_folder
from support.program import run
from support.terminal import Terminal
from support.watching import device, watching


def until_state(watch, state):
    return watch.until(lambda sample: sample["devices"][0]["unplug"]["state"] == state)


def blank(drive, mebibytes):
    command("dd", "if=/dev/zero", f"of={drive}", "bs=1M", f"count={mebibytes}", "oflag=direct")


def test_a_fat_stick_from_its_mount_until_it_is_safe(cleanup):
    need_tools("busybox")
    drive, folder = guest.device("USB"), cleanup.enter_context(public_folder())
    counters = Path("/sys/block", drive.name, "stat")
    cleanup.callback(blank, drive, 20)
    command("busybox", "mkdosfs", drive, 131072)
    command("mount", drive, folder)
    cleanup.callback(subprocess.run, ["umount", "--quiet", folder], check=False)
    reads = counters.read_text().split()[0]
    assert run("tree").returncode == 0
    with watching(drive.name, "md0", interval="100ms") as watch, \
            Terminal(size=(80, 24)) as terminal:
        idle = watch.until(lambda sample: sample["time_s"] > 1)
        # The first statfs would have read all of the FAT.
        assert counters.read_text().split()[0] == reads
        assert idle["devices"][0]["space"]["used_bytes"] is None
        assert device(idle, "md0")["unplug"] is None
        terminal.wait_for("Drives")
        command("dd", "if=/dev/zero", f"of={folder}/file", "bs=1M", "count=16", "conv=fsync")
        until_state(watch, "writing")
        watch.until(lambda sample: (sample["devices"][0]["space"]["used_bytes"] or 0) >= 16 << 20)
        command("sync")
        until_state(watch, "mounted")
        terminal.wait_for(f"{drive.name} is idle: unmount it")
        assert all(sample["devices"][0]["unplug"]["state"] != "safe" for sample in watch.samples)
        command("umount", folder)
        until_state(watch, "safe")
        terminal.wait_for(f"{drive.name} is safe to unplug.")


def test_swap_keeps_it_in_use(cleanup):
    drive = guest.device("USB")
    cleanup.callback(blank, drive, 1)
    command("mkswap", drive)
    command("swapon", drive)
    cleanup.callback(command, "swapoff", drive)
    command("sync")
    with watching(drive.name, interval="100ms") as watch:
        until_state(watch, "in-use")


def test_members_are_as_full_as_their_array():
    with watching(interval="100ms") as watch:
        sample = watch.until(lambda now: all(
            device(now, name)["space"]["total_bytes"] for name in ("md0", "md1")))
    for array, member, share in ("md0", "STRIPE0", 0.5), ("md1", "MIRROR0", 1):
        whole, part = device(sample, array)["space"], device(sample, guest.name(member))["space"]
        assert abs(part["total_bytes"] / whole["total_bytes"] - share) < 0.01
        assert part["fullest_percent"] == whole["fullest_percent"]


def test_data_for_an_open_raw_device_is_never_called_safe(cleanup):
    drive = guest.device("USB")
    cleanup.callback(blank, drive, 1)
    with drive.open("wb", buffering=0) as raw:
        raw.write(bytes(1 << 20))
        with watching(drive.name, interval="100ms") as watch:
            state = watch.until(lambda now: now["devices"][0]["unplug"]["state"])
            assert state["devices"][0]["unplug"]["state"] != "safe"
