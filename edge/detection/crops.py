"""Cutting a track's window out of a picture, at the size that the features take."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.detection.cells import CELL, MARGIN
from edge.frames import Image
from edge.geometry import Box
from edge.kernels import kernel, step

FRACTION_BITS = 8
WHOLE = 1 << FRACTION_BITS


class Pyramid:
    """A frame's luma or mask, halved on demand so that a large window is not sampled sparsely."""

    def __init__(self, image: Image, time: float) -> None:
        self.time = time
        self._levels: list[np.ndarray] = [image]
        self._crops: dict[tuple[Box, int], Image] = {}

    def crop(self, window: Box, grid: int) -> Image:
        if (window, grid) not in self._crops:
            self._crops[window, grid] = self._cut(window, grid * CELL)
        return self._crops[window, grid]

    def _cut(self, window: Box, side: int) -> Image:
        level = max(0, round(math.log2(window.area / side**2) / 2))
        while len(self._levels) <= level and min(self._levels[-1].shape) >= 4:
            height, width = (length // 2 for length in self._levels[-1].shape)
            even = self._levels[-1][: 2 * height, : 2 * width]
            self._levels.append(cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA))
        level = min(level, len(self._levels) - 1)
        crop = np.empty((side + 2 * MARGIN,) * 2, np.uint8)
        x, y, w, h = (round(each * WHOLE) >> level for each in window)
        _resample(self._levels[level], x, y, w, h, np.empty((3, len(crop)), np.uint32), crop)
        return crop


@kernel
def _resample(
    image: Image, x: int, y: int, w: int, h: int, columns: NDArray[np.uint32], crop: Image
) -> None:
    """Bilinear, in fixed point. OpenCV's rounds differently on ARM, and between its versions."""
    side, (lefts, rights, shares) = len(crop), (columns[0], columns[1], columns[2])
    for at in range(side):
        lefts[at], rights[at], shares[at] = _between(x, w, at, side, image.shape[1])
    for row in range(side):
        top, bottom, down = _between(y, h, row, side, image.shape[0])
        above, below, line = image[top], image[bottom], crop[row]
        for at in range(side):
            left, right, across = lefts[at], rights[at], np.int64(shares[at])
            upper = above[left] * (WHOLE - across) + above[right] * across
            lower = below[left] * (WHOLE - across) + below[right] * across
            line[at] = (upper * (WHOLE - down) + lower * down + WHOLE**2 // 2) >> 2 * FRACTION_BITS


@step
def _between(start: int, length: int, at: int, side: int, limit: int) -> tuple[int, int, int]:
    """The two pixels around a crop's pixel, and the second one's share."""
    middle = start + length * (2 * (at - MARGIN) + 1) // (2 * (side - 2 * MARGIN))
    place = min(max(middle - WHOLE // 2, 0), (limit - 1) * WHOLE)
    first = place >> FRACTION_BITS
    return first, min(first + 1, limit - 1), place % WHOLE
