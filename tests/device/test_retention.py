import time
from datetime import date, timedelta

import msgspec

from edge.device import log
from edge.device.config import LogSettings
from edge.device.retention import Retention
from tests.device.running import EVENTS, configured, event, having, ids, logged, say, sending
from tests.servers import wait_for

WEEK = LogSettings(keep_days=7)


def write_days(folder, first, count):
    writer = log.LogWriter(folder)
    for day in range(count):
        line = log.Line(writer.end, str(date.fromisoformat(first) + timedelta(day)), b"{}\n")
        writer.append([line], 1e6)
    return writer.end


def days_kept(folder):
    return [file.day for file in log.log_files(folder)]


def test_old_days_are_deleted(tmp_path, set_clock):
    end = write_days(tmp_path, "2030-01-01", 20)
    set_clock("2030-01-20T12:00")
    assert Retention(tmp_path).apply(WEEK, end, end) == 0
    assert days_kept(tmp_path) == [f"2030-01-{day}" for day in range(12, 21)]


def test_old_days_that_the_broker_lacks_are_kept(tmp_path, set_clock):
    end = write_days(tmp_path, "2030-01-01", 20)
    set_clock("2030-01-20T12:00")
    Retention(tmp_path).apply(WEEK, 2, end)
    assert days_kept(tmp_path)[0] == "2030-01-03"


def test_jumps_of_the_clock_delete_nothing_early(tmp_path, set_clock):
    write_days(tmp_path, "1970-01-01", 3)
    write_days(tmp_path, "2030-01-01", 3)
    end = write_days(tmp_path, "2099-01-01", 1)
    set_clock("2099-01-01T12:00")
    Retention(tmp_path).apply(WEEK, end, end)
    assert len(days_kept(tmp_path)) == 7


def test_quiet_camera_forgets_once_it_has_seen_the_time_pass(tmp_path, set_clock, monkeypatch):
    end, retention = write_days(tmp_path, "2030-01-01", 3), Retention(tmp_path)
    retention.apply(WEEK, end, end)
    later = time.monotonic() + 9 * 86_400
    monkeypatch.setattr(time, "monotonic", lambda: later)
    set_clock("2030-01-12T12:00")
    retention.apply(WEEK, end, end)
    assert days_kept(tmp_path) == ["2030-01-03"]


def test_full_log_gives_up_its_oldest_unsent_messages_and_says_so(state, broker, subscriber):
    config = configured(state, broker, log=LogSettings(max_megabytes=0.05))
    broker.stop()
    with sending(config) as journal:
        said = say(journal, [event() for _ in range(500)])
        (report, *_) = wait_for(
            lambda: having(msgspec.to_builtins(list(journal.recent)), part="log")
        )
        assert "the broker never got were deleted" in report["reason"]
    assert sum(path.stat().st_size for path in (state / "events").iterdir()) < 60_000
    kept = ids(logged(state, type="event"))
    assert 100 < len(kept) < 500 and kept == ids(said)[-len(kept) :]

    broker.start()
    with sending(configured(state, broker)):
        wait_for(lambda: ids(having(subscriber.messages(EVENTS), type="event")) == kept)
