"""What is offered for a command line, and that bash, zsh and fish offer it."""
import shlex
import shutil
from pathlib import Path

import pytest

from support import machines, usage
from support.program import ROOT, SSDTOP, run
from support.terminal import Terminal

BASH_COMPLETION = "/usr/share/bash-completion/bash_completion"
DRIVES = ["md0", "nvme0n1", "nvme1n1", "sda", "sdb"]


@pytest.fixture(scope="module")
def workstation():
    with machines.build("workstation") as machine:
        yield machine


@pytest.mark.parametrize("line, kind, words", [
    ("watch ", "words", DRIVES),
    ("watch sda --count 3 ", "words", DRIVES),
    ("watch /dev/", "files", []),
    ("watch --count ", "words", []),
    ("watch --format ", "words", ["csv", "json", "prometheus", "text", "waybar"]),
    ("--interval 1 watch --format=c", "words", ["csv", "json", "prometheus", "text", "waybar"]),
    ("label ", "words", DRIVES),
    ("label sda ", "words", []),
    ("test --size 1G quick ", "files", DRIVES),
    ("test --size=1G together sda ", "files", DRIVES),
    ("test -- quick -", "files", DRIVES),
    ("test files . --workload ", "words", ["install", "iso", "programs", "streams"]),
    ("tree --from ", "files", []),
    ("tree --nonsense=", "words", []),
    ("results ", "files", DRIVES),
    ("results sda ", "words", []),
    ("record ", "files", []),
    ("record out -- cp -", "command", []),
    ("nonsense --from ", "files", [])])
def test_what_fits_is_offered(workstation, line, kind, words):
    offered_kind, offered = usage.completions(*line.split(" "), prefix=workstation.prefix)
    assert (offered_kind, sorted(offered)) == (kind, words)


def test_stored_results_are_offered(tmp_path):
    done = run("test", "custom", tmp_path, "--pattern", "random", "--block-size", "4k",
               "--depth", "1", "--size", "1M", "--time", "0.1")
    assert done.returncode == 0, done.stderr
    for line in (["compare"], ["compare", "1"], ["results"], ["report", "tree"]):
        assert usage.completions(*line, "")[1]["1"].startswith("custom: ")


def test_a_model_name_stays_text():
    with machines.build("control_bytes") as machine:
        _, offered = usage.completions("watch", "", prefix=machine.prefix)
    assert sorted(offered) == DRIVES
    assert offered["nvme0n1"].startswith("Evil") and offered["nvme0n1"].isprintable()


def start_bash(home):
    if not Path(BASH_COMPLETION).exists():
        pytest.skip("needs bash-completion")
    (home / "rc").write_text(
        f"PS1='ready> '; . {BASH_COMPLETION}; . '{ROOT}/completions/ssdtop.bash'")
    return "bash --rcfile rc"


def start_zsh(home):
    shutil.copy(ROOT / "completions/ssdtop.zsh", home / "_ssdtop")
    (home / ".zshrc").write_text(
        "PS1='ready> '; bindkey -e; fpath+=(~); autoload compinit; compinit -u -D")
    return "zsh --no-globalrcs"


def start_fish(home):
    # Without that folder, fish first reads every man page.
    (home / ".local/share/fish/generated_completions").mkdir(parents=True)
    (home / "rc").write_text(
        "function fish_prompt; echo 'ready> '; end; set fish_autosuggestion_enabled 0;"
        f"source '{ROOT}/completions/ssdtop.fish'")
    return "fish --init-command 'source rc'"


@pytest.mark.parametrize("shell, start", [("bash", start_bash), ("zsh", start_zsh),
                                          ("fish", start_fish)], ids=["bash", "zsh", "fish"])
def test_tab_in_a_real_shell(tmp_path, workstation, shell, start):
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    (tmp_path / "my tree.json").touch()
    (tmp_path / "games").mkdir()
    program = tmp_path / "ssdtop"
    words = shlex.join([*map(str, workstation.prefix), SSDTOP])
    program.write_text(f'#!/bin/sh\nexec {words} "$@"')
    program.chmod(0o755)
    (tmp_path / "ssdtop-own-tool").touch(0o755)
    command = (f"cd '{tmp_path}'; env -u ZDOTDIR -u XDG_DATA_HOME "
               f'HOME="$PWD" PATH="$PWD:$PATH" {start(tmp_path)}')
    with Terminal(command=command) as terminal:
        for typed, completed in [
                ("wa", "watch"),
                ("watch --for", "watch --format"),
                ("watch --format pro", "watch --format prometheus"),
                ("watch --format=cs", "watch --format=csv"),
                ("watch nvme1", "watch nvme1n1"),
                ("test sus", "test sustained"),
                ("test quick gam", "test quick games/"),
                ("record -- ssdtop-own-t", "record -- ssdtop-own-tool"),
                ("record -- cat my", r"record -- cat my\ tree.json"),
                ("tree --from my", r"tree --from my\ tree.json"),
                ("tree --from=my", r"tree --from=my\ tree.json")]:
            terminal.wait_until(lambda: terminal.text().rstrip().endswith("ready>"), "the prompt")
            terminal.type(f"~/ssdtop {typed}\t")
            terminal.wait_for(f"ready> ~/ssdtop {completed}")
            terminal.keys("C-u")
        terminal.type("exit 0\n")
        terminal.wait_until(lambda: terminal.status() is not None, "the shell to end")
