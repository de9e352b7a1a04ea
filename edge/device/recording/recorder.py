"""Turning captures into video files."""

import errno
import itertools
import math
import shutil
import time
from functools import partial
from pathlib import Path

import msgspec

from edge.device import disk
from edge.device.config import Config
from edge.device.names import escaped
from edge.device.worker import Worker
from edge.frames import Frame
from edge.settings.analysis import Analysis
from edge.video.capture import Capture
from edge.video.live.reel import Reel, Take
from edge.video.sampling import Sampler

FOLDER = "recordings"
# More than any bundle analyses by default, and as much as a small board can encode.
LARGEST = Analysis(rate=30.0, width=1280, height=720)
LEAD_SECONDS = 10.0
LEAD_BYTES = 16_000_000
LONGEST_FILE_SECONDS = 3600.0
# A longer silence starts a new file.
GAP_SECONDS = 5.0
RESERVE_BYTES = 200_000_000
MOST_WAITING_FRAMES = 16


class Progress(msgspec.Struct):
    files: list[str] = []
    """Names in the recordings folder, in order."""
    seconds: float = 0.0
    """Of the camera's time, since the first frame."""
    dropped: int = 0
    fault: str | None = None
    """Why it had to stop."""
    over: bool = False


class Recorder:
    def __init__(self, config: Config, around_motion: bool, seconds: float | None) -> None:
        self.progress = Progress()
        self._folder, self._camera = config.state_dir / FOLDER, config.camera.name
        self._around_motion, self._limit = around_motion, seconds or math.inf
        self._sampler = Sampler(LARGEST)
        self._reel = Reel(LARGEST.rate, LEAD_SECONDS * around_motion, LEAD_BYTES)
        self._worker = Worker("recording", self._fail, patient=config.camera.is_file)
        self._first: float | None = None
        self._last: Frame | None = None
        self._moved = self._disk_checked = -math.inf

    def add(self, capture: Capture, moving: bool) -> None:
        self._first = capture.time if self._first is None else self._first
        self.progress.seconds = capture.time - self._first
        if self.progress.seconds >= self._limit:
            self.progress.over = True
        if self.progress.over or not (frame := self._sampler.take(capture)):
            return
        self._moved = self.progress.seconds if moving else self._moved
        # Running on as long as the lead-in keeps one movement out of the next one's file.
        wanted = not self._around_motion or self.progress.seconds - self._moved < LEAD_SECONDS
        job = partial(self._film, frame, wanted, time.time() - frame.time)
        self.progress.dropped += not self._worker.offer(job, MOST_WAITING_FRAMES)

    def close(self) -> None:
        self._worker.close(self._reel.clear)
        self.progress.over = True

    def _film(self, frame: Frame, wanted: bool, epoch: float) -> None:
        if self.progress.fault:
            return
        take, last, self._last = self._reel.take, self._last, frame
        if last and frame.time - last.time > GAP_SECONDS:
            self._reel.clear()
        elif not wanted:
            self._reel.cut(None)
        elif take and frame.time - take.since > LONGEST_FILE_SECONDS:
            self._reel.clear()
        self._reel.add(frame)
        if wanted and not 0 <= frame.time - self._disk_checked < 1:
            self._disk_checked = frame.time
            self._check_disk()
        if wanted and not self._reel.take:
            path = self._new_path(epoch + frame.time)
            self._reel.cut(Take(path, frame.time - LEAD_SECONDS, epoch))
            self.progress.files.append(path.name)

    def _check_disk(self) -> None:
        disk.make_private(self._folder)
        if shutil.disk_usage(self._folder).free < RESERVE_BYTES:
            raise OSError(errno.ENOSPC, f"under {RESERVE_BYTES // 10**6} MB of the disk is free")

    def _new_path(self, moment: float) -> Path:
        stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime(moment))
        stem = f"{escaped(self._camera).replace(' ', '_')[:60]}-{stamp}"
        names = (
            f"{stem}-{count}.mp4" if count > 1 else f"{stem}.mp4" for count in itertools.count(1)
        )
        return next(path for name in names if not (path := self._folder / name).exists())

    def _fail(self, cause: str) -> None:
        self.progress.fault = self.progress.fault or f"{self._folder}: recording stopped ({cause})"
        self.progress.over = True
