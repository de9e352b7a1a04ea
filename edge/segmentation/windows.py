"""Equation 13 of the GMM paper: evidence summed over a window, against a threshold."""

import numpy as np

from edge.kernels import step
from edge.segmentation.bitmaps import lowest, span
from edge.segmentation.evidence import Weighing
from edge.segmentation.lanes import LANES, Lanes, least, load, slide, to_bits
from edge.segmentation.sight import MARGIN, Sight


@step
def _column(values: np.ndarray, at: int, stride: int, radius: int) -> Lanes:
    total = load(values, (at,))
    if radius >= 1:
        total += load(values, (at - stride,)) + load(values, (at + stride,))
    if radius >= 2:
        total += load(values, (at - 2 * stride,)) + load(values, (at + 2 * stride,))
    return total


@step
def _window(evidence: np.ndarray, at: int, stride: int, radius: int) -> Lanes:
    before = _column(evidence, at - LANES, stride, radius)
    total = here = _column(evidence, at, stride, radius)
    after = _column(evidence, at + LANES, stride, radius)
    if radius >= 1:
        total += slide(before, here, 31) + slide(here, after, 1)
    if radius >= 2:
        total += slide(before, here, 30) + slide(here, after, 2)
    return total


@step
def _could_pass(counts: np.ndarray, at: int, stride: int, weighing: Weighing) -> int:
    """A bit for each of 32 words: its windows reach enough pixels with evidence."""
    radius = weighing.radius
    spill = radius * (2 * radius + 1)
    before = least(_column(counts, at - 1, stride, radius), spill)
    after = least(_column(counts, at + 1, stride, radius), spill)
    return to_bits(before + _column(counts, at, stride, radius) + after >= weighing.fewest)


@step
def sum_windows(sight: Sight, top: int, bottom: int, weighing: Weighing) -> int:
    """Fill those rows of `likely` and `sure`. Gives the number of words with a sure pixel."""
    stride, found = sight.likely.shape[1], 0
    likely, sure = sight.likely.reshape(-1), sight.sure.reshape(-1)
    start, end, margin = top * stride, bottom * stride, MARGIN * stride
    likely[start:end].fill(0)
    sure[start:end].fill(0)
    for first in range(start, end, LANES):
        words = _could_pass(sight.counts, first + margin, stride, weighing) & span(
            0, 0, end - first
        )
        while words:
            word, words = first + lowest(words), words & words - 1
            total = _window(
                sight.evidence, (word + margin) * LANES, stride * LANES, weighing.radius
            )
            likely[word] = to_bits(total > weighing.threshold)
            sure[word] = to_bits(total > 2 * weighing.threshold)
            found += sure[word] != 0
    return found
