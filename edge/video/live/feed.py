"""Frames from any source, read on a thread of their own."""

import math
import threading
import time
from collections import deque
from contextlib import closing

from edge.settings.camera import CameraSettings
from edge.video.capture import Capture
from edge.video.file import VideoFile
from edge.video.live import connection, jetson, network, picamera, v4l2
from edge.video.live.connection import CameraError, Connection
from edge.video.live.freeze import FreezeWatch
from edge.video.live.timeline import Timeline

WAITING_FRAMES = 5
RETRY_SECONDS = (0.5, 1.0, 2.0, 5.0)
# Opening again did not thaw the picture, so it may be live after all: interrupt it seldom.
FROZEN_RETRY_SECONDS = 60.0
NOT_LISTENING = False, math.inf
FROZEN = "the picture is frozen"
CONNECT = {
    "picamera": picamera.connect,
    "csi": jetson.connect,
    "v4l2": v4l2.connect,
    "rtsp": network.connect,
    "http": network.connect,
}


class Feed:
    """A camera is opened again whenever it fails, and loses its oldest frames to a slow reader.

    A file loses none, and ends. Numbers and times run on across reopenings and never go back.
    """

    def __init__(self, settings: CameraSettings) -> None:
        self.settings = settings
        self.dropped = 0
        """Frames that came too fast to be analysed."""
        self._file = VideoFile(settings.source) if settings.is_file else None
        self._turns = -settings.rotate // 90 % 4
        self._waiting: deque[Capture] = deque()
        self._changed = threading.Condition()
        self._stop = threading.Event()
        self._origin = time.monotonic()
        self._listening = NOT_LISTENING
        """Whether the open camera has given a frame, and since when it has been silent."""
        self._number = 0
        self._cause: str | None = None
        self._ending: Exception | None = None
        self._thread = threading.Thread(target=self._run, name="camera", daemon=True)
        self._thread.start()

    def close(self) -> None:
        with self._changed:
            self._stop.set()
            self._changed.notify_all()
        # A library may be deep in a wait of its own; the thread lets go when that ends.
        self._thread.join(2.0)

    def read(self, timeout: float) -> Capture | None:
        """The oldest waiting frame, or None after `timeout`. A file's end raises EOFError."""
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._ending, timeout)
            if self._waiting:
                self._changed.notify_all()
                return self._waiting.popleft()
            if self._ending:
                raise self._ending
        return None

    @property
    def fault(self) -> str | None:
        """Why no fresh frames come, or None while they do."""
        cause, (started, since) = self._cause, self._listening
        if time.monotonic() - since > connection.STALL_SECONDS:
            cause = str(connection.silence(started))
        return f"{self.settings.shown}: {cause}" if cause else None

    def clock(self, seconds: float) -> float:
        """What `time.monotonic()` said at a capture's time. A hurried file runs ahead of it."""
        return self._origin + seconds

    def _run(self) -> None:
        ending: Exception = EOFError()
        try:
            self._play(self._file) if self._file else self._watch()
        except Exception as error:
            ending = error
        with self._changed:
            self._ending = ending
            self._changed.notify_all()

    def _play(self, file: VideoFile) -> None:
        for capture in file:
            if speed := self.settings.speed:
                self._stop.wait(self.clock(capture.time / speed) - time.monotonic())
            with self._changed:
                self._changed.wait_for(
                    lambda: len(self._waiting) < WAITING_FRAMES or self._stop.is_set()
                )
            if self._stop.is_set():
                return
            self._offer(capture._replace(turns=(capture.turns + self._turns) % 4))

    def _watch(self) -> None:
        timeline, freeze, failures = Timeline(), FreezeWatch(), 0
        while not self._stop.is_set():
            before, self._listening = self._number, (False, time.monotonic())
            try:
                with closing(CONNECT[self.settings.kind](self.settings, self._stop)) as shots:
                    self._follow(shots, timeline, freeze)
            except CameraError as error:
                self._cause, self._listening = str(error), NOT_LISTENING
            failures = failures + 1 if self._number == before else 0
            self._stop.wait(RETRY_SECONDS[min(failures, len(RETRY_SECONDS) - 1)])

    def _follow(self, shots: Connection, timeline: Timeline, freeze: FreezeWatch) -> None:
        timeline.restart()
        spared_until = time.monotonic() + FROZEN_RETRY_SECONDS * freeze.frozen
        for pixels, stamp in shots:
            if self._stop.is_set():
                return
            now = time.monotonic()
            self._listening = True, now
            seconds = timeline.place(stamp, now - self._origin)
            if pixels is None:
                with self._changed:
                    self.dropped += 1
            else:
                freeze.see(pixels, seconds)
                self._cause = FROZEN if freeze.frozen else None
                self._offer(Capture(self._number, seconds, pixels, self._turns))
            self._number += 1
            if freeze.frozen and now > spared_until:
                raise CameraError(FROZEN)
        raise CameraError("the camera ended the stream")

    def _offer(self, capture: Capture) -> None:
        with self._changed:
            if len(self._waiting) == WAITING_FRAMES:
                self._waiting.popleft()
                self.dropped += 1
            self._waiting.append(capture)
            self._changed.notify_all()
