"""Telling objects from specks, ghosts and patches of light, by their outlines.

An object brings edges of its own. A ghost, where something has left, has its edges in the
background instead. A patch of light has a soft outline, or keeps the texture that was under it.
"""

import numpy as np

from edge.frames import Image
from edge.kernels import kernel, step
from edge.segmentation.bitmaps import set_span
from edge.segmentation.outlines import (
    FREE,
    IN_BACKGROUND,
    IN_FRAME,
    KNOWN_KNOWN,
    NEW,
    SEEN_KNOWN,
    SEEN_SEEN,
    VERDICT,
    Tables,
    is_speck,
)
from edge.segmentation.runs import AREA, LEFT, OPEN, PART, RIGHT, SET, Y

FAINT, FIRM = 0.7, 1.1
"""An outline's contrast in the frame over that in the background. Below FAINT a blob is hidden;
from FIRM on it is kept out of the background."""
SAME_TEXTURE = 0.65
"""The correlation with the background's texture above which a blob is only light."""
LARGEST_HOLE = 0.2
"""As a share of the blob around it."""

HIDDEN, SHOWN, GUARDED = range(3)


@step
def _is_light(tally: np.ndarray, soft_outline: int) -> bool:
    alike = SAME_TEXTURE * np.sqrt(float(tally[SEEN_SEEN]) * tally[KNOWN_KNOWN])
    return tally[SEEN_KNOWN] > alike or tally[NEW] < soft_outline * tally[FREE]


@step
def _verdict(tally: np.ndarray, area: int, soft_outline: int) -> int:
    if is_speck(tally, area) or _is_light(tally, soft_outline):
        return HIDDEN
    if tally[IN_FRAME] < FAINT * tally[IN_BACKGROUND]:
        return HIDDEN
    return SHOWN if tally[IN_FRAME] < FIRM * tally[IN_BACKGROUND] else GUARDED


@kernel
def draw_objects(
    tables: Tables, total: int, mask: Image, guarded: np.ndarray, soft_outline: int
) -> None:
    """Draw the measured blobs that are objects, with their small holes filled."""
    runs, tallies = tables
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
            set_span(guarded, y, left, right)
