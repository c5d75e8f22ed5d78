"""Short freezes of the model SSD under light reads, as `ssdtop watch` reports them to an ordinary
user, against the waits that the reader measured. Needs root.

usage: short_stalls.py [CASE...]      `calm`, ten minutes without a freeze, runs only when named
"""
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from support import lab
from support.cases import run_cases
from support.hitches import ended, fio_running, pass_time, until_reading, written_file
from support.watching import watching

FREEZES_MS = 60, 90, 150
EVERY_S, RUN_S, CALM_S = 1.53, 32, 600
TOLERANCE_MS, MIN_FOUND = 30, 0.9
REAL_WAIT_MS = 40  # a stall must have a wait this long behind it

ONE = "--name=a --ioengine=psync --bs=64k"
LOADS = {
    "10": f"{ONE} --rate_iops=10",
    "30": f"{ONE} --rate_iops=30",
    "200": f"{ONE} --rate_iops=200",
    "200-threads": f"{ONE} --rate_iops=50 --rate_process=poisson --numjobs=4",
    "200-bursty": f"{ONE} --thinktime=200ms --thinktime_blocks=40",
    "30-queued": "--name=a --bs=64k --iodepth=8 --thinktime=500ms --thinktime_blocks=16",
}
CALM_LOADS = [
    LOADS["10"], LOADS["200-threads"], LOADS["200-bursty"],
    "--name=a --bssplit=4k/40:64k/40:2M/20 --iodepth=64 --thinktime=2s --thinktime_blocks=200 "
    "--name=b --rw=randwrite --bs=256k --ioengine=psync --fsync=4 --rate_iops=20",
]


def long_waits(logs):
    """The reads that took long, as (start, length) in ms. Of those that overlap, the longest."""
    rows = (row.split(",") for log in logs.glob("*_clat*") for row in log.read_text().splitlines())
    reads = [(int(row[0]), int(row[1]) / 1e6) for row in rows if int(row[2]) == 0]
    waits = []
    for end_ms, length_ms in sorted(reads, key=lambda read: -read[1]):
        if length_ms >= REAL_WAIT_MS and not any(
                end_ms - length_ms < start + length and start < end_ms for start, length in waits):
            waits.append((end_ms - length_ms, length_ms))
    return waits


def play(load, run_s, freeze_ms=0):
    """Gives the stalls, the spikes, the reader's long waits, and the time that was watched."""
    with lab.model_ssd(size_gib=1, hiccup_ms=freeze_ms, hiccup_every_s=EVERY_S) as ssd, \
            tempfile.TemporaryDirectory() as logs, lab.ordinary_user() as user:
        file = written_file(ssd, "read", 32)
        with watching(ssd.name, prefix=user, interval=0.25) as watch:
            with fio_running(f"--filename={file}", f"--write_lat_log={logs}/log",
                             "--log_unix_epoch=1", *load.split()):
                until_reading(watch, ssd)
                # The first reads come before the drive is polled fast.
                from_ms = watch.samples[-1]["unix_time_s"] * 1e3
                pass_time(watch, run_s)
                until_ms = watch.samples[-1]["unix_time_s"] * 1e3
            pass_time(watch, 4)
        return (ended(watch, "stall"), ended(watch, "spike"), long_waits(Path(logs)),
                (from_ms, until_ms))


def overlaps(event, wait):
    start_ms = event["started_unix_s"] * 1e3
    return wait[0] < start_ms + event["duration_ms"] and start_ms < wait[0] + wait[1]


def invented(stalls, waits):
    return [stall for stall in stalls if not any(overlaps(stall, wait) for wait in waits)]


def check_freezes(load, freeze_ms):
    stalls, spikes, waits, (from_ms, until_ms) = play(load, RUN_S, freeze_ms)
    freezes = [wait for wait in waits if wait[1] >= freeze_ms - 5 and from_ms < wait[0] < until_ms]
    pairs = [(stall, wait) for wait in freezes for stall in stalls if overlaps(stall, wait)]
    yield len(pairs) >= MIN_FOUND * len(freezes) > 0, f"{len(pairs)} of {len(freezes)} found"
    if pairs:
        lengths = [stall["longest_pause_ms"] for stall, _ in pairs]
        error_ms = max(abs(stall["longest_pause_ms"] - wait[1]) for stall, wait in pairs)
        shift_ms = max(abs(stall["started_unix_s"] * 1e3 - wait[0]) for stall, wait in pairs)
        yield error_ms <= TOLERANCE_MS, (
            f"read {median(lengths):.0f} ms for {median(wait[1] for _, wait in pairs):.0f}, "
            f"worst error {error_ms:.0f}, of the start {shift_ms:.0f}")
    twice = [spike for spike in spikes if any(overlaps(spike, wait) for _, wait in pairs)]
    false = invented(stalls, waits)
    yield not false and not twice, f"{len(false)} invented, {len(twice)} also a spike"


def check_calm():
    with ThreadPoolExecutor(len(CALM_LOADS)) as pool:
        results = list(pool.map(lambda load: play(load, CALM_S), CALM_LOADS))
    for load, (stalls, _, waits, _) in zip(CALM_LOADS, results):
        # An overloaded machine holds the model up, and that is a real freeze.
        false = invented(stalls, waits)
        yield not false, (f"\n  {len(stalls)} stalls in {CALM_S} s, {len(false)} invented "
                          f"(fio had {len(waits)} waits of {REAL_WAIT_MS} ms or more): {load}")


CASES = {f"{freeze_ms}@{name}": (load, freeze_ms)
         for name, load in LOADS.items() for freeze_ms in FREEZES_MS}

if __name__ == "__main__":
    run_cases(CASES, lambda name: check_calm() if name == "calm" else check_freezes(*CASES[name]),
              ["calm"])
