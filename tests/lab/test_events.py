"""The events of `watch` on the model SSD, for an ordinary user.

A loaded machine holds the model up too, so these look for the events that must be there.
"""
import pytest

from support.hitches import (delete, ended, fio_running, pass_time, until_ended, until_reading,
                             written_file)
from support.watching import watching


@pytest.fixture
def read_and_watch(cleanup, ordinary_user):
    def start(ssd, interval):
        file = written_file(ssd, "read", 4)
        watch = cleanup.enter_context(watching(ssd.name, prefix=ordinary_user, interval=interval))
        cleanup.enter_context(fio_running(f"--filename={file}", "--name=reader"))
        until_reading(watch, ssd)
        return watch
    return start


def test_a_freeze_and_a_slowdown_are_blamed_on_their_trim(model_ssd, read_and_watch):
    ssd = model_ssd(read_us=2000, freeze_ms=800, trim_s=2.3, trim_read_us=20000)
    doomed = written_file(ssd, "doomed", 72)
    watch = read_and_watch(ssd, "250ms")
    pass_time(watch, 1)
    delete(doomed)
    stall = until_ended(watch, "stall", lambda event: event["longest_pause_ms"] > 550)
    spike = until_ended(watch, "spike", lambda event: event["started_s"] > stall["started_s"])
    assert (stall["device"], stall["cause"], spike["cause"]) == (ssd.name, "trim", "trim")
    assert stall["longest_pause_ms"] == pytest.approx(800, abs=250)
    assert stall["discarded_bytes"] >= 64 << 20 and spike["slowdown"] > 2.5
    until_ended(watch, "trim")
    assert len(ended(watch, "trim")) == 1


def test_a_freeze_shorter_than_the_interval_and_without_trim(model_ssd, read_and_watch):
    watch = read_and_watch(model_ssd(hiccup_ms=650, hiccup_every_s=3), "1s")
    stall = until_ended(watch, "stall", lambda event: event["longest_pause_ms"] > 500)
    assert stall["cause"] != "trim" and stall["discarded_bytes"] is None
