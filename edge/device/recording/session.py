"""One run of `edge record`."""

import logging
import math
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing

import msgspec

from edge.device import control, disk
from edge.device.config import Config
from edge.device.recording.recorder import Progress, Recorder
from edge.messages import Motion
from edge.video.capture import Capture
from edge.video.live import connection
from edge.video.live.feed import Feed
from edge.video.sampling import Sampler

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.3
Update = tuple[Progress, str | None]
"""How far it has come, and what is wrong with the camera."""


def record(
    config: Config, around_motion: bool, seconds: float | None, stop: threading.Event
) -> Progress:
    """Record until `stop` is set, the time is up or the source ends."""
    updates = _through_service if control.ask(config.state_dir, "status") else _directly
    named, known_fault, given_up = 0, None, None
    # The time asked for is the camera's, which stands still while no frames come.
    deadline = time.monotonic() + (seconds or math.inf) + connection.FIRST_FRAME_SECONDS
    for progress, camera_fault in updates(config, around_motion, seconds, stop):
        if camera_fault and time.monotonic() > deadline:
            given_up = camera_fault
            stop.set()
        if camera_fault and camera_fault != known_fault:
            logger.warning("Waiting for the camera: %s", camera_fault)
        for name in progress.files[named:]:
            logger.info("Writing %s", name)
            named += 1
        known_fault = camera_fault
    progress.fault = progress.fault or given_up
    return progress


def _through_service(
    config: Config, around_motion: bool, seconds: float | None, stop: threading.Event
) -> Iterator[Update]:
    request = {"session": uuid.uuid4().hex, "around_motion": around_motion, "seconds": seconds}
    progress, first, last = Progress(), True, False
    while not last:
        last = progress.over or stop.is_set()
        answer = control.ask(config.state_dir, "record", **request, first=first, stop=last)
        if not (answer and answer["progress"]):
            progress.fault = "the service was stopped or reloaded, which ended the recording"
            yield progress, None
            return
        progress, first = msgspec.convert(answer["progress"], Progress), False
        yield progress, answer["camera"]
        # Not `stop.wait`, whose lock a signal handler that sets it could find taken.
        time.sleep(0 if last else POLL_SECONDS)


def _directly(
    config: Config, around_motion: bool, seconds: float | None, stop: threading.Event
) -> Iterator[Update]:
    disk.make_private(config.state_dir)
    is_moving = _motion_sensor(config) if around_motion else lambda capture: False
    recorder = Recorder(config, around_motion, seconds)
    with closing(recorder), closing(Feed(config.camera)) as feed:
        while not (recorder.progress.over or stop.is_set()):
            try:
                capture = feed.read(POLL_SECONDS)
            except EOFError:
                break
            if capture:
                recorder.add(capture, is_moving(capture))
            yield recorder.progress, feed.fault
    recorder.progress.dropped += feed.dropped
    yield recorder.progress, None


def _motion_sensor(config: Config) -> Callable[[Capture], bool]:
    from edge.pipeline import Pipeline

    pipeline = Pipeline(None, config.site)
    sampler, moving = Sampler(pipeline.vision.analysis), False

    def is_moving(capture: Capture) -> bool:
        nonlocal moving
        if frame := sampler.take(capture):
            for message in pipeline.process(frame):
                if isinstance(message, Motion):
                    moving = message.phase == "start"
        return moving

    return is_moving
