"""A running `ssdtop record`, and recordings as lists of lines."""
import gzip
import json
import os
import subprocess
import zlib
from contextlib import contextmanager
from pathlib import Path

from support.program import ROOT, SSDTOP, run_json
from support.waiting import PATIENCE_S, wait_until

SAMPLE = ROOT / "tests/samples/recording-1.jsonl.gz"


def lines_of(file):
    """The whole lines so far, also of a file that is being written."""
    text = zlib.decompressobj(wbits=31).decompress(file.read_bytes()) if file.exists() else b""
    return [json.loads(line) for line in text.split(b"\n")[:-1]]


def samples_of(file):
    return [line for line in lines_of(file) if "kind" not in line]


def events_of(file):
    return sorted((event for sample in samples_of(file) for event in sample["events"]),
                  key=lambda event: event["id"])


def text_of(lines):
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


def write(file, lines):
    file.write_bytes(gzip.compress(text_of(lines), compresslevel=1))
    return file


def summary_of(*arguments, **options):
    return run_json("replay", "--json", *arguments, **options)


@contextmanager
def recording(file, *arguments, prefix=(), until=samples_of, **options):
    """Gives the process once the file has a sample."""
    words = [*prefix, SSDTOP, "record", file, *arguments]
    with subprocess.Popen(list(map(str, words)), text=True, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options) as process:
        try:
            wait_until(lambda: until(file) or process.poll() is not None)
            yield process
        finally:
            process.kill()


def stop(process):
    """Gives its standard error."""
    process.terminate()
    stderr = process.communicate(timeout=PATIENCE_S)[1]
    assert process.returncode == 0, stderr
    return stderr


def default_folder():
    folder = Path(os.environ["XDG_STATE_HOME"], "ssdtop/recordings")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def stored_game(name, day, seconds=20):
    """A game in the default folder, at 20:00 UTC on that day of March 2026. It has three stutters:
    two while it waits for nvme1n1, and one while it computes."""
    start_unix_s = 1772395200 + (day - 1) * 86400
    holds = {5: "read", 10: "cpu", 15: "read"}

    def sample(tick):
        time_s, kind = tick / 4, holds.get((tick - 1) / 4)
        span = {"kind": kind, "started_s": time_s - 0.25, "duration_ms": 180, "waited_ms": 175,
                "tid": 7, "thread": "game", "main": True,
                **({"device": "nvme1n1"} if kind == "read" else {})}
        return {"time_s": time_s, "unix_time_s": start_unix_s + time_s, "interval_s": 0.25,
                "devices": [{"name": "nvme1n1", "read_bytes_per_s": 1e6, "read_iops": 40,
                             "write_bytes_per_s": 0, "write_iops": 0}],
                "game": {"name": name, "drives": ["nvme1n1"], "spans": [span] * bool(kind)}}

    frames_us = [frame for second in range(seconds) for frame in (
        [180000] + [20000] * 41 if second in holds else [20000] * 50)]
    return write(default_folder() / f"2026-03-{day:02}_20-00-00.jsonl.gz",
                 [{**lines_of(SAMPLE)[0], "started_unix_s": start_unix_s, "interval_s": 0.25},
                  *map(sample, range(1, seconds * 4 + 1)),
                  {"kind": "frames", "started_s": 0, "uncertainty_s": 0, "frames_us": frames_us},
                  {"kind": "end"}])


def store_every_kind():
    """Newest first: two games, of which one is cut off, a file that is no recording, and an older
    recording without a game."""
    whole, cut = stored_game("Cyberpunk 2077", 9), stored_game("Portal", 8)
    write(cut, lines_of(cut)[:30])
    damaged, plain = (default_folder() / f"2026-03-{day:02}_20-00-00.jsonl.gz" for day in (7, 6))
    damaged.write_bytes(b"something else\n")
    header, *rest = lines_of(SAMPLE)
    write(plain, [{**header, "started_unix_s": 1772827200}, *rest])
    return whole, cut, damaged, plain


def old_recordings(count, size):
    """Sparse files in the default folder, the oldest first."""
    folder = default_folder()
    paths = [folder / f"2020-01-{day:02}_12-00-00.jsonl.gz" for day in range(1, count + 1)]
    for age, path in enumerate(paths, 1):
        path.touch()
        os.truncate(path, size)
        os.utime(path, (age, age))
    return paths
