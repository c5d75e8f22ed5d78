"""The model game (tests/lab/model-game.c), whose stutters have known causes."""
import json
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from support import lab
from support.program import SSDTOP

MAIN_THREAD_KINDS = ("read", "fault", "aio", "save", "held")
DRIVE_KINDS = (*MAIN_THREAD_KINDS, "loader")


def build_game(folder, with_window=False):
    program = Path(folder) / "model-game"
    window = ["-DWITH_GL", "-lGL", "-lX11"] if with_window else []
    lab.command("cc", "-O2", "-D_GNU_SOURCE", "-o", program, lab.LAB / "model-game.c", "-pthread",
                *window)
    return program


def write_assets(folder, size_mib=256):
    path = Path(folder) / "assets"
    lab.command("dd", "if=/dev/zero", f"of={path}", "bs=1M", f"count={size_mib}", "oflag=direct",
                "conv=fsync")
    return path


def mangohud_settings(folder, seconds):
    """MangoHud 0.6.8 writes its log only if logging ends before the game does."""
    return (f"MANGOHUD_CONFIG=autostart_log=1,log_duration={seconds},log_interval=0,"
            f"output_folder={folder}")


@dataclass
class Played:
    truth: list  # what the game printed: kind, started_unix_s, duration_ms
    recording: Path
    messages: str

    def replay(self, *options):
        return json.loads(lab.command(SSDTOP, "replay", self.recording, "--json", *options))


def play(folder, command, prefix=(), options=()):
    """Records a command that runs the game. `folder` must be writable for `prefix`'s user."""
    program, recording = Path(folder) / "ssdtop", Path(folder) / "game.jsonl.gz"
    shutil.copy(SSDTOP, program)
    done = subprocess.run(list(map(str, [*prefix, program, "record", recording, "--overwrite",
                                         *options, "--", *command])),
                          text=True, capture_output=True, cwd=folder)
    assert done.returncode == 0, done.stderr
    return Played([json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")],
                  recording, done.stderr)


def overlap_ms(a, b):
    ends = [item["started_unix_s"] * 1000 + item["duration_ms"] for item in (a, b)]
    return min(ends) - 1000 * max(a["started_unix_s"], b["started_unix_s"])


def match(truth, stutters):
    """The stutter that overlaps most with a true one, or None."""
    best = max(stutters, key=lambda stutter: overlap_ms(truth, stutter), default=None)
    return best if best and overlap_ms(truth, best) > 0 else None
