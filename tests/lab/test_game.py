"""The model game on a model SSD, recorded by an ordinary user."""
import os
import shutil
import subprocess

import pytest

from support import lab
from support.game import (DRIVE_KINDS, build_game, mangohud_settings, match, play, write_assets)
from support.hitches import delete, fio_running, written_file
from support.program import SSDTOP
from support.recordings import summary_of
from support.waiting import wait_until

KINDS = ("read", "fault", "loader", "aio", "cpu", "sleep", "lock", "kernel")
SCRIPT = [f"{2 + 0.6 * i:.1f}:{kind}:300" for i, kind in enumerate(KINDS)]


@pytest.fixture
def work():
    with lab.public_folder() as folder:
        folder.chmod(0o777)
        yield folder


def causes(played, stutters):
    found = {truth["kind"]: match(truth, stutters) for truth in played.truth}
    return {kind: stutter and (stutter["cause"], stutter["device"])
            for kind, stutter in found.items()}


def test_waits_are_found_through_wrappers_and_namespaces_and_none_is_invented(work):
    with lab.model_ssd() as ssd, lab.loop_disk() as untouched, lab.ordinary_user() as user:
        game = [build_game(work), write_assets(ssd.folder, 64), 7.5, *SCRIPT]
        played = play(work, ["sh", "-c", 'STREAM_IOPS=100 "$@"; true', "sh", "unshare", "--user",
                             "--pid", "--fork", *game], user, ["--all"])
        report = played.replay()["game"]
    assert report["name"] == "model-game" and report["drives"][0] == ssd.name
    assert untouched.name not in report["drives"]
    assert causes(played, report["stutters"]) == {
        kind: ("drive", ssd.name) if kind in DRIVE_KINDS else None for kind in KINDS}
    assert "page faults" in match(played.truth[1], report["stutters"])["evidence"]
    assert "Without a frame log" in report["text"] and report["text"] in played.messages


def test_mangohuds_log_is_picked_up_and_each_stutter_is_judged(work):
    lab.need_tools("mangohud", "xvfb-run")
    with lab.model_ssd() as ssd, lab.ordinary_user() as user:
        game = [build_game(work, with_window=True), write_assets(ssd.folder, 64), 10, *SCRIPT]
        played = play(work, ["env", "STREAM_IOPS=100", mangohud_settings(work, 7), "xvfb-run", "-a",
                             "mangohud", *game], user)
    expected = {kind: ("drive", ssd.name) if kind in DRIVE_KINDS else ("not-drive", None)
                for kind in KINDS}
    replay = played.replay()
    assert causes(played, replay["game"]["stutters"]) == expected
    assert replay["event_counts"]["hot-plug"] == 0 and replay["verdict"] != "never-the-limit"

    (log,) = work.glob("model-game_*[0-9].csv")
    os.utime(log, (1e9, 1e9))  # as a copy may
    assert causes(played, played.replay("--frames", log)["game"]["stutters"]) == expected


def test_freezes_after_trims_get_advice_in_a_game_that_was_attached_to(work):
    with lab.model_ssd(freeze_ms=300) as ssd, lab.ordinary_user() as user:
        files = [written_file(ssd, f"old-{i}", 128) for i in range(3)]
        recording, program = work / "game.jsonl.gz", shutil.copy(SSDTOP, work)
        with subprocess.Popen([*user, "env", "FRAME_READS=1", build_game(work),
                               write_assets(ssd.folder, 64), "600"],
                              stdout=subprocess.PIPE, text=True) as game, \
                subprocess.Popen([*user, program, "record", recording, "--all", "--pid",
                                  str(game.pid)], stderr=subprocess.DEVNULL) as recorder:
            try:
                wait_until(lambda: recording.exists() and recording.stat().st_size and
                           summary_of(recording)["duration_s"] > 1)
                for count, file in enumerate(files, 1):
                    delete(file)
                    wait_until(lambda: summary_of(recording)["duration_s"] > 1 + 4 * count)
            finally:
                game.terminate()
            assert recorder.wait() == 0
    report = summary_of(recording)["game"]
    assert "just after a TRIM" in report["text"] and ssd.name in report["text"]
    assert report["advice"].endswith("each after a TRIM: mount without `discard`.")


def test_a_save_is_put_down_to_its_own_drive_while_another_is_busy(work):
    with lab.model_ssd() as library, lab.model_ssd() as home, lab.ordinary_user() as user:
        assets = write_assets(library.folder, 64)
        with fio_running("--name=other", f"--filename={assets}", "--readonly"):
            played = play(work, ["env", f"SAVE_DIR={home.folder}", build_game(work), assets, 3.5,
                                 "1.5:save:300", "2.5:save:300"], user)
    stutter = match(played.truth[1], played.replay()["game"]["stutters"])
    assert stutter["device"] == home.name and "for writes" in stutter["evidence"]


def test_the_game_is_found_behind_a_late_launcher_and_many_processes(work):
    launcher = 'for i in $(seq 150); do sleep 5 & done; sleep 1; exec "$@"'
    with lab.model_ssd() as ssd, lab.ordinary_user() as user:
        played = play(work, ["sh", "-c", launcher, "sh", build_game(work),
                             write_assets(ssd.folder, 64), 4, "0:read:600", "3:read:300"], user)
    report = played.replay()["game"]
    assert report["name"] == "model-game"
    assert [bool(match(truth, report["stutters"])) for truth in played.truth] == [False, True]


def test_another_users_process_is_refused(work):
    with lab.ordinary_user() as user:
        done = subprocess.run([*user, SSDTOP, "record", "--pid", str(os.getpid())], text=True,
                              capture_output=True)
    assert done.returncode == 1 and "another user's" in done.stderr
