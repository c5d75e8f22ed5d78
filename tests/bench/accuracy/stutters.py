"""Stutters of the model game, recorded by an ordinary user, against their known causes. Needs root.

usage: stutters.py [CASE...]      STUTTERS=N sets how many each case has; VERBOSE=1 lists misses
"""
import os
import random
import subprocess
from contextlib import ExitStack
from dataclasses import dataclass

from support import lab
from support.cases import run_cases
from support.game import (DRIVE_KINDS, MAIN_THREAD_KINDS, build_game, mangohud_settings,
                          match, play, write_assets)

COUNT = int(os.environ.get("STUTTERS", 100))
FIRST_S, RIGHT_SHARE = 4, 0.95
HARD_KINDS = ("read", "aio", "save", "lock", "kernel")


@dataclass(frozen=True)
class Case:
    has_frames: bool
    stream_iops: int
    read_us: int = 200
    count: int = COUNT
    gaps_s: tuple = (0.5, 0.9)
    kinds: tuple = ("read", "fault", "loader", "cpu", "sleep")
    frame_reads: int = 0  # by the main thread, which the drive's freezes then hold up
    hiccup_ms: int = 0
    has_neighbour: bool = False  # another program reads the same drive, in large requests


CASES = {
    "frames": Case(True, 100),
    "waits": Case(False, 100),
    "frames-heavy": Case(True, 2000),
    "waits-heavy": Case(False, 2000),
    "frames-quiet": Case(True, 0, gaps_s=(0.9, 1.3)),
    "waits-quiet": Case(False, 0, gaps_s=(0.9, 1.3)),
    "frames-rare": Case(True, 0, gaps_s=(6, 6.2), count=COUNT // 5),
    "waits-rare": Case(False, 0, gaps_s=(6, 6.2), count=COUNT // 5, kinds=("read", "fault")),
    "frames-slow": Case(True, 20, read_us=6000),
    "frames-hard": Case(True, 100, kinds=HARD_KINDS, frame_reads=1),
    "waits-hard": Case(False, 100, kinds=HARD_KINDS, frame_reads=1),
    "frames-shared": Case(True, 100, has_neighbour=True),
    "waits-shared": Case(False, 0, has_neighbour=True, frame_reads=1),
    "waits-frozen": Case(False, 0, kinds=(), frame_reads=1, hiccup_ms=70),
    "frames-frozen": Case(True, 100, kinds=(), frame_reads=1, hiccup_ms=150),
}


def script(case):
    if not case.kinds:
        return [], COUNT // 2
    kinds = list(case.kinds) * (case.count // len(case.kinds))
    random.shuffle(kinds)
    at_s, items = FIRST_S, []
    for kind in kinds:
        items.append(f"{at_s:.3f}:{kind}:{random.randint(50, 200)}")
        at_s += random.uniform(*case.gaps_s)
    return items, int(at_s) + 1


def tally(title, results):
    for is_right, truth, found in results:
        if not is_right and os.environ.get("VERBOSE"):
            print("    ", truth, found)
    right = sum(is_right for is_right, _, _ in results)
    return right >= RIGHT_SHARE * len(results), f"{right} of {len(results)} {title}"


def is_judged_right(truth, found, device):
    is_drive = truth["kind"] in DRIVE_KINDS
    return bool(found) and (found["cause"], found["device"]) == (
        ("drive", device) if is_drive else ("not-drive", None))


def error_ms(truth, found):
    return abs(found["duration_ms"] - truth["duration_ms"]) if found else float("inf")


def check(name):
    case = CASES[name]
    items, seconds = script(case)
    with lab.model_ssd(read_us=case.read_us, hiccup_ms=case.hiccup_ms, hiccup_every_s=2) as ssd, \
            lab.public_folder() as work, lab.ordinary_user() as user, ExitStack() as undo:
        work.chmod(0o777)
        command = [build_game(work, case.has_frames), write_assets(ssd.folder), seconds + 2, *items]
        if case.has_frames:
            command = [mangohud_settings(work, seconds), "xvfb-run", "-a", "mangohud", *command]
        if case.stream_iops:
            command = [f"STREAM_IOPS={case.stream_iops}", *command]
        if case.has_neighbour:
            reader = undo.enter_context(subprocess.Popen(
                ["fio", "--name=a", f"--filename={ssd.folder}/assets", "--readonly", "--direct=1",
                 "--bs=256k", "--rate_iops=200", "--time_based", "--runtime=1h"],
                stdout=subprocess.DEVNULL))
            undo.callback(reader.terminate)
        played = play(work, ["env", f"FRAME_READS={case.frame_reads}", f"SAVE_DIR={ssd.folder}",
                             *command], user)
        replay = played.replay()
        if os.environ.get("KEEP"):
            lab.command("cp", played.recording, os.environ["KEEP"])

    # The log ends before the game does, and neither covers the game's start.
    stutters, start_s = replay["game"]["stutters"], replay["started_unix_s"]
    pairs = [(truth, match(truth, stutters)) for truth in played.truth
             if truth["kind"] != "held" or
             (truth["duration_ms"] >= 50 and 2 < truth["started_unix_s"] - start_s < seconds)]
    if case.has_frames:
        assert all(stutter["kind"] == "frame" for stutter in stutters), played.messages
        yield tally("judged right", [(is_judged_right(*pair, ssd.name), *pair) for pair in pairs])
        yield True, f"{sum(bool(found) and not found['cause'] for _, found in pairs)} unknown"
    else:
        yield tally("waits of the main thread found",
                    [(error_ms(truth, found) <= max(25, truth["duration_ms"] / 4) and
                      is_judged_right(truth, found, ssd.name), truth, found)
                     for truth, found in pairs if truth["kind"] in MAIN_THREAD_KINDS])
        errors = sorted(error_ms(*pair) for pair in pairs if pair[0]["kind"] in MAIN_THREAD_KINDS)
        loaders = [bool(found) for truth, found in pairs if truth["kind"] == "loader"]
        yield True, f"median error {errors[len(errors) // 2]:.0f} ms"
        yield True, f"{sum(loaders)} of {len(loaders)} waits for the loader"
    true_waits = [truth for truth in played.truth if truth["kind"] in DRIVE_KINDS]
    invented = [stutter for stutter in stutters
                if stutter["cause"] == "drive" and not match(stutter, true_waits)]
    if invented and os.environ.get("VERBOSE"):
        print("    ", *invented)
    yield not invented, f"{len(invented)} invented"


run_cases(CASES, check)
