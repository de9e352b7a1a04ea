"""Masks at a bit a pixel, where morphology costs almost nothing.

A bitmap is uint32 `[y, x // 32]`, lowest bit leftmost, with one spare word at the end of each row.
"""

from collections.abc import Iterable

import numpy as np

from edge.frames import Image
from edge.geometry import Box, Size
from edge.kernels import kernel, step
from edge.segmentation.lanes import LANES, ones, padded

REACH = 3
"""Pixels that a dilation adds on each side."""


def blank(size: Size) -> np.ndarray:
    return np.zeros((size.height, padded(size.width) // LANES + 1), np.uint32)


def to_mask(bitmap: np.ndarray, width: int) -> Image:
    """As 0 and 1."""
    return np.unpackbits(bitmap.view(np.uint8), axis=1, count=width, bitorder="little")


def draw_boxes(bitmap: np.ndarray, boxes: Iterable[Box], size: Size) -> None:
    bitmap.fill(0)
    for x, y, w, h in boxes:
        left, right = max(int(x), 0), min(int(x + w + 1), size.width)
        if left < right and y + h > 0:
            row = ((1 << right) - (1 << left)).to_bytes(bitmap.strides[0], "little")
            bitmap[max(int(y), 0) : int(y + h + 1)] |= np.frombuffer(row, np.uint32)


@step
def bit(bitmap: np.ndarray, y: int, x: int) -> bool:
    return np.int64(bitmap[y, x >> 5]) >> (x & 31) & 1 != 0


@step
def span(word: int, left: int, right: int) -> int:
    """The bits of a row's `word`th word that lie from `left` up to `right`."""
    return (1 << min(right - word * LANES, LANES)) - (1 << max(left - word * LANES, 0))


@step
def set_span(bitmap: np.ndarray, y: int, left: int, right: int) -> None:
    for word in range(left >> 5, right + 31 >> 5):
        bitmap[y, word] |= span(word, left, right)


@step
def lowest(bits: int) -> int:
    """The place of the lowest bit that is set."""
    return ones(~bits & bits - 1)


@step
def _widened(before: np.uint32, word: np.uint32, after: np.uint32) -> np.uint32:
    wide = word
    for shift in range(1, REACH + 1):
        wide |= np.uint32(word << shift | word >> shift)
        wide |= np.uint32(before >> 32 - shift | after << 32 - shift)
    return wide


@step
def near(bitmap: np.ndarray, y: int, word: int) -> np.uint32:
    """One word of the bitmap's dilation. Left of the first word comes the spare one."""
    before = here = after = np.uint32(0)
    for down in range(-REACH, REACH + 1):
        row = min(max(y + down, 0), len(bitmap) - 1)
        before |= bitmap[row, word - 1]
        here |= bitmap[row, word]
        after |= bitmap[row, word + 1]
    return _widened(before, here, after)


def scratch_for(bitmap: np.ndarray) -> np.ndarray:
    return np.zeros((len(bitmap) + 2 * REACH) * bitmap.shape[1], np.uint32)


@kernel
def close(bitmap: np.ndarray, scratch: np.ndarray, width: int) -> None:
    """Fill the gaps up to 2 × REACH wide, in place: dilate and invert, twice.

    The rows are one long run of words, which the spare word of each keeps apart.
    """
    words, stride = bitmap.reshape(bitmap.size), bitmap.shape[1]
    wide = scratch[REACH * stride :]
    _clear_margin(bitmap, width)
    for _ in range(2):
        wide[0] = _widened(np.uint32(0), words[0], words[1])
        for word in range(len(words) - 2):
            wide[word + 1] = _widened(words[word], words[word + 1], words[word + 2])
        for word in range(len(words)):
            tall = np.uint32(0)
            for row in range(2 * REACH + 1):
                tall |= scratch[np.uint64(word + row * stride)]
            words[word] = ~tall
        _clear_margin(bitmap, width)


@step
def _clear_margin(bitmap: np.ndarray, width: int) -> None:
    for y in range(len(bitmap)):
        bitmap[y, width >> 5] &= (1 << (width & 31)) - 1
        bitmap[y, -1] = 0
