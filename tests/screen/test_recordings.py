"""Recording from the screen, and replaying in it."""
import os
from pathlib import Path

import pytest

from support.program import run
from support.recordings import SAMPLE, lines_of, old_recordings, samples_of, summary_of, write
from support.terminal import Terminal
from support.time_warp import time_warp
from support.watching import device

UTC = {"TZ": "UTC"}
START_UNIX_S = 1772395200  # 2026-03-01 20:00:00
TICKS = 3600  # more than a history holds unmerged


def recordings():
    return sorted(Path(os.environ["XDG_STATE_HOME"]).glob("ssdtop/recordings/*"))


def long_recording(file):
    """nvme1n1 reads as many MB/s as ticks have passed, modulo 900; each minute has its process."""
    def sample(tick):
        time_s, rate = tick / 4, tick % 900 * 1e6
        drive = {"name": "nvme1n1", "read_bytes_per_s": rate, "write_bytes_per_s": 0,
                 "read_iops": 9, "write_iops": 0}
        if tick % 240 == 1:
            drive["temperature"] = {"state": "ok", "age_s": 0, "celsius": 40 + tick // 240}
        stall = {"id": tick, "kind": "stall", "device": "nvme1n1", "started_s": time_s - 0.9,
                 "started_unix_s": START_UNIX_S + time_s - 0.9, "duration_ms": 800,
                 "longest_pause_ms": 800 + (tick == 1504), "text": f"nvme1n1 stalled at {tick}"}
        return {"time_s": time_s, "unix_time_s": START_UNIX_S + time_s, "interval_s": 0.25,
                "devices": [drive], "events": [stall] * (tick in (304, 1504, 3304)),
                "processes": [{"pid": 100 + tick // 240, "name": f"minute-{tick // 240}",
                               "read_bytes_per_s": rate}]}

    return write(file, [lines_of(SAMPLE)[0], *map(sample, range(1, TICKS + 1))])


def test_a_replay_shows_the_moment_at_the_cursor_in_full_detail(tmp_path):
    with Terminal("replay", long_recording(tmp_path / "long"), env=UTC) as terminal:
        terminal.wait_for("REPLAY  2026-03-01 20:06:15", "/ 15:00", "cut off", "stalled at 1504")
        terminal.keys("[")
        terminal.wait_for("stalled at 304", "read 301 MB/s", "41°")
        terminal.keys("Right")
        terminal.wait_for("read 302 MB/s")
        terminal.keys("5")
        assert "minute-2" not in terminal.wait_for("minute-1", "minute-0")
        terminal.keys("]", "]", "]")
        terminal.wait_for("minute-13", "20:13:45")
        terminal.keys("6")
        terminal.wait_for("53 °C")
        terminal.keys("1", "<")
        terminal.wait_for("read 1 MB/s", "0:00 / 15:00")
        terminal.keys("Space")
        terminal.wait_for("Space pause")
        terminal.wait_until_gone("0:00 / 15:00")
        terminal.keys("Space", "z")
        terminal.wait_for("20:15:00", "Space play")


def test_a_replay_follows_the_tree_and_acts_on_nothing():
    with Terminal("replay", SAMPLE) as terminal:
        assert "port 3" not in terminal.wait_for("REPLAY", "stalled 906 ms")
        terminal.keys("t", "T", "P", "R", "W", ">")
        screen = terminal.wait_for("CT2000MX500")
        assert not any(word in screen for word in ("t test", "l label", "record", "probe"))
        terminal.keys("3")
        terminal.wait_for("cannot be tested")
    assert not Path(os.environ["XDG_STATE_HOME"]).exists()


def test_a_replay_shows_what_was_traced():
    with Terminal("replay", SAMPLE.with_name("recording-1-traced.jsonl.gz")) as terminal:
        terminal.wait_for("read latency at cursor", "p99", "worker-")


def test_a_key_records_until_it_is_pressed_again_or_the_screen_closes(show, busy):
    terminal = show("--interval", "50ms")
    terminal.keys("R")
    terminal.wait_for("● REC", "Recording to")
    with busy("sda", reads=10, read_sectors=1000):
        terminal.wait_until(lambda: "M " in terminal.line_with("port 1"), "traffic")
    terminal.keys("R")
    assert "● REC" not in terminal.wait_for("Saved as")
    assert summary_of()["complete"] and summary_of()["total"]["read_bytes"] > 0
    terminal.keys("R", "q")
    terminal.wait_until(lambda: terminal.status() == 0, "its end")
    assert [summary_of(file)["complete"] for file in recordings()] == [True, True]


def test_the_screen_keeps_to_the_chosen_limit_and_says_what_it_deletes(show):
    run("record", "--keep=850M", "/dev/null", "--", "true")
    old = old_recordings(9, 100 << 20)
    terminal = show()
    terminal.keys("R")
    terminal.wait_for("Recording to", "Deleted 1 old recording to stay within 850 MiB")
    assert [path for path in old if not path.exists()] == old[:1]


def test_the_screen_says_when_it_cannot_record(show):
    terminal = show(env={"XDG_STATE_HOME": "/dev/null/state"})
    terminal.keys("R")
    assert "● REC" not in terminal.wait_for("Not saved: cannot write")


def test_a_saved_history_keeps_its_bytes_and_peaks_where_it_was_merged(workstation):
    with time_warp(workstation) as (warped, skipped_s):
        with Terminal(prefix=warped) as terminal:
            terminal.wait_for("nvme0n1")
            terminal.wait_until(lambda: skipped_s() > 2, "the first point, which is shorter")
            workstation.add_counters("sda", reads=1000, read_sectors=2_000_000)
            merged_s = skipped_s() + 520
            terminal.wait_until(lambda: skipped_s() > merged_s, "the history to fill")
            terminal.keys("W")
            terminal.wait_until(lambda: recordings() and lines_of(recordings()[0])[-1:] == [
                {"schema": 1, "kind": "end"}], "the file")
    (burst,) = (sample for sample in samples_of(recordings()[0])
                if device(sample, "sda")["read_iops"])
    summary = summary_of()["total"]
    assert burst["interval_s"] >= 1
    assert summary["read_bytes"] == pytest.approx(1.024e9, rel=0.25)
    assert summary["peak_read_bytes_per_s"] > 1.5 * device(burst, "sda")["read_bytes_per_s"]


def test_quitting_during_a_save_completes_the_file(show):
    terminal = show("--interval", "50ms")
    terminal.wait_for("read idle")
    terminal.type("Wq")
    terminal.wait_until(lambda: terminal.status() == 0, "its end")
    assert "Saved as" in terminal.text(history=True)
    assert [summary_of(file)["complete"] for file in recordings()] == [True]
