"""Telling objects from specks, ghosts and patches of light, by their outlines.

An object brings edges of its own. A ghost, where something has left, has its edges in the
background instead. A patch of light has a soft outline, or keeps the texture that was under it.
"""

import mmap
from typing import NamedTuple

import numpy as np

from edge.frames import Image
from edge.geometry import Size
from edge.kernels import kernel, step
from edge.segmentation import bitmaps
from edge.segmentation.bitmaps import bit, close, lowest, ones, span
from edge.segmentation.evidence import Sight
from edge.segmentation.mixture import MEAN_BITS
from edge.segmentation.runs import AREA, COLUMNS, LEFT, OPEN, PART, RIGHT, SET, Y, find_parts

SMALLEST = 30
"""Pixels."""
SURE_SHARE = 0.02
INSIDE, OUTSIDE = 4, 3
"""How far each side of an outline is sampled, in pixels."""
GHOST, FAINT, FIRM = 0.55, 0.7, 1.3
"""An outline's contrast in the frame over that in the background. Below GHOST a still patch is
learned at once; below FAINT a blob is hidden; from FIRM on it is kept out of the background."""
SAME_TEXTURE = 0.65
"""The correlation with the background's texture above which a blob is only light."""
LARGEST_HOLE = 0.2
"""As a share of the blob around it."""

# What is summed for each blob: its outline's points, those that border on background, and the
# steps across these; then products of the steps inside it.
POINTS, FREE, IN_FRAME, IN_BACKGROUND, NEW, SEEN_SEEN, KNOWN_KNOWN, SEEN_KNOWN, SURE, VERDICT = (
    range(10)
)
HIDDEN, SHOWN, GUARDED = range(3)


class Tables(NamedTuple):
    """Sized for a run at every pixel, but only the pages that get used take memory."""

    runs: np.ndarray
    tallies: np.ndarray
    scratch: np.ndarray
    ghosts: np.ndarray
    """A bitmap."""

    @classmethod
    def blank(cls, size: Size) -> "Tables":
        most_runs, ghosts = size.width * size.height, bitmaps.blank(size)
        runs = _untouched((most_runs, COLUMNS))
        return cls(runs, _untouched((most_runs, VERDICT + 1)), bitmaps.scratch_for(ghosts), ghosts)


def _untouched(shape: tuple[int, int]) -> np.ndarray:
    # numpy would ask for huge pages, and so take megabytes at the first touch.
    return np.frombuffer(mmap.mmap(-1, 4 * shape[0] * shape[1]), np.int32).reshape(shape)


@step
def _probe(
    gaussians: np.ndarray, sight: Sight, tally: np.ndarray, width: int, y: int, x: int,
    down: int, across: int,
) -> None:  # fmt: skip
    """Compare the steps that the frame and the background take across one point of an outline."""
    planes = sight.planes
    y0, x0, y1, x1 = (
        y - down * INSIDE,
        x - across * INSIDE,
        y + down * OUTSIDE,
        x + across * OUTSIDE,
    )
    if min(y0, y1, x0, x1) < 0 or max(y0, y1) >= len(planes) or max(x0, x1) >= width:
        return
    tally[POINTS] += 1
    if bit(sight.likely, y1, x1):
        return
    tally[FREE] += 1
    for channel in range(3):
        seen = np.int64(planes[y0, channel, x0]) - np.int64(planes[y1, channel, x1])
        known = gaussians[0, y0, channel, x0] - gaussians[0, y1, channel, x1] >> MEAN_BITS
        tally[IN_FRAME] += abs(seen)
        tally[IN_BACKGROUND] += abs(known)
        tally[NEW] += abs(seen - known)


@step
def _compare_texture(
    gaussians: np.ndarray, planes: Image, tally: np.ndarray, y: int, left: int, right: int, gap: int
) -> None:
    for x in range(left + 2, right - 5, gap):
        seen = np.int64(planes[y, 0, x]) - np.int64(planes[y, 0, x + 3])
        known = gaussians[0, y, 0, x] - gaussians[0, y, 0, x + 3] >> MEAN_BITS
        # The added noise keeps two blank surfaces from seeming alike.
        tally[SEEN_SEEN] += seen * seen + 4
        tally[KNOWN_KNOWN] += known * known + 4
        tally[SEEN_KNOWN] += seen * known


@kernel
def _measure(
    bitmap: np.ndarray, gaussians: np.ndarray, sight: Sight, tables: Tables, width: int
) -> int:
    """Find and tally the blobs of a bitmap, sampling larger ones more sparsely. Gives its runs."""
    runs, tallies = tables.runs, tables.tallies
    total, last = find_parts(bitmap, width, runs), len(bitmap) - 1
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
        if tally[SURE] <= SURE_SHARE * area:
            continue
        y, left, right = runs[run, Y], runs[run, LEFT], runs[run, RIGHT]
        gap, comb = 1, 0xFFFFFFFF
        while gap < 32 and gap * gap * 200 < area:
            gap, comb = 2 * gap, 0xFFFFFFFF // ((1 << 2 * gap) - 1)
        if y & gap - 1 == 0:
            _compare_texture(gaussians, sight.planes, tally, y, left, right, gap)
            for side in range(2):
                x = right - 1 if side else left
                _probe(gaussians, sight, tally, width, y, x, 0, 2 * side - 1)
        for word in range(left >> 5, right + 31 >> 5):
            for down in range(-1, 2, 2):
                beyond = np.int64(bitmap[min(max(y + down, 0), last), word])
                points = span(word, left, right) & comb & ~beyond
                while points:
                    _probe(gaussians, sight, tally, width, y, 32 * word + lowest(points), down, 0)
                    points &= points - 1
    return total


@step
def _is_light(tally: np.ndarray, soft_outline: int) -> bool:
    alike = SAME_TEXTURE * np.sqrt(float(tally[SEEN_SEEN]) * tally[KNOWN_KNOWN])
    return tally[SEEN_KNOWN] > alike or tally[NEW] < soft_outline * tally[FREE]


@step
def _verdict(tally: np.ndarray, area: int, soft_outline: int) -> int:
    if tally[SURE] <= SURE_SHARE * area or _is_light(tally, soft_outline):
        return HIDDEN
    if tally[IN_FRAME] < FAINT * tally[IN_BACKGROUND]:
        return HIDDEN
    return SHOWN if tally[IN_FRAME] < FIRM * tally[IN_BACKGROUND] else GUARDED


@step
def _set_span(bitmap: np.ndarray, y: int, left: int, right: int) -> None:
    for word in range(left >> 5, right + 31 >> 5):
        bitmap[y, word] |= span(word, left, right)


@kernel
def close_gaps(sight: Sight, tables: Tables, width: int) -> None:
    close(sight.likely, tables.scratch, width)


def find_objects(
    gaussians: np.ndarray,
    sight: Sight,
    tables: Tables,
    mask: Image,
    objects: np.ndarray,
    soft_outline: int,
) -> None:
    total = _measure(sight.likely, gaussians, sight, tables, mask.shape[1])
    _draw_objects(tables, total, mask, objects, soft_outline)


def find_ghosts(
    gaussians: np.ndarray, sight: Sight, tables: Tables, width: int, soft_outline: int
) -> bool:
    np.bitwise_and(sight.likely, ~sight.stirred, tables.ghosts)
    sight.stirred.fill(0)
    total = _measure(tables.ghosts, gaussians, sight, tables, width)
    return _draw_ghosts(tables, total, soft_outline)


@kernel
def _draw_objects(
    tables: Tables, total: int, mask: Image, objects: np.ndarray, soft_outline: int
) -> None:
    runs, tallies = tables.runs, tables.tallies
    objects.fill(0)
    for run in range(total):
        part = runs[run, PART]
        if part == run and runs[run, SET]:
            tallies[part, VERDICT] = _verdict(tallies[part], runs[part, AREA], soft_outline)
        elif part == run and not runs[run, OPEN]:
            around = runs[run - 1, PART]
            if runs[part, AREA] < LARGEST_HOLE * runs[around, AREA]:
                tallies[part, VERDICT] = tallies[around, VERDICT]
        y, left, right = runs[run, Y], runs[run, LEFT], runs[run, RIGHT]
        if tallies[part, VERDICT] != HIDDEN:
            mask[y, left:right].fill(255)
        if tallies[part, VERDICT] == GUARDED:
            _set_span(objects, y, left, right)


@kernel
def _draw_ghosts(tables: Tables, total: int, soft_outline: int) -> bool:
    runs, found = tables.runs, False
    tables.ghosts.fill(0)
    for run in range(total):
        tally = tables.tallies[runs[run, PART]]
        # A patch that is mostly ringed by an object may just be a part of it that blends in.
        if tally[FREE] < max(12, 0.35 * tally[POINTS]):
            continue
        if tally[IN_FRAME] < GHOST * tally[IN_BACKGROUND] or _is_light(tally, soft_outline):
            _set_span(tables.ghosts, runs[run, Y], runs[run, LEFT], runs[run, RIGHT])
            found = True
    return found
