"""`record -- COMMAND` must make no difference to the command."""
import ctypes
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from support.program import SSDTOP, assert_refused, run
from support.recordings import samples_of, summary_of
from support.waiting import wait_until

DESCRIBE = ('cat; echo "$@"; echo oops >&2; env; ls /proc/self/fd; cut -d" " -f5-7 /proc/self/stat;'
            'exec grep -E "^Sig(Blk|Ign)" /proc/self/status')
# Prints each signal as it comes, until SIGHUP.
LISTEN = """import os, signal
heard = {signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGHUP}
signal.pthread_sigmask(signal.SIG_BLOCK, heard)
print(os.getpid(), flush=True)
while (number := signal.sigwait(heard)) != signal.SIGHUP:
    print(number, flush=True)
"""


@contextmanager
def listening(*options):
    with subprocess.Popen([SSDTOP, "record", *options, "--", sys.executable, "-c", LISTEN],
                          text=True, start_new_session=True, stdout=subprocess.PIPE) as process:
        try:
            yield process, int(process.stdout.readline())
        except BaseException:
            os.killpg(process.pid, signal.SIGKILL)
            raise


def test_it_keeps_its_streams_words_environment_descriptors_group_and_signals():
    def prepare():
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR2})
        for number in (signal.SIGCHLD, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)

    def outcome(*prefix):
        return subprocess.run([*prefix, "bash", "-c", DESCRIBE, "name", "--help", "--", "a b"],
                              input="typed\n", text=True, capture_output=True, preexec_fn=prepare,
                              env={**os.environ, "LD_LIBRARY_PATH": "/nowhere"})

    alone, recorded = outcome(), outcome(SSDTOP, "record", "--")
    assert recorded.stdout == alone.stdout and "typed\n--help -- a b\n" in alone.stdout
    assert recorded.stderr.startswith("oops\nssdtop: ")


@pytest.mark.parametrize("script, status", [("exit 0", 0), ("exit 42", 42), ("kill $$", -15),
                                            ("kill -KILL $$", -9), ("kill -PIPE $$", -13)])
def test_its_end_is_ssdtops(script, status):
    assert run("record", "--", "sh", "-c", script).returncode == status
    assert summary_of()["complete"]


def test_one_that_cannot_run_gives_a_shells_status_and_no_file(tmp_path):
    assert_refused(run("record", tmp_path / "r", "--", "no-such-game"), 127, "not found")
    assert_refused(run("record", tmp_path / "r", "--", tmp_path), 126, "cannot run")
    assert_refused(run("record", "--"), 2, "command")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("file, word", [
    ([], "name a file"), (["/dev/full"], "full"), (["-"], "command's"), (["/"], "folder"),
    (["/nowhere/x"], "does not exist"), ([__file__], "exists")])
def test_it_runs_when_recording_cannot(file, word):
    done = run("record", *file, "--", "sh", "-c", "echo ran; exit 3",
               prefix=["env", "XDG_STATE_HOME=/dev/null/state"])
    assert (done.returncode, done.stdout) == (3, "ran\n") and word in done.stderr


def test_closed_streams_stay_closed_and_spoil_nothing():
    script = '"$0" record -- sh -c "test ! -e /dev/fd/0 -a ! -e /dev/fd/2" <&- >&- 2>&-'
    assert subprocess.run(["sh", "-c", script, SSDTOP]).returncode == 0
    assert summary_of()["complete"]


def test_each_signal_arrives_once_whether_sent_to_ssdtop_or_to_the_group():
    with listening() as (process, _):
        for send, number in ((os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM),
                             (os.killpg, signal.SIGUSR1), (os.kill, signal.SIGTERM)):
            send(process.pid, number)
            assert int(process.stdout.readline()) == number
        process.send_signal(signal.SIGHUP)
        assert process.stdout.read() == "" and process.wait() == 0


def test_it_outlives_a_killed_recorder():
    with listening() as (process, pid):
        process.kill()
        process.wait()
        os.kill(pid, signal.SIGUSR1)
        assert int(process.stdout.readline()) == signal.SIGUSR1
        os.kill(pid, signal.SIGHUP)
        assert process.stdout.read() == ""  # nothing else holds its output open


@pytest.mark.parametrize("words, waits", [
    ([SSDTOP, "record"], False), ([SSDTOP, "record", "--wait-all"], True),
    (["env", "SteamAppId=620", SSDTOP, "record"], True)])
def test_a_launcher_that_leaves(words, waits, tmp_path):
    launcher = 'exec 3<&0; (cat <&3; touch "$0") >/dev/null 2>&1 & echo $$; exit 5'
    with subprocess.Popen([*words, "--", "sh", "-c", launcher, tmp_path / "over"], text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as process:
        pid = int(process.stdout.readline())
        wait_until(lambda: not os.path.exists(f"/proc/{pid}"))
        if waits:
            process.stdin.close()
        assert process.wait(60) == 5
        assert (tmp_path / "over").exists() == waits
        assert ("--wait-all" in process.stderr.read()) != waits


@pytest.mark.parametrize("number", [signal.SIGSEGV, signal.SIGBUS])
def test_it_gives_its_own_status_when_the_recording_crashes(tmp_path, number):
    file = tmp_path / "recording"
    with subprocess.Popen([SSDTOP, "record", file, "--", "sh", "-c", "read line; exit 7"],
                          text=True, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        wait_until(lambda: samples_of(file))
        for thread in set(map(int, os.listdir(f"/proc/{process.pid}/task"))) - {process.pid}:
            ctypes.CDLL(None).tgkill(process.pid, thread, number)
        assert "the recording crashed" in process.stderr.readline()
        process.communicate("\n", timeout=60)
    assert process.returncode == 7


def test_under_steam_a_typo_in_the_options_does_not_cost_the_game():
    words = ("record", "--intervall", "1", "--", "sh", "-c", "exit 7")
    assert run(*words).returncode == 2
    assert run(*words, env={**os.environ, "SteamAppId": "1"}).returncode == 7
    assert_refused(run("replay"), 1, "--intervall")
