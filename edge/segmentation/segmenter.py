"""Frame to mask."""

import contextlib
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from edge.errors import EdgeError
from edge.frames import Image, Picture
from edge.geometry import Box
from edge.segmentation.planes import size_of, source_of
from edge.segmentation.scene import Scene
from edge.segmentation.view import View
from edge.settings.segmenter import SegmenterSettings, checked

DEFAULTS = SegmenterSettings()


class Segmenter:
    """Learns a fixed camera's background, and marks what is in front of it.

    The masks are the same for any number of `threads`. One thread at a time may call `apply`.
    """

    def __init__(self, settings: SegmenterSettings = DEFAULTS, *, threads: int = 1) -> None:
        if threads < 1:
            raise EdgeError(f"threads must be at least 1; got {threads}")
        self.settings, self._threads = checked(settings), threads
        self._scene: Scene | None = None

    @property
    def view(self) -> View:
        """While it is not "steady", masks are empty. "moved" lasts until the scene is learned."""
        return self._scene.watch.view if self._scene else "steady"

    def apply(
        self, frame: Image | Picture, time: float | None = None, hold: Iterable[Box] | None = None
    ) -> Image:
        """The mask of a BGR, grey or YUV frame: 255 on objects, 0 elsewhere.

        `time` is in seconds; without it, frames are taken to come 25 a second. Objects inside the
        `hold` boxes (x, y, w, h) are not learned as background. A new size starts afresh.
        """
        size = size_of(frame)
        if time is not None and not _is_number(time):
            raise EdgeError(f"a frame's time must be a number of seconds; got {time!r}")
        boxes = None if hold is None else _checked_boxes(hold)
        if not self._scene or self._scene.size != size:
            self._scene = None  # Free the old one first.
            self._scene = Scene(size, self.settings, self._threads)
        mask = np.empty((size.height, size.width), np.uint8)
        self._scene.see(source_of(frame, self.settings.colour == "yuv"), time, boxes, mask)
        return mask

    def background(self) -> Image:
        """The mean of each pixel's most reliable Gaussian, in BGR."""
        if not self._scene:
            raise EdgeError("there is no background before the first frame")
        return self._scene.background()


def _is_number(given: Any) -> bool:
    try:
        return math.isfinite(given)
    except TypeError:
        return False


def _checked_boxes(hold: Iterable[Box]) -> list[Box]:
    with contextlib.suppress(TypeError):
        boxes = list(hold)
        if all(len(box) == 4 and all(map(math.isfinite, box)) for box in boxes):
            return boxes
    raise EdgeError(
        f"hold must be a list of boxes, each x, y, w, h; got {' '.join(repr(hold).split()):.80}"
    )
