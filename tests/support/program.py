"""The program under test. `make` names it in $SSDTOP."""
import atexit
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SSDTOP = str(Path(os.environ.get("SSDTOP", ROOT / "build/ssdtop")).resolve())

# What runs outside a test, such as a benchmark or a module's fixture, stores nothing either.
SCRATCH_HOME = tempfile.TemporaryDirectory(prefix="ssdtop-home-")
atexit.register(SCRATCH_HOME.cleanup)
os.environ["XDG_STATE_HOME"] = os.path.join(SCRATCH_HOME.name, "state")
# Nor does a notification reach the desktop.
os.environ["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={SCRATCH_HOME.name}/no-bus"


def run(*arguments, prefix=(), timeout=120, **options):
    """`prefix` is a command that wraps the program, such as strace."""
    return subprocess.run([*map(str, prefix), SSDTOP, *map(str, arguments)], text=True,
                          stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout, **options)


def run_json(*arguments, **options):
    done = run(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def complaints(done):
    """The lines of standard error, but for those that say that a drive was left asleep."""
    return [line for line in done.stderr.splitlines() if not line.endswith("not checked: asleep")]


def assert_refused(done, status, *words):
    """Bad input gives one line on standard error, which holds each of `words`."""
    assert done.returncode == status, done.stderr
    assert done.stdout == ""
    assert done.stderr.count("\n") == 1 and done.stderr.startswith("ssdtop: "), done.stderr
    for word in words:
        assert word in done.stderr


def cpu_ms(pid):
    """Of all its threads, also those that have ended."""
    return time.clock_gettime((~pid << 3) | 2) * 1000  # as clock_getcpuclockid makes it
