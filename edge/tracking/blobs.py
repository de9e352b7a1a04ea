"""A mask's connected pieces, measured column by column from their outlines."""

import heapq
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.frames import Image
from edge.geometry import Box
from edge.kernels import kernel, step

Floats = NDArray[np.float32]

# A tight box leaves out this share of the area on each side: a shadow's tip, or a swinging foot.
FRINGE = 0.0125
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
    tight: Box
    """The box without the fringe at its left and right."""
    area: float
    notch: int
    """If it has the outline of two people side by side, the column between them. Else 0."""
    outline: np.ndarray

    def silhouette(self) -> Image:
        """The blob alone, in an image of its box."""
        x, y, w, h = self.box.rounded()
        image = np.zeros((h, w), np.uint8)
        cv2.drawContours(image, [self.outline], 0, (255,), cv2.FILLED, offset=(-x, -y))
        return image

    def halves(self) -> list["Blob"]:
        """The blob, cut at its notch if it has one."""
        if not self.notch:
            return [self]
        silhouette = self.silhouette()
        silhouette[:, self.notch] = 0
        return _trace(silhouette, int(self.box.x), int(self.box.y), 2)


def find_blobs(mask: Image, min_area: float, most: int) -> list[Blob]:
    """The `most` largest blobs, largest first."""
    blobs = _trace(mask, 0, 0, most) if cv2.hasNonZero(mask) else []
    return [blob for blob in blobs if blob.area >= min_area]


def _trace(image: Image, x: int, y: int, most: int) -> list[Blob]:
    outlines, _ = cv2.findContours(image, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=(x, y))
    scratch, blobs = np.empty((4, image.shape[1]), np.float32), []
    for outline in heapq.nlargest(most, outlines, key=cv2.contourArea):
        left, top, w, h = cv2.boundingRect(outline)
        area, first, end, notch = _measure(outline, (left, top, w, h), scratch)
        tight = Box(left + first, top, end - first, h)
        blobs.append(Blob(Box(left, top, w, h), tight, area, notch, outline))
    return blobs


@step
def extent(counts: Floats) -> tuple[int, int]:
    """The stretch of a profile that is left without its fringe."""
    fringe = 0.0
    for count in counts:
        fringe += FRINGE * count
    first, last, before, after = 0, len(counts) - 1, counts[0], counts[-1]
    while first < last and before <= fringe:
        first += 1
        before += counts[first]
    while last > first and after <= fringe:
        last -= 1
        after += counts[last]
    return first, last + 1


@step
def _profile(outline: np.ndarray, box: tuple, filled: Floats, rise: Floats) -> None:
    """Each column's pixels, and the height of its top. An outline runs anticlockwise, in straight
    and diagonal lines, so a step to the right is on the blob's floor and one to the left its roof.
    """
    left, top, _, h = box
    x, y = outline[-1, 0, 0] - left, outline[-1, 0, 1] - top
    for corner in range(len(outline)):
        to_x, to_y = outline[corner, 0, 0] - left, outline[corner, 0, 1] - top
        across, down = np.sign(to_x - x), np.sign(to_y - y)
        while x != to_x:
            filled[x] += across * y / 2 + 0.25
            x, y = x + across, y + down
            filled[x] += across * y / 2 + 0.25
            rise[x] = max(rise[x], h - y)
        y = to_y
        rise[x] = max(rise[x], h - y)
    # The outer columns have a neighbour on one side only.
    filled[0] *= 2
    filled[-1] *= 2


@step
def _notch(filled: Floats, rise: Floats, lefts: Floats, rights: Floats, h: int) -> int:
    """The thinnest column between two tall ones that rise above it, or 0."""
    w = len(filled)
    # The fullest column on each side of each column.
    left, right = 0, w - 1
    for x in range(w):
        left = x if filled[x] > filled[left] else left
        right = w - 1 - x if filled[w - 1 - x] > filled[right] else right
        lefts[x], rights[w - 1 - x] = left, right
    notch, thinnest = 0, WAIST
    for x in range(w):
        left, right = int(lefts[x]), int(rights[x])
        body = min(filled[left], filled[right])
        if (
            body > BODY_HEIGHT * h
            and right - left > BODY_SPACING * h
            and min(rise[left], rise[right]) - rise[x] > NOTCH_DEPTH * h
            and filled[x] < thinnest * body
        ):
            notch, thinnest = x, filled[x] / body
    return notch


@kernel
def _measure(outline: np.ndarray, box: tuple, scratch: Floats) -> tuple[float, int, int, int]:
    """A blob's area, the first column of its tight box and the one after its last, its notch."""
    _, _, w, h = box
    filled, rise, area = scratch[0, :w], scratch[1, :w], 0.0
    filled.fill(0)
    rise.fill(0)
    _profile(outline, box, filled, rise)
    for count in filled:
        area += count
    first, end = extent(filled)
    could_be_two = 0.4 * h < w < 1.5 * h and area > 0.28 * h * h
    notch = _notch(filled, rise, scratch[2], scratch[3], h) if could_be_two else 0
    return max(area, h), first, end, notch
