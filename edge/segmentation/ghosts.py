"""Finding where something has left the background, even while it still touches the place.

A ghost is a patch that keeps still, and whose outline is in the background but not in the frame.
"""

import numpy as np

from edge.geometry import Size
from edge.kernels import kernel
from edge.segmentation import bitmaps
from edge.segmentation.bitmaps import set_span
from edge.segmentation.outlines import FREE, IN_BACKGROUND, IN_FRAME, POINTS, Tables, measure
from edge.segmentation.runs import LEFT, PART, RIGHT, Y
from edge.segmentation.sight import Sight

SOONEST, LATEST, AGE_SHARE = 0.06, 0.5, 1 / 30
"""Seconds between hunts, growing with the scene's age: most ghosts come from its first frame."""
CONTRAST, CUT_CONTRAST = 0.65, 0.3
"""The most that a ghost's outline has in the frame, as a share of that in the background."""
CUT_EVERY = 4
"""Some hunts cut patches along the frame's new edges, to part a ghost from a still object."""
FREE_SHARE, YOUNG_FREE_SHARE, YOUNG_SECONDS = 0.5, 0.35, 2.0
"""The least of its outline that borders on background. A patch that is mostly ringed by an
object may just be a part of it that blends in."""
FEWEST_POINTS = 12
DOUBT = 0.42
"""The weight left to the old background, so that a mistake does not itself leave a ghost."""


class Hunter:
    def __init__(self, size: Size) -> None:
        self._width, self._patches = size.width, bitmaps.blank(size)
        self._waited, self._hunts = 0.0, 0

    def is_due(self, seconds: float, age: float) -> bool:
        self._waited += seconds
        return self._waited >= min(max(age * AGE_SHARE, SOONEST), LATEST)

    def hunt(
        self, gaussians: np.ndarray, sight: Sight, tables: Tables, age: float
    ) -> np.ndarray | None:
        """A bitmap of the ghosts, if there are any."""
        self._waited, self._hunts = 0.0, self._hunts + 1
        cut = self._hunts % CUT_EVERY == 0
        moving = sight.stirred | sight.edges if cut else sight.stirred
        patches = np.bitwise_and(sight.likely, ~moving, self._patches)
        sight.stirred.fill(0)
        total = measure(patches, gaussians, sight, tables, self._width)
        contrast = CUT_CONTRAST if cut else CONTRAST
        free_share = YOUNG_FREE_SHARE if age < YOUNG_SECONDS else FREE_SHARE
        return patches if _draw_ghosts(tables, total, patches, contrast, free_share) else None


@kernel
def _draw_ghosts(
    tables: Tables, total: int, ghosts: np.ndarray, contrast: float, free_share: float
) -> bool:
    runs, found = tables.runs, False
    ghosts.fill(0)
    for run in range(total):
        tally = tables.tallies[runs[run, PART]]
        is_free = tally[FREE] >= max(FEWEST_POINTS, free_share * tally[POINTS])
        if is_free and tally[IN_FRAME] < contrast * tally[IN_BACKGROUND]:
            set_span(ghosts, runs[run, Y], runs[run, LEFT], runs[run, RIGHT])
            found = True
    return found
