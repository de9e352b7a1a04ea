"""A frame and its background as wholes, compared on a sparse grid of their pixels."""

import math

import cv2
import numpy as np

from edge.geometry import Size
from edge.segmentation.mixture import Mixture
from edge.segmentation.planes import NEUTRAL
from edge.segmentation.sight import Sight

SAMPLES = 2000
TILES = Size(5, 5)
STRAY_TILES = 2
"""So many may seem unchanged by chance, or hold a burnt-in caption."""
ALIKE = 0.6
"""The correlation of steps in luma from which edges count as kept."""


def _quantile(values: np.ndarray, share: float) -> float:
    """A tenth of the time of numpy's, which interpolates."""
    rank = int(share * values.size)
    return float(np.partition(values.ravel(), rank)[rank]) if values.size else 0.0


class Survey:
    def __init__(self, mixture: Mixture, sight: Sight, blobs: np.ndarray, size: Size) -> None:
        gap = math.ceil(math.sqrt(size.width * size.height / SAMPLES))
        self._rows, self._columns = slice(0, size.height, gap), np.arange(0, size.width, gap)
        self._sight = sight
        self._seen = sight.planes[::gap, :, : size.width : gap].astype(np.float32)
        self._known = mixture.means(size, gap)
        self._free = ~self._sample(blobs)

    def _sample(self, bitmap: np.ndarray) -> np.ndarray:
        return bitmap[self._rows][:, self._columns >> 5] >> (self._columns & 31) & 1 != 0

    def brightness(self) -> float:
        """Of the frame's lighter parts."""
        return _quantile(self._seen[:, 0], 0.9)

    def noise(self) -> float:
        """The root mean square distance that noise alone puts between a colour and its mean."""
        change = self._seen - self._known
        squares = np.square(change[..., 1:] - change[..., :-1]).sum(axis=1)[self._free[:, 1:]]
        # Differences double the variance; the lower quartile of χ² in 3 dimensions is 0.4 of it.
        return math.sqrt(_quantile(squares, 0.25) / 0.8)

    def is_grey(self) -> bool:
        return _colourfulness(self._seen) < 2

    def has_new_palette(self) -> bool:
        """One of the two is grey and the other is not: the camera has switched infrared."""
        less, more = sorted(map(_colourfulness, (self._seen, self._known)))
        return more > 4 * less + 2 and self.is_relit(tiles=0.4)  # Infrared alters some edges.

    def is_blank(self) -> bool:
        """The frame shows next to nothing of a scene that had something to show."""
        seen = _structure(self._seen[:, 0])
        if seen >= 4 or _structure(self._known[:, 0]) <= 4 * seen + 2:
            return False
        return self._edges_are_gone(np.ones_like(self._free))

    def has_jumped(self) -> bool:
        """The change came with this frame, and is not just left over from a blob."""
        return bool((self._changed() & self._sample(self._sight.jumped)).mean() > 0.02)

    def has_moved(self) -> bool:
        """Most parts of the picture have changed, and hardly any has its edges where they were."""
        if self._free.mean() < 0.4:
            return False  # Blobs hide too much to tell.
        if (_by_tile(self._changed()) > 0.05).mean() < 0.5 or self._rim_is_kept():
            return False
        return self._edges_are_gone(self._free)

    def _rim_is_kept(self) -> bool:
        """Even a door that fills the view leaves a level and an upright side of it as they were."""
        lumas = np.stack([self._seen[:, 0], self._known[:, 0]])
        for sides in (lumas[:, [0, -1]], lumas.transpose(0, 2, 1)[:, [0, -1]]):
            seen, known = np.diff(sides)
            both, new, old = (
                (a * b).sum(axis=1) for a, b in ((seen, known), (seen, seen), (known, known))
            )
            if not (both > ALIKE * np.sqrt(new * old)).any():
                return False
        return True

    def is_relit(self, share: float = 0.0, tiles: float = 0.6) -> bool:
        """Over that share of the picture has changed, yet kept the edges an object would hide."""
        changed = self._changed()
        if changed.mean() <= share:
            return False
        kept, textured = self._compare_edges(changed, self._free)
        return kept.sum() >= tiles * textured.sum()

    def _edges_are_gone(self, among: np.ndarray) -> bool:
        """A sideways shift leaves level edges in place, so one direction is enough."""
        return self._compare_edges(among, among)[0].sum(axis=1).min() <= STRAY_TILES

    def _changed(self) -> np.ndarray:
        return self._sample(self._sight.unmatched) & self._free

    def _compare_edges(self, among: np.ndarray, free: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Down and across, for each tile: whether it has kept its edges, and whether it has any."""
        lumas, kept, textured = np.stack([self._seen[:, 0], self._known[:, 0]]), [], []
        for _ in range(2):
            pairs = (among[1:] | among[:-1]) & free[1:] & free[:-1]
            seen, known = (lumas[:, 1:] - lumas[:, :-1]) * pairs
            both, new, old = map(_by_tile, (seen * known, seen * seen, known * known))
            textured.append(np.maximum(new, old) > 2)
            kept.append(textured[-1] & (both > ALIKE * np.sqrt(new * old)))
            lumas, among, free = lumas.transpose(0, 2, 1), among.T, free.T
        return np.array(kept), np.array(textured)

    def new_light(self, sigma: float) -> np.ndarray | None:
        """The affine map from the background's colours to the frame's, if most of it needs one."""
        before = _quantile(np.square(self._seen - self._known).sum(axis=1)[self._free], 0.5)
        if before < sigma**2 or self._free.mean() < 0.1 or not self.is_relit():
            return None
        seen = self._seen.transpose(0, 2, 1)[self._free].astype(float)
        known = self._known.transpose(0, 2, 1)[self._free].astype(float)
        gain = _quantile((seen[:, 0] + 1) / (known[:, 0] + 1), 0.5)
        # Where the scene has too few colours to say more, the map stays a plain gain.
        plain, centre = gain * np.eye(3), np.median(known, axis=0)
        terms = np.column_stack([known - centre, np.ones(len(known))])
        rest = seen - (known - centre) @ plain
        fit = np.vstack([np.zeros((3, 3)), np.median(rest, axis=0)])
        for _ in range(3):
            errors = np.square(rest - terms @ fit).sum(axis=1)
            weights = 1 / (1 + errors / (2 * _quantile(errors, 0.5) + 1)) ** 2
            weighted = terms.T * (weights / weights.sum())
            fit = np.linalg.solve(weighted @ terms + np.diag([2, 2, 2, 0]), weighted @ rest)
        if _quantile(np.square(rest - terms @ fit).sum(axis=1), 0.5) > before / 2:
            return None
        matrix = (plain + fit[:3]).T
        return np.ascontiguousarray(np.column_stack([matrix, fit[3] - matrix @ centre]))


def _colourfulness(colours: np.ndarray) -> float:
    u, v = (cv2.blur(colours[:, channel] - NEUTRAL, (3, 3)) for channel in (1, 2))
    return _quantile(np.abs(u) + np.abs(v), 0.8)


def _structure(luma: np.ndarray) -> float:
    """The height of the strongest edges, less noise, shading and the rows where captions go."""
    edges, margin = np.abs(cv2.blur(luma, (2, 2)) - cv2.blur(luma, (6, 6))), len(luma) // 6
    return _quantile(edges[margin : len(luma) - margin], 0.96)


def _by_tile(values: np.ndarray) -> np.ndarray:
    """Means. A frame of one row or column has no steps to take them of."""
    if not values.size:
        return np.zeros(TILES.width * TILES.height, np.float32)
    return cv2.resize(values.astype(np.float32), TILES, interpolation=cv2.INTER_AREA).ravel()
