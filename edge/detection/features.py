"""What the detectors see of a track in one frame. It is computed once, for all labels."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.detection import cells
from edge.detection.cells import MOTIONS, MOVES, OUTLINES
from edge.detection.crops import Pyramid
from edge.frames import Image
from edge.geometry import Box, Track
from edge.settings.detector import GRID, ORIENTATIONS, FeatureSettings

FINE_GRID = 2 * GRID
# An object's window is a square, so that a pose keeps its shape, with room for a limb to swing.
ROOM = 1.2

Features = NDArray[np.uint8]
"""Levels × `Layout.length`."""


@dataclass(frozen=True)
class Layout:
    """One level's features are the root's bins × rows × columns, and then the fine grid's."""

    settings: FeatureSettings

    @cached_property
    def bins(self) -> dict[str, slice]:
        """Where each kind of feature lies among the root's bins."""
        counts = {
            "gradients": ORIENTATIONS,
            "motion": MOTIONS * self.settings.motion,
            "silhouette": ORIENTATIONS * self.settings.silhouette,
            "outline": OUTLINES * self.settings.outline,
        }
        ends = zip(counts.items(), accumulate(counts.values()), strict=True)
        return {name: slice(end - count, end) for (name, count), end in ends}

    @cached_property
    def root_bins(self) -> int:
        return max(each.stop for each in self.bins.values())

    @property
    def root_length(self) -> int:
        return self.root_bins * GRID**2

    @property
    def length(self) -> int:
        return self.root_length + ORIENTATIONS * FINE_GRID**2 * self.settings.fine

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.settings.scales), self.length

    def root(self, features: np.ndarray) -> np.ndarray:
        return features[..., : self.root_length].reshape(*features.shape[:-1], -1, GRID, GRID)

    def fine(self, features: np.ndarray) -> np.ndarray:
        shape = *features.shape[:-1], ORIENTATIONS, FINE_GRID, FINE_GRID
        return features[..., self.root_length :].reshape(shape)

    def mirror(self) -> NDArray[np.intp]:
        """The order that turns features into those of the mirrored picture."""
        turned = -np.arange(ORIENTATIONS) % ORIENTATIONS
        swaps = [bin_ ^ bool(MOVES[bin_ // 2][0]) for bin_ in range(MOTIONS - 1)] + [MOTIONS - 1]
        bins = np.arange(self.root_bins)
        orders = {"gradients": turned, "motion": np.array(swaps), "silhouette": turned}
        for name, order in orders.items():
            if len(own := bins[self.bins[name]]):
                own[:] = own[order]
        places = np.arange(self.length)
        grids = [self.root(places)[bins]]
        if self.settings.fine:
            grids.append(self.fine(places)[turned])
        return np.concatenate([grid[..., ::-1].ravel() for grid in grids])


def window_of(track: Track) -> Box:
    box = track.box
    if track.kind == "region":
        return Box(box.x, box.y, max(box.w, 1), max(box.h, 1))
    (x, y), side = box.centre, ROOM * max(box.w, box.h, 1)
    return Box(x - side / 2, y - side / 2, side, side)


def zoomed(window: Box, scale: float) -> Box:
    if scale == 1:
        return window
    (x, y), width, height = window.centre, window.w * scale, window.h * scale
    return Box(x - width / 2, y - height / 2, width, height)


class Instant(NamedTuple):
    """What features are taken from."""

    now: Pyramid
    before: Pyramid
    haste: float
    """The usual gap between those two, over this one."""
    mask: Pyramid | None


class Describer:
    def __init__(self, settings: FeatureSettings) -> None:
        self.layout = Layout(settings)
        self._root_scratch = cells.scratch_for(GRID)
        self._fine_scratch = cells.scratch_for(FINE_GRID)

    def describe(self, track: Track, earlier: Box, window: Box, instant: Instant) -> Features:
        layout, settings = self.layout, self.layout.settings
        features = np.zeros(layout.shape, np.uint8)
        for scale, level in zip(settings.scales, features, strict=True):
            view, root = zoomed(window, scale), layout.root(level)
            self._describe_picture(view, instant, root)
            if track.kind == "object":
                self._describe_shape(view, track.box, earlier, instant.mask, root)
            if settings.fine:
                crop = instant.now.crop(view, FINE_GRID)
                cells.describe_gradients(crop, *self._fine_scratch, layout.fine(level))
        return features

    def _describe_picture(self, view: Box, instant: Instant, root: Image) -> None:
        crop, bins, scratch = instant.now.crop(view, GRID), self.layout.bins, self._root_scratch
        cells.describe_gradients(crop, *scratch, root[bins["gradients"]])
        if self.layout.settings.motion:
            before = instant.before.crop(view, GRID)
            cells.describe_motion(crop, before, instant.haste, *scratch, root[bins["motion"]])

    def _describe_shape(
        self, view: Box, box: Box, earlier: Box, mask: Pyramid | None, root: Image
    ) -> None:
        bins = self.layout.bins
        if mask and self.layout.settings.silhouette:
            # A hard edge has only the directions of the pixel grid.
            soft = cv2.blur(mask.crop(view, GRID), (3, 3))
            cells.describe_gradients(soft, *self._root_scratch, root[bins["silhouette"]])
        if self.layout.settings.outline:
            edges = (tuple(map(float, each)) for each in (view, box, earlier))
            cells.describe_outline(*edges, root[bins["outline"]])
