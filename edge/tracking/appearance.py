"""What a subject looks like. Kernels here visit a grid of cells, `stride` pixels apart.

A look is a histogram of colours for each of a few horizontal bands of the subject's box, and a
last one for the whole. Each sums to about 1.
"""

import math

import numpy as np

from edge.frames import Image, Picture
from edge.geometry import Box
from edge.kernels import kernel, step
from edge.tracking.blobs import Floats

BANDS = 6
LEVELS = 8
COLOURS = LEVELS**3
# Finer among dark and greyish colours, where most clothes are.
LUMA_LEVEL = np.digitize(np.arange(256), [36, 50, 68, 90, 116, 146, 184]).astype(np.uint8)
CHROMA_LEVEL = np.digitize(np.arange(256) - 128, [-28, -14, -5, 4, 11, 20, 34]).astype(np.uint8)
# Bounds the work for a box of any size.
MOST_CELLS = 1500


def stride_for(box: Box) -> int:
    return max(2, math.ceil(math.sqrt(box.area / MOST_CELLS)))


def look_of(picture: Picture, mask: Image, box: Box) -> Floats:
    look = np.zeros((BANDS + 1, COLOURS), np.float32)
    learn(look, picture, mask, box, 1.0)
    return look


def learn(look: Floats, picture: Picture, mask: Image, box: Box, weight: float) -> None:
    """Move the look by `weight` towards the colours under the mask in the box."""
    _learn(look, *picture, mask, box.rounded(), stride_for(box), weight)


def likeness(one: Floats, other: Floats) -> float:
    """The Bhattacharyya coefficient: 1 for the same colours, 0 for none in common."""
    return float(np.sqrt(one[BANDS] * other[BANDS]).sum())


@step
def colour_at(luma: Image, u: Image, v: Image, x: int, y: int) -> int:
    blue, red = CHROMA_LEVEL[u[y >> 1, x >> 1]], CHROMA_LEVEL[v[y >> 1, x >> 1]]
    return (LUMA_LEVEL[luma[y, x]] * LEVELS + blue) * LEVELS + red


@kernel
def _learn(
    look: Floats,
    luma: Image,
    u: Image,
    v: Image,
    mask: Image,
    box: tuple,
    stride: int,
    weight: float,
) -> None:
    left, top, w, h = box
    for band in range(BANDS + 1):
        for colour in range(COLOURS):
            # The floor keeps unused colours from decaying into slow subnormal numbers.
            look[band, colour] = max(look[band, colour] * np.float32(1 - weight), np.float32(1e-12))
    for band in range(BANDS):
        first, last = top + band * h // BANDS, top + (band + 1) * h // BANDS
        cells = 0
        for y in range(first, last, stride):
            for x in range(left, left + w, stride):
                cells += mask[y, x] != 0
        share = weight / max(cells, 1)
        for y in range(first, last, stride):
            for x in range(left, left + w, stride):
                if mask[y, x]:
                    colour = colour_at(luma, u, v, x, y)
                    look[band, colour] += share
                    look[BANDS, colour] += share / BANDS
