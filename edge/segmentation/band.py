"""The work on one band of rows: learn, compare, weigh.

A row first learns the frame before, whose objects are known by now, and is then compared with the
new one while its Gaussians are in the cache.
"""

import numpy as np

from edge.kernels import step
from edge.segmentation.bitmaps import near, span
from edge.segmentation.evidence import Band, Weighing, weigh
from edge.segmentation.lanes import (
    LANES,
    Lanes,
    load,
    ones,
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
)
from edge.segmentation.sight import MARGIN, Objects, Sight

AHEAD = 4
"""Busy vectors are fetched this many before their turn."""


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
    gaussians: np.ndarray, sight: Sight, y: int, word: int, inside: int, colour: tuple,
    before: Lanes, shape: Shape, stir: int,
) -> bool:  # fmt: skip
    """All that most vectors ever need. True if this one needs weighing, or did."""
    cell, at = y * (sight.planes.shape[2] // LANES) + word, (np.uint64(y), np.uint64(word))
    distance = squared_distance(colour, mean_at(gaussians, 0, cell))
    unmatched = to_bits(distance >= match_limit(gaussians, 0, cell, shape)) & inside
    was, sight.unmatched[at] = sight.unmatched[at], unmatched
    sight.jumped[at] = to_bits(abs(colour[0] - before) > stir)
    return unmatched | was != 0


@step
def _compare_row(
    source: Source, layout: int, gaussians: np.ndarray, sight: Sight, y: int, width: int,
    busy: np.ndarray, count: int, shape: Shape, stir: int,
) -> int:  # fmt: skip
    """Adds the places of the vectors that need weighing to `busy`, and gives its new count."""
    planes, last = sight.planes, width // LANES
    for word in range(last):
        before = load(planes, (y, 0, word * LANES))
        colour = unpack(source, layout, planes, y, word * LANES)
        busy[np.uint64(count)] = y << 16 | word
        count += _compare(gaussians, sight, y, word, -1, colour, before, shape, stir)
    if width % LANES:
        before, inside = load(planes, (y, 0, last * LANES)), span(last, 0, width)
        unpack(source, layout, planes, y, max(width - LANES, 0))  # It overlaps the vector before.
        colour, busy[count] = colour_at(planes, y, last * LANES), y << 16 | last
        count += _compare(gaussians, sight, y, last, inside, colour, before, shape, stir)
    return count


@step
def sweep_band(
    source: Source, mixture: Mixture, sight: Sight, objects: Objects, band: Band, busy: np.ndarray,
    shape: Shape, weighing: Weighing, rates: Rates,
) -> int:  # fmt: skip
    """Gives the number of foreground pixels outside the last blobs."""
    count = changed = 0
    for y in range(band.top, band.bottom):
        if y - rates.first_turn & 7 < rates.turns:
            _learn_row(mixture, sight, objects, y, shape, rates)
        row = (mixture.gaussians, sight, y, band.width, busy, count, shape, weighing.stir)
        # With a constant layout, each loop is compiled free of branches.
        if source.layout == YUV_420:
            count = _compare_row(source, YUV_420, *row)
        elif source.layout == BGR_TO_YUV:
            count = _compare_row(source, BGR_TO_YUV, *row)
        else:
            count = _compare_row(source, BGR_AS_IT_IS, *row)
    for index in range(count):
        soon = busy[min(index + AHEAD, count - 1)]
        expect(mixture, (soon >> 16) * (sight.planes.shape[2] // LANES) + (soon & 0xFFFF))
        y, word = busy[index] >> 16 & 0x7FFF, busy[index] & 0xFFFF
        foreground = weigh(mixture, sight, band, y, word, shape, weighing)
        sight.stirred[y, word] |= sight.jumped[y, word]
        changed += ones(np.int64(foreground & ~objects.blobs[y, word]))
    return changed
