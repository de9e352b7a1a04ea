"""The one pass over a frame's pixels, in horizontal bands that threads take in turn.

A row first learns the frame before, whose objects are known by now, and is then compared with the
new one while its Gaussians are in the cache. The bands are the same for any number of threads, and
none reads what another is writing, so the result is too.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from edge.frames import Image
from edge.geometry import Size
from edge.kernels import kernel, step
from edge.segmentation.bitmaps import near
from edge.segmentation.evidence import Band, Weighing, weigh
from edge.segmentation.lanes import (
    LANES,
    Lanes,
    fetch_and_add,
    load,
    ones,
    padded,
    to_bits,
    to_flags,
)
from edge.segmentation.mixture import (
    Mixture,
    Rates,
    Shape,
    expect,
    learn,
    learn_background,
    match_limit,
    mean_at,
    squared_distance,
)
from edge.segmentation.planes import (
    BGR_AS_IT_IS,
    BGR_TO_YUV,
    YUV_420,
    Source,
    colour_at,
    unpack,
    width_of,
)
from edge.segmentation.sight import MARGIN, Objects, Sight
from edge.segmentation.windows import sum_windows

BAND = 32
PIXELS_A_THREAD = 50_000
"""With fewer, waking a thread takes longer than the work it would do."""
AHEAD = 4
"""Busy vectors are fetched this many before their turn."""
SPINS = 20_000
"""Looks at the board before a thread that is out of work sleeps: about one band's time."""

DEALT, FROM_TOP, FROM_BOTTOM, DONE, CHANGED, SURE, SEAMS = range(7)
"""The board that threads share. Each seam between bands counts its finished neighbours."""


class Sweeper:
    def __init__(self, size: Size, threads: int) -> None:
        threads = max(1, min(threads, size.width * size.height // PIXELS_A_THREAD))
        self._pool = ThreadPoolExecutor(max(threads - 1, 1), "segmenter")
        self._own, *self._others = np.zeros(
            (threads, BAND * padded(size.width) // LANES + 1), np.int32
        )
        self._bands = -(-size.height // BAND)

    def sweep(self, *work: object) -> tuple[int, bool]:
        """Takes `_sweep`'s arguments from `source` on.

        Gives the number of unmatched pixels outside the last blobs, and whether any pixel is sure.
        """
        # A new board each time: a helper that wakes late finds its own dealt out, and leaves.
        board = np.zeros(SEAMS + self._bands, np.int64)
        helpers = [
            self._pool.submit(_sweep, board, number, busy, *work)
            for number, busy in enumerate(self._others, 1)
        ]
        finished = _sweep(board, 0, self._own, *work)
        for helper in helpers:
            if not helper.cancel() and not finished:
                helper.result()
        return int(board[CHANGED]), bool(board[SURE])


@step
def _learn_row(
    mixture: Mixture, sight: Sight, objects: Objects, y: int, shape: Shape, rates: Rates
) -> None:
    words = sight.planes.shape[2] // LANES
    unmatched, guarded = sight.unmatched[y], objects.guarded[y]
    for word in range(words):
        cell, colour = y * words + word, colour_at(sight.planes, y, word * LANES)
        expect(mixture, cell + 8 * words)
        if not unmatched[word] | guarded[word]:
            learn_background(mixture, cell, colour, shape, rates)
            continue
        evidence = load(sight.evidence, (((y + MARGIN) * (words + 1) + word) * LANES,))
        inside, held = to_flags(guarded[word]), to_flags(objects.held[y, word])
        beside = to_flags(near(objects.guarded, y, word))
        shaded = to_flags(sight.shaded[y, word])
        learn(mixture, cell, colour, evidence, shaded, inside, beside, held, shape, rates)


@step
def _compare(
    gaussians: np.ndarray, sight: Sight, y: int, word: int, colour: tuple, before: Lanes,
    shape: Shape, stir: int,
) -> bool:  # fmt: skip
    """All that most vectors ever need. True if this one needs weighing, or did."""
    cell, at = y * (sight.planes.shape[2] // LANES) + word, (np.uint64(y), np.uint64(word))
    distance = squared_distance(colour, mean_at(gaussians, 0, cell))
    unmatched, was = (
        to_bits(distance >= match_limit(gaussians, 0, cell, shape)),
        sight.unmatched[at],
    )
    sight.unmatched[at] = unmatched
    sight.stirred[at] |= to_bits(abs(colour[0] - before) > stir)
    return unmatched | was != 0


@step
def _compare_row(
    source: Source, layout: int, gaussians: np.ndarray, sight: Sight, y: int, busy: np.ndarray,
    count: int, shape: Shape, stir: int,
) -> int:  # fmt: skip
    """Adds the places of the vectors that need weighing to `busy`, and gives its new count."""
    planes, width = sight.planes, width_of(source)
    last = width // LANES
    for word in range(last):
        before = load(planes, (y, 0, word * LANES))
        colour = unpack(source, layout, planes, y, word * LANES)
        busy[np.uint64(count)] = y << 16 | word
        count += _compare(gaussians, sight, y, word, colour, before, shape, stir)
    if width % LANES:
        before = load(planes, (y, 0, last * LANES))
        unpack(source, layout, planes, y, width - LANES)  # It overlaps the vector before it.
        colour, busy[count] = colour_at(planes, y, last * LANES), y << 16 | last
        count += _compare(gaussians, sight, y, last, colour, before, shape, stir)
    return count


@step
def _sweep_band(
    source: Source, mixture: Mixture, sight: Sight, objects: Objects, band: Band, busy: np.ndarray,
    shape: Shape, weighing: Weighing, rates: Rates,
) -> int:  # fmt: skip
    """Gives the number of unmatched pixels outside the last blobs."""
    gaussians, stir, count, changed = mixture.gaussians, weighing.stir, 0, 0
    for y in range(band.top, band.bottom):
        if y - rates.first_turn & 7 < rates.turns:
            _learn_row(mixture, sight, objects, y, shape, rates)
        # With a constant layout, each loop is compiled free of branches.
        if source.layout == YUV_420:
            count = _compare_row(source, YUV_420, gaussians, sight, y, busy, count, shape, stir)
        elif source.layout == BGR_TO_YUV:
            count = _compare_row(source, BGR_TO_YUV, gaussians, sight, y, busy, count, shape, stir)
        else:
            count = _compare_row(
                source, BGR_AS_IT_IS, gaussians, sight, y, busy, count, shape, stir
            )
    for index in range(count):
        soon = busy[min(index + AHEAD, count - 1)]
        expect(mixture, (soon >> 16) * (sight.planes.shape[2] // LANES) + (soon & 0xFFFF))
        y, word = busy[index] >> 16 & 0x7FFF, busy[index] & 0xFFFF
        changed += ones(np.int64(sight.unmatched[y, word] & ~objects.blobs[y, word]))
        weigh(mixture, sight, band, y, word, shape, weighing)
    return changed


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


@kernel
def _sweep(
    board: np.ndarray, thread: int, busy: np.ndarray, source: Source, mask: Image,
    mixture: Mixture, sight: Sight, objects: Objects, shape: Shape, weighing: Weighing,
    rates: Rates,
) -> bool:  # fmt: skip
    """Fill `sight` and clear `mask`. True if thread 0 has seen every band finished."""
    height, width = mask.shape
    while True:
        number = _deal(board, thread)
        if number < 0:
            break
        band = Band(number * BAND, min((number + 1) * BAND, height), width)
        changed = _sweep_band(source, mixture, sight, objects, band, busy, shape, weighing, rates)
        mask[band.top : band.bottom].fill(0)
        top, bottom = _rows_to_sum(board, number, band, height)
        fetch_and_add(board, (SURE,), sum_windows(sight, top, bottom, weighing))
        fetch_and_add(board, (CHANGED,), changed)
        fetch_and_add(board, (DONE,), 1)
    for _ in range(0 if thread else SPINS):
        if fetch_and_add(board, (DONE,), 0) == len(board) - SEAMS:
            return True
    return False
