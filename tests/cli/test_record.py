"""What `record` writes, and where."""
import gzip
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import machines
from support.program import SSDTOP, assert_refused, run
from support.recordings import events_of, lines_of, recording, samples_of, stop, summary_of
from support.tracing import UNPRIVILEGED
from support.waiting import wait_until
from support.watching import device


@pytest.fixture
def machine():
    with machines.build("workstation") as built:
        yield built


@pytest.fixture
def file(tmp_path):
    return tmp_path / "game.jsonl.gz"


def test_it_is_a_tree_and_then_the_stream_of_watch(machine, file):
    watched = json.loads(run("watch", "--json", "--count=1", prefix=machine.prefix).stdout)
    with recording(file, "--interval=50ms", prefix=machine.prefix) as process:
        machine.add_counters("nvme1n1", reads=100, read_sectors=2469135, read_ms=4)
        machine.add_drive(machines.SPARE_DRIVE)
        wait_until(lambda: device(samples_of(file)[-1], "sdc"))
        said = stop(process)
    header, first, *rest, end = map(json.loads, gzip.decompress(file.read_bytes()).splitlines())
    assert (header["kind"], header["version"], header["interval_s"]) == ("recording", 1, 0.05)
    assert len(header["tree"]["drives"]) == 4 and end["kind"] == "end"
    assert len([line for line in rest if "tree" in line][-1]["tree"]["drives"]) == 5
    # A recording has the evidence where watch has the verdict.
    assert set(first) - {"transfers"} == set(watched) - {"unwatched_s", "copy"}
    assert set(watched["devices"][0]) - set(rest[-1]["devices"][0]) == {
        "traced", "temperature", "space", "unplug"}
    assert any(device(sample, "nvme0n1").get("temperature", {}).get("celsius")
               for sample in samples_of(file))
    assert summary_of(file)["total"]["read_bytes"] == pytest.approx(2469135 * 512, rel=0.005)
    assert "read 1.26 GB" in said and "sdc" in said


def test_the_last_moment_is_recorded_at_any_interval(machine, file):
    with recording(file, "--interval=1h", prefix=machine.prefix, until=lines_of) as process:
        machine.add_counters("sda", writes=10, write_sectors=2000)
        stop(process)
    assert summary_of(file)["total"]["written_bytes"] == pytest.approx(1024000, rel=0.005)


def test_the_summary_lists_a_drive_that_left(machine, file):
    with recording(file, prefix=machine.prefix) as process:
        machine.remove_drive("nvme1n1")
        wait_until(lambda: events_of(file))
        assert events_of(file)[0]["text"] in stop(process)


def test_never_the_limit_is_said_only_with_figures(machine):
    def said():
        return run("record", "--", "sleep", 1, prefix=machine.prefix).stderr

    assert "The drives were never the limit" in said()
    (machine.top / "sys/block/sda/queue/iostats").write_text("0\n")
    assert "no figures for sda" in said()
    with machines.build("empty") as machine:
        assert "no figures for any drive" in said()


def test_after_sigkill_zcat_reads_it_and_replay_says_so(machine, file):
    with recording(file, prefix=machine.prefix) as process:
        wait_until(lambda: subprocess.run(["gzip", "-t", file]).returncode == 0)
        process.send_signal(signal.SIGKILL)
        process.wait()
    done = run("replay", "--json", file)
    assert "cut off" in done.stderr
    assert json.loads(done.stdout)["samples"] == len(samples_of(file)) > 0


def test_a_file_that_cannot_grow_keeps_what_it_has(machine, file):
    with recording(file, "--interval=50ms", prefix=machine.prefix) as process:
        subprocess.run(["prlimit", f"--pid={process.pid}", f"--fsize={file.stat().st_size + 30}"],
                       check=True)
        said = process.communicate(timeout=60)[1]
    assert process.returncode == 1 and "what it holds so far is kept" in said
    assert summary_of(file)["samples"] > 0


@pytest.mark.parametrize("interval", ["50ms", "30"])
def test_the_time_in_which_it_was_stopped_gets_no_all_clear(machine, file, interval):
    with recording(file, "--interval", interval, prefix=machine.prefix, until=lines_of) as process:
        process.send_signal(signal.SIGSTOP)
        time.sleep(1)
        process.send_signal(signal.SIGCONT)
        assert "were not watched" in stop(process)
    assert summary_of(file)["verdict"] is None and summary_of(file)["unwatched_s"] >= 0.7


def test_a_full_disk_is_named():
    done = run("record", "/dev/full")
    assert done.returncode == 1 and "the disk is full" in done.stderr


def test_nothing_is_overwritten_unasked_and_no_link_is_followed(file, tmp_path):
    precious, missing = tmp_path / "precious", tmp_path / "missing"
    precious.write_text("keep")
    assert_refused(run("record", precious), 1, "exists")
    assert_refused(run("record", file, "--iolog", precious), 1, "exists")
    assert_refused(run("record", file, "--iolog", f"{tmp_path}/./{file.name}"), 1, "of its own")
    assert_refused(run("record", tmp_path, "--overwrite"), 1, "folder")
    assert_refused(run("record", missing / "x"), 1, "folder does not exist")
    for target in (precious, missing):
        file.symlink_to(target)
        assert_refused(run("record", file), 1, "exists")
        run("record", file, "--overwrite", "--", "true")
        assert not file.is_symlink() and summary_of(file)["complete"]
        file.unlink()
    assert precious.read_text() == "keep" and not missing.exists()


def test_a_program_in_place_of_the_file_gets_the_right_advice(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("game").write_text("#!/bin/sh\n")
    Path("game").chmod(0o755)
    done = run("record", "./game")
    assert_refused(done, 1, "is a program", "ssdtop record -- ./game")
    assert "overwrite" not in done.stderr
    with recording(Path("true"), until=lines_of) as process:
        assert "ssdtop record -- true" in process.stderr.readline()
        stop(process)


def test_an_iolog_without_tracing_is_refused_before_any_file_is_made(file, tmp_path):
    assert_refused(run("record", file, "--iolog", tmp_path / "log", prefix=UNPRIVILEGED), 1)
    assert not list(tmp_path.iterdir())


def test_a_pipe_gets_the_stream_until_its_reader_leaves(machine):
    with subprocess.Popen([*machine.prefix, SSDTOP, "record", "-", "--interval=50ms"],
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout.read(2) == b"\x1f\x8b"
        process.stdout.close()
        assert process.wait(60) == 0


def test_a_pipe_that_nobody_reads_holds_up_neither_sampling_nor_the_command(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with subprocess.Popen([SSDTOP, "record", pipe, "--", "sh", "-c", "exit 7"],
                          stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.readline()  # the summary
        assert b'"devices"' in gzip.decompress(pipe.read_bytes())
        assert process.wait(60) == 7


def test_names_stay_out_unless_asked_for(file):
    description = machines.workstation()
    description["disks"][0]["serial"] = "S3CR3T"
    for mount, path in zip(description["mounts"][1:], (
            "/home/alice/games", "/run/media/bob/stick", "/mnt/carol-data")):
        mount["path"] = path
    with machines.Machine(description) as machine:
        for options in ([], ["--names"]):
            run("record", file, "--overwrite", *options, "--", "true",
                prefix=["env", "-u", "SUDO_USER", "USER=carol", *machine.prefix])
            text = gzip.decompress(file.read_bytes()).decode()
            for name in ("S3CR3T", "alice", "bob", "carol"):
                assert (name in text) == bool(options), name


def test_a_pulled_drive_does_not_give_away_whose_mount_it_carried(file):
    description = machines.workstation()
    description["mounts"][3]["path"] = "/run/media/bob/stick"
    with machines.Machine(description) as machine:
        with recording(file, "--interval=50ms", prefix=machine.prefix) as process:
            machine.remove_drive(description["mounts"][3]["devices"][0].removesuffix("p1"))
            wait_until(lambda: any(event["kind"] == "hot-plug" for event in events_of(file)))
            stop(process)
    assert b"bob" not in gzip.decompress(file.read_bytes())
