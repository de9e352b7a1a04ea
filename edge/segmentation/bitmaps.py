"""Masks at a bit a pixel, where morphology costs almost nothing.

A bitmap is uint32 `[y, x // 32]`, lowest bit leftmost, with one spare word at the end of each row.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numba.extending import intrinsic

from edge.frames import Image
from edge.geometry import Box, Size
from edge.kernels import kernel, step
from edge.segmentation.lanes import LANES, padded, store, to_flags, where

REACH = 3
"""Pixels that a dilation adds on each side."""
FULL = 0xFFFFFFFF


def blank(size: Size) -> np.ndarray:
    return np.zeros((size.height, padded(size.width) // LANES + 1), np.uint32)


def draw_boxes(bitmap: np.ndarray, boxes: Iterable[Box], size: Size) -> None:
    bitmap.fill(0)
    for x, y, w, h in boxes:
        left, right = max(int(x), 0), min(int(x + w + 1), size.width)
        if left < right and y + h > 0:
            row = ((1 << right) - (1 << left)).to_bytes(bitmap.strides[0], "little")
            bitmap[max(int(y), 0) : int(y + h + 1)] |= np.frombuffer(row, np.uint32)


@intrinsic
def ones(_context: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, values: builder.ctpop(values[0])


@step
def bit(bitmap: np.ndarray, y: int, x: int) -> bool:
    return np.int64(bitmap[y, x >> 5]) >> (x & 31) & 1 != 0


@step
def span_in_word(word: int, left: int, right: int) -> int:
    """The bits of a row's `word`th word that lie from `left` up to `right`."""
    return (1 << min(right - word * LANES, LANES)) - (1 << max(left - word * LANES, 0))


@step
def set_span(bitmap: np.ndarray, y: int, left: int, right: int) -> None:
    for word in range(left >> 5, (right + 31) >> 5):
        bitmap[y, word] |= span_in_word(word, left, right)


@step
def count_span(bitmap: np.ndarray, y: int, left: int, right: int) -> int:
    total = 0
    for word in range(left >> 5, (right + 31) >> 5):
        total += ones(np.int64(bitmap[y, word]) & span_in_word(word, left, right))
    return total


@step
def _clear_margin(bitmap: np.ndarray, width: int) -> None:
    for y in range(len(bitmap)):
        bitmap[y, width >> 5] &= (1 << (width & 31)) - 1
        bitmap[y, -1] = 0


@kernel
def dilate(bitmap: np.ndarray, out: np.ndarray, spare: np.ndarray, width: int, flip: int) -> None:
    """Grow by a square into `out`, which may be `bitmap`. With `flip` FULL, shrink instead.

    `spare` is flat, with REACH + 1 rows of zeros before and after a bitmap's worth. Rows are
    handled as one long run of words, which the spare word of each keeps apart.
    """
    stride, words = bitmap.shape[1], bitmap.size
    flat = out.reshape(out.size)
    _flipped(bitmap.reshape(bitmap.size), flat, flip)
    _clear_margin(out, width)
    start = (REACH + 1) * stride
    _widen(flat, spare[start:])
    for word in range(words):
        tall = np.uint32(0)
        for row in range(1, 2 * REACH + 2):
            tall |= spare[np.uint64(word + row * stride)]
        flat[word] = tall ^ flip
    _clear_margin(out, width)


@step
def _flipped(words: np.ndarray, out: np.ndarray, flip: int) -> None:
    for word in range(len(words)):
        out[word] = words[word] ^ flip


@step
def _widen(words: np.ndarray, out: np.ndarray) -> None:
    out[0] = _widened(np.uint32(0), words[0], words[1])
    for word in range(len(words) - 2):
        out[word + 1] = _widened(words[word], words[word + 1], words[word + 2])


@step
def _widened(before: int, word: int, after: int) -> int:
    wide = word
    for shift in range(1, REACH + 1):
        wide |= np.uint32(
            word << shift | word >> shift | before >> 32 - shift | after << 32 - shift
        )
    return wide


@kernel
def count(bitmap: np.ndarray) -> int:
    total = 0
    for word in bitmap.reshape(bitmap.size):
        total += ones(word)
    return total


@kernel
def paint(bitmap: np.ndarray, mask: Image, top: int, bottom: int) -> None:
    """Write rows of a bitmap as 0 and 255."""
    width = mask.shape[1]
    for y in range(top, bottom):
        if width < LANES:
            for x in range(width):
                mask[y, x] = 255 * bit(bitmap, y, x)
            continue
        for start in range(0, width, LANES):
            x = min(start, width - LANES)  # The last vector overlaps the one before it.
            pair = np.int64(bitmap[y, (x >> 5) + 1]) << 32 | np.int64(bitmap[y, x >> 5])
            store(mask, (y, x), where(to_flags(pair >> (x & 31)), 255, 0))
