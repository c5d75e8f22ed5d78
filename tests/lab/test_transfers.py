"""Real programs are tied to their files and drives, and their limits are named."""
import gzip
import json
import os
import signal
import subprocess
from contextlib import contextmanager

import pytest

from support.lab import command, model_ssd
from support.program import run
from support.watching import watching

NAME = "holiday-in-paris.mov"
MIB = 1 << 20
SEEKER = """import os, random, sys
file, end = os.open(sys.argv[1], os.O_RDONLY), os.path.getsize(sys.argv[1])
while True:
    os.lseek(file, random.randrange(end), 0), os.read(file, 4096), print("x" * 80, flush=True)
    os.posix_fadvise(file, 0, 0, os.POSIX_FADV_DONTNEED)
"""
UNCACHE = 'dd if="$F" iflag=nocache count=0 status=none'


@pytest.fixture(scope="module")
def drives():
    with model_ssd(fast_mbs=2000, read_us=20000) as source, model_ssd(fast_mbs=2000) as target:
        command("dd", "if=/dev/zero", f"of={source.folder / NAME}", "bs=4M", "count=100",
                "oflag=direct")
        yield source, target


@contextmanager
def running(script, drives, prefix=()):
    source, target = drives
    names = dict(A=source.folder, B=target.folder, F=source.folder / NAME, DEVICE=source.device,
                 SEEKER=SEEKER)
    with subprocess.Popen([*prefix, "sh", "-c", f"{UNCACHE}; {script}"], start_new_session=True,
                          env={**os.environ, **{k: str(v) for k, v in names.items()}}) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, signal.SIGKILL)
    command("sh", "-c", 'rm -rf "$0"/copy* "$1"/copy*', source.folder, target.folder)


def recorded_transfers(script, drives, path, *options):
    with running(f"exec {script}", drives) as process:
        run("record", *options, path, "--", "sleep", 2.5)
    with gzip.open(path) as lines:
        found = [transfer for line in map(json.loads, lines)
                 for transfer in line.get("transfers", []) if transfer["pid"] == process.pid]
    assert found
    return found


@pytest.mark.parametrize("script, is_to_itself", [('cp "$F" "$B/copy"', False),
                                                  ('cp "$F" "$A/copy"', True)],
                         ids=["read-and-write", "copy_file_range"])
def test_a_copy_has_its_file_its_ends_and_its_progress(drives, tmp_path, script, is_to_itself):
    source, target = drives
    found = recorded_transfers(script, drives, tmp_path / "r.jsonl.gz", "--names")
    last = found[-1]
    assert (last["file"], last["source"]) == (NAME, source.name)
    assert last["target"] == (source if is_to_itself else target).name
    # Within one long call, progress needs two polls.
    first_percent = found[0]["done_percent"] or found[1]["done_percent"]
    assert 0 < first_percent <= last["done_percent"] < 100 and last["left_s"] > 0


def test_a_files_name_stays_out_of_recordings_and_reports(drives, tmp_path):
    hidden, named = tmp_path / "hidden.jsonl.gz", tmp_path / "named.jsonl.gz"
    assert recorded_transfers('cp "$F" "$B/copy"', drives, hidden)[-1]["source"]
    assert b"holiday" not in gzip.decompress(hidden.read_bytes())
    recorded_transfers('cp "$F" "$B/copy"', drives, named, "--names")
    run("report", named, "--output", tmp_path / "report.html")
    assert "holiday" not in (tmp_path / "report.html").read_text()


def test_a_program_that_seeks_has_a_drive_but_no_progress(drives, tmp_path):
    found = recorded_transfers('python3 -c "$SEEKER" "$F" >/dev/null', drives, tmp_path / "r.gz")
    assert any(transfer.get("source") == drives[0].name for transfer in found)
    assert all(transfer.get("done_percent") is None for transfer in found)


def test_a_whole_device_has_progress_too(drives, tmp_path):
    script = 'dd if="$DEVICE" of=/dev/null bs=1M skip=4096 iflag=direct'
    last = recorded_transfers(script, drives, tmp_path / "r.gz")[-1]
    assert last["source"] == drives[0].name and 50 <= last["done_percent"] <= 55


@pytest.mark.parametrize("script, limit", [
    ('cp "$F" "$B/copy"', "source"),
    ('mkdir "$B/copy"; python3 -c "import itertools, sys\n'
     "for n in itertools.count(): open(f'{sys.argv[1]}/{n}', 'w').write('x' * 8000)\" \"$B/copy\"",
     "small-files"),
    ('dd if=/dev/zero of="$B/copy" bs=16k oflag=dsync', "sync"),
    ('while :; do head -c 1M /dev/zero; sleep 0.05; done | cat >"$B/copy"', "program"),
], ids=["source", "small-files", "sync", "program"])
def test_watch_names_the_limit_without_root(drives, ordinary_user, script, limit):
    source, target = drives
    with watching(target.name, prefix=ordinary_user, interval="250ms") as watch, \
            running(script, drives, ordinary_user):
        copy = watch.until(lambda sample: (sample["copy"] or {}).get("limit") == limit)["copy"]
    assert copy["target"] == target.name and copy["bytes_per_s"] > 0
    assert copy["source"] == (source.name if limit == "source" else None)
    assert "holiday" not in json.dumps(watch.samples)
