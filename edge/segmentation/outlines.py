"""How the outline and the texture of each blob compare between the frame and the background."""

import mmap
from typing import Any, NamedTuple

import numpy as np

from edge.frames import Image
from edge.geometry import Size
from edge.kernels import kernel, step
from edge.segmentation.bitmaps import bit, lowest, span
from edge.segmentation.lanes import ones
from edge.segmentation.mixture import known_level
from edge.segmentation.runs import AREA, COLUMNS, LEFT, PART, RIGHT, SET, Y, find_parts
from edge.segmentation.sight import Sight

SMALLEST = 30
"""Pixels."""
SURE_SHARE = 0.02
"""A blob with no more sure pixels than this is a speck, and is not measured."""
INSIDE, OUTSIDE = 4, 3
"""How far each side of an outline is sampled, in pixels."""
SAMPLES = 200
"""A blob is sampled on a grid that has at most about so many points inside it."""

# What is summed for each blob: its outline's points, those that border on background, and the
# steps across these; then products of the steps inside it.
POINTS, FREE, IN_FRAME, IN_BACKGROUND, NEW = range(5)
SEEN_SEEN, KNOWN_KNOWN, SEEN_KNOWN, SURE, VERDICT = range(5, 10)


class Tables(NamedTuple):
    """Sized for a run at every pixel, but only the pages that get used take memory."""

    runs: np.ndarray
    tallies: np.ndarray
    """In the row of each blob's first run."""

    @classmethod
    def blank(cls, size: Size) -> "Tables":
        most_runs = size.width * size.height
        return cls(_untouched(most_runs, COLUMNS), _untouched(most_runs, VERDICT + 1))


def _untouched(rows: int, columns: int) -> np.ndarray:
    # numpy would ask for huge pages, and so take megabytes at the first touch.
    return np.frombuffer(mmap.mmap(-1, 4 * rows * columns), np.int32).reshape(rows, columns)


@step
def is_speck(tally: np.ndarray, area: int) -> bool:
    return tally[SURE] <= SURE_SHARE * area


@step
def _probe(
    gaussians: np.ndarray, sight: Sight, tally: np.ndarray, width: int, y: int, x: int,
    down: int, across: int,
) -> None:  # fmt: skip
    """Compare the steps that the frame and the background take across one point of an outline."""
    planes = sight.planes
    y0, x0 = y - down * INSIDE, x - across * INSIDE
    y1, x1 = y + down * OUTSIDE, x + across * OUTSIDE
    if min(y0, y1, x0, x1) < 0 or max(y0, y1) >= len(planes) or max(x0, x1) >= width:
        return
    tally[POINTS] += 1
    if bit(sight.likely, y1, x1):
        return
    in_frame = in_background = new = 0
    for channel in range(3):
        seen: Any = np.int64(planes[y0, channel, x0]) - np.int64(planes[y1, channel, x1])
        known = known_level(gaussians, planes, y0, channel, x0)
        known -= known_level(gaussians, planes, y1, channel, x1)
        in_frame += abs(seen)
        in_background += abs(known)
        new += abs(seen - known)
    tally[FREE] += 1
    tally[IN_FRAME] += in_frame
    tally[IN_BACKGROUND] += in_background
    tally[NEW] += new


@step
def _compare_texture(
    gaussians: np.ndarray, planes: Image, tally: np.ndarray, y: int, left: int, right: int, gap: int
) -> None:
    x = left + 2
    while x < right - 5:
        seen = np.int64(planes[y, 0, x]) - np.int64(planes[y, 0, x + 3])
        known = known_level(gaussians, planes, y, 0, x)
        known -= known_level(gaussians, planes, y, 0, x + 3)
        # The added noise keeps two blank surfaces from seeming alike.
        tally[SEEN_SEEN] += seen * seen + 4
        tally[KNOWN_KNOWN] += known * known + 4
        tally[SEEN_KNOWN] += seen * known
        x += gap


@step
def _sample_run(
    bitmap: np.ndarray, gaussians: np.ndarray, sight: Sight, run: np.ndarray, tally: np.ndarray,
    area: int, width: int,
) -> None:  # fmt: skip
    y, left, right = run[Y], run[LEFT], run[RIGHT]
    gap, comb = 1, 0xFFFFFFFF
    while gap < 32 and gap * gap * SAMPLES < area:
        gap, comb = 2 * gap, (0x55555555, 0x11111111, 0x01010101, 0x00010001, 1)[lowest(gap)]
    if y & gap - 1 == 0:
        _compare_texture(gaussians, sight.planes, tally, y, left, right, gap)
        for side in range(2):
            _probe(gaussians, sight, tally, width, y, right - 1 if side else left, 0, 2 * side - 1)
    for word in range(left >> 5, right + 31 >> 5):
        for down in range(-1, 2, 2):
            beyond = np.int64(bitmap[min(max(y + down, 0), len(bitmap) - 1), word])
            points = span(word, left, right) & comb & ~beyond
            while points:
                _probe(gaussians, sight, tally, width, y, 32 * word + lowest(points), down, 0)
                points &= points - 1


@kernel
def measure(
    bitmap: np.ndarray, gaussians: np.ndarray, sight: Sight, tables: Tables, width: int
) -> int:
    """Find and tally the blobs of a bitmap. Gives the number of its runs."""
    runs, tallies = tables
    total = find_parts(bitmap, width, runs)
    for run in range(total):
        part = runs[run, PART]
        if part == run:
            tallies[part].fill(0)
        if runs[run, SET] and runs[part, AREA] >= SMALLEST:
            y, left, right = runs[run, Y], runs[run, LEFT], runs[run, RIGHT]
            for word in range(left >> 5, right + 31 >> 5):
                tallies[part, SURE] += ones(np.int64(sight.sure[y, word]) & span(word, left, right))
    for run in range(total):
        area, tally = runs[runs[run, PART], AREA], tallies[runs[run, PART]]
        if not is_speck(tally, area):
            _sample_run(bitmap, gaussians, sight, runs[run], tally, area, width)
    return total
