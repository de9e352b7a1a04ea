"""Kills a daemon at random moments, among other faults, and checks that no message suffers."""

import argparse
import json
import random
import signal
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from edge.demo.scene import Scene
from edge.device import control
from edge.device.log import LogWriter
from edge.device.outbox import read_cursor
from tests.device.running import (
    EVENTS,
    having,
    ids,
    in_process,
    logged,
    retrained,
    wait_until_seeing,
    while_running,
    write_config,
)
from tests.servers import Broker, SmallDisk, Subscriber, wait_for
from tests.video.encoding import ffmpeg
from tests.video.live.rigs import HttpRig

KILLS_BETWEEN_ORDEALS = 20


class Drill:
    """A video at full speed makes the many messages, and a live camera the stream's faults."""

    def __init__(self, folder, parts, seed):
        self.folder, self.random = folder, random.Random(seed)
        self.broker = parts.enter_context(Broker(folder))
        self.subscriber = parts.enter_context(Subscriber(self.broker, EVENTS))
        self.disk = parts.enter_context(SmallDisk(folder / "disk", megabytes=64))
        self.camera = parts.enter_context(closing(HttpRig()))
        self.camera.plug()
        self.state, self.bundle = self.disk.path / "state", folder / "hall.edge"
        self.video = looped(Scene(seed, waves=1, falls=1, drawers=1), folder, times=200)
        self.copies, self.faults = 0, Counter()
        self.may_be_unlogged = set()
        retrained(self.bundle)

    def daemon(self, source):
        camera = {"name": "hall", "source": source, "speed": 0}
        settings = {"state_dir": self.state, "bundle": self.bundle, "threads": 1}
        evidence = {"snapshots": True, "max_megabytes": 2}
        mqtt = {"url": self.broker.url}
        return in_process(
            write_config(self.folder, camera=camera, mqtt=mqtt, evidence=evidence, **settings)
        )

    def status(self):
        return control.ask(self.state, "status") or {"frames": 0, "faults": {}}

    @contextmanager
    def broker_outage(self):
        self.broker.stop()
        yield "mqtt"
        self.broker.start()

    @contextmanager
    def broker_hang(self):
        self.broker.process.send_signal(signal.SIGSTOP)
        try:
            yield "mqtt"
        finally:
            self.broker.process.send_signal(signal.SIGCONT)

    @contextmanager
    def full_disk(self):
        # The daemon gives up its snapshots one by one, which would last it for minutes.
        for snapshot in sorted(self.state.glob("evidence/*.jpg"))[:-1]:
            snapshot.unlink(missing_ok=True)
        self.disk.fill()
        yield "disk"
        self.disk.free()

    @contextmanager
    def half_copied_bundle(self):
        self.copies += 1
        new = self.folder / f"{self.copies}.edge"
        retrained(new)
        self.bundle.write_bytes(new.read_bytes()[: self.random.randrange(new.stat().st_size)])
        yield "bundle"
        self.bundle.write_bytes(new.read_bytes())

    @contextmanager
    def stalled_and_resized_stream(self):
        sensor = self.camera.sensor
        sensor.stalled = True
        yield "camera"
        sensor.size = (320, 180) if sensor.size == (160, 120) else (160, 120)
        sensor.stalled = False

    def ordeal(self):
        """One life in which the faults must all be reported, and then all mend."""
        faults = (self.stalled_and_resized_stream, self.broker_outage, self.half_copied_bundle)
        with self.daemon(self.camera.source) as daemon:
            wait_until_seeing(daemon, self.state)
            with ExitStack() as stack:
                parts = {stack.enter_context(fault()) for fault in (self.full_disk, *faults)}

                def all_reported():
                    # Each reload logs a line, and the last page of the log still has room.
                    self.disk.fill()
                    if "disk" not in self.status()["faults"]:
                        daemon.send_signal(signal.SIGHUP)
                    return parts <= set(self.status()["faults"])

                wait_for(all_reported)
            wait_for(lambda: not self.status()["faults"] and not self.status()["backlog"])
            frames = self.status()["frames"]
            wait_for(lambda: self.status()["frames"] > frames + 5)
            daemon.terminate()
            assert daemon.wait(90) == 0
        self.faults.update(fault.__name__ for fault in (self.full_disk, *faults))

    def kill(self):
        """One life that ends in kill -9, more often than not in the middle of a fault."""
        faults = (self.broker_outage, self.broker_hang, self.full_disk, self.half_copied_bundle)
        chosen = [fault for fault in faults if self.random.random() < 0.2]
        chosen = [each for each in chosen if each != self.broker_hang or each == chosen[0]]
        heard_before = len(self.subscriber.heard)
        with ExitStack() as stack, self.daemon(self.video) as daemon:
            if self.random.random() < 0.9:
                wait_until_seeing(daemon, self.state)
            for fault in chosen:
                time.sleep(self.random.uniform(0, 0.5))
                stack.enter_context(fault())
            time.sleep(self.random.uniform(0, 1.5))
            assert daemon.poll() is None
        if self.full_disk in chosen:
            self.subscriber.catch_up()
            self.may_be_unlogged |= set(ids(self.subscriber.messages(EVENTS)[heard_before:]))
        self.faults.update(["kill -9", *(fault.__name__ for fault in chosen)])

    def verify(self):
        end = LogWriter(self.state / "events").end
        assert read_cursor(self.state) == end, "the last daemon left a backlog"
        self.subscriber.catch_up()
        for path in (self.state / "events").iterdir():
            lines = path.read_bytes().splitlines(keepends=True)
            assert all(line.endswith(b"\n") and json.loads(line) for line in lines), path
        log, heard = logged(self.state), self.subscriber.messages(EVENTS)
        by_id = {message["id"]: message for message in log}
        assert len(by_id) == len(log) == end, "the log repeats an id, or lacks a line"
        assert [each for each in ids(heard) if each in by_id] == ids(log), "lost or out of order"
        unlogged = set(ids(heard)) - set(by_id)
        assert unlogged <= self.may_be_unlogged, "published, with room on the disk, and not logged"
        for message in heard:
            plain = {key: value for key, value in message.items() if key != "late"}
            assert by_id.setdefault(message["id"], plain) == plain, "one id, two messages"
        prompt = [message for message in heard if not message.get("late")]
        phases = [message["phase"] for message in having(log, type="motion")]
        assert phases == ["start", "end"] * (len(phases) // 2), "motion was left open"
        assert having(log, type="event"), "nothing was detected"
        return {
            **self.faults,
            "logged": len(log),
            "of which events": len(having(log, type="event")),
            "received": len(heard),
            "of which late": len(heard) - len(prompt),
            "of which repeats": len(heard) - len(ids(heard)),
            "sent but never logged, as the kill came while the disk was full": len(unlogged),
        }


def looped(scene, folder, times):
    """One long file: FFmpeg's memory grows with each entry of a playlist, which would hide ours."""
    once, video = scene.write(folder / "scene.mp4").video, folder / "looped.ts"
    ffmpeg("-stream_loop", times - 1, "-i", once, "-c", "copy", video)
    return video


def run(folder, kills, seed=0):
    with ExitStack() as parts:
        drill = Drill(folder, parts, seed)
        with drill.daemon(drill.video) as daemon:
            while_running(daemon, lambda: logged(drill.state, type="event"))
        for done in range(1, kills + 1):
            drill.kill()
            if done % KILLS_BETWEEN_ORDEALS == 0 or done == kills:
                drill.ordeal()
        return drill.verify()


if __name__ == "__main__":
    options = argparse.ArgumentParser("scripts/faults", description=__doc__)
    options.add_argument("--kills", type=int, default=100)
    options.add_argument("--seed", type=int, default=0)
    with tempfile.TemporaryDirectory() as scratch:
        for what, count in run(Path(scratch), **vars(options.parse_args())).items():
            print(f"{count:6}  {what.replace('_', ' ')}")
    print("Every logged message was received in order, no id has two meanings, no line is torn.")
