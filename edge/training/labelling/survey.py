"""Reading the open video through in the background, for its motion and a bundle's proposals."""

import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

import cv2
import msgspec
import numpy as np

from edge.errors import EdgeError
from edge.frames import Image
from edge.geometry import Box
from edge.messages import Event, Message
from edge.settings.analysis import Analysis
from edge.settings.site import Site
from edge.training.labelling.library import Library
from edge.video.sampling import Sampler

if TYPE_CHECKING:
    from edge.bundle import Bundle

# Shrinking this far averages sensor noise away.
THUMBNAILS = Analysis(rate=10, width=160, height=90)
CHANGED_LEVELS = 10
FEWEST_CHANGED = 3


class Findings(msgspec.Struct):
    motion: bytearray = msgspec.field(default_factory=bytearray)
    """For each frame read so far: 0 when still, up to 255."""
    proposals: list[Event] = []
    done: bool = False
    problem: str | None = None


class Surveyor:
    """Works on the video last asked about, and drops one that the user has left."""

    def __init__(self, library: Library, bundle: "Bundle | None") -> None:
        self._library, self._bundle = library, bundle
        self._findings: dict[str, Findings] = {}
        self._current: Findings | None = None
        self._worker, self._lock = ThreadPoolExecutor(1), threading.Lock()

    def findings(self, name: str, regions: dict[str, Box]) -> Findings:
        """So far."""
        with self._lock:
            known = self._findings.get(name)
            if not known or not (known.done or known is self._current):
                known = self._current = self._findings[name] = Findings()
                self._worker.submit(self._survey, name, regions, known)
            return known

    def close(self) -> None:
        self._current = None
        self._worker.shutdown()

    def _survey(self, name: str, regions: dict[str, Box], findings: Findings) -> None:
        try:
            findings.done = self._read(name, regions, findings)
        except Exception as error:
            # Nobody else would hear of it from this thread.
            findings.problem = str(error) if isinstance(error, EdgeError) else repr(error)
            findings.done = True

    def _read(self, name: str, regions: dict[str, Box], findings: Findings) -> bool:
        index, thumbnails = self._library.index(name), Sampler(THUMBNAILS)
        pipeline, previous, level = None, None, 0
        if self._bundle:
            from edge.pipeline import Pipeline

            pipeline = Pipeline(self._bundle, Site(regions=regions or None))
            sampler = Sampler(pipeline.vision.analysis)
        for capture in index.video:
            if findings is not self._current:
                return False
            if frame := thumbnails.take(capture):
                level, previous = _motion(previous, frame.picture.y), frame.picture.y
            findings.motion.append(level)
            if pipeline and (frame := sampler.take(capture)):
                findings.proposals += _events(pipeline.process(frame))
        findings.proposals += _events(pipeline.flush() if pipeline else [])
        if len(findings.motion) != len(index):
            self._library.recount(name)
        return True


def _motion(before: Image | None, after: Image) -> int:
    if before is None or before.shape != after.shape:
        return 0
    changed = np.count_nonzero(cv2.absdiff(before, after) > CHANGED_LEVELS)
    # The root keeps a hand visible beside a whole person.
    return round(255 * (changed / after.size) ** 0.5) if changed >= FEWEST_CHANGED else 0


def _events(messages: Iterable[Message]) -> list[Event]:
    return [message for message in messages if isinstance(message, Event)]
