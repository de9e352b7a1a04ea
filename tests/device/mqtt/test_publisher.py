import json
import signal
import time
import tracemalloc

import pytest

from edge.device.mqtt import session
from edge.messages import State
from tests.device.running import (
    EVENTS,
    configured,
    event,
    having,
    ids,
    logged,
    motion,
    say,
    sending,
)
from tests.servers import Subscriber, wait_for

AVAILABILITY = "edge/hall/availability"


def events(subscriber, topic=EVENTS):
    return having(subscriber.messages(topic), type="event")


def retained(broker):
    with Subscriber(broker) as newcomer:
        newcomer.catch_up()
        return {heard.topic: heard.payload for heard in newcomer.heard if heard.retain}


def test_subscriber_gets_the_very_lines_of_the_log(state, broker, subscriber):
    with sending(configured(state, broker, mqtt={"late_seconds": 600})) as journal:
        say(journal, [motion("start", 15), event(), motion("end", 60)])
    wait_for(lambda: subscriber.last(AVAILABILITY) == b"offline")
    (path,) = (state / "events").iterdir()
    assert subscriber.payloads(EVENTS) == path.read_bytes().splitlines()
    assert {heard.qos for heard in subscriber.heard if heard.topic == EVENTS} == {1}
    assert EVENTS not in retained(broker)


def test_backlog_of_a_broker_down_at_start_arrives_in_order_and_late(state, broker, subscriber):
    config = configured(state, broker, mqtt={"late_seconds": 600})
    broker.stop()
    with sending(config) as journal:
        old = say(journal, [event() for _ in range(300)])
        assert "cannot reach" in wait_for(lambda: journal.standing.faults.get("mqtt"))
    with sending(config) as journal:
        wait_for(lambda: journal.standing.faults)
        broker.start()
        wait_for(lambda: not journal.standing.faults)
        new = say(journal, [event()])
        wait_for(lambda: len(events(subscriber)) == 301)
    assert ids(events(subscriber)) == ids(old + new)
    assert [each.get("late") for each in events(subscriber)] == [True] * 300 + [None]
    assert not logged(state, late=True)


def test_message_that_waited_out_a_restart_of_the_broker_is_late(state, broker, subscriber):
    with sending(configured(state, broker, mqtt={"late_seconds": 0.1})) as journal:
        wait_for(lambda: subscriber.last(AVAILABILITY))
        broker.stop()
        said = say(journal, [event()])
        time.sleep(0.2)
        broker.start()
        (heard,) = wait_for(lambda: events(subscriber))
    assert heard == logged(state, id=said[0].id)[0] | {"late": True}


def test_broker_that_hangs_is_left_and_loses_nothing(state, broker, subscriber, monkeypatch):
    monkeypatch.setattr(session, "ACK_SECONDS", 0.3)
    with sending(configured(state, broker)) as journal:
        wait_for(lambda: subscriber.last(AVAILABILITY))
        broker.process.send_signal(signal.SIGSTOP)
        try:
            said = say(journal, [event() for _ in range(30)])
            wait_for(lambda: "no longer acknowledges" in journal.standing.faults.get("mqtt", ""))
        finally:
            monkeypatch.setattr(session, "ACK_SECONDS", 60)
            broker.process.send_signal(signal.SIGCONT)
        wait_for(lambda: ids(events(subscriber)) == ids(said))
    prompt = [each["id"] for each in events(subscriber) if not each.get("late")]
    assert len(prompt) == len(set(prompt))


def test_long_outage_takes_no_memory(state, broker):
    broker.stop()
    with sending(configured(state, broker)) as journal:
        tracemalloc.start()
        for _ in range(20):
            say(journal, [event() for _ in range(500)])
            wait_for(lambda: not journal.outbox.unwritten)
        held = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        assert journal.vitals().backlog >= 10_000 and held < 500_000


def test_what_was_acknowledged_is_not_sent_again_after_a_restart(state, broker, subscriber):
    for run in (1, 2):
        with sending(configured(state, broker)) as journal:
            say(journal, [event()])
            wait_for(lambda run=run: len(ids(events(subscriber))) == run)
    assert len(events(subscriber)) == 2


def test_newcomer_learns_how_things_stand(state, broker, subscriber):
    with sending(configured(state, broker)) as journal:
        journal.standing.expect(["open", "close"], ["top", "bottom"])
        say(journal, [State(frame=1, seconds=0, track="top", state="open"), motion("start", 15)])
        journal.report("camera", False, "unplugged")
        wait_for(lambda: b"unplugged" in (subscriber.last("edge/hall/health") or b""))
        now = retained(broker)
    assert now[AVAILABILITY] == b"online" and now["edge/hall/camera"] == b"offline"
    assert now["edge/hall/motion"] == b"ON"
    assert now["edge/hall/regions/top"] == b"open"
    assert now["edge/hall/regions/bottom"] == b"unknown"
    assert json.loads(now["edge/hall/health"])["ok"] is False

    with sending(configured(state, broker)):
        wait_for(lambda: not any("regions" in topic for topic in retained(broker)))
        assert retained(broker)["edge/hall/motion"] == b"OFF"
    assert retained(broker)[AVAILABILITY] == b"offline"


def test_will_of_an_earlier_run_does_not_leave_the_camera_offline(state, broker, subscriber):
    subscriber.client.publish(AVAILABILITY, b"online", 1, retain=True).wait_for_publish()
    with sending(configured(state, broker)):
        wait_for(lambda: len(subscriber.payloads(AVAILABILITY)) == 2)
        subscriber.client.publish(AVAILABILITY, b"offline", 1, retain=True)
        wait_for(lambda: subscriber.payloads(AVAILABILITY)[2:] == [b"offline", b"online"])


def test_second_daemon_with_the_same_name_says_so_and_leaves_the_first_alone(
    tmp_path, broker, subscriber, monkeypatch
):
    monkeypatch.setattr(session, "CLAIM_SECONDS", 60)
    with sending(configured(tmp_path / "first", broker)) as first:
        wait_for(lambda: subscriber.last(AVAILABILITY))
        with sending(configured(tmp_path / "second", broker)) as second:
            kept_back = say(second, [event("second")])
            fault = wait_for(lambda: second.standing.faults.get("mqtt"))
        said = say(first, [event("first")])
        wait_for(lambda: events(subscriber))
        assert "already uses the camera name `hall`" in fault and not first.standing.faults
        assert subscriber.payloads(AVAILABILITY) == [b"online"]
    assert ids(events(subscriber)) == ids(said)
    assert ids(logged(tmp_path / "second", type="event")) == ids(kept_back)


@pytest.mark.parametrize("name", ["a/b", "+", "#", "..", "<script>", "=1", "$SYS", "a\tb"])
def test_names_stay_one_level_of_a_topic(state, broker, subscriber, name):
    with sending(configured(state, broker, name=name)) as journal:
        journal.standing.expect([name], [name])
        say(journal, [event(name)])
        wait_for(lambda: any("/regions/" in heard.topic for heard in subscriber.heard))
    (topic,) = wait_for(lambda: {h.topic for h in subscriber.heard if h.topic.endswith("/events")})
    assert topic.count("/") == 2 and events(subscriber, topic)[0]["camera"] == name
    assert {heard.topic.count("/") for heard in subscriber.heard if "/regions/" in heard.topic} == {
        3
    }
