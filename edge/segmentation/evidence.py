"""Which pixels of a frame the mixture does not explain. Equations are those of the GMM paper."""

from typing import NamedTuple

import numpy as np

from edge.frames import Image
from edge.kernels import kernel, step
from edge.segmentation.lanes import (
    LANES,
    Lanes,
    any_of,
    every,
    least,
    load,
    most,
    root,
    saturating_sum,
    store,
    to_bits,
    to_floats,
    to_shorts,
    where,
)
from edge.segmentation.mixture import (
    ONE,
    UNREST,
    WEIGHT,
    Shape,
    match_limit,
    mean_at,
    squared_distance,
)
from edge.segmentation.planes import Source, colour_at, unpack_row


class Weighing(NamedTuple):
    """The settings that turn distances into a mask."""

    cap: int
    neutral: int
    """The second and third channels of black."""
    shadow_weight: int
    """In 128ths."""
    unrest_weight: int
    radius: int
    threshold: int
    sure_threshold: int
    slack: int
    tol: int
    reach: int
    flat: int
    r1: float
    norm: float
    dark: int
    knee: int
    r2: float
    phi1: float
    phi2: float


@step
def _is_shadow(colour: tuple, background: tuple, weighing: Weighing) -> Lanes:
    """Equations 14 to 16. For angles this small, φ is its own tangent to within 0.4%."""
    neutral = weighing.neutral
    c0, c1, c2 = (
        to_floats(colour[0]),
        to_floats(colour[1] - neutral),
        to_floats(colour[2] - neutral),
    )
    b0 = to_floats(background[0])
    b1, b2 = to_floats(background[1] - neutral), to_floats(background[2] - neutral)
    cb, bb, cc = (
        c0 * b0 + c1 * b1 + c2 * b2,
        b0 * b0 + b1 * b1 + b2 * b2,
        c0 * c0 + c1 * c1 + c2 * c2,
    )
    # r = bb / cb and tan φ = √(cc bb − cb²) / cb; both sides are multiplied by cb.
    widest = (bb - cb) * ((weighing.phi2 - weighing.phi1) / (weighing.r2 - 1)) + cb * weighing.phi1
    return (bb > cb * weighing.r1) & (bb < cb * weighing.r2) & (cc * bb - cb * cb < widest * widest)


@step
def _weigh(
    gaussians: np.ndarray, history: Image, planes: Image, y: int, x: int, shape: Shape,
    weighing: Weighing,
) -> Lanes:  # fmt: skip
    """Equation 12: the distance to the nearest background mean, or 0 where one matches."""
    colour, background = colour_at(planes, y, x), mean_at(gaussians, 0, y, x)
    nearest = squared_distance(colour, background)
    limit = match_limit(gaussians, 0, y, x, shape)
    foreground = nearest >= limit
    if not any_of(foreground):
        return every(0)
    share = every(0)
    for k in range(1, len(gaussians)):
        # Equation 9.
        share = saturating_sum(share, load(gaussians, (k - 1, y, WEIGHT, x)))
        counts = foreground & (share <= shape.background_share)
        if not any_of(counts):
            break
        distance = where(counts, squared_distance(colour, mean_at(gaussians, k, y, x)), ONE)
        foreground &= ~counts | (distance >= match_limit(gaussians, k, y, x, shape))
        nearest = least(nearest, distance)
    weight = to_shorts(root(to_floats(nearest)) + 0.5)
    if weighing.norm:
        weight = to_shorts(root(to_floats(nearest) / to_floats(limit)) * weighing.norm - (weighing.slack - 0.5))
    r = weighing.reach
    x0, x1, y0, y1 = max(x - r, 0), min(x + r, planes.shape[2] - LANES), max(y - r, 0), min(y + r, len(planes) - 1)
    a, b = load(gaussians, (0, y, 0, x0)) >> 7, load(gaussians, (0, y, 0, x1)) >> 7
    c, d = load(gaussians, (0, y0, 0, x)) >> 7, load(gaussians, (0, y1, 0, x)) >> 7
    low, high = least(least(least(a, b), least(c, d)), background[0]), most(most(most(a, b), most(c, d)), background[0])
    gap = colour[0] - background[0]
    new = most(abs(load(planes, (y, 0, x0)) - a - gap), abs(load(planes, (y, 0, x1)) - b - gap))
    new = most(new, abs(load(planes, (y0, 0, x)) - c - gap))
    weight = least(most(weight, 0), weighing.cap)
    shadow = _is_shadow(colour, background, weighing) & (new < weighing.flat)
    weight = where(shadow, weight * weighing.shadow_weight >> 7, weight)
    return where(foreground, weight, 0)


@kernel
def classify(
    source: Source, planes: Image, gaussians: np.ndarray, history: Image, evidence: Image,
    likely: np.ndarray, sure: np.ndarray, recent: np.ndarray, shape: Shape, weighing: Weighing,
    top: int, bottom: int,
) -> None:  # fmt: skip
    """Fill rows `top` to `bottom` of `planes`, `evidence` and the bitmaps `likely` and `sure`.

    `recent` is this thread's own: a ring of the last 8 rows of evidence, then their column sums
    between margins. The rows that a window reaches beyond the slice are weighed by both of the
    threads that need them, with the same result.
    """
    height, width, radius = len(planes), planes.shape[2], weighing.radius
    ring, sums = recent[:8], recent[8]
    recent[:] = 0
    for y in range(max(top - radius, 0), bottom + radius):
        if y < height:
            unpack_row(source, planes, y)
        for x in range(0, width, LANES):
            weight = every(0)
            if y < height:
                weight = _weigh(gaussians, history, planes, y, x, shape, weighing)
                store(evidence, (y, x), weight)
                if any_of(weight > 0):
                    weight = most(
                        weight - (load(history, (y, UNREST, x)) * weighing.unrest_weight >> 4), 0
                    )
            leaving = load(ring, (y - 2 * radius - 1 & 7, x))
            store(ring, (y & 7, x), weight)
            store(sums, (LANES + x,), load(sums, (LANES + x,)) + weight - leaving)
        if y - radius >= top:
            for x in range(0, width, LANES):
                # Equation 13.
                total = load(sums, (LANES + x,))
                for offset in range(1, radius + 1):
                    total += load(sums, (LANES + x - offset,)) + load(sums, (LANES + x + offset,))
                likely[y - radius, x // LANES] = to_bits(total > weighing.threshold)
                sure[y - radius, x // LANES] = to_bits(total > weighing.sure_threshold)
