"""For the tests of `ssdtop test trim`."""
from pathlib import Path

from support.bench import MIB, warnings
from support.program import assert_refused, run, run_json


def trim(folder, size_mib=64, seconds=0.3):
    return ("test", "trim", folder, "--size", f"{size_mib}M", "--time", seconds, "--json")


def counted_bytes(drives, field):
    column = {"read": 2, "written": 6, "discarded": 13}[field]
    return sum(int(Path("/sys/block", name, "stat").read_text().split()[column]) * 512
               for name in drives)


def assert_delivered(folder, drives, method, size_mib=64, **options):
    """The drives' own counters must bear out what the test reports."""
    before = counted_bytes(drives, "discarded")
    result = run_json(*trim(folder, size_mib), "--yes", **options)
    found = result["trim"]
    assert sorted(result["drives"]) == sorted(drives)
    assert (found["method"], found["deleted_bytes"]) == (method, size_mib * MIB)
    assert found["verdict"] in ("none", "spike", "freeze"), result["summary"]
    assert 0.9 * size_mib * MIB <= found["discarded_bytes"]
    assert found["discarded_bytes"] <= counted_bytes(drives, "discarded") - before
    assert bool(found["surplus_summary"]) == (found["discarded_bytes"] > 1.1 * size_mib * MIB)
    assert ("fitrim" in warnings(result)) == (method == "fitrim")
    assert "not-from-drive" not in warnings(result)
    return result


def assert_refused_unwritten(folder, drives, *words, **options):
    before = counted_bytes(drives, "written")
    assert_refused(run(*trim(folder), **options), 1, *words)
    assert counted_bytes(drives, "written") - before < MIB
