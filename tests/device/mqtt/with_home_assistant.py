"""Run by scripts/test-home-assistant, since Home Assistant needs a newer Python than edge does."""

import json
import os
import subprocess
import threading
from pathlib import Path

import cv2
import numpy as np
import pytest
import yaml

from edge.device.config import EvidenceSettings
from edge.messages import State
from tests.device.mqtt.test_home_assistant import ACCEPTED, announced
from tests.device.running import configured, event, having, motion, say, sending
from tests.device.test_docs import examples
from tests.servers import wait_for

PAGE = "home-assistant.md"


class HomeAssistant:
    def __init__(self, folder, broker):
        (folder / "configuration.yaml").touch()
        program = Path(__file__).with_name("home_assistant_core.py")
        command = [os.environ["HOME_ASSISTANT_PYTHON"], "-I", program, folder, str(broker.port)]
        shown = [text.replace("00:05:00", "00:00:00") for text in examples(PAGE, "yaml")[1:]]
        command.append(json.dumps(list(map(yaml.safe_load, shown))))
        self.process, self.said = subprocess.Popen(command, stdout=subprocess.PIPE), []
        lines = map(json.loads, self.process.stdout)
        threading.Thread(target=lambda: [self.said.append(line) for line in lines]).start()
        wait_for(lambda: having(self.said, ready=True) or self.process.poll() is not None, 300)
        assert self.process.poll() is None

    def shows(self, entity, **wanted):
        return wait_for(lambda: having(having(self.said, entity=entity)[-1:], **wanted), 30)[0]


@pytest.fixture
def home(tmp_path, broker):
    running = HomeAssistant(tmp_path, broker)
    yield running
    running.process.kill()
    running.process.wait()
    assert not [each["complaint"] for each in running.said if "complaint" in each]


def test_camera_is_one_device_whose_entities_follow_it(state, broker, subscriber, home):
    evidence = EvidenceSettings(publish_snapshots=True)
    with sending(configured(state)) as journal:
        say(journal, [event("open")])
    with sending(configured(state, broker, evidence=evidence)) as journal:
        journal.standing.started = True
        journal.standing.expect(["fall", "open", "close"], ["top drawer"])
        journal.wake_sender()
        home.shows("event.hall_event", state="unknown", event_types=["fall", "open", "close"])
        home.shows("binary_sensor.hall_motion", state="off")
        home.shows("sensor.hall_top_drawer", state="unknown")
        home.shows("binary_sensor.hall_health", state="off")
        assert announced(subscriber) == json.loads(ACCEPTED.read_text())

        opened = State(frame=1, seconds=0, track="top drawer", state="open")
        say(journal, [motion("start", 15), event("close", late=True), event("fall"), opened])
        journal.publisher.publish_snapshot(cv2.imencode(".jpg", np.zeros((8, 8)))[1].tobytes())
        home.shows("event.hall_event", event_type="fall", score=0.9)
        home.shows("binary_sensor.hall_motion", state="on")
        home.shows("sensor.hall_top_drawer", state="open")
        wait_for(lambda: having(home.said, entity="image.hall_snapshot")[-1]["state"][0] == "2")
        assert {each.get("event_type") for each in home.said} == {None, "fall"}

        journal.report("camera", False, "unplugged")
        home.shows("binary_sensor.hall_health", state="on", reason="camera: unplugged")
        home.shows("binary_sensor.hall_motion", state="unavailable")
        journal.report("camera", True, "back")

        strange = "{{ 1/0 }} <b>+#"
        journal.standing.expect([strange], [strange])
        say(journal, [event(strange)])
        home.shows("sensor.hall_top_drawer", state="removed")
        home.shows("event.hall_event", event_types=[strange])
        say(journal, [event(strange), State(frame=1, seconds=0, track=strange, state=strange)])
        home.shows("event.hall_event", event_type=strange)
        wait_for(lambda: having(home.said, state=strange))
    home.shows("event.hall_event", state="unavailable")


def test_automations_of_the_manual_fire_when_they_should(state, broker, home):
    def calls():
        return [each.get("message", "toggle")[:9] for each in home.said if "called" in each]

    for run in (1, 2):
        with sending(configured(state, broker)) as journal:
            journal.standing.expect(["wave", "fall"], [])
            journal.wake_sender()
            home.shows("event.hall_event", event_types=["wave", "fall"])
            home.shows("binary_sensor.hall_health", state="off")
            say(journal, [event("wave", late=True), event("fall", late=True)])
            wait_for(lambda run=run: calls().count("A fall at") == run, 30)
            say(journal, [event("wave", id=str(run))])
            home.shows("event.hall_event", id=str(run))
        wait_for(lambda: calls()[-1] == "hall: off", 30)
    assert [call for call in calls() if call != "hall: off"] == 2 * ["A fall at", "toggle"]
