"""`watch --format prometheus`, on invented machines."""
import os
import re
import resource

import pytest

from support import machines
from support.metrics import Metrics, assert_promtool_accepts, exporting
from support.program import ROOT, assert_refused, run, run_json
from support.tree import by_name

WATCH = ("watch", "--format=prometheus", "--interval=50ms")
OLD = "ssdtop_old 1\n"


@pytest.fixture
def machine():
    with machines.build("workstation") as built:
        yield built


def printed(machine, *arguments):
    done = run(*WATCH, *arguments, prefix=machine.prefix)
    assert (done.returncode, done.stderr) == (0, "")
    return Metrics(done.stdout)


@pytest.fixture
def troubled():
    """The metrics of a machine that has nearly all of them."""
    description = machines.control_bytes()
    description["arrays"][0]["md"] = {"sync_action": "check", "sync_completed": "50 / 200"}
    with machines.Machine(description) as built:
        built.add_firmware("nvme0", log={"used": 93, "hours": 2, "warning": 8})
        built.add_firmware("sda", attributes={5: (100, 8), 197: (100, 0), 199: (99, 3)})
        built.set_counters("sdb", in_flight=1)
        return printed(built, "--count=12")


def test_promtool_has_no_complaint(troubled):
    assert_promtool_accepts(troubled.text)


def test_the_manual_lists_exactly_the_metrics(troubled):
    section = (ROOT / "man/ssdtop-formats.5").read_text().split(".SH PROMETHEUS")[1]
    listed = re.findall(r"^(\w+)\t", section.split(".SH")[0], re.M)
    assert {f"ssdtop_{name}" for name in listed} == {
        *troubled.types, "ssdtop_request_duration_seconds",  # and those of real filesystems:
        "ssdtop_space_used_bytes", "ssdtop_space_size_bytes", "ssdtop_space_fullest_ratio"}


def test_one_run_has_health_in_base_units_with_its_findings(troubled):
    assert troubled.value("smart_life_used_ratio", device="nvme0n1") == 0.93
    assert troubled.value("smart_power_on_seconds_total", device="nvme0n1") == 7200
    assert troubled.value("smart_alarm", device="nvme0n1", alarm="read-only") == 1
    assert troubled.value("finding_info", device="nvme0n1", finding="drive-failing") == 1
    assert troubled.value("smart_life_used_ratio", device="nvme1n1") is None
    assert troubled.value("array_sync_ratio", device="md0", action="check") == 0.25


def test_links_slots_and_findings_are_those_of_the_tree(machine):
    run("label", "nvme1n1", "M.2_2", prefix=machine.prefix)
    tree, metrics = run_json("tree", "--json", prefix=machine.prefix), printed(machine)
    drive = {"device": "nvme1n1", "drive_id": by_name(tree["drives"])["nvme1n1"]["id"]}
    assert metrics.value("drive_info", **drive, slot="M.2_2", attach="chipset") == 1
    assert [metrics.value(name, **drive) for name in (
        "link_generation", "link_width", "ceiling_bytes_per_second")] == [3, 4, 3940e6]
    assert metrics.value("link_max_generation", **drive, end="drive") == 4
    assert metrics.value("link_generation", device="sda") is None
    assert metrics.value("findings") == len(tree["findings"]) > 0
    assert metrics.value("array_state", device="md0", state="healthy") == 1


def test_named_devices_leave_out_the_others_and_their_findings(machine):
    metrics = printed(machine, "md0")
    assert {labels.get("device") for _, labels, _ in metrics.series} == {"md0", None}
    assert metrics.value("findings", severity="warning") == 0


def test_traffic_is_counted_since_boot_and_past_the_kernels_wrap(machine, tmp_path):
    machine.set_counters("sda", reads=10, read_sectors=4096, read_ms=2 ** 32 - 500)
    assert printed(machine).value("read_bytes_total", device="sda") == 2 << 20
    with exporting(tmp_path / "a.prom", "--interval=50ms", prefix=machine.prefix) as until:
        machine.set_counters("sda", reads=11, read_sectors=6144, read_ms=1500)
        metrics = until(lambda found: found.value("reads_total", device="sda") == 11)
        machine.fail_member("md0", "sdb1")
        until(lambda found: found.value("array_state", state="degraded"))
    assert metrics.value("read_bytes_total", device="sda") == 3 << 20
    assert metrics.value("read_time_seconds_total", device="sda") == (2 ** 32 + 1500) / 1000


def test_a_stall_is_counted_from_zero_once_it_has_ended(machine, tmp_path):
    with exporting(tmp_path / "a.prom", "--interval=100ms", prefix=machine.prefix) as until:
        assert until(bool).value("stalls_total", device="sda", cause="trim") == 0
        machine.set_counters("sda", in_flight=1)
        during = until(lambda found: found.value("ongoing_event_seconds", kind="stall"))
        machine.set_counters("sda", in_flight=0, reads=1, read_ms=60000, weighted_ms=60000)
        after = until(lambda found: found.value("stalls_total", device="sda"))
    assert during.value("stalls_total") == 0
    assert after.value("events_total", device="sda", kind="stall") == 1
    assert after.value("stall_seconds_total", device="sda", cause="unknown") >= 0.2


def test_the_file_keeps_its_pace_but_misses_no_stall_and_is_fresh_at_the_end(machine, tmp_path):
    path = tmp_path / "a.prom"
    machine.set_counters("sda", in_flight=1)
    with exporting(path, "--interval=1h", prefix=machine.prefix) as until:
        first = until(bool)
        printed(machine, "--count=20")  # lets time pass
        assert path.read_text() == first.text
    assert Metrics(path.read_text()).value("ongoing_event_seconds", device="sda") >= 0.5


def test_from_cron_the_file_is_replaced_readable_and_alone(machine, tmp_path):
    path = tmp_path / "a.prom"
    path.write_text(OLD)
    os.link(path, tmp_path / "kept")
    done = run(*WATCH, "--count=1", "--output", path, prefix=machine.prefix, umask=0o077)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert Metrics(path.read_text()).value("drive_info") == 4
    assert path.stat().st_mode & 0o777 == 0o644
    assert (tmp_path / "kept").read_text() == OLD
    assert sorted(os.listdir(tmp_path)) == ["a.prom", "kept"]


@pytest.mark.parametrize("count", [["--count=1"], []])
@pytest.mark.parametrize("name, words", [
    ("link", "it is a link"), ("pipe", "a pipe"), (".", "a folder"), ("no/a.prom", "not exist"),
    ("kept", "too large")])
def test_what_cannot_be_written_is_refused_and_left_as_it_is(tmp_path, name, words, count):
    (tmp_path / "kept").write_text(OLD)
    (tmp_path / "link").symlink_to("kept")
    os.mkfifo(tmp_path / "pipe")
    done = run(*WATCH, *count, "--output", name, cwd=tmp_path,
               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert_refused(done, 1, words)
    assert (tmp_path / "link").read_text() == OLD
    assert sorted(os.listdir(tmp_path)) == ["kept", "link", "pipe"]


def test_a_later_failure_is_told_and_outlived(machine, tmp_path):
    (tmp_path / "in").mkdir()
    with exporting(tmp_path / "in/a.prom", "--interval=50ms", prefix=machine.prefix) as until:
        (tmp_path / "in").rename(tmp_path / "away")
        assert "cannot write" in until.process.stderr.readline()
        (tmp_path / "in").mkdir()
        until(bool)


def test_output_is_not_for_the_streams(tmp_path):
    assert_refused(run("watch", "--format=csv", "--output", tmp_path / "a.csv"), 2, ">FILE")
