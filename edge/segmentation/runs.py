"""Connected parts of a bitmap, found from its runs: the cost follows outlines, not area.

Each row is cut into runs that are set and clear in turn, so holes are found with the blobs.
A run's row in the table holds its place and its part; a part is named by its first run, whose row
also holds the part's sums.
"""

import numpy as np

from edge.kernels import step
from edge.segmentation.bitmaps import lowest

Y, LEFT, RIGHT, SET, PART, AREA, OPEN = range(7)
"""OPEN: the part touches the frame's border."""
COLUMNS = 7


@step
def _part_of(runs: np.ndarray, run: int) -> int:
    """Runs all but always lie one step from their part, so the first step is taken untested."""
    part = np.uint32(runs[np.uint32(run), PART])
    while runs[part, PART] != part:
        part = np.uint32(runs[part, PART])
    runs[np.uint32(run), PART] = part
    return np.int64(part)  # type: ignore[return-value]


@step
def _add(runs: np.ndarray, run: int, y: int, left: int, right: int, is_set: int) -> None:
    runs[run, Y], runs[run, LEFT], runs[run, RIGHT], runs[run, SET] = y, left, right, is_set
    runs[run, PART], runs[run, AREA], runs[run, OPEN] = run, 0, 0


@step
def _is_clear(row: np.ndarray) -> bool:
    bits = np.uint32(0)
    for word in range(len(row)):
        bits |= row[word]
    return bits == 0


@step
def _cut_row(bitmap: np.ndarray, y: int, width: int, runs: np.ndarray, total: int) -> int:
    left, is_set = 0, np.int64(bitmap[y, 0]) & 1
    row = bitmap[y, :-1]
    for word in range(0 if _is_clear(row) else len(row)):
        bits = np.int64(row[word])
        changes = (bits ^ (bits << 1 | is_set)) & 0xFFFFFFFF
        while changes:
            x = word * 32 + lowest(changes)
            _add(runs, total, y, left, x, is_set)
            total, left, is_set, changes = total + 1, x, is_set ^ 1, changes & changes - 1
    if left < width:
        _add(runs, total, y, left, width, is_set)
        total += 1
    return total


@step
def _join_rows(runs: np.ndarray, above: int, start: int, end: int) -> None:
    below = start
    while above < start and below < end:
        if runs[above, SET] == runs[below, SET]:
            a, b = _part_of(runs, above), _part_of(runs, below)
            runs[max(a, b), PART] = min(a, b)
        upper, lower = runs[above, RIGHT], runs[below, RIGHT]
        above, below = above + (upper <= lower), below + (lower <= upper)


@step
def find_parts(bitmap: np.ndarray, width: int, runs: np.ndarray) -> int:
    """Fill the table, and give the number of runs."""
    height, above, total = len(bitmap), 0, 0
    for y in range(height):
        start, total = total, _cut_row(bitmap, y, width, runs, total)
        _join_rows(runs, above, start, total)
        above = start
    for run in range(total):
        part = runs[run, PART] = runs[runs[run, PART], PART]
        y, left, right = runs[run, Y], runs[run, LEFT], runs[run, RIGHT]
        runs[part, AREA] += right - left
        runs[part, OPEN] |= y == 0 or y == height - 1 or left == 0 or right == width
    return total
