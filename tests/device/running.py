"""Daemons and their parts, set going for a test."""

import dataclasses
import json
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

import msgspec
import yaml

from edge.bundle import Bundle
from edge.device import control
from edge.device.config import Config, MqttSettings
from edge.device.daemon import Daemon
from edge.device.journal import Journal
from edge.device.mqtt.publisher import Publisher
from edge.messages import Event, Motion
from edge.settings.camera import CameraSettings
from tests.servers import wait_for

DEMO_BUNDLE = Path(__file__).parents[2] / "models" / "demo.edge"
EVENTS = "edge/hall/events"


def event(label="fall", frame=30, **fields):
    span = {"start_frame": 0, "end_frame": frame, "start_seconds": 0, "end_seconds": frame / 15}
    usual = {"score": 0.9, "track": "1", "zones": [], "boxes": [(0, 1, 2, 3, 4)]}
    return Event(label=label, frame=frame, seconds=frame / 15, **span, **usual | fields)


def motion(phase, frame):
    span = {"start_frame": 15, "end_frame": frame, "start_seconds": 1, "end_seconds": frame / 15}
    return Motion(frame=frame, seconds=frame / 15, phase=phase, box=(1, 2, 3, 4), zones=[], **span)


def retrained(path, **changes):
    """Saves a bundle that works like the demo's, with another id."""
    demo = Bundle.load(DEMO_BUNDLE)
    manifest = msgspec.structs.replace(demo.manifest, trained_on=[path.name], **changes)
    dataclasses.replace(demo, manifest=manifest).save(path)
    return Bundle.load(path)


def configured(state_dir, broker=None, *, name="hall", source="picamera", speed=0, **settings):
    if broker:
        settings["mqtt"] = MqttSettings(**{"url": broker.url} | settings.get("mqtt", {}))
    camera = CameraSettings(name=name, source=str(source), speed=speed)
    return Config(camera=camera, state_dir=state_dir, **settings)


def write_config(folder, **settings):
    path = folder / "config.yaml"
    path.write_text(yaml.safe_dump(json.loads(json.dumps(settings, default=str))))
    return path


def logged(state_dir, **fields):
    """The log's messages that have these fields, read as a user's script would."""
    files = sorted((state_dir / "events").glob("*.jsonl"))
    lines = [line for path in files for line in path.read_bytes().splitlines(keepends=True)]
    return having([json.loads(line) for line in lines if line.endswith(b"\n")], **fields)


def having(messages, **fields):
    return [message for message in messages if fields.items() <= message.items()]


def ids(messages):
    """In order of first arrival."""
    return list(dict.fromkeys(each["id"] if type(each) is dict else each.id for each in messages))


def say(journal, messages):
    journal.record(journal.stamp(messages))
    return messages


@contextmanager
def sending(config):
    """All of a daemon but its eyes. Gives the journal."""
    with ExitStack() as parts:
        journal = parts.enter_context(Journal(config, None))
        journal.summarise()
        if config.mqtt:
            outbox = journal.outbox
            publisher = Publisher(config, config.mqtt, outbox, journal.standing, journal.report)
            outbox.on_release, journal.publisher = publisher.wake, publisher
            publisher.thread.start()
            parts.callback(publisher.close)
        yield journal


@contextmanager
def in_thread(config):
    """A daemon that has analysed its first frame, or found that there is none."""
    daemon, errors = Daemon(config), []

    def run():
        try:
            daemon.run()
        except Exception as error:
            errors.append(error)

    def under_way():
        status = hasattr(daemon, "recent") and daemon.status()
        return errors or (status and (status["frames"] or "camera" in status["faults"]))

    thread = threading.Thread(target=run)
    thread.start()
    try:
        wait_for(under_way, 600)
        assert not errors
        yield daemon
    finally:
        daemon.stop()
        thread.join()
    assert not errors


@contextmanager
def in_process(config_path, **options):
    """`edge run`, killed on leaving if it still runs. Its stderr is added to `daemon.log`."""
    command = [sys.executable, "-m", "edge", "run", "--config", config_path]
    with config_path.with_name("daemon.log").open("ab") as log:
        process = subprocess.Popen(command, stderr=log, **options)
    try:
        yield process
    except AssertionError:
        words = Path(log.name).read_text()
        print(f"The daemon's last words:\n{words[-2000:]}", file=sys.stderr)
        raise
    finally:
        process.kill()
        process.wait()


def while_running(daemon, condition):
    """Waits long enough for kernels to compile, but not for a process that has died."""

    def met():
        assert daemon.poll() is None, "the daemon has died"
        return condition()

    return wait_for(met, 600)


def wait_until_seeing(daemon, state_dir):
    while_running(daemon, lambda: (control.ask(state_dir, "status") or {}).get("frames"))
