"""A mask's connected pieces, and the outline of two people who touch."""

import heapq
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.frames import Image
from edge.geometry import Box
from edge.kernels import kernel

# Two people side by side, in shares of their blob's height: each fills a column this tall,
BODY_HEIGHT = 0.55
# the two columns are this far apart,
BODY_SPACING = 0.2
# and the outline dips this far between their heads.
NOTCH_DEPTH = 0.12
# The column between them holds at most this share of what the lesser body's does.
WAIST = 0.9


class Blob(NamedTuple):
    box: Box
    area: float
    outline: np.ndarray

    def silhouette(self) -> Image:
        """The blob alone, in an image of its box."""
        x, y, w, h = self.box.rounded()
        image = np.zeros((h, w), np.uint8)
        cv2.drawContours(image, [self.outline], 0, (255,), cv2.FILLED, offset=(-x, -y))
        return image


def find_blobs(mask: Image, min_area: float, most: int) -> list[Blob]:
    """The `most` largest blobs, largest first."""
    # Finding the bounds costs a fraction of tracing, and most of a mask is empty.
    x, y, w, h = cv2.boundingRect(mask)
    blobs = _trace(mask[y : y + h, x : x + w], x, y, most) if w else []
    return [blob for blob in blobs if blob.area >= min_area]


def part_people(blob: Blob) -> list[Blob]:
    """The blob, or its two halves if it has the outline of two people side by side."""
    x, y, w, h = blob.box
    if not (0.4 * h < w < 1.5 * h and blob.area > 0.28 * h * h):
        return [blob]
    silhouette = blob.silhouette()
    gap = _gap_between_heads(silhouette, np.zeros((4, int(w)), np.int32))
    if not gap:
        return [blob]
    silhouette[:, gap] = 0
    return _trace(silhouette, int(x), int(y), 2)


def _trace(image: Image, x: int, y: int, most: int) -> list[Blob]:
    outlines, _ = cv2.findContours(image, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=(x, y))
    blobs = []
    for outline in heapq.nlargest(most, outlines, key=cv2.contourArea):
        box = Box(*cv2.boundingRect(outline))
        # The outline runs through the centres of the outer pixels, and so leaves out half of each.
        blobs.append(Blob(box, cv2.contourArea(outline) + box.w + box.h - 1, outline))
    return blobs


@kernel
def _gap_between_heads(silhouette: Image, scratch: NDArray[np.int32]) -> int:
    """The thinnest column between two tall ones that rise above it, or 0."""
    h, w = silhouette.shape
    filled, rise, lefts, rights = scratch[0], scratch[1], scratch[2], scratch[3]
    for y in range(h):
        for x in range(w):
            inside = silhouette[y, x] != 0
            filled[x] += inside
            rise[x] = max(rise[x], (h - y) * inside)
    # The fullest column on each side of each column.
    left, right = 0, w - 1
    for x in range(w):
        left = x if filled[x] > filled[left] else left
        right = w - 1 - x if filled[w - 1 - x] > filled[right] else right
        lefts[x], rights[w - 1 - x] = left, right
    gap, thinnest = 0, WAIST
    for x in range(w):
        left, right = lefts[x], rights[x]
        body = min(filled[left], filled[right])
        if (
            body > BODY_HEIGHT * h
            and right - left > BODY_SPACING * h
            and min(rise[left], rise[right]) - rise[x] > NOTCH_DEPTH * h
            and filled[x] < thinnest * body
        ):
            gap, thinnest = x, filled[x] / body
    return gap
