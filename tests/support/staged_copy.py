"""A game's file on one model drive, and another drive whose cache fills when it is copied there."""
from contextlib import contextmanager
from pathlib import Path

from support.lab import command, model_ssd

FILE = "textures.pak"
FILE_BLOCKS = 2_900_000  # of 4 KiB
DIRTY_BYTES = 300 << 20  # or RAM would take much of the file, and hide the target
MOUNT = "discard,noatime,no_prefetch_block_bitmaps"


@contextmanager
def used_drive(size_gib, used_gib, **settings):
    with model_ssd(size_gib=size_gib, mount=MOUNT, **settings) as disk:
        command("fallocate", "--length", f"{used_gib}GiB", disk.folder / "used")
        command("sync", "--file-system", disk.folder)
        yield disk


def add_file(disk):
    """Without extents, allocated blocks are read from the drive, though none was ever written."""
    command("umount", disk.folder)
    edits = [f"write /dev/null {FILE}", f"sif {FILE} flags 0",
             *(f"sif {FILE} block[{n}] 0" for n in range(2)),
             f"fallocate {FILE} 0 {FILE_BLOCKS - 1}", f"sif {FILE} size {FILE_BLOCKS * 4096}"]
    command("debugfs", "-w", "-f", "-", disk.device, input="\n".join(edits))
    command("mount", "-o", MOUNT, disk.device, disk.folder)


@contextmanager
def copy_ends():
    """The source, which holds FILE, and the target."""
    with used_drive(1862, 1240, read_us=60, fast_mbs=2000) as source, \
            used_drive(931, 370, read_us=100, fast_mbs=480, cache_mb=4000, slow_mbs=130) as target:
        add_file(source)
        limits = Path("/sys/block", target.name, "bdi")
        try:
            (limits / "strict_limit").write_text("1")
            (limits / "max_bytes").write_text(str(DIRTY_BYTES))
            yield source, target
        finally:  # they outlast the loop device's file
            (limits / "strict_limit").write_text("0")
            (limits / "max_ratio").write_text("100")
