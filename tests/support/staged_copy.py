"""A game's file on one model drive, and another drive whose cache fills when it is copied there."""
import re
from contextlib import contextmanager
from pathlib import Path

from support.lab import command, model_ssd

FILE = "textures.pak"
FILE_BYTES = 9_400_000_000
DIRTY_BYTES = 64 << 20  # or RAM would take much of the file, and hide the target
MOUNT = "discard,noatime,no_prefetch_block_bitmaps"


@contextmanager
def used_drive(size_gib, used_gib, **settings):
    with model_ssd(size_gib=size_gib, mount=MOUNT, **settings) as disk:
        command("fallocate", "--length", f"{used_gib}GiB", disk.folder / "used")
        command("sync", "--file-system", disk.folder)
        yield disk


def add_file(disk):
    """Its extents are marked as written, so it is read from the drive but takes no time or RAM."""
    command("fallocate", "--length", FILE_BYTES, disk.folder / FILE)
    command("umount", disk.folder)
    extents = command("debugfs", "-R", f"dump_extents -l {FILE}", disk.device)
    edits = [f"extent_open {FILE}"] + [
        f"goto_block {first}\nreplace_node {first} {count} {place}"
        for first, place, count in re.findall(r"(\d+) - +\d+ +(\d+) - +\d+ +(\d+)", extents)]
    command("debugfs", "-w", "-f", "-", disk.device, input="\n".join(edits))
    command("mount", "-o", MOUNT, disk.device, disk.folder)


@contextmanager
def copy_ends():
    """The source, which holds FILE, and the target."""
    with used_drive(1862, 1240, read_us=60, fast_mbs=2000) as source, \
            used_drive(931, 370, read_us=100, fast_mbs=260, cache_mb=2800, slow_mbs=90) as target:
        add_file(source)
        limits = Path("/sys/block", target.name, "bdi")
        try:
            (limits / "strict_limit").write_text("1")
            (limits / "max_bytes").write_text(str(DIRTY_BYTES))
            yield source, target
        finally:  # they outlast the loop device's file
            (limits / "strict_limit").write_text("0")
            (limits / "max_ratio").write_text("100")
