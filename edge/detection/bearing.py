"""Whether fixed regions still show what they did before the camera was disturbed."""

from collections import deque

import cv2
import numpy as np

from edge.frames import Frame
from edge.geometry import Box

THUMBNAIL = (128, 96)
REMEMBER_SECONDS = 3.0
"""Between thumbnails. A bump is noticed sooner, so the older of two is from before it."""
COMPARE_SECONDS = 1.0
LEAST_PEAK = 0.15
"""Of the phase correlation. Below it the pictures do not align, and the regions' looks decide."""
MOST_SHIFT = 0.15
"""As a share of a region's side."""


class Bearing:
    """Looks alone cannot tell: a bumped camera may show a region the like drawer beside it."""

    def __init__(self) -> None:
        self._before: deque[np.ndarray] = deque(maxlen=2)
        self._disturbed, self._shift, self._last = False, (0.0, 0.0), -np.inf

    def disturb(self) -> None:
        self._disturbed, self._last = bool(self._before), -np.inf

    def fitting(self, frame: Frame, regions: list[Box]) -> list[bool]:
        pause = COMPARE_SECONDS if self._disturbed else REMEMBER_SECONDS
        if abs(frame.time - self._last) >= pause:
            self._last = frame.time
            self._look(frame)
        (across, down), (width, height) = self._shift, frame.picture.size
        fits = [
            across * width <= MOST_SHIFT * box.w and down * height <= MOST_SHIFT * box.h
            for box in regions
        ]
        if self._disturbed and all(fits):
            self._disturbed, self._shift = False, (0.0, 0.0)
        return fits

    def _look(self, frame: Frame) -> None:
        now = cv2.resize(frame.picture.y, THUMBNAIL, interpolation=cv2.INTER_AREA).astype("f4")
        now -= now.mean()
        if not self._disturbed:
            self._before.append(now)
            return
        taper = cv2.createHanningWindow(THUMBNAIL, cv2.CV_32F)
        (across, down), peak = cv2.phaseCorrelate(self._before[0].copy(), now, taper)
        if peak >= LEAST_PEAK:
            self._shift = abs(across) / THUMBNAIL[0], abs(down) / THUMBNAIL[1]
