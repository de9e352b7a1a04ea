import json
import shutil
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.device import log
from edge.device.history import Query, search
from edge.errors import EdgeError
from tests.device.running import EVENTS, configured, event, ids, logged, motion, say, sending
from tests.servers import wait_for

SAMPLE = Path(__file__).with_name("state-format-1")


def lines(numbers, day="2030-01-01"):
    return [log.Line(number, day, b'{"n":%d}\n' % number) for number in numbers]


@given(numbers=st.sets(st.integers(0, 40)), start=st.integers(0, 40), count=st.integers(0, 40))
def test_lines_keep_their_numbers_across_files_gaps_and_restarts(
    tmp_path_factory, numbers, start, count
):
    folder, written = tmp_path_factory.mktemp("log"), lines(sorted(numbers))
    log.LogWriter(folder).append(written[:5], file_bytes=40)
    log.LogWriter(folder).append(written[5:], file_bytes=40)
    wanted = [line for line in written if start <= line.number < start + count]
    assert list(log.read_from(folder, start, start + count)) == wanted


@pytest.mark.parametrize("torn", [b'{"n":', bytes(100), bytes(50) + b'3}\n{"n', b"\xff\n"])
def test_log_opens_after_a_power_cut_and_keeps_every_whole_line(tmp_path, torn):
    log.LogWriter(tmp_path).append(lines(range(3)), 1e6)
    (path,) = tmp_path.iterdir()
    path.write_bytes(path.read_bytes() + torn)
    writer = log.LogWriter(tmp_path)
    writer.append(lines([writer.end], "2030-01-02"), 1e6)
    text = b"".join(path.read_bytes() for path in sorted(tmp_path.iterdir()))
    assert [json.loads(line)["n"] for line in text.splitlines()] == [0, 1, 2, 3]


def test_log_goes_on_when_its_folder_is_deleted(tmp_path):
    writer = log.LogWriter(tmp_path / "events")
    writer.append(lines(range(3)), 1e6)
    shutil.rmtree(writer.folder)
    writer.append(lines([3]), 1e6)
    assert list(log.read_from(writer.folder, 0, 9)) == lines([3])


def test_motion_that_a_power_cut_left_open_is_closed_once(state):
    with sending(configured(state)) as journal:
        say(journal, [motion("start", 15), event(frame=45)])
    for _ in range(2):
        with sending(configured(state)):
            pass
    start, end = logged(state, type="motion")
    assert (end["phase"], end["interrupted"], end["end_frame"]) == ("end", True, 45)
    assert end["start_time"] == start["start_time"] and end["id"] != start["id"]


def test_files_are_daily_and_in_order_whatever_the_clock_does(state, set_clock):
    said = []
    for day in ("2030-01-02", "1970-01-01", "2030-01-02", "2030-01-03"):
        set_clock(f"{day}T12:00")
        with sending(configured(state)) as journal:
            said += say(journal, [event()])
    assert ids(logged(state)) == [message.id for message in said]
    days = [file.day for file in log.log_files(state / "events")]
    assert days == ["2030-01-02", "1970-01-01", "2030-01-02", "2030-01-03"]


def test_nothing_is_published_before_it_is_synced(state, broker, subscriber, monkeypatch):
    real_sync, heard_early = log.os.fsync, []

    def slow_sync(descriptor):
        time.sleep(0.05)
        heard_early.extend(subscriber.payloads(EVENTS))
        heard_early.extend(set(subscriber.payloads("edge/hall/motion")) - {b"OFF"})
        real_sync(descriptor)

    monkeypatch.setattr("edge.device.outbox.STUCK_SECONDS", 600)
    with sending(configured(state, broker)) as journal:
        wait_for(lambda: subscriber.last("edge/hall/availability"))
        monkeypatch.setattr("edge.device.outbox.Outbox._save_cursor", lambda *_: None)
        monkeypatch.setattr(log.os, "fsync", slow_sync)
        say(journal, [motion("start", 15)])
        wait_for(lambda: subscriber.payloads(EVENTS))
    assert not heard_early


def test_state_of_format_1_opens_and_its_unsent_messages_are_sent(state, broker, subscriber):
    shutil.copytree(SAMPLE, state)
    kept = logged(state)
    assert {message["type"] for message in kept} == {"event", "motion", "state", "health"}
    assert [found.id for found, _ in search([state / "events"], Query())] == ids(kept)
    with sending(configured(state, broker)):
        wait_for(lambda: len(subscriber.payloads(EVENTS)) == len(kept) - 2 + 1)
    *resent, closing = subscriber.messages(EVENTS)
    assert resent == [message | {"late": True} for message in kept[2:]]
    assert closing["interrupted"]


def test_log_of_a_newer_release_is_refused_and_left_alone(state):
    (state / "events").mkdir(parents=True)
    (state / "events" / "000000000000_2030-01-01.v2.jsonl").write_text("who knows")
    with pytest.raises(EdgeError, match=r"v2.jsonl: written by a newer release"):
        log.LogWriter(state / "events")
