"""The one pass over a frame's pixels, in horizontal bands that threads take in turn.

The bands are the same for any number of threads, and none depends on what another is writing, so
the result is too.
"""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from edge.frames import Image
from edge.geometry import Size
from edge.kernels import kernel, step
from edge.segmentation.band import sweep_band
from edge.segmentation.evidence import Band, Weighing
from edge.segmentation.lanes import (
    LANES,
    fetch_and_add,
    padded,
)
from edge.segmentation.mixture import (
    Mixture,
    Rates,
    Shape,
)
from edge.segmentation.planes import (
    Source,
)
from edge.segmentation.sight import Objects, Sight
from edge.segmentation.windows import sum_windows

BAND = 32
PIXELS_A_THREAD = 50_000
"""With fewer, waking a thread takes longer than the work it would do."""
SPINS = 100_000
"""Looks at the board before a waiting thread sleeps: some hundreds of microseconds."""

DEALT, FROM_TOP, FROM_BOTTOM, DONE, CHANGED, SURE, DISMISSED, SEAMS = range(8)
"""The board that threads share. Each seam between bands counts its finished neighbours."""


class Sweeper:
    def __init__(self, size: Size, threads: int) -> None:
        threads = max(1, min(threads, size.width * size.height // PIXELS_A_THREAD))
        self._pool = ThreadPoolExecutor(max(threads - 1, 1), "segmenter")
        cells = BAND * padded(size.width) // LANES
        self._own, *self._others = np.zeros((threads, cells + LANES), np.int32)
        self._board = np.zeros(SEAMS - (-size.height // BAND), np.int64)
        self._soon = 0.0
        """A frame before this time follows the last at once, as when a file is read."""

    def sweep(self, *work: object) -> tuple[int, bool]:
        """Takes `_sweep`'s arguments from `source` on.

        Gives the number of foreground pixels outside the last blobs, and whether any pixel is sure.
        """
        # A new board each time: a helper that wakes late finds its own dealt out, and leaves.
        last, board = self._board, np.zeros(len(self._board), np.int64)
        self._board, began = board, time.perf_counter()
        # Waking a helper costs a tenth of a sweep, so in a hurry it waits awake for the next.
        # If the last was shared unevenly, it may have no core of its own to wait on.
        fewer, more = sorted(last[FROM_TOP : FROM_BOTTOM + 1].tolist())
        board[DISMISSED] = began > self._soon or more > 2.5 * fewer
        helpers = [
            self._pool.submit(_sweep, board, last, number, busy, *work)
            for number, busy in enumerate(self._others, 1)
        ]
        finished = _sweep(board, last, 0, self._own, *work)
        for helper in helpers:
            if not helper.cancel() and not finished:
                helper.result()
        self._soon = 2 * time.perf_counter() - began
        return int(board[CHANGED]), bool(board[SURE])


@step
def _deal(board: np.ndarray, thread: int) -> int:
    """A band, or -1. Threads start from both ends, so that each keeps to the rows in its cache."""
    bands = len(board) - SEAMS
    if fetch_and_add(board, (DEALT,), 1) >= bands:
        return -1
    if thread & 1:
        return bands - 1 - fetch_and_add(board, (FROM_BOTTOM,), 1)
    return fetch_and_add(board, (FROM_TOP,), 1)


@step
def _rows_to_sum(board: np.ndarray, number: int, band: Band, height: int) -> tuple[int, int]:
    """The windows across a seam are summed by whichever of its bands is finished second."""
    top, bottom = band.top, band.bottom
    if top > 0:
        top += -2 if fetch_and_add(board, (SEAMS + number - 1,), 1) else 2
    if bottom < height:
        bottom += 2 if fetch_and_add(board, (SEAMS + number,), 1) else -2
    return min(top, height), min(bottom, height)


@step
def _await(board: np.ndarray, item: int, value: int) -> bool:
    spins = SPINS
    while spins and fetch_and_add(board, (item,), 0) < value:
        spins -= 1
    return spins > 0


@kernel
def _sweep(
    board: np.ndarray, last_board: np.ndarray, thread: int, busy: np.ndarray, source: Source,
    mask: Image, mixture: Mixture, sight: Sight, objects: Objects, shape: Shape,
    weighing: Weighing, rates: Rates,
) -> bool:  # fmt: skip
    """Fill `sight` and clear `mask`. True if thread 0 has seen every band finished."""
    height, width = mask.shape
    fetch_and_add(last_board, (DISMISSED,), 1)  # Here, where Python's lock is free for them.
    while True:
        number = _deal(board, thread)
        if number < 0:
            break
        band = Band(number * BAND, min((number + 1) * BAND, height), width)
        changed = sweep_band(source, mixture, sight, objects, band, busy, shape, weighing, rates)
        mask[band.top : band.bottom].fill(0)
        top, bottom = _rows_to_sum(board, number, band, height)
        fetch_and_add(board, (SURE,), sum_windows(sight, top, bottom, weighing))
        fetch_and_add(board, (CHANGED,), changed)
        fetch_and_add(board, (DONE,), 1)
    return _await(board, DISMISSED, 1) if thread else _await(board, DONE, len(board) - SEAMS)
