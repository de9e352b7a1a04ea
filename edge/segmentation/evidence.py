"""Which pixels of a frame the mixture does not explain. Equations are those of the GMM paper."""

import math
from typing import NamedTuple

import numpy as np

from edge.frames import Image
from edge.geometry import Size
from edge.kernels import step
from edge.segmentation import bitmaps
from edge.segmentation.bitmaps import ones
from edge.segmentation.lanes import (
    LANES,
    Lanes,
    aligned_zeros,
    any_of,
    every,
    least,
    load,
    most,
    padded,
    root,
    saturating_sum,
    store,
    to_bits,
    to_flags,
    to_floats,
    to_shorts,
    where,
)
from edge.segmentation.mixture import (
    FARTHEST,
    MEAN_BITS,
    ONE,
    UNREST,
    WEIGHT,
    Mixture,
    Shape,
    match_limit,
    mean_at,
    squared_distance,
)
from edge.segmentation.planes import Source, colour_at, unpack

DARKEST_SHADOW, PHI_1, PHI_2 = 1.7, math.radians(4), math.radians(6)
"""The paper's r2, φ1 and φ2; its r1 is 1."""
JUST_UNMATCHED, STRONGEST = 21, 30
"""The refined weight of a pixel d σ from its background, and of one much further."""


class Sight(NamedTuple):
    """What is known of the latest frame."""

    planes: Image
    evidence: Image
    """M of equation 12."""
    unmatched: np.ndarray
    """A bitmap: the first Gaussian does not match. Elsewhere there is no evidence."""
    likely: np.ndarray
    """A bitmap: BM of equation 13."""
    sure: np.ndarray
    """A bitmap: the same, with twice the threshold."""
    stirred: np.ndarray
    """A bitmap: an unmatched colour has changed since ghosts were last looked for."""

    @classmethod
    def blank(cls, size: Size) -> "Sight":
        height, width = size.height, padded(size.width)
        return cls(
            aligned_zeros((height, 3, width), np.uint8),
            aligned_zeros((height, width), np.uint8),
            *(bitmaps.blank(size) for _ in range(4)),
        )


class Weighing(NamedTuple):
    """The settings that turn distances into a mask."""

    refine: bool
    neutral: int
    """The second and third channels of black."""
    shadow_weight: int
    """In 128ths."""
    new_edge: int
    """A step in luma that a shadow is too soft to add within two pixels."""
    radius: int
    threshold: int


@step
def find_unmatched(
    source: Source, gaussians: np.ndarray, sight: Sight, y: int, shape: Shape
) -> None:
    """The short path: all that most vectors of most frames ever need."""
    for word in range(sight.planes.shape[2] // LANES):
        x = word * LANES
        before, colour = colour_at(sight.planes, y, x), unpack(source, sight.planes, y, x)
        distance = squared_distance(colour, mean_at(gaussians, 0, y, x))
        unmatched = to_bits(distance >= match_limit(gaussians, 0, y, x, shape))
        if unmatched | sight.unmatched[y, word]:
            store(sight.evidence, (y, x), 0)
            sight.stirred[y, word] |= to_bits(
                squared_distance(colour, before) > shape.min_variance >> 3
            )
        sight.unmatched[y, word] = unmatched


@step
def _nearest_background(
    gaussians: np.ndarray, y: int, x: int, colour: tuple, foreground: Lanes, shape: Shape
) -> tuple[Lanes, Lanes]:
    """Equation 9: which pixels match no background Gaussian, and the least squared distance."""
    nearest, share = squared_distance(colour, mean_at(gaussians, 0, y, x)), every(0)
    for k in range(1, len(gaussians)):
        share = saturating_sum(share, load(gaussians, (k - 1, y, WEIGHT, x)))
        counts = foreground & (share <= shape.background_share)
        if not any_of(counts):
            break
        distance = where(counts, squared_distance(colour, mean_at(gaussians, k, y, x)), ONE)
        foreground &= ~counts | (distance >= match_limit(gaussians, k, y, x, shape))
        nearest = least(nearest, distance)
    return foreground, nearest


@step
def _has_shadows_colour(colour: tuple, background: tuple, weighing: Weighing) -> Lanes:
    """Equations 14 to 16. For angles this small, φ is its own tangent to within 0.4%."""
    c0, b0, neutral = to_floats(colour[0]), to_floats(background[0]), weighing.neutral
    c1, b1 = to_floats(colour[1] - neutral), to_floats(background[1] - neutral)
    c2, b2 = to_floats(colour[2] - neutral), to_floats(background[2] - neutral)
    cb = c0 * b0 + c1 * b1 + c2 * b2
    bb = b0 * b0 + b1 * b1 + b2 * b2
    cc = c0 * c0 + c1 * c1 + c2 * c2
    # r = bb / cb and tan φ = √(cc bb − cb²) / cb; both sides are multiplied by cb.
    widest = (bb - cb) * ((PHI_2 - PHI_1) / (DARKEST_SHADOW - 1)) + cb * PHI_1
    # A shadow that came slowly has been followed, and leaves a brighter patch when it goes.
    lightest = 0.75 if weighing.refine else 1.0
    within = (bb > cb * lightest) & (bb < cb * DARKEST_SHADOW)
    return within & (cc * bb - cb * cb < widest * widest)


@step
def _luma_change(gaussians: np.ndarray, planes: Image, y: int, x: int) -> Lanes:
    return load(planes, (y, 0, x)) - (load(gaussians, (0, y, 0, x)) >> MEAN_BITS)


@step
def _new_edge(gaussians: np.ndarray, planes: Image, top: int, y: int, x: int) -> Lanes:
    """The largest step to a neighbour that the background lacks. Rows above `top` are not ours."""
    here, last = _luma_change(gaussians, planes, y, x), planes.shape[2] - LANES
    left = _luma_change(gaussians, planes, y, max(x - 2, 0))
    right = _luma_change(gaussians, planes, y, min(x + 2, last))
    above = _luma_change(gaussians, planes, max(y - 2, top), x)
    return most(most(abs(left - here), abs(right - here)), abs(above - here))


@step
def weigh_row(
    mixture: Mixture, sight: Sight, objects: np.ndarray, top: int, y: int, shape: Shape,
    weighing: Weighing,
) -> int:  # fmt: skip
    """Equation 12, less shadows. Gives the number of unmatched pixels outside `objects`."""
    gaussians, planes, changed = mixture.gaussians, sight.planes, 0
    for word in range(planes.shape[2] // LANES):
        unmatched, x = sight.unmatched[y, word], word * LANES
        if not unmatched:
            continue
        changed += ones(np.int64(unmatched & ~objects[y, word]))
        colour = colour_at(planes, y, x)
        foreground, nearest = _nearest_background(
            gaussians, y, x, colour, to_flags(unmatched), shape
        )
        if weighing.refine:
            limit = to_floats(match_limit(gaussians, 0, y, x, shape))
            weight = least(to_shorts(root(to_floats(nearest) / limit) * JUST_UNMATCHED), STRONGEST)
            shadow = foreground & (_new_edge(gaussians, planes, top, y, x) < weighing.new_edge)
        else:
            weight = least(to_shorts(root(to_floats(nearest)) + 0.5), FARTHEST)
            shadow = foreground
        if any_of(shadow):
            shadow &= _has_shadows_colour(colour, mean_at(gaussians, 0, y, x), weighing)
            weight = where(shadow, weight * weighing.shadow_weight >> 7, weight)
        if weighing.refine:
            weight = most(weight - (load(mixture.history, (y, UNREST, x)) * 3 >> 2), 0)
        store(sight.evidence, (y, x), where(foreground, weight, 0))
    return changed


@step
def sum_windows(sight: Sight, sums: np.ndarray, y: int, weighing: Weighing) -> None:
    """Equation 13 for one row. `sums` is scratch: a row, with a vector of zeros at each end."""
    radius, words = weighing.radius, sight.evidence.shape[1] // LANES
    top, bottom = max(y - radius, 0), min(y + radius + 1, len(sight.evidence))
    busy = sight.likely[y]
    for word in range(words):
        unmatched, total = np.uint32(0), every(0)
        for row in range(top, bottom):
            unmatched |= sight.unmatched[row, word]
        if unmatched:
            for row in range(top, bottom):
                total += load(sight.evidence, (row, word * LANES))
        store(sums, ((word + 1) * LANES,), total)
        busy[word] = unmatched
    before = np.uint32(0)
    for word in range(words):
        reached = before >> LANES - radius | busy[word] | busy[word + 1] & (1 << radius) - 1
        before, sight.sure[y, word] = busy[word], 0
        if reached:
            total, centre = every(0), (word + 1) * LANES
            for x in range(centre - radius, centre + radius + 1):
                total += load(sums, (x,))
            sight.likely[y, word] = to_bits(total > weighing.threshold)
            sight.sure[y, word] = to_bits(total > 2 * weighing.threshold)
