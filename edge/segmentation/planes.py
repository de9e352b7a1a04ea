"""Any frame as three planes of bytes, laid out (row, channel, column) and padded to whole vectors.

In YUV the planes hold luma above black, and each chroma doubled about 128.
"""

from typing import NamedTuple

import cv2
import numpy as np

from edge.errors import EdgeError
from edge.frames import Image, Picture
from edge.geometry import Size
from edge.kernels import step
from edge.segmentation.lanes import (
    LANES,
    Lanes,
    least,
    load,
    load_channel,
    load_doubled,
    most,
    store,
)

BLACK, NEUTRAL = 16, 128
LONGEST_SIDE = 16384
BGR_AS_IT_IS, BGR_TO_YUV, YUV_420 = range(3)


class Source(NamedTuple):
    """A frame in the one shape that kernels take. BGR is all in `first`, three bytes a pixel."""

    layout: int
    first: Image
    u: Image
    v: Image


def size_of(frame: Image | Picture) -> Size:
    """Kernels check no bounds, so whatever is not a frame is refused here."""
    size = _size_of(frame)
    if max(size) > LONGEST_SIDE:
        given = f"{size.width}x{size.height}"
        raise EdgeError(f"a frame can be at most {LONGEST_SIDE} pixels a side; got {given}")
    return size


def _size_of(frame: Image | Picture) -> Size:
    if isinstance(frame, Picture):
        if all(_is_image(plane) and plane.ndim == 2 for plane in frame):
            doubled = tuple(2 * side for side in frame.u.shape)
            if frame.u.shape == frame.v.shape and frame.y.shape == doubled:
                return frame.size
        given = ", ".join(map(_describe, frame))
        raise EdgeError(f"a Picture needs uint8 planes, u and v half the size of y; got {given}")
    if _is_image(frame) and frame.shape[2:] in ((), (1,), (3,)):
        return Size(frame.shape[1], frame.shape[0])
    wanted = "uint8 of shape (height, width, 3) for BGR or (height, width) for grey"
    raise EdgeError(f"a frame must be {wanted}; got {_describe(frame)}")


def _is_image(image: object) -> bool:
    is_bytes = isinstance(image, np.ndarray) and image.dtype == np.uint8
    return is_bytes and image.ndim >= 2 and image.size > 0  # type: ignore[attr-defined]


def _describe(given: object) -> str:
    if isinstance(given, np.ndarray):
        return f"{given.dtype} of shape {given.shape}"
    return type(given).__name__


def source_of(frame: Image | Picture, yuv: bool) -> Source:
    if isinstance(frame, Picture):
        if yuv and frame.y.shape[1] >= LANES:
            return Source(YUV_420, *map(_plain, frame))
        frame = frame.bgr()
    if frame.shape[2:] != (3,):
        frame = np.asarray(cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR), np.uint8)
    if frame.shape[1] < LANES:
        frame = np.pad(frame, ((0, 0), (0, LANES - frame.shape[1]), (0, 0)))
    rows = _plain(frame).reshape(len(frame), -1)
    return Source(BGR_TO_YUV if yuv else BGR_AS_IT_IS, rows, rows, rows)


def _plain(image: Image) -> Image:
    """numba would compile every kernel again for an array that is strided or read-only."""
    return image if image.flags.carray else image.copy()


def to_bgr(planes: np.ndarray, yuv: bool) -> Image:
    """From channels last, in the planes' units."""
    if yuv:
        full_range = (planes - (0, NEUTRAL, NEUTRAL)) * (255 / 219, 255 / 448, 255 / 448)
        planes = full_range @ np.array([[1, 1, 1], [1.772, -0.344, 0], [0, -0.714, 1.402]])
    return np.ascontiguousarray(planes.round().clip(0, 255), np.uint8)


@step
def unpack(
    source: Source, layout: int, planes: Image, y: int, x: int
) -> tuple[Lanes, Lanes, Lanes]:
    """Put one vector of the frame in the planes, and give it. `layout` may be a constant."""
    _, first, u, v = source
    if layout == YUV_420:
        a = most(load(first, (y, x)) - BLACK, 0)
        b = _byte((load_doubled(u, (y >> 1, x >> 1)) << 1) - NEUTRAL)
        c = _byte((load_doubled(v, (y >> 1, x >> 1)) << 1) - NEUTRAL)
    else:
        at = (y, 3 * x)
        a, b, c = load_channel(first, at, 0), load_channel(first, at, 1), load_channel(first, at, 2)
        if layout == BGR_TO_YUV:
            a, b, c = _to_yuv(a, b, c)
    store(planes, (y, 0, x), a)
    store(planes, (y, 1, x), b)
    store(planes, (y, 2, x), c)
    return a, b, c


@step
def _to_yuv(blue: Lanes, green: Lanes, red: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """BT.601, with coefficients in 128ths."""
    luma = (33 * red + 64 * green + 13 * blue + 64) >> 7
    u = (112 * blue - 74 * green - 38 * red + 64) >> 7
    v = (112 * red - 94 * green - 18 * blue + 64) >> 7
    return luma, _byte(u + NEUTRAL), _byte(v + NEUTRAL)


@step
def _byte(value: Lanes) -> Lanes:
    return least(most(value, 0), 255)


@step
def colour_at(planes: Image, y: int, x: int) -> tuple[Lanes, Lanes, Lanes]:
    return load(planes, (y, 0, x)), load(planes, (y, 1, x)), load(planes, (y, 2, x))
