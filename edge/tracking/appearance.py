"""What a subject looks like, and which pixels of a shared blob are whose.

A look is a histogram of colours for each of a few horizontal bands of the subject's box, and a
last one for the whole. Each sums to about 1. Kernels visit a grid of cells, `stride` pixels apart.
"""

import math

import numpy as np
from numpy.typing import NDArray

from edge.frames import Image, Picture
from edge.geometry import Box
from edge.kernels import kernel, step

Floats = NDArray[np.float32]

BANDS = 6
LEVELS = 8
COLOURS = LEVELS**3
# Finer near grey, where most clothes are.
CHROMA_LEVEL = np.digitize(np.arange(256) - 128, [-28, -14, -5, 4, 11, 20, 34]).astype(np.uint8)
LUMA_LEVEL = np.digitize(np.arange(256), [36, 50, 68, 90, 116, 146, 184]).astype(np.uint8)
MOST_CELLS = 1500
UNSEEN_COLOUR = 0.002  # P
WHOLE = 0.2  # P
REACH = 0.06  # P
BELL = 2.5  # P
CAPW = 9.0  # P
POWER = 1  # P
DENSITY = 1  # P
TRIM = 0.01  # P
FRONT = 1.5  # P
CHANGED_LEVELS = 14


def blank_look() -> Floats:
    return np.zeros((BANDS + 1, COLOURS), np.float32)


def stride_for(box: Box) -> int:
    return max(2, math.ceil(math.sqrt(box.area / MOST_CELLS)))


def learn(look: Floats, picture: Picture, mask: Image, box: Box, rate: float) -> None:
    """Move the look by `rate` towards the colours under the mask in the box."""
    _learn(look, *picture, mask, *box.rounded(), stride_for(box), rate)


def look_of(picture: Picture, mask: Image, box: Box) -> Floats:
    look = blank_look()
    learn(look, picture, mask, box, 1.0)
    return look


def likeness(one: Floats, other: Floats) -> float:
    """The Bhattacharyya coefficient: 1 for the same colours, 0 for none in common."""
    return float(np.sqrt(one[BANDS] * other[BANDS]).sum())


def changed_share(luma: Image, earlier: Image, mask: Image, box: Box) -> float:
    return _changed_share(luma, earlier, mask, *box.rounded(), stride_for(box))


def divide(
    picture: Picture, silhouette: Image, bounds: Box, boxes: list[Box], looks: list[Floats], sizes
) -> list[tuple[Box, float]]:
    """Share a blob among subjects expected in `boxes`: the extent and area that each one gets."""
    x, y, w, h = bounds.rounded()
    stride = stride_for(bounds)
    rows, columns, count = -(-h // stride), -(-w // stride), len(boxes)
    odds = np.zeros((count, rows + 2, columns + 2), np.float32)
    across, down = np.zeros((count, columns), np.float32), np.zeros((count, rows), np.float32)
    expected = np.array(
        [(*b, a, min(b.w, CAPW * w)) for b, (a, w) in zip(boxes, sizes)], np.float32
    )
    _weigh(odds, *picture, silhouette, x, y, stride, expected, np.array(looks))
    parts = np.zeros((count, 5))
    _award(odds, silhouette, stride, across, down, parts)
    return [
        (Box(x + left, y + top, min(right, w) - left, min(bottom, h) - top), area)
        for left, top, right, bottom, area in parts.tolist()
    ]


@step
def _colour(luma: Image, u: Image, v: Image, x: int, y: int) -> int:
    blue, red = CHROMA_LEVEL[u[y >> 1, x >> 1]], CHROMA_LEVEL[v[y >> 1, x >> 1]]
    return (LUMA_LEVEL[luma[y, x]] * LEVELS + blue) * LEVELS + red


@kernel
def _learn(look, luma, u, v, mask, left, top, w, h, stride, rate):
    for band in range(BANDS + 1):
        for colour in range(COLOURS):
            # The floor keeps unused colours from decaying into slow subnormal numbers.
            look[band, colour] = max(look[band, colour] * np.float32(1 - rate), np.float32(1e-12))
    for band in range(BANDS):
        first, last = top + band * h // BANDS, top + (band + 1) * h // BANDS
        cells = 0
        for y in range(first, last, stride):
            for x in range(left, left + w, stride):
                cells += mask[y, x] != 0
        share = rate / max(cells, 1)
        for y in range(first, last, stride):
            for x in range(left, left + w, stride):
                if mask[y, x]:
                    colour = _colour(luma, u, v, x, y)
                    look[band, colour] += share
                    look[BANDS, colour] += share / BANDS


@kernel
def _changed_share(luma, earlier, mask, left, top, w, h, stride):
    cells = changed = 0
    for y in range(top, top + h, stride):
        for x in range(left, left + w, stride):
            if mask[y, x]:
                cells += 1
                changed += abs(np.int32(luma[y, x]) - np.int32(earlier[y, x])) > CHANGED_LEVELS
    return changed / max(cells, 1)


@step
def _nearness(box, x, y):
    """How likely a subject expected in the box is to cover this pixel, up to a factor."""
    left, top, w, h = box[0], box[1], box[2], box[3]
    off_centre = abs(x - left - w / 2)
    beside, beyond = max(off_centre - w / 2, 0), max(abs(y - top - h / 2) - h / 2, 0)
    outside = (beside * beside + beyond * beyond) / (REACH * max(w, h)) ** 2
    return 1 / (
        (1 + BELL * (2 * off_centre / box[5]) ** 2) ** POWER
        * (w * h / box[4]) ** DENSITY
        * (1 + outside)
    )


@kernel
def _weigh(odds, luma, u, v, silhouette, left, top, stride, boxes, looks):
    """Each subject's probability for each cell, inside a border of one empty cell."""
    front = 0
    for k in range(len(boxes)):
        if boxes[k, 1] + boxes[k, 3] > boxes[front, 1] + boxes[front, 3]:
            front = k
    for row in range(odds.shape[1] - 2):
        for column in range(odds.shape[2] - 2):
            if not silhouette[row * stride, column * stride]:
                continue
            x, y = left + column * stride, top + row * stride
            colour, total = _colour(luma, u, v, x, y), 0.0
            for k in range(len(boxes)):
                band = min(max(int((y - boxes[k, 1]) * BANDS / boxes[k, 3]), 0), BANDS - 1)
                fit = (1 - WHOLE) * looks[k, band, colour] + WHOLE * looks[k, BANDS, colour]
                weight = (
                    (fit + UNSEEN_COLOUR)
                    * _nearness(boxes[k], x, y)
                    * (FRONT if k == front else 1.0)
                )
                odds[k, row + 1, column + 1] = weight
                total += weight
            for k in range(len(boxes)):
                odds[k, row + 1, column + 1] /= total


@step
def _extent(counts, spare):
    first, last, dropped = 0, len(counts) - 1, 0.0
    while first < last and dropped + counts[first] <= spare:
        dropped += counts[first]
        first += 1
    dropped = 0.0
    while last > first and dropped + counts[last] <= spare:
        dropped += counts[last]
        last -= 1
    return first, last + 1


@kernel
def _award(odds, silhouette, stride, across, down, parts):
    """Give each cell to the subject that its neighbourhood favours, and measure what each got."""
    for row in range(down.shape[1]):
        for column in range(across.shape[1]):
            if not silhouette[row * stride, column * stride]:
                continue
            winner, most = 0, 0.0
            for k in range(len(odds)):
                votes = 0.0
                for i in range(3):
                    for j in range(3):
                        votes += odds[k, row + i, column + j]
                if votes > most:
                    winner, most = k, votes
            across[winner, column] += 1
            down[winner, row] += 1
            parts[winner, 4] += 1
    for k in range(len(odds)):
        left, right = _extent(across[k], TRIM * parts[k, 4])
        top, bottom = _extent(down[k], TRIM * parts[k, 4])
        parts[k, 0], parts[k, 1] = left * stride, top * stride
        parts[k, 2], parts[k, 3] = right * stride, bottom * stride
        parts[k, 4] *= stride * stride
