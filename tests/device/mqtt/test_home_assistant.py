import json
from pathlib import Path

from edge.device.config import EvidenceSettings
from tests.device.running import configured, sending
from tests.servers import wait_for

# scripts/test-home-assistant holds this file to what Home Assistant itself accepts.
ACCEPTED = Path(__file__).with_name("announcement.json")
TOPIC = "homeassistant/device/edge_hall_f0b5d7/config"


def announced(subscriber):
    announcement = wait_for(lambda: subscriber.messages(TOPIC))[-1]
    assert announcement["origin"].pop("sw_version")
    return announcement


def test_announcement_is_the_one_that_home_assistant_accepted(state, broker, subscriber):
    evidence = EvidenceSettings(publish_snapshots=True)
    with sending(configured(state, broker, evidence=evidence)) as journal:
        journal.standing.expect(["fall", "open", "close"], ["top drawer"])
        journal.wake_sender()
        wait_for(lambda: announced(subscriber) == json.loads(ACCEPTED.read_text()))


def test_announcement_is_repeated_when_home_assistant_starts(state, broker, subscriber):
    with sending(configured(state, broker)):
        assert set(announced(subscriber)["components"]) == {"motion", "health"}
        subscriber.client.publish("homeassistant/status", b"online")
        wait_for(lambda: len(subscriber.payloads(TOPIC)) == 2)


def test_entities_of_an_earlier_run_are_withdrawn(state, broker, subscriber):
    with sending(configured(state, broker, evidence=EvidenceSettings(publish_snapshots=True))):
        assert "image_topic" in announced(subscriber)["components"]["snapshot"]
    with sending(configured(state, broker)):
        wait_for(lambda: announced(subscriber)["components"]["snapshot"] == {"platform": "image"})


def test_picture_leaves_the_broker_when_publishing_is_turned_off(state, broker, subscriber):
    evidence = EvidenceSettings(publish_snapshots=True)
    with sending(configured(state, broker, evidence=evidence)) as journal:
        journal.publisher.publish_snapshot(b"picture")
        wait_for(lambda: subscriber.last("edge/hall/snapshot") == b"picture")
    with sending(configured(state, broker)):
        wait_for(lambda: subscriber.last("edge/hall/snapshot") == b"")


def test_nothing_is_announced_unless_wanted(state, broker, subscriber):
    with sending(configured(state, broker, mqtt={"home_assistant": False})):
        wait_for(lambda: subscriber.last("edge/hall/availability"))
    assert all(heard.topic.startswith("edge/hall/") for heard in subscriber.heard)
