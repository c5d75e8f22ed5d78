"""`ssdtop recordings`, and its cache of verdicts."""
import fcntl
import json
import os
import shutil
import socket

import pytest

from support.program import ROOT, run, run_json
from support.recordings import (default_folder, old_recordings, store_every_kind, stored_game,
                                summary_of)


def listed():
    return run_json("recordings", "--json")["recordings"]


def cache():
    return default_folder().with_name("recordings-cache.json")


def spoil_unnoticed(file):
    """Only the cache can tell afterwards what it held."""
    status = file.stat()
    file.write_bytes(b"x" * status.st_size)
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_without_recordings_it_says_how_to_make_one_and_writes_nothing():
    assert "ssdtop record -- COMMAND" in run("recordings").stdout
    assert listed() == [] and not os.path.exists(os.environ["XDG_STATE_HOME"])


def test_each_has_the_verdict_of_its_replay():
    files = store_every_kind()
    whole, cut, damaged, plain = entries = listed()
    assert [entry["path"] for entry in entries] == list(map(str, files))
    assert [entry["complete"] for entry in entries] == [True, False, False, True]
    assert [entry["game"] for entry in entries] == ["Cyberpunk 2077", "Portal", None, None]
    assert whole["stutters"] == {"drive": 2, "not_drive": 1, "unknown": 0}
    assert cut["flaw"] == "it is cut off" and "not a recording" in damaged["flaw"]
    assert [damaged[key] for key in ("text", "verdict", "duration_s", "stutters")] == [None] * 4
    for entry in whole, cut, plain:
        summary = summary_of(entry["path"])
        assert entry["text"] == (summary["game"] or summary)["text"]
        assert all(entry[key] == summary[key] for key in ("verdict", "duration_s"))


def test_a_file_is_read_again_only_once_it_has_changed():
    files = store_every_kind()
    before = listed()
    for file in files:
        spoil_unnoticed(file)
    assert listed() == before
    files[0].touch()
    assert listed()[0]["text"] is None


@pytest.mark.parametrize("change", [
    lambda text: b"", lambda text: text[:200], lambda text: bytes(len(text)),
    lambda text: text.replace(b'"ssdtop ', b'"ssdtop 9').replace(b"Portal", b"Wrong"),
    lambda text: text.replace(b'"game":"Portal"', b'"game":[]'),
    lambda text: text.replace(b'"recordings":', b'"recordings":7,"other":')])
def test_a_bad_cache_is_rebuilt(change):
    store_every_kind()
    before, text = listed(), cache().read_bytes()
    assert change(text) != text
    cache().write_bytes(change(text))
    cache().chmod(0o444)
    assert listed() == before and cache().read_bytes() == text


def test_a_cache_that_cannot_be_written_stops_nothing():
    stored_game("Portal", 1)
    cache().mkdir()
    done = run("recordings")
    assert (done.returncode, done.stderr) == (0, "") and "3 stutters" in done.stdout


def test_one_that_is_being_written_says_so_and_is_not_cached():
    with stored_game("Portal", 1).open() as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        assert "Still being recorded" in run("recordings").stdout
        assert listed()[0]["being_written"] and not listed()[0]["complete"]
    assert listed()[0]["complete"] and not listed()[0]["being_written"]


def test_record_fills_the_cache_and_drops_what_it_pruned():
    old, = old_recordings(1, 1 << 20)
    assert len(listed()) == 1 and old.name in cache().read_text()
    assert run("record", "--keep", "512k", "--", "sleep", "0.6").returncode == 0
    assert old.name not in cache().read_text()
    spoil_unnoticed(*default_folder().iterdir())
    assert [(entry["game"], entry["complete"]) for entry in listed()] == [("sleep", True)]


def test_the_cache_holds_no_name_that_the_recording_hides(tmp_path):
    host = socket.gethostname()
    program = shutil.copy(shutil.which("sh"), tmp_path / f"{host}-x")
    said = run("record", "--", program, "-c", "sleep 0.6; :").stderr
    entry, = json.loads(cache().read_text())["recordings"].values()
    hidden = summary_of()["game"]["name"]
    if f"ssdtop: {hidden}," in said:
        pytest.skip("this host's name is not one to hide")
    assert entry["game"] == hidden and host not in json.dumps(entry)


def test_a_later_failure_of_record_is_mentioned():
    os.utime(stored_game("Portal", 1), (1, 1))
    run("record", "--", "/nonexistent/game")
    done = run("recordings")
    assert done.returncode == 0 and "Portal" in done.stdout and "could not record" in done.stderr
    assert "could not be run" in run_json("recordings", "--json")["record_failure"]


def test_a_name_stays_text():
    stored_game("a\x1b[2Jb", 1)
    for _ in "read", "cached":
        assert "a?[2Jb" in run("recordings").stdout


def test_the_released_samples_give_the_same_verdict_with_and_without_the_cache():
    samples, name = ROOT / "tests/samples", "2026-12-31_11-30-31.jsonl.gz"
    default_folder().mkdir(parents=True, exist_ok=True)
    file = shutil.copy(samples / "recording-1-game.jsonl.gz", default_folder() / name)
    os.utime(file, ns=(0, 1798717215832446550))
    shutil.copy(samples / "recordings-cache-1.json", cache())
    shutil.copy(samples / "last-game-shown-1", cache().with_name("last-game-shown"))
    (entry,) = listed()
    assert entry["text"] == summary_of(file)["game"]["text"]
    assert entry["stutters"] == {"drive": 9, "not_drive": 5, "unknown": 0}
