"""Telling objects from specks, ghosts and patches of light, blob by blob."""

from typing import NamedTuple

import numpy as np

from edge.frames import Image
from edge.kernels import kernel, step
from edge.segmentation.bitmaps import bit, count_span, set_span
from edge.segmentation.mixture import MEAN_BITS, STREAK
from edge.segmentation.runs import AREA, LEFT, OPEN, PART, RIGHT, SET, Y, find_parts

SURE, PROBES, IN_FRAME, IN_BACKGROUND, NEW, STILL, VERDICT, SS, KK, SK = range(10)
TALLIES = 10
NOTHING, OBJECT, SCENERY, FIRM = range(4)


class Rules(NamedTuple):
    min_area: int
    min_sure: float
    ghost: float
    hide: float
    light: float
    still: int
    hole: float
    inside: int
    outside: int
    ncc: float
    firm: float
    free: float
    absorb: int
    ghost2: float
    garea: int
    gprobes: int
    firm_sure: float


@step
def _probe(
    planes: Image, gaussians: np.ndarray, history: Image, tally: np.ndarray, width: int,
    y: int, x: int, down: int, across: int, rules: Rules,
) -> None:  # fmt: skip
    """Compare the steps that the frame and the background take across one point of an outline."""
    y0, x0 = y - down * rules.inside, x - across * rules.inside
    y1, x1 = y + down * rules.outside, x + across * rules.outside
    if min(y0, y1, x0, x1) < 0 or max(y0, y1) >= len(planes) or max(x0, x1) >= width:
        return
    for channel in range(3):
        seen = np.int64(planes[y0, channel, x0]) - np.int64(planes[y1, channel, x1])
        known = gaussians[0, y0, channel, x0] - gaussians[0, y1, channel, x1] >> MEAN_BITS
        tally[IN_FRAME] += abs(seen)
        tally[IN_BACKGROUND] += abs(known)
        tally[NEW] += abs(seen - known)
    tally[PROBES] += 1
    tally[STILL] += history[y0, STREAK, x0] & 31 >= rules.still


@kernel
def judge(
    closed: np.ndarray, sure: np.ndarray, planes: Image, gaussians: np.ndarray, history: Image,
    runs: np.ndarray, tallies: np.ndarray, objects: np.ndarray, scenery: np.ndarray, firm: np.ndarray, width: int,
    rules: Rules,
) -> bool:  # fmt: skip
    """Sort the blobs of `closed` into the bitmaps `objects` and `scenery`; True if any is scenery."""
    total, height = find_parts(closed, width, runs), len(closed)
    for run in range(total):
        part = runs[run, PART]
        if part == run:
            tallies[part, :] = 0
        if not runs[run, SET] or runs[part, AREA] < rules.min_area:
            continue
        y, left, right, tally = runs[run, Y], runs[run, LEFT], runs[run, RIGHT], tallies[part]
        tally[SURE] += count_span(sure, y, left, right)
        gap = 1 + int(np.sqrt(runs[part, AREA])) // 16
        if y % gap == 0:
            _probe(planes, gaussians, history, tally, width, y, left, 0, -1, rules)
            _probe(planes, gaussians, history, tally, width, y, right - 1, 0, 1, rules)
        if y % gap == 0:
            for x in range(left + 2, right - 5, gap):
                seen = np.int64(planes[y, 0, x]) - np.int64(planes[y, 0, x + 3])
                known = gaussians[0, y, 0, x] - gaussians[0, y, 0, x + 3] >> MEAN_BITS
                tally[SS] += seen * seen + 4
                tally[KK] += known * known + 4
                tally[SK] += seen * known
        for x in range(left + -left % gap, right, gap):
            if y > 0 and not bit(closed, y - 1, x):
                _probe(planes, gaussians, history, tally, width, y, x, -1, 0, rules)
            if y + 1 < height and not bit(closed, y + 1, x):
                _probe(planes, gaussians, history, tally, width, y, x, 1, 0, rules)

    objects.fill(0)
    scenery.fill(0)
    firm.fill(0)
    found = False
    for run in range(total):
        part = runs[run, PART]
        tally = tallies[part]
        if part == run and runs[run, SET]:
            if tally[SURE] > rules.min_sure * runs[run, AREA]:
                tally[VERDICT] = FIRM if tally[IN_FRAME] > rules.firm * tally[IN_BACKGROUND] and tally[SURE] > rules.firm_sure * runs[run, AREA] else OBJECT
                if (
                    tally[IN_FRAME] < rules.hide * tally[IN_BACKGROUND]
                    or tally[SK] > rules.ncc * np.sqrt(float(tally[SS]) * tally[KK]) or tally[NEW] < rules.light * tally[PROBES]
                ):
                    tally[VERDICT] = NOTHING
            if (
                (tally[IN_FRAME] < rules.ghost * tally[IN_BACKGROUND] or (rules.absorb and (tally[SK] > rules.ncc * np.sqrt(float(tally[SS]) * tally[KK]) or tally[NEW] < rules.light * tally[PROBES])))
                and 2 * tally[STILL] > tally[PROBES]
            ):
                tally[VERDICT] = SCENERY
                found = True
        elif part == run and not runs[run, OPEN]:
            around = runs[run - 1, PART]
            if runs[run, AREA] < rules.hole * runs[around, AREA]:
                tally[VERDICT] = tallies[around, VERDICT]
        if tally[VERDICT] != NOTHING:
            if tally[VERDICT] == FIRM:
                set_span(firm, runs[run, Y], runs[run, LEFT], runs[run, RIGHT])
            out = scenery if tally[VERDICT] == SCENERY else objects
            set_span(out, runs[run, Y], runs[run, LEFT], runs[run, RIGHT])
    return found


@step
def _free(closed, y, x, width):
    return 0 <= y < len(closed) and 0 <= x < width and not bit(closed, y, x)


@kernel
def ghosts(closed, still, planes, gaussians, history, runs, tallies, scenery, width, rules):
    total, height = find_parts(still, width, runs), len(closed)
    o = rules.outside
    for run in range(total):
        part = runs[run, PART]
        if part == run:
            tallies[part, :] = 0
        if not runs[run, SET] or runs[part, AREA] < rules.garea:
            continue
        y, left, right, tally = runs[run, Y], runs[run, LEFT], runs[run, RIGHT], tallies[part]
        gap = 1 + int(np.sqrt(runs[part, AREA])) // 16
        if y % gap == 0:
            tally[SS] += 2
            if _free(closed, y, left - o, width):
                _probe(planes, gaussians, history, tally, width, y, left, 0, -1, rules)
            if _free(closed, y, right - 1 + o, width):
                _probe(planes, gaussians, history, tally, width, y, right - 1, 0, 1, rules)
        for x in range(left + -left % gap, right, gap):
            tally[SS] += (y > 0 and not bit(still, y - 1, x)) + (y + 1 < height and not bit(still, y + 1, x))
            if _free(closed, y - o, x, width) and not bit(still, y - 1, x):
                _probe(planes, gaussians, history, tally, width, y, x, -1, 0, rules)
            if _free(closed, y + o, x, width) and not bit(still, y + 1, x):
                _probe(planes, gaussians, history, tally, width, y, x, 1, 0, rules)
    scenery.fill(0)
    found = False
    for run in range(total):
        tally = tallies[runs[run, PART]]
        if tally[PROBES] >= max(rules.gprobes, rules.free * tally[SS]) and tally[IN_FRAME] < rules.ghost2 * tally[IN_BACKGROUND]:
            found = True
            set_span(scenery, runs[run, Y], runs[run, LEFT], runs[run, RIGHT])
    return found
