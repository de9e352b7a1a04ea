"""Which pixels of a frame the mixture does not explain. Equations are those of the GMM paper."""

import math
from typing import NamedTuple

import numpy as np

from edge.frames import Image
from edge.kernels import step
from edge.segmentation.bitmaps import span
from edge.segmentation.lanes import (
    LANES,
    Lanes,
    any_of,
    every,
    least,
    load,
    most,
    ones,
    root,
    saturating_sum,
    slide,
    store,
    to_bits,
    to_flags,
    to_floats,
    to_shorts,
    where,
)
from edge.segmentation.mixture import (
    FARTHEST,
    UNREST,
    Mixture,
    Shape,
    level_at,
    match_limit,
    mean_at,
    squared_distance,
)
from edge.segmentation.planes import colour_at
from edge.segmentation.sight import MARGIN, Sight

DARKEST_SHADOW, PHI_1, PHI_2 = 1.7, math.radians(4), math.radians(6)
"""The paper's r2, φ1 and φ2; its r1 is 1."""
WEAKEST, MIDDLING, STRONGEST = 22, 26, 30
CALM = 8
"""Less unrest than this is a camera's noise."""


class Band(NamedTuple):
    """The rows that one thread is working on. Others may be half written."""

    top: int
    bottom: int
    width: int


class Weighing(NamedTuple):
    """The settings that turn distances into a mask."""

    refine: bool
    neutral: int
    """The second and third channels of black."""
    shadow_weight: int
    """In 128ths."""
    new_edge: int
    """A step in luma that a shadow is too soft to add within two pixels."""
    stir: int
    """A change in luma from one frame to the next that is more than noise."""
    radius: int
    threshold: int
    fewest: int
    """Pixels with evidence that it takes to pass the threshold."""
    night: bool
    """With no colour to go by, darker pixels weigh half more. Rain and insects are brighter."""


@step
def _nearest_background(
    mixture: Mixture, cell: int, colour: tuple, unmatched: Lanes, shape: Shape
) -> Lanes:
    """Equation 9: the least squared distance to a background Gaussian, or 0 if one matches."""
    gaussians, weights, _ = mixture
    nearest = where(unmatched, squared_distance(colour, mean_at(gaussians, 0, cell)), 0)
    share = every(0)
    for k in range(1, len(gaussians)):
        share = saturating_sum(share, load(weights, (cell, (k - 1) * LANES)))
        if not any_of((nearest > 0) & (share <= shape.background_share)):
            break
        distance = squared_distance(colour, mean_at(gaussians, k, cell))
        distance = where(distance < match_limit(gaussians, k, cell, shape), 0, distance)
        nearest = where(share <= shape.background_share, least(nearest, distance), nearest)
    return nearest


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
    lightest = 0.65 if weighing.refine else 1.0
    within = (bb > cb * lightest) & (bb < cb * DARKEST_SHADOW)
    return within & (cc * bb - cb * cb < widest * widest)


@step
def _lumas(gaussians: np.ndarray, planes: Image, y: int, word: int) -> tuple[Lanes, Lanes]:
    """In the frame and in the background."""
    cell = y * (planes.shape[2] // LANES) + word
    return load(planes, (y, 0, word * LANES)), level_at(gaussians, 0, cell, 0)


@step
def _new_step(here: tuple, seen: Lanes, known: Lanes) -> Lanes:
    return abs(seen - here[0]) - abs(known - here[1])


@step
def _new_edge(gaussians: np.ndarray, planes: Image, band: Band, y: int, word: int) -> Lanes:
    """The largest step, to a pixel two away, that the frame has and the background lacks."""
    here = _lumas(gaussians, planes, y, word)
    before = _lumas(gaussians, planes, y, max(word - 1, 0))
    after = _lumas(gaussians, planes, y, min(word + 1, band.width - 1 >> 5))
    left = _new_step(here, slide(before[0], here[0], 30), slide(before[1], here[1], 30))
    right = _new_step(here, slide(here[0], after[0], 2), slide(here[1], after[1], 2))
    left = where(to_flags(span(word, 2, band.width)), left, 0)
    right = where(to_flags(span(word, 0, max(band.width - 2, word * LANES))), right, 0)
    above = _lumas(gaussians, planes, max(y - 2, band.top), word)
    below = _lumas(gaussians, planes, min(y + 2, band.bottom - 1), word)
    upright = most(_new_step(here, above[0], above[1]), _new_step(here, below[0], below[1]))
    return most(most(left, right), upright)


@step
def _strength(nearest: Lanes, limit: Lanes) -> Lanes:
    """The refined weight. It stops growing early, so that no few pixels can fill a window."""
    excess, quarter = nearest - limit, limit >> 2
    weight = where(excess < quarter, WEAKEST, where(excess < limit - quarter, MIDDLING, STRONGEST))
    return least(weight, nearest)


@step
def weigh(
    mixture: Mixture, sight: Sight, band: Band, y: int, word: int, shape: Shape, weighing: Weighing
) -> int:
    """Equation 12 for one vector, less shadows. Gives the bits of what matches no background."""
    gaussians, planes = mixture.gaussians, sight.planes
    cell, colour = y * (planes.shape[2] // LANES) + word, colour_at(planes, y, word * LANES)
    nearest = _nearest_background(mixture, cell, colour, to_flags(sight.unmatched[y, word]), shape)
    if weighing.refine:
        weight = _strength(nearest, match_limit(gaussians, 0, cell, shape))
        if weighing.night:
            weight += where(colour[0] < level_at(gaussians, 0, cell, 0), weight >> 1, 0)
        soft = where(_new_edge(gaussians, planes, band, y, word) < weighing.new_edge, weight, 0)
        unrest = load(mixture.history, (cell, UNREST))
        sight.edges[y, word] = to_bits(weight > soft)
    else:
        weight = soft = least(to_shorts(root(to_floats(nearest)) + 0.5), FARTHEST)
        unrest = every(0)
    sight.shaded[y, word] = 0
    if any_of(soft > 0):
        shadow = (soft > 0) & _has_shadows_colour(colour, mean_at(gaussians, 0, cell), weighing)
        weight = where(shadow, weight * weighing.shadow_weight >> 7, weight)
        sight.shaded[y, word] = to_bits(shadow & (unrest < CALM)) * weighing.refine
    weight, place = most(weight - (unrest * 3 >> 2), 0), (y + MARGIN) * sight.likely.shape[1] + word
    store(sight.evidence, (place * LANES,), weight)
    sight.counts[place] = ones(to_bits(weight > 0))
    return to_bits(nearest > 0)
