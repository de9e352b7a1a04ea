"""Kernels that describe a crop as histograms on a grid of cells, a byte for each bin."""

import numpy as np
from numpy.typing import NDArray

from edge.frames import Image
from edge.kernels import kernel, step
from edge.settings.detector import ORIENTATIONS

CELL = 6
"""A cell's side, in the pixels of a crop."""
MARGIN = 3
"""Pixels around the grid, which gradients and motion reach into."""
MOVES = ((1, 0), (0, 1), (3, 0), (0, 3))
"""Across and down, slow and fast. Each has a bin for forwards and one for backwards."""
MOTIONS = 2 * len(MOVES) + 1
"""The last bin is change of any kind."""
OUTLINES = 3
"""How much of a cell the track's box covers, has lately gained, and has lately lost."""

Floats = NDArray[np.float32]
Edges = tuple[float, ...]
"""x, y, w, h as a plain tuple of floats, so that one compiled kernel serves every box."""

_ANGLES = np.arange(ORIENTATIONS) * np.pi / ORIENTATIONS
_COS, _SIN = np.cos(_ANGLES).astype(np.float32), np.sin(_ANGLES).astype(np.float32)
_NEXT_BIN = _COS[1]
# In grey levels: gradients and changes well under these are taken for noise.
_GRADIENT_NOISE = 6.0
_MOTION_NOISE = 4.0


def scratch_for(grid: int) -> tuple[Floats, Floats, Floats]:
    """Room for the kernels, which allocate nothing: lines, rows of cells, and cells."""
    side, bins = grid * CELL, max(ORIENTATIONS, MOTIONS)
    shapes = (bins + 3, side), (bins, grid + 2, side), (bins + 1, grid, grid)
    lines, rows, cells = (np.zeros(shape, np.float32) for shape in shapes)
    return lines, rows, cells


@kernel
def describe_gradients(crop: Image, lines: Floats, rows: Floats, cells: Floats, out: Image) -> None:
    """HOG: `out` is orientations × grid × grid."""
    side = lines.shape[1]
    across, down, length = lines[-1], lines[-2], lines[-3]
    rows[:] = 0
    for y in range(side):
        above, here, below = crop[y + MARGIN - 1], crop[y + MARGIN], crop[y + MARGIN + 1]
        for x in range(side):
            across[x] = np.float32(here[x + MARGIN + 1]) - np.float32(here[x + MARGIN - 1])
            down[x] = np.float32(below[x + MARGIN]) - np.float32(above[x + MARGIN])
            length[x] = np.sqrt(across[x] * across[x] + down[x] * down[x]) * _NEXT_BIN
        for bin_ in range(ORIENTATIONS):
            line, cos, sin = lines[bin_], _COS[bin_], _SIN[bin_]
            # A vote that fades to nothing at the next bin, without an arctangent.
            for x in range(side):
                line[x] = max(abs(across[x] * cos + down[x] * sin) - length[x], np.float32(0))
        _pool_down(lines, ORIENTATIONS, y, rows)
    _pool_across(rows, ORIENTATIONS, cells)
    _normalise_gradients(cells, out)


@kernel
def describe_motion(
    crop: Image, before: Image, haste: float, lines: Floats, rows: Floats, cells: Floats, out: Image
) -> None:
    """Opponent motion: whether moving the earlier crop forwards or backwards explains the later.

    Unlike optical flow it needs no search, and a change of light favours neither direction.
    `haste` makes up for a gap between the crops that is not the usual one.
    """
    side = lines.shape[1]
    rows[:] = 0
    for y in range(MARGIN, side + MARGIN):
        for move, (across, down) in enumerate(MOVES):
            left, top = MARGIN - across // 2, y - down // 2
            right, bottom = left + across, top + down
            _mismatch(crop[bottom, right:], before[top, left:], lines[2 * move])
            _mismatch(crop[top, left:], before[bottom, right:], lines[2 * move + 1])
        _mismatch(crop[y, MARGIN:], before[y, MARGIN:], lines[MOTIONS - 1])
        _pool_down(lines, MOTIONS, y - MARGIN, rows)
    _pool_across(rows, MOTIONS, cells)
    _normalise_motion(cells, haste, out)


@kernel
def describe_outline(window: Edges, box: Edges, before: Edges, out: Image) -> None:
    """A box's shape and movement, which no clothes or room can change."""
    grid = out.shape[1]
    width, height = window[2] / grid, window[3] / grid
    for row in range(grid):
        for column in range(grid):
            cell = window[0] + column * width, window[1] + row * height, width, height
            cover = _cover(cell, box)
            gain = cover - _cover(cell, before)
            out[0, row, column] = _byte(cover)
            out[1, row, column] = _byte(np.sqrt(max(gain, 0)))
            out[2, row, column] = _byte(np.sqrt(max(-gain, 0)))


@kernel
def largest_change(crop: Image, before: Image) -> float:
    """The mean difference in the cell where it is largest, in grey levels."""
    largest = np.int32(0)
    for top in range(0, crop.shape[0], CELL):
        for left in range(0, crop.shape[1], CELL):
            total = np.int32(0)
            for y in range(top, top + CELL):
                for x in range(left, left + CELL):
                    total += abs(np.int32(crop[y, x]) - np.int32(before[y, x]))
            largest = max(largest, total)
    return largest / CELL**2


@step
def _cover(cell: Edges, box: Edges) -> float:
    across = min(cell[0] + cell[2], box[0] + box[2]) - max(cell[0], box[0])
    down = min(cell[1] + cell[3], box[1] + box[3]) - max(cell[1], box[1])
    return max(across, 0) * max(down, 0) / (cell[2] * cell[3])


@step
def _mismatch(first: Image, second: Image, line: Floats) -> None:
    for x in range(len(line)):
        line[x] = abs(np.float32(first[x]) - np.float32(second[x]))


@step
def _pool_down(lines: Floats, bins: int, y: int, rows: Floats) -> None:
    """Shares a line of pixels between the two nearest rows of cells; row 0 is above the grid."""
    row = (y + CELL // 2) // CELL
    lower = np.float32(((y + CELL // 2) % CELL + 0.5) / CELL)
    upper = np.float32(1) - lower
    for bin_ in range(bins):
        line, above, below = lines[bin_], rows[bin_, row], rows[bin_, row + 1]
        for x in range(len(line)):
            above[x] += upper * line[x]
        for x in range(len(line)):
            below[x] += lower * line[x]


@step
def _pool_across(rows: Floats, bins: int, cells: Floats) -> None:
    grid, side = cells.shape[1], rows.shape[2]
    for bin_ in range(bins):
        for row in range(grid):
            line = rows[bin_, row + 1]
            for column in range(grid):
                first, total = column * CELL - CELL // 2, np.float32(0)
                for at in range(2 * CELL):
                    weight = np.float32(CELL - abs(at + 0.5 - CELL))
                    total += weight * line[np.uintp(min(max(first + at, 0), side - 1))]
                cells[bin_, row, column] = total / CELL**3


@step
def _normalise_gradients(cells: Floats, out: Image) -> None:
    """Each cell is set against the gradients around it, so that contrast does not matter."""
    grid, strength = cells.shape[1], cells[-1]
    strength[:] = 0
    for bin_ in range(ORIENTATIONS):
        for row in range(grid):
            for column in range(grid):
                strength[row, column] += cells[bin_, row, column]
    for row in range(grid):
        for column in range(grid):
            around = np.float32(0)
            for y in range(row - 1, row + 2):
                for x in range(column - 1, column + 2):
                    around += strength[min(max(y, 0), grid - 1), min(max(x, 0), grid - 1)]
            scale = 1 / (around / 9 + _GRADIENT_NOISE * (1 - _NEXT_BIN))
            for bin_ in range(ORIENTATIONS):
                out[bin_, row, column] = _byte(np.sqrt(cells[bin_, row, column] * scale))


@step
def _normalise_motion(cells: Floats, haste: float, out: Image) -> None:
    grid = cells.shape[1]
    for row in range(grid):
        for column in range(grid):
            for move in range(len(MOVES)):
                forwards, backwards = cells[2 * move, row, column], cells[2 * move + 1, row, column]
                lead = haste * (backwards - forwards) / (forwards + backwards + _MOTION_NOISE)
                out[2 * move, row, column] = _byte(np.sqrt(max(2 * lead, 0)))
                out[2 * move + 1, row, column] = _byte(np.sqrt(max(-2 * lead, 0)))
            change = haste * cells[MOTIONS - 1, row, column]
            out[MOTIONS - 1, row, column] = _byte(change / (change + 2 * _MOTION_NOISE))


@step
def _byte(share: float) -> np.uint8:
    return np.uint8(min(share, 1) * 255 + 0.5)
