"""What a subject looks like. Kernels here visit a grid of cells, `stride` pixels apart.

A look is a histogram of colours for each of a few horizontal bands of the subject's box, and a
last one for the whole. Each sums to about 1.
"""

import math

import numpy as np
from numpy.typing import NDArray

from edge.frames import Image, Picture
from edge.geometry import Box
from edge.kernels import kernel, step

Floats = NDArray[np.float32]

BLACK = 16.0
BANDS = 6
LEVELS = 8
COLOURS = LEVELS**3
# Finer among dark and greyish colours, where most clothes are.
LUMA_LEVEL = np.digitize(np.arange(256), [36, 50, 68, 90, 116, 146, 184]).astype(np.uint8)
CHROMA_LEVEL = np.digitize(np.arange(256) - 128, [-28, -14, -5, 4, 11, 20, 34]).astype(np.uint8)
# Bounds the work for a box of any size.
MOST_CELLS = 1500
# A change is sharp if, within two pixels, it falls off by this many levels and this share of its peak.
SHARP_LEVELS = 10
SHARP_FALL = 0.45
SHARP_CELLS = 0.02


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


def has_changed(luma: Image, earlier: Image, mask: Image, box: Box) -> bool:
    """Whether something in focus has moved under the mask in the box.

    A ghost does not change; light, a cloud's shadow and an insect at the lens change softly.
    """
    return bool(_sharp_share(luma, earlier, mask, box.rounded(), stride_for(box)) > SHARP_CELLS)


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


@step
def _change(luma: Image, earlier: Image, gain: float, x: int, y: int) -> float:
    x, y = min(max(x, 0), luma.shape[1] - 1), min(max(y, 0), luma.shape[0] - 1)
    return (luma[y, x] - BLACK) - gain * (earlier[y, x] - BLACK)


@step
def _gain(luma: Image, earlier: Image) -> float:
    now = before = 1.0
    stride = max(1, min(luma.shape) // 16)
    for y in range(0, luma.shape[0], stride):
        for x in range(0, luma.shape[1], stride):
            now += abs(luma[y, x] - BLACK)
            before += abs(earlier[y, x] - BLACK)
    return now / before


@kernel
def _sharp_share(luma: Image, earlier: Image, mask: Image, box: tuple, stride: int) -> float:
    left, top, w, h = box
    gain, peak, cells, sharp = _gain(luma, earlier), 0.0, 0, 0
    for y in range(top, top + h, stride):
        for x in range(left, left + w, stride):
            if mask[y, x]:
                cells += 1
                peak = max(peak, abs(_change(luma, earlier, gain, x, y)))
    steep = max(SHARP_LEVELS, SHARP_FALL * peak)
    for y in range(top, top + h, stride):
        for x in range(left, left + w, stride):
            if mask[y, x]:
                across = _change(luma, earlier, gain, x + 1, y) - _change(
                    luma, earlier, gain, x - 1, y
                )
                down = _change(luma, earlier, gain, x, y + 1) - _change(
                    luma, earlier, gain, x, y - 1
                )
                sharp += across**2 + down**2 > steep**2
    # Edges are lines: their share of a body falls as it grows.
    return sharp * stride / 2 / max(cells, 1)
