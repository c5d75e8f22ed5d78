"""What `watch --json` names as a copy's limit, on two model drives where the limit is known.

A copy is right if its limit is named within 5 s, and wrong if another is ever named while it runs.
ssdtop and the copy run as an ordinary user. A copy that is "joined" began before ssdtop did.

As root: PYTHONPATH=tests python3 tests/bench/accuracy/copies.py [--interval S] [CASE...]
"""
import argparse
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from support.lab import NOBODY, command, model_ssd, ordinary_user
from support.watching import watching

WITHIN_S = 5
WATCHED_S = 7
FAST = dict(read_us=50, fast_mbs=1500)
SYNC_EACH = """import os, sys
for name in os.listdir(sys.argv[1]):
    with open(f"{sys.argv[2]}/{name}", "wb") as copy:
        copy.write(open(f"{sys.argv[1]}/{name}", "rb").read())
        copy.flush()
        os.fsync(copy)
"""
PACED = """import sys, time
with open(sys.argv[1], "rb") as source, open(sys.argv[2], "wb") as copy:
    started = time.monotonic()
    while copy.write(source.read(1 << 20)):
        time.sleep(max(started + copy.tell() / float(sys.argv[3]) - time.monotonic(), 0))
"""


@dataclass(frozen=True)
class Case:
    name: str
    limit: str
    script: str  # "$A" and "$B" are the drives' folders
    source: dict = field(default_factory=FAST.copy)
    target: dict = field(default_factory=FAST.copy)
    large_mib: int = 0  # of $A/large
    small_count: int = 0  # files of 8 kB in $A/small
    joined_after_s: float = 0
    dirty_mib: int = 0  # caps what RAM holds for the target, as on a machine with little of it
    before: tuple = ()  # (seconds, limit): what holds until the limit under test sets in
    as_root: bool = False  # so that ssdtop cannot see the process


CP = 'cp "$A/large" "$B/"'
DIRECT = 'dd if="$A/large" of="$B/large" bs=4M iflag=direct oflag=direct status=none'
PACE = 'python3 -c "$PACED" "$A/large" "$B/large"'
SLOW_READS = dict(FAST, read_us=6000)
CLIFF = dict(FAST, fast_mbs=200, cache_mb=600, slow_mbs=30)
CASES = [
    Case("slow source", "source", CP, source=SLOW_READS, large_mib=1200),
    Case("slow source, joined", "source", CP, source=SLOW_READS, large_mib=1600, joined_after_s=3),
    Case("slow source, a pipeline", "source", 'cat "$A/large" | cat >"$B/large"',
         source=SLOW_READS, large_mib=1200),
    Case("slow source, another user's", "source", CP, source=SLOW_READS, large_mib=1200,
         as_root=True),
    Case("slow target, direct", "target", DIRECT, target=dict(FAST, fast_mbs=40), large_mib=400),
    Case("slow target, through RAM", "target", CP, target=dict(FAST, fast_mbs=40), large_mib=600,
         dirty_mib=100),
    Case("slow target, through all of RAM", "target", 'head -c 7500M /dev/zero >"$B/zeros"',
         target=dict(FAST, fast_mbs=100), joined_after_s=15),
    Case("full cache", "cache-full", DIRECT, target=CLIFF, large_mib=1000, before=(3.5, "target")),
    Case("full cache, through RAM", "cache-full", CP, target=CLIFF, large_mib=1200, dirty_mib=100,
         before=(3.5, "target")),
    Case("full cache, joined after the drop", "target", DIRECT, target=CLIFF, large_mib=1100,
         joined_after_s=5),
    Case("RAM being written out, joined", "writeback", f'{CP}; sync "$B/large"',
         target=dict(FAST, fast_mbs=25), large_mib=300, joined_after_s=2),
    Case("small files", "small-files", 'cp -r "$A/small" "$B/"', source=dict(FAST, read_us=800),
         small_count=9000),
    Case("small files, tar, joined", "small-files", 'tar -C "$A" -c small | tar -C "$B" -x',
         source=dict(FAST, read_us=1200), small_count=9000, joined_after_s=2),
    Case("a sync after each file", "sync", 'python3 -c "$SYNC_EACH" "$A/small" "$B"',
         small_count=20000),
    Case("a sync after each write, joined", "sync",
         'dd if="$A/large" of="$B/large" bs=16k oflag=dsync status=none', large_mib=800,
         joined_after_s=2),
    Case("a compressor", "program", 'gzip -c "$A/large" >"$B/large.gz"', large_mib=600),
    Case("a program with a pace, joined", "program", f"{PACE} 20e6", large_mib=300,
         joined_after_s=2),
    Case("a pace at 70 % of the source's", "program", f"{PACE} 70e6", source=SLOW_READS,
         large_mib=800),
]


def prepare(case, source, target):
    """Leaves the files on the source, and none of them in RAM."""
    block = os.urandom(1 << 20)
    (source.folder / "small").mkdir()
    files = {source.folder / f"small/{i}": [block[:8000]] for i in range(case.small_count)}
    files[source.folder / "large"] = [block] * case.large_mib
    for path, blocks in files.items():
        with path.open("wb") as file:
            file.writelines(blocks)
    command("sync", "--file-system", source.folder)
    for path in files:
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    if case.dirty_mib:
        Path(f"/sys/block/{target.name}/bdi/strict_limit").write_text("1")
        Path(f"/sys/block/{target.name}/bdi/max_bytes").write_text(str(case.dirty_mib << 20))


@contextmanager
def running(case, source, target):
    names = dict(A=str(source.folder), B=str(target.folder), SYNC_EACH=SYNC_EACH, PACED=PACED)
    user = {} if case.as_root else dict(user=NOBODY, group=NOBODY, extra_groups=[])
    with subprocess.Popen(["sh", "-c", case.script], env={"PATH": "/usr/bin:/bin", **names},
                          cwd="/", start_new_session=True, **user) as copier:
        try:
            yield copier
        finally:
            with suppress(ProcessLookupError):
                os.killpg(copier.pid, signal.SIGKILL)
            command("find", target.folder, "-type", "f", "-delete")
            Path(f"/sys/block/{target.name}/bdi/strict_limit").write_text("0")
            Path(f"/sys/block/{target.name}/bdi/max_ratio").write_text("100")


def observe(case, interval):
    """Each sample's `copy`, by the seconds since both ssdtop and the copy were running."""
    with ExitStack() as stack:
        source, target = (stack.enter_context(model_ssd(**drive))
                          for drive in (case.source, case.target))
        prefix = stack.enter_context(ordinary_user())
        prepare(case, source, target)
        watch_both = watching(source.name, target.name, prefix=prefix, interval=interval)
        if case.joined_after_s:
            copier = stack.enter_context(running(case, source, target))
            time.sleep(case.joined_after_s)
            started, watch = time.time(), stack.enter_context(watch_both)
        else:
            watch = stack.enter_context(watch_both)
            started, copier = time.time(), stack.enter_context(running(case, source, target))
        seen, until_s = [], WATCHED_S + (case.before[0] if case.before else 0)
        while copier.poll() is None and time.time() - started < until_s:
            sample = watch.next()
            seen.append((sample["unix_time_s"] - started, sample["copy"] or {}))
        return seen, source.name, target.name


def judge(case, seen, source, target):
    onset_s, earlier = case.before or (0, None)
    right = [(at_s - onset_s, copy) for at_s, copy in seen if copy.get("limit") == case.limit]
    for at_s, copy in seen:
        allowed = {None, case.limit, earlier if at_s < onset_s + WITHIN_S else None}
        if copy.get("limit") not in allowed or copy.get("source") not in (None, source) or \
                copy.get("target") not in (None, target):
            return "WRONG", at_s, copy
    if right and right[0][0] <= WITHIN_S:
        return "right", *right[0]
    return "unnamed", *seen[-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--interval", default="250ms")
    parser.add_argument("--verbose", action="store_true", help="print every sample's verdict")
    parser.add_argument("cases", nargs="*", type=int, default=range(len(CASES)))
    arguments = parser.parse_args()
    outcomes = []
    for number in arguments.cases:
        case = CASES[number]
        seen, source, target = observe(case, arguments.interval)
        outcome, at_s, copy = judge(case, seen, source, target)
        outcomes.append(outcome)
        print(f"{number:2} {case.name:34}{case.limit:12}{outcome:8}{at_s:4.1f} s  "
              f"{copy.get('text')}", flush=True)
        for at_s, copy in seen if arguments.verbose else ():
            print(f"     {at_s:5.2f} {copy.get('text')}")
    right, wrong = outcomes.count("right"), outcomes.count("WRONG")
    print(f"{right} of {len(outcomes)} named right within {WITHIN_S} s; {wrong} named wrongly")
    return wrong > 0 or right < len(outcomes) * 11 / 12


if __name__ == "__main__":
    sys.exit(main())
