"""The observer that gives messages their snapshots and clips."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from edge.device import disk
from edge.device.evidence.clips import ClipWriter, Schedule
from edge.device.evidence.snapshots import Album, snapshot
from edge.device.evidence.store import Store
from edge.device.worker import Worker
from edge.frames import Frame
from edge.messages import Event, Message, Motion
from edge.video.capture import Capture

if TYPE_CHECKING:
    from edge.device.daemon import Daemon

FOLDER = "evidence"
# When the disk or the encoder falls behind, clips lose frames before messages lose pictures.
MOST_WAITING_FRAMES = 16
MOST_WAITING_JOBS = 48
# Of the quota, for one clip.
CLIP_SHARE = 0.4


class Keeper:
    def __init__(self, daemon: "Daemon") -> None:
        config = daemon.config
        self._daemon, self._settings = daemon, config.evidence
        quota, lead = self._settings.max_megabytes * 1e6, self._settings.lead_seconds
        self._store = Store(config.state_dir / FOLDER, quota)
        self._album, self._schedule = Album(), Schedule(lead)
        rate = daemon.pipeline.vision.analysis.rate
        self._clips = ClipWriter(self._store, rate, lead, CLIP_SHARE * quota)
        self._worker = Worker("evidence", self._fail, patient=config.camera.is_file)
        self._last: Frame | None = None
        self._moving = False
        daemon.outbox.make_room = self._store.make_room

    def see(self, capture: Capture | None, frame: Frame | None, messages: list[Message]) -> None:
        # What is said as the stream changes size belongs to the pictures from before.
        resized = frame and self._last and frame.source_size != self._last.source_size
        if frame and not resized:
            self._film(frame)
        for message in messages:
            if isinstance(message, Motion):
                self._moving = message.phase == "start" and self._wants_motion()
            if isinstance(message, Event) or (isinstance(message, Motion) and self._moving):
                self._keep(message)
        if frame and resized:
            self._schedule.take = None
            self._film(frame)

    def close(self) -> None:
        self._worker.close(self._clips.end)

    def _wants_motion(self) -> bool:
        return self._settings.motion or not self._daemon.bundle

    def _film(self, frame: Frame) -> None:
        self._last = frame
        self._album.add(frame)
        if self._settings.clips:
            self._schedule.advance(frame.time)
            if self._moving:
                self._schedule.prolong(frame.time)
            wanted = self._schedule.take is not None
            self._worker.offer(partial(self._clips.add, frame, wanted), MOST_WAITING_FRAMES)

    def _keep(self, span: Event | Motion) -> None:
        settings, frame = self._settings, self._album.best_for(span)
        if not frame:
            return
        label = span.label if isinstance(span, Event) else "motion"
        stem = self._store.name(span.time or "", label)
        if settings.snapshots or settings.publish_snapshots:
            path = self._store.folder / f"{stem}.jpg"
            if self._offer(partial(self._snap, frame, span, path)) and settings.snapshots:
                span.snapshot = f"{FOLDER}/{path.name}"
        if settings.clips:
            path = self._store.folder / f"{stem}.mp4"
            take = self._schedule.cover(span, path)
            if take.path != path or self._offer(partial(self._save, self._clips.begin, take)):
                span.clip = f"{FOLDER}/{take.path.name}"
            else:
                self._schedule.take = None

    def _offer(self, job: Callable[[], object]) -> bool:
        if not (taken := self._worker.offer(job, MOST_WAITING_JOBS)):
            self._fail("the disk is too slow")
        return taken

    def _snap(self, frame: Frame, span: Event | Motion, path: Path) -> None:
        picture = snapshot(frame, span)
        if self._settings.publish_snapshots:
            self._daemon.publish_snapshot(picture)
        if self._settings.snapshots:
            self._store.reserve(len(picture))
            self._save(disk.replace, path, picture)

    def _save(self, write: Callable[..., object], *arguments: object) -> None:
        write(*arguments)
        self._daemon.report("evidence", True, "snapshots and clips are being saved")

    def _fail(self, cause: str) -> None:
        self._daemon.report("evidence", False, f"{self._store.folder}: cannot save ({cause})")
