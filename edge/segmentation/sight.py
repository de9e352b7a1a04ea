"""What is known of the latest frame, and of the objects in the one before."""

from typing import NamedTuple

import numpy as np

from edge.frames import Image
from edge.geometry import Size
from edge.segmentation import bitmaps
from edge.segmentation.lanes import LANES, aligned_zeros, padded

MARGIN = 3
"""Empty rows above and below the evidence, so that a window needs no bounds."""


class Sight(NamedTuple):
    planes: Image
    evidence: Image
    """M of equation 12: a vector for each word of a bitmap with margins."""
    counts: np.ndarray
    """For each of those vectors, how many of its pixels have evidence."""
    unmatched: np.ndarray
    """A bitmap: the first Gaussian does not match. Elsewhere there is no evidence."""
    jumped: np.ndarray
    """A bitmap: the luma is not the last frame's."""
    stirred: np.ndarray
    """A bitmap: it has jumped since ghosts were last looked for."""
    edges: np.ndarray
    """A bitmap: evidence at an edge that the background lacks."""
    shaded: np.ndarray
    """A bitmap: the background in other light, where it is usually calm."""
    likely: np.ndarray
    """A bitmap: BM of equation 13."""
    sure: np.ndarray
    """A bitmap: the same, with twice the threshold."""

    @classmethod
    def blank(cls, size: Size) -> "Sight":
        maps = [bitmaps.blank(size) for _ in range(7)]
        words = (size.height + 2 * MARGIN) * maps[0].shape[1]
        return cls(
            aligned_zeros((size.height, 3, padded(size.width)), np.uint8),
            aligned_zeros((words * LANES,), np.uint8),
            np.zeros(words + LANES, np.int16),
            *maps,
        )


class Objects(NamedTuple):
    """Bitmaps of the last frame that was judged."""

    blobs: np.ndarray
    """Whatever became of them."""
    guarded: np.ndarray
    """Clearly objects, and learned slowly."""
    held: np.ndarray
    """The caller's boxes, in which objects are not learned."""

    @classmethod
    def blank(cls, size: Size) -> "Objects":
        return cls(*(bitmaps.blank(size) for _ in cls._fields))
