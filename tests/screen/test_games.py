"""The list of recordings, the last game's verdict, and recording a game from the screen."""
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.program import run
from support.recordings import default_folder, store_every_kind, stored_game, summary_of
from support.terminal import Terminal
from support.waiting import wait_until

SMALL = {"size": (80, 24), "env": {"TZ": "UTC"}}
NAME = f"game{os.getpid()}"


@pytest.fixture
def game(tmp_path):
    """It never touches a drive."""
    (tmp_path / NAME).symlink_to(shutil.which("sh"))
    with subprocess.Popen([tmp_path / NAME, "-c", "read line"], stdin=subprocess.PIPE) as process:
        yield process
        process.kill()
    wait_until(lambda: not recorders(process), "the recorder has ended")


def recorders(game):
    """Their sessions, since a recorder has children at times."""
    sessions = set()
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "cmdline").read_bytes().endswith(b"record\0--pid\0%d\0" % game.pid):
                sessions.add(os.getsid(int(process.name)))
        except OSError:
            pass
    return sessions


def select(terminal):
    terminal.wait_for("5 Processes")
    terminal.type(f"5/{NAME}")
    terminal.keys("Enter")
    terminal.wait_for(f"│ {NAME}")


def attach(terminal):
    select(terminal)
    terminal.keys("a")
    terminal.wait_for(f"Recording {NAME}", "● REC")
    wait_until(lambda: NAME in run("recordings").stdout, "the recording has the game")


def test_enter_replays_a_recording_and_leaving_returns_to_the_list(show):
    store_every_kind()
    terminal = show(**SMALL)
    terminal.keys("G")
    terminal.wait_for("Incomplete", "Cannot be read", "2026-03-06 20:00", "3 stutters")
    terminal.keys("Down", "Enter")
    terminal.wait_for("REPLAY  2026-03-08", "q list")
    terminal.keys("q")
    terminal.wait_for("2026-03-08_20-00-00.jsonl.gz", "Enter replay")
    terminal.keys("Down", "Enter")
    terminal.wait_for("cannot open")
    terminal.click_on("2026-03-09")
    terminal.wait_for("2026-03-09_20-00-00.jsonl.gz")
    terminal.keys("Enter")
    terminal.wait_for("REPLAY  2026-03-09")
    terminal.keys("Escape")
    terminal.wait_for("Enter replay")
    terminal.keys("Escape")
    terminal.wait_for("nvme0n1", "t test")


def test_the_list_and_the_verdict_survive_any_size(show):
    store_every_kind()
    terminal = show(**SMALL)
    for text, key in ("Last game", "G"), ("Enter replay", "Escape"):
        terminal.wait_for(text)
        for size in (1, 1), (5, 30), (30, 4), (20, 10), (80, 24):
            terminal.resize(*size)
            terminal.keys("Down")
        terminal.wait_for(text)
        terminal.keys(key)


def test_the_next_launch_shows_the_last_games_verdict_once(show):
    file = stored_game("The Elder Scrolls V: Skyrim Special Edition", 5)
    for other in store_every_kind()[:2]:
        other.unlink()
    terminal = show(**SMALL)
    screen = terminal.wait_for("Last game, 2026-03-05 20:00", "v replay")
    assert summary_of(file)["game"]["text"] in " ".join(screen.split())
    terminal.keys("v")
    terminal.wait_for("REPLAY  2026-03-05")

    again = show(**SMALL)
    again.keys("G")
    again.wait_for("3 stutters")
    again.keys("Escape")
    assert "Last game" not in again.wait_for("t test")

    stored_game("Portal", 20)
    terminal = show(**SMALL)
    terminal.wait_for("Portal, 20 s")
    terminal.keys("Escape")
    terminal.wait_until_gone("Last game")


def test_an_idle_game_is_recorded_until_it_ends(game):
    with Terminal(**SMALL) as terminal:
        attach(terminal)
        game.kill()
        assert "● REC" not in terminal.wait_for("Last game", f"{NAME}, ")
    assert summary_of()["complete"]


def test_the_recording_outlives_the_screen_and_the_next_one_can_stop_it(game):
    with Terminal(**SMALL) as other:
        select(other)
        with Terminal(**SMALL) as terminal:
            attach(terminal)
        other.keys("a")
        other.wait_for(f"Recording {NAME}")
    assert len(recorders(game)) == 1
    with Terminal(**SMALL) as terminal:
        terminal.wait_for(f"Recording {NAME}", "A stop recording")
        terminal.keys("A")
        terminal.wait_for("Last game")
    assert game.poll() is None and not recorders(game)
    assert [summary_of(file)["complete"] for file in default_folder().iterdir()] == [True]


def test_a_process_that_has_ended_is_refused(game):
    with Terminal(**SMALL) as terminal:
        select(terminal)
        game.kill()
        game.wait()
        terminal.keys("a")
        terminal.wait_for(f"Not recording: process {game.pid} has ended.")


def test_the_recorders_error_is_shown(game):
    default_folder().rmdir()
    Path(os.environ["XDG_STATE_HOME"], "ssdtop/recordings").touch()
    with Terminal(**SMALL) as terminal:
        select(terminal)
        terminal.keys("a")
        assert "● REC" not in terminal.wait_for("Not recording: cannot write in")
