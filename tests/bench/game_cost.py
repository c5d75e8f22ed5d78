"""What recording costs a game of 100 threads: ssdtop's CPU time, and the game's frame times.

One run of the game alternates between spells with and without `ssdtop record --pid`.
"""
import json
import os
import subprocess
import tempfile
import time
from statistics import mean, quantiles

from support.game import build_game, write_assets
from support.program import SSDTOP, cpu_ms

SPELL_S, WARM_UP_S, SPELL_PAIRS = 10, 3, 3
TARGETS_MS = {"reading": 10, "not reading": 3}


def recorded_spell(pid, folder):
    """Returns the ms of CPU a second."""
    with subprocess.Popen([SSDTOP, "record", "--pid", str(pid)], stderr=subprocess.DEVNULL,
                          env={**os.environ, "XDG_STATE_HOME": folder}) as recorder:
        time.sleep(WARM_UP_S)
        before_ms = cpu_ms(recorder.pid)
        time.sleep(SPELL_S - WARM_UP_S)
        cost = (cpu_ms(recorder.pid) - before_ms) / (SPELL_S - WARM_UP_S)
        recorder.terminate()
    return cost


def describe(frames_ms):
    points = quantiles(frames_ms, n=1000)
    return (f"mean {mean(frames_ms):.2f}, 99 % {points[989]:.2f}, 99.9 % {points[998]:.2f} ms "
            f"in {len(frames_ms)} frames")


def measure(title, folder, command, settings):
    environment = {**os.environ, "WORKERS": "98", "PRINT_FRAMES": "1", **settings}
    with tempfile.TemporaryFile(dir="/dev/shm") as output:
        with subprocess.Popen([*command, str(2 * SPELL_S * SPELL_PAIRS + 2)], env=environment,
                              stdout=output) as game:
            spells, costs = [], []
            for _ in range(SPELL_PAIRS):
                time.sleep(SPELL_S)
                from_s = time.time()
                costs.append(recorded_spell(game.pid, folder))
                spells.append((from_s, time.time()))
        output.seek(0)
        frames = {True: [], False: []}
        for frame in map(json.loads, output):
            is_recorded = any(start <= frame["started_unix_s"] < end for start, end in spells)
            frames[is_recorded].append(frame["duration_ms"])
    print(f"recording a game of 100 threads, {title}: {mean(costs):.2f} ms of CPU a second "
          f"(at most {TARGETS_MS[title]})")
    print(f"  with:    {describe(frames[True])}\n  without: {describe(frames[False])}", flush=True)


with tempfile.TemporaryDirectory(prefix="ssdtop-bench-") as work:
    game_command = [build_game(work), write_assets(work, 64)]
    measure("reading", work, game_command, {"STREAM_IOPS": "200", "FRAME_READS": "1"})
    measure("not reading", work, game_command, {})
