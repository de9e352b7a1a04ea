"""Noticing a camera that keeps sending one picture."""

import av
import cv2
import numpy as np
from av.video.frame import PictureType

FROZEN_SECONDS = 5.0
SAMPLES_ACROSS = 96
# Below these levels a working sensor's noise can be clipped or filtered away entirely.
DARK = 48
FLAT = 4
# Predicted frames go on sharpening a still picture by up to this many levels.
SHARPENING = 24


class FreezeWatch:
    """Sensor noise makes every fresh picture differ, so one that repeats exactly is frozen.

    Only key frames count as fresh: between them an encoder repeats any scene that is still.
    """

    def __init__(self) -> None:
        self._key = np.empty((0, 0), np.uint8)
        self._since = self._until = 0.0

    @property
    def frozen(self) -> bool:
        return self._until - self._since >= FROZEN_SECONDS

    def see(self, pixels: av.VideoFrame, time: float) -> None:
        plane, step = pixels.planes[0], max(1, pixels.width // SAMPLES_ACROSS)
        rows = np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)
        sample = rows[: plane.height : step, : plane.width : step].copy()
        comparable = sample.shape == self._key.shape
        change = cv2.norm(sample, self._key, cv2.NORM_INF) if comparable else 255
        if pixels.pict_type in (PictureType.P, PictureType.B):
            if change > SHARPENING:
                self._since = self._until = time
        elif change or sample.mean() < DARK or sample.std() < FLAT:
            self._key, self._since, self._until = sample, time, time
        else:
            self._until = time
