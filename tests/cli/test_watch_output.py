"""How `watch` ends, and what it refuses."""
import fcntl
import os
import signal
import struct
import subprocess
import termios
import time

import pytest

from support.program import SSDTOP, assert_refused, run
from support.watching import PATIENCE_S


def start(*arguments, **options):
    return subprocess.Popen([SSDTOP, "watch", "--interval", "50ms", *arguments],
                            stderr=subprocess.PIPE, **{"stdout": subprocess.PIPE, **options})


def assert_ends_quietly(process):
    try:
        assert process.wait(PATIENCE_S) == 0
        assert process.stderr.read() == b""
    finally:
        process.kill()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("output_format", ["text", "json", "csv"])
def test_each_line_comes_at_once_and_a_signal_ends_it(number, output_format):
    with start("--format", output_format) as process:
        assert process.stdout.readline().endswith(b"\n")
        process.send_signal(number)
        assert_ends_quietly(process)


@pytest.mark.parametrize("interval", ["50ms", "1h"])
def test_a_closed_pipe_ends_it(interval):
    with start("--interval", interval) as process:
        process.stdout.close()
        assert_ends_quietly(process)


def test_a_signal_ends_it_while_nobody_reads():
    reader, writer = os.pipe()
    fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
    with start("--json", stdout=writer) as process:
        deadline = time.monotonic() + PATIENCE_S
        while not struct.unpack("i", fcntl.ioctl(reader, termios.FIONREAD, bytes(4)))[0]:
            assert time.monotonic() < deadline
            time.sleep(0.05)
        time.sleep(0.2)
        process.terminate()
        assert_ends_quietly(process)
    os.close(reader)
    os.close(writer)


@pytest.mark.parametrize("redirection, cause", [(">/dev/full", "No space left on device"),
                                                (">&-", "Bad file descriptor")])
def test_output_that_cannot_be_written_is_an_error(redirection, cause):
    done = run("watch", prefix=["sh", "-c", f'exec "$@" {redirection}', "sh"])
    assert_refused(done, 1, "cannot write the output", cause)


@pytest.mark.parametrize("arguments, words", [
    (["--interval", "49ms"], ["--interval", "50 ms"]),
    (["--interval", "soon"], ["--interval", "soon"]),
    (["--count", "0"], ["--count"]),
    (["--count", "-1"], ["--count"]),
    (["--format", "xml"], ["text, json, csv, prometheus or waybar"]),
    (["--json", "--format", "csv"], ["--json", "--format csv"]),
])
def test_wrong_usage(arguments, words):
    assert_refused(run("watch", *arguments), 2, *words)
