"""What a player sees of a game that waits for its drive: the status line and the notification."""
import json
import os
import sys
from pathlib import Path

import pytest

from support import lab
from support.program import run
from support.waiting import wait_until

# Once past loading, it reads for argv[2] seconds, and then prints the status line.
GAME = """import mmap, os, sys, time
fd, block = os.open(sys.argv[1], os.O_RDONLY | os.O_DIRECT), mmap.mmap(-1, 4096)
time.sleep(1.5)
until = time.monotonic() + float(sys.argv[2])
while time.monotonic() < until:
    os.preadv(fd, [block], 0)
time.sleep(1.5)
print(open(sys.argv[3]).read(), end="")
sys.exit(42)
"""
NOTIFY_SEND = """#!{python}
import json, os, sys, time
with open("{log}", "w") as log:
    json.dump(dict(words=sys.argv[1:], env=dict(os.environ), pid=os.getpid(),
                   ids=os.getresuid() + os.getresgid()), log)
print("noise")
print("noise", file=sys.stderr)
{ending}
"""


@pytest.fixture(scope="module")
def assets():
    with lab.model_ssd(read_us=2000, size_gib=1) as ssd:
        lab.command("dd", "if=/dev/zero", f"of={ssd.folder}/assets", "count=8", "conv=fsync")
        yield ssd.folder / "assets"


def play(assets, read_s=0.3, ending="", name="game", **variables):
    """Gives the run, and what notify-send saw. With ending=None there is no notify-send."""
    with lab.public_folder() as folder:
        folder.chmod(0o777)
        log, status = folder / "log", folder / "status"
        (folder / name).symlink_to(sys.executable)
        if ending is not None:
            notifier = folder / "notify-send"
            notifier.write_text(NOTIFY_SEND.format(python=sys.executable, log=log, ending=ending))
            notifier.chmod(0o755)
        done = run("record", "/dev/null", "--all", "--status", status, "--", name, "-c", GAME,
                   assets, read_s, status, env={**os.environ, "PATH": str(folder), **variables})
        assert done.returncode == 42 and "noise" not in done.stdout + done.stderr, done.stderr
        return done, json.loads(log.read_text()) if log.exists() else None


def test_a_wait_is_in_the_line_and_the_name_stays_text_in_the_notification(assets):
    done, seen = play(assets, name="-u <b>é&\\n", LD_PRELOAD="libm.so.6", LC_ALL="C",
                      LD_LIBRARY_PATH="/steam", SYSTEM_LD_LIBRARY_PATH="/own")
    assert " | " in done.stdout and "no stall" not in done.stdout
    dashes, title, body = seen["words"][-3:]
    assert (dashes, title) == ("--", "A drive held up the game")
    assert body.startswith("-u &lt;b&gt;é&amp;\\\\n, ")
    assert [seen["env"].get(name) for name in ("LD_PRELOAD", "LD_LIBRARY_PATH", "LC_ALL")] == [
        None, "/own", "C.UTF-8"]


def test_a_game_that_never_waited_gets_none(assets):
    done, seen = play(assets, read_s=0)
    assert done.stdout.endswith(" | no stall\n") and seen is None


def test_without_notify_send_nothing_is_said_of_it(assets):
    done, _ = play(assets, ending=None)
    assert "no stall" not in done.stdout and "notify" not in done.stderr


def test_one_that_hangs_is_killed(assets):
    done, seen = play(assets, ending="time.sleep(600)")
    assert "hangs" not in done.stderr and "still running" not in done.stderr
    wait_until(lambda: not Path(f"/proc/{seen['pid']}").exists())


def test_under_sudo_it_is_the_users_and_its_failure_changes_nothing(assets):
    _, seen = play(assets, ending="sys.exit(1)", SUDO_UID=str(lab.NOBODY),
                   XDG_RUNTIME_DIR="/run/user/0")
    assert seen["ids"] == [lab.NOBODY] * 6
    assert seen["env"]["XDG_RUNTIME_DIR"] == f"/run/user/{lab.NOBODY}"
