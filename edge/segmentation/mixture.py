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
from edge.geometry import Size
from edge.kernels import kernel, step
from edge.segmentation.bitmaps import near
from edge.segmentation.lanes import (
    LANES,
    Lanes,
    aligned_zeros,
    any_of,
    every,
    high_product,
    least,
    load,
    most,
    padded,
    saturating_sum,
    store,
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
DITHERS = 1 << 13


class Mixture(NamedTuple):
    gaussians: np.ndarray
    history: Image

    @classmethod
    def blank(cls, size: Size, gaussians: int) -> "Mixture":
        height, width = size.height, padded(size.width)
        return cls(
            aligned_zeros((gaussians, height, FIELDS, width), np.int16),
            aligned_zeros((height, 2, width), np.uint8),
        )


class Shape(NamedTuple):
    """The settings that shape a mixture, in its units."""

    reach: int
    """d², in 512ths."""
    background_share: int
    min_variance: int
    first_variance: int
    max_variance: int


class Rates(NamedTuple):
    """What one frame teaches. Each rate is a share of the way to the frame, in a weight's unit."""

    first_turn: int = 0
    turns: int = 0
    """Rows take turns in eights; this many learn now, from `first_turn` on."""
    usual: int = 0
    """α."""
    steady: int = 0
    """s α."""
    guarded: int = 0
    """α under an object."""
    follow: int = 0
    """The least ρ of the first Gaussian's mean, with which it follows gradual light."""
    settle: int = 0
    """The least ρ of its variance, with which a young mixture finds the camera's noise."""
    dither: int = 0
    """Below DITHERS, and spread evenly from one of a row's turns to the next."""


class Guards(NamedTuple):
    """Bitmaps of what is kept out of the background."""

    objects: np.ndarray
    """Learned slowly."""
    held: np.ndarray
    """Not learned."""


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
    variance = most(load(gaussians, (k, y, VARIANCE, x)), shape.min_variance)
    return least(high_product(variance, shape.reach), 4095) + 1 << 3


@step
def _share(amount: Lanes, rate: Lanes, dither: int) -> Lanes:
    """amount × rate, rounded up or down so that it is right on average."""
    fraction = amount * rate >> 2 & 2 * DITHERS - 1
    return (high_product(amount, rate) << 1) + (fraction + dither >> 13)


@step
def _move(
    gaussians: np.ndarray, k: int, y: int, x: int, colour: tuple, distance: Lanes,
    mean_rho: Lanes, variance_rho: Lanes, shape: Shape, dither: int,
) -> None:  # fmt: skip
    """Equations 6 and 7, and the cap on σ of section 3.3."""
    for channel in range(3):
        mean = load(gaussians, (k, y, channel, x))
        mean += _share((colour[channel] << MEAN_BITS) - mean, mean_rho, dither)
        store(gaussians, (k, y, channel, x), mean)
    variance = load(gaussians, (k, y, VARIANCE, x))
    variance += _share((least(distance, 2047) << VARIANCE_BITS) - variance, variance_rho, dither)
    bounded = least(most(variance, shape.min_variance), shape.max_variance)
    store(gaussians, (k, y, VARIANCE, x), bounded)


@step
def _put(
    gaussians: np.ndarray, k: int, y: int, x: int, which: Lanes, colour: tuple, variance: int,
    weight: Lanes,
) -> None:  # fmt: skip
    a, b, c = colour
    fields = (a << MEAN_BITS, b << MEAN_BITS, c << MEAN_BITS, every(variance), weight)
    for field in range(FIELDS):
        at = (k, y, field, x)
        store(gaussians, at, where(which, fields[field], load(gaussians, at)))


@step
def _replace_last(
    gaussians: np.ndarray, y: int, x: int, which: Lanes, colour: tuple, alpha: Lanes, shape: Shape
) -> None:
    """A colour that nothing matches takes the place of the least reliable Gaussian."""
    last = len(gaussians) - 1
    _put(gaussians, last, y, x, which, colour, shape.first_variance, alpha)
    total = to_floats(every(0))
    for k in range(last + 1):
        total += to_floats(load(gaussians, (k, y, WEIGHT, x)))
    scale = ONE / (total + 0.01)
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


@step
def _update(
    gaussians: np.ndarray, y: int, x: int, colour: tuple, matched: Lanes, distance: Lanes,
    alpha: Lanes, clear: Lanes, shape: Shape, rates: Rates,
) -> None:  # fmt: skip
    """Equations 5 to 8. `clear` pixels match their first Gaussian and are no object's."""
    for k in range(len(gaussians)):
        hit = matched == k
        weight = load(gaussians, (k, y, WEIGHT, x))
        weight += _share(where(hit, ONE, 0) - weight, alpha, rates.dither)
        store(gaussians, (k, y, WEIGHT, x), weight)
        if any_of(hit):
            # ρ = α/ω. A Gaussian of no weight, under a held object, takes each colour whole.
            least_alpha = most(alpha, 1)
            rho = to_shorts(to_floats(least_alpha) * ONE / to_floats(most(weight, least_alpha)))
            mean_rho = where(hit, most(rho, where(clear, rates.follow, 0)), 0)
            variance_rho = where(hit, most(rho, where(clear, rates.settle, 0)), 0)
            _move(gaussians, k, y, x, colour, distance, mean_rho, variance_rho, shape, rates.dither)
        if not any_of(matched > k) and not any_of(weight < ONE - 64):
            break  # The other Gaussians have next to no weight to lose.


@step
def learn_row(
    mixture: Mixture, planes: Image, evidence: Image, guards: Guards, y: int,
    shape: Shape, rates: Rates,
) -> None:  # fmt: skip
    gaussians, history = mixture
    none = len(gaussians)
    for word in range(planes.shape[2] // LANES):
        x = word * LANES
        colour = colour_at(planes, y, x)
        matched, distance = _first_match(gaussians, y, x, colour, shape)
        strange = matched != 0

        # Equations 10 and 11.
        before = load(history, (y, STREAK, x))
        streak = where(matched == before >> 5, least((before & 31) + 1, LONGEST_STREAK), 0)
        alpha = where(streak > STEADY_STREAK, rates.steady, rates.usual)

        inside = to_flags(guards.objects[y, word])
        if any_of(strange | inside):
            guarded = inside | strange & to_flags(near(guards.objects, y, word))
            alpha = where(guarded, rates.guarded, alpha)
            alpha = where(to_flags(guards.held[y, word]) & (inside | strange), 0, alpha)

        unrest = load(history, (y, UNREST, x))
        unrest += _share((load(evidence, (y, x)) << 2) - unrest, alpha, rates.dither)
        store(history, (y, UNREST, x), least(unrest, 255))

        _update(
            gaussians, y, x, colour, matched, distance, alpha, ~(strange | inside), shape, rates
        )
        if any_of(strange):
            if any_of(matched == none):
                _replace_last(gaussians, y, x, matched == none, colour, alpha, shape)
            matched = _rank(gaussians, y, x, least(matched, none - 1))
        store(history, (y, STREAK, x), matched << 5 | streak)


@kernel
def start_over(mixture: Mixture, planes: Image, bitmap: np.ndarray, first_variance: int) -> None:
    """Forget what the pixels of a bitmap have seen, and take this frame as their background."""
    gaussians, history = mixture
    for y in range(len(planes)):
        for word in range(planes.shape[2] // LANES):
            if not bitmap[y, word]:
                continue
            chosen, x = to_flags(bitmap[y, word]), word * LANES
            for k in range(len(gaussians)):
                weight = every(0 if k else ONE)
                _put(gaussians, k, y, x, chosen, colour_at(planes, y, x), first_variance, weight)
            store(history, (y, STREAK, x), where(chosen, 0, load(history, (y, STREAK, x))))


@kernel
def recolour(gaussians: np.ndarray, light: np.ndarray) -> None:
    """Map every mean through a 3x4 affine matrix."""
    for k in range(len(gaussians)):
        for y in range(gaussians.shape[1]):
            for x in range(0, gaussians.shape[3], LANES):
                a = to_floats(load(gaussians, (k, y, 0, x)))
                b = to_floats(load(gaussians, (k, y, 1, x)))
                c = to_floats(load(gaussians, (k, y, 2, x)))
                for channel in range(3):
                    row = light[channel]
                    mean = a * row[0] + b * row[1] + c * row[2] + row[3] * (1 << MEAN_BITS)
                    mean = least(most(to_shorts(mean * 0.125 + 0.5), 0), 255 << MEAN_BITS - 3)
                    store(gaussians, (k, y, channel, x), mean << 3)
