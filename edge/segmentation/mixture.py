"""Each pixel's Gaussians, and how they learn. Equations are those of the GMM paper.

`gaussians[k, y, field, x]` is int16, with k in order of ω/σ:

    field       unit     at most
    0, 1, 2     1/128    255         the mean of each channel
    VARIANCE    1/16     45²
    WEIGHT      1/32767  1

`history[y, field, x]` is one byte each of STREAK and UNREST, so K = 3 takes 32 bytes a pixel.
Squared distances are whole levels, and stop at 181². A step too small for these units is rounded
up as often as its size deserves (see `_share`), so no rate of learning stalls.
"""

from typing import NamedTuple

import numpy as np

from edge.frames import Image
from edge.kernels import kernel, step
from edge.segmentation.lanes import (
    LANES,
    Lanes,
    any_of,
    every,
    high_product,
    least,
    load,
    most,
    saturating_sum,
    store,
    to_bits,
    to_flags,
    to_floats,
    to_shorts,
    where,
)
from edge.segmentation.planes import colour_at

VARIANCE, WEIGHT, FIELDS = 3, 4, 5
MEAN_BITS, VARIANCE_BITS, ONE = 7, 4, 32767
FARTHEST = 181
STREAK, UNREST = 0, 1
STEADY_STREAK, LONGEST_STREAK = 15, 31
"""u min of equation 11, and the most that u's five bits hold. The other three hold k."""


class Shape(NamedTuple):
    """The settings that shape a mixture, in its units."""

    reach: int
    """d², in 512ths."""
    background_share: int
    min_variance: int
    first_variance: int
    max_variance: int
    dark: int
    knee: int


class Rates(NamedTuple):
    """α for this frame, in the unit of weights."""

    usual: int
    steady: int
    covered: int
    """Under an object."""
    follow: int
    calm: int
    unrest: int
    ring: int
    still: int
    dither: int
    """Spread evenly over int16 from one update to the next."""


@step
def mean_at(gaussians: np.ndarray, k: int, y: int, x: int) -> tuple[Lanes, Lanes, Lanes]:
    """In whole levels."""
    half = 1 << MEAN_BITS - 1
    return (
        load(gaussians, (k, y, 0, x)) + half >> MEAN_BITS,
        load(gaussians, (k, y, 1, x)) + half >> MEAN_BITS,
        load(gaussians, (k, y, 2, x)) + half >> MEAN_BITS,
    )


@step
def squared_distance(colour: tuple, mean: tuple) -> Lanes:
    a = least(abs(colour[0] - mean[0]), FARTHEST)
    b = least(abs(colour[1] - mean[1]), FARTHEST)
    c = least(abs(colour[2] - mean[2]), FARTHEST)
    return saturating_sum(saturating_sum(a * a, b * b), c * c)


@step
def match_limit(gaussians: np.ndarray, k: int, y: int, x: int, shape: Shape) -> Lanes:
    """Equation 4: (d σ)², which a matching colour's squared distance is under."""
    return least(high_product(load(gaussians, (k, y, VARIANCE, x)), shape.reach), 4095) << 3


@step
def _share(amount: Lanes, rate: Lanes, dither: int) -> Lanes:
    """amount × rate, rounded up or down so that it is right on average."""
    low = amount * rate
    return (high_product(amount, rate) << 1) + (((low >> 2 & 0x3FFF) + (dither & 0x1FFF)) >> 13)


@step
def _follow(
    gaussians: np.ndarray, k: int, y: int, x: int, colour: tuple, distance: Lanes, rho: Lanes, mean_rho: Lanes,
    shape: Shape, dither: int,
) -> None:  # fmt: skip
    """Equations 6 and 7, and the cap on σ of section 3.3."""
    for channel in range(3):
        mean = load(gaussians, (k, y, channel, x))
        mean += _share((colour[channel] << MEAN_BITS) - mean, mean_rho, dither)
        store(gaussians, (k, y, channel, x), mean)
    variance = load(gaussians, (k, y, VARIANCE, x))
    variance += _share((least(distance, 2047) << VARIANCE_BITS) - variance, rho, dither)
    light = least(shape.dark + (load(gaussians, (k, y, 0, x)) >> 7) * shape.knee, 181 * 64) >> 6
    floor = high_product(light * light, shape.min_variance << 1)
    bounded = least(most(variance, floor), shape.max_variance)
    store(gaussians, (k, y, VARIANCE, x), bounded)


@step
def _replace_last(
    gaussians: np.ndarray, y: int, x: int, which: Lanes, colour: tuple, alpha: Lanes, shape: Shape
) -> None:
    """A colour that nothing matches takes the place of the least reliable Gaussian."""
    last = len(gaussians) - 1
    fresh = (
        colour[0] << MEAN_BITS,
        colour[1] << MEAN_BITS,
        colour[2] << MEAN_BITS,
        every(shape.first_variance),
        alpha,
    )
    for field in range(FIELDS):
        at = (last, y, field, x)
        store(gaussians, at, where(which, fresh[field], load(gaussians, at)))
    total = to_floats(every(0))
    for k in range(last + 1):
        total += to_floats(load(gaussians, (k, y, WEIGHT, x)))
    scale = ONE / total
    for k in range(last + 1):
        weight = load(gaussians, (k, y, WEIGHT, x))
        store(
            gaussians, (k, y, WEIGHT, x), where(which, to_shorts(to_floats(weight) * scale), weight)
        )


@step
def _rank(gaussians: np.ndarray, y: int, x: int, matched: Lanes) -> Lanes:
    """Restore the order by ω/σ, and give the matched Gaussian's new place."""
    for k in range(len(gaussians) - 1, 0, -1):
        lower = to_floats(load(gaussians, (k, y, WEIGHT, x)))
        upper = to_floats(load(gaussians, (k - 1, y, WEIGHT, x)))
        lower = lower * lower * to_floats(load(gaussians, (k - 1, y, VARIANCE, x)))
        upper = upper * upper * to_floats(load(gaussians, (k, y, VARIANCE, x)))
        swap = lower > upper
        if any_of(swap):
            for field in range(FIELDS):
                below, above = (
                    load(gaussians, (k, y, field, x)),
                    load(gaussians, (k - 1, y, field, x)),
                )
                store(gaussians, (k, y, field, x), where(swap, above, below))
                store(gaussians, (k - 1, y, field, x), where(swap, below, above))
            moved = where(matched == k, k - 1, where(matched == k - 1, k, matched))
            matched = where(swap, moved, matched)
    return matched


@step
def _first_match(gaussians: np.ndarray, y: int, x: int, colour: tuple, shape: Shape) -> tuple:
    """The most reliable Gaussian that matches, or K, and the squared distance to it."""
    none = len(gaussians)
    matched, distance = every(none), every(0)
    for k in range(none):
        gap = squared_distance(colour, mean_at(gaussians, k, y, x))
        hit = (matched == none) & (gap < match_limit(gaussians, k, y, x, shape))
        matched, distance = where(hit, k, matched), where(hit, gap, distance)
        if not any_of(matched == none):
            break
    return matched, distance


@kernel
def learn(
    gaussians: np.ndarray, history: Image, planes: Image, evidence: Image, objects: np.ndarray, covered: np.ndarray,
    held: np.ndarray, still: np.ndarray, shape: Shape, rates: Rates, top: int, bottom: int, stride: int,
) -> None:  # fmt: skip
    """Update every `stride`th row. `covered` and `held` are bitmaps of what to learn slowly, or not."""
    count = len(gaussians)
    for y in range(top, bottom, stride):
        for x in range(0, planes.shape[2], LANES):
            colour = colour_at(planes, y, x)
            matched, distance = _first_match(gaussians, y, x, colour, shape)
            unmatched = matched == count

            # Equations 10 and 11.
            before = load(history, (y, STREAK, x))
            streak = where(matched == before >> 5, least((before & 31) + 1, LONGEST_STREAK), 0)
            alpha = where(streak > STEADY_STREAK, rates.steady, rates.usual)
            inside = to_flags(objects[y, x // LANES])
            under = inside | to_flags(covered[y, x // LANES]) & (matched >= rates.ring)
            alpha = where(under, rates.covered, alpha)
            alpha = where(to_flags(held[y, x // LANES]) & (under | (matched != 0)), 0, alpha)

            follows = (matched == 0) & (streak >= rates.calm) & ~inside
            unrest = load(history, (y, UNREST, x))
            change = _share((load(evidence, (y, x)) << 2) - unrest, where(under, most(alpha, rates.unrest), alpha), rates.dither)
            store(history, (y, UNREST, x), least(unrest + change, 255))

            for k in range(count):
                # Equations 5 and 8.
                hit = matched == k
                weight = load(gaussians, (k, y, WEIGHT, x))
                weight += _share(where(hit, ONE, 0) - weight, alpha, rates.dither)
                store(gaussians, (k, y, WEIGHT, x), weight)
                if any_of(hit):
                    rho = to_floats(alpha) * ONE / to_floats(most(most(weight, alpha), 1))
                    rho = where(hit, to_shorts(rho), 0)
                    _follow(gaussians, k, y, x, colour, distance, rho, where(hit & follows, most(rho, rates.follow), rho), shape, rates.dither)

            if any_of(matched != 0):
                if any_of(unmatched):
                    _replace_last(gaussians, y, x, unmatched, colour, alpha, shape)
                matched = _rank(gaussians, y, x, least(matched, count - 1))
            store(history, (y, STREAK, x), matched << 5 | streak)
            still[y, x // LANES] = to_bits(streak >= rates.still)


@kernel
def start_over(
    gaussians: np.ndarray, history: Image, planes: Image, where_bits: np.ndarray, shape: Shape
) -> None:
    """Forget what the pixels of a bitmap have seen, and take this frame as their background."""
    for y in range(len(planes)):
        for x in range(0, planes.shape[2], LANES):
            if not where_bits[y, x // LANES]:
                continue
            chosen = to_flags(where_bits[y, x // LANES])
            for k in range(len(gaussians)):
                for field in range(FIELDS):
                    if field < VARIANCE:
                        fresh = load(planes, (y, field, x)) << MEAN_BITS
                    elif field == VARIANCE:
                        fresh = every(shape.first_variance)
                    else:
                        fresh = every(0 if k else ONE)
                    at = (k, y, field, x)
                    store(gaussians, at, where(chosen, fresh, load(gaussians, at)))
            store(history, (y, STREAK, x), where(chosen, 0, load(history, (y, STREAK, x))))
