"""Each pixel's Gaussians, and how they learn. Equations are those of the GMM paper.

A cell is one vector of pixels, and cells are numbered row by row. With k in order of ω/σ:

    array                         type    unit      at most
    gaussians[k, cell, MEANS]     int16   1/128     255      a vector for each channel
    gaussians[k, cell, VARIANCE]  int16   1/16      45²
    weights[cell, k * LANES]      int16   1/32767   1
    history[cell, STREAK]         uint8
    history[cell, UNREST]         uint8

So K = 3 takes 32 bytes a pixel, of which a pixel that matches its first Gaussian reads 8.
Squared distances are whole levels, and stop at 181². A step too small for these units is rounded
up as often as its size deserves (see `_share`), so no rate of learning stalls.
"""

from typing import NamedTuple

import numpy as np

from edge.frames import Image
from edge.geometry import Size
from edge.kernels import kernel, step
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
    prefetch,
    saturating_sum,
    store,
    to_flags,
    to_floats,
    to_shorts,
    where,
)
from edge.segmentation.planes import colour_at

MEANS, VARIANCE, FIELDS = 0, 3 * LANES, 4 * LANES
STREAK, UNREST = 0, LANES
MEAN_BITS, VARIANCE_BITS, ONE = 7, 4, 32767
FARTHEST = 181
STEADY_STREAK, LONGEST_STREAK = 15, 31
"""u min of equation 11, and the most that u's five bits hold. The other three hold k."""
DITHERS = 1 << 13


class Mixture(NamedTuple):
    gaussians: np.ndarray
    weights: np.ndarray
    history: Image

    @classmethod
    def blank(cls, size: Size, gaussians: int) -> "Mixture":
        cells = size.height * padded(size.width) // LANES
        return cls(
            aligned_zeros((gaussians, cells, FIELDS), np.int16),
            aligned_zeros((cells, gaussians * LANES), np.int16),
            aligned_zeros((cells, 2 * LANES), np.uint8),
        )

    def means(self, size: Size, gap: int = 1) -> np.ndarray:
        """Of the first Gaussians, in levels, as `[y, channel, x]`, for every `gap`th pixel."""
        rows, x = self.gaussians[0].reshape(size.height, -1)[::gap], np.arange(0, size.width, gap)
        places = x // LANES * FIELDS + x % LANES + LANES * np.arange(3)[:, None]
        return rows.take(places, axis=1) * np.float32(1 / (1 << MEAN_BITS))


class Shape(NamedTuple):
    """The settings that shape a mixture, in its units."""

    reach: int
    """d², in 512ths."""
    background_share: int
    min_variance: int
    shot_noise: int
    """What 512 levels of luma would add to the least variance."""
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


@step
def level_at(gaussians: np.ndarray, k: int, cell: int, channel: int) -> Lanes:
    """One channel of a mean, in whole levels."""
    return load(gaussians, (k, cell, MEANS + channel * LANES)) + (1 << MEAN_BITS - 1) >> MEAN_BITS


@step
def known_level(gaussians: np.ndarray, planes: Image, y: int, channel: int, x: int) -> int:
    """The background at one place of the planes."""
    cell = np.uint64(y * (planes.shape[2] // LANES) + (x >> 5))
    return gaussians[0, cell, MEANS + channel * LANES + (x & 31)] >> MEAN_BITS


@step
def mean_at(gaussians: np.ndarray, k: int, cell: int) -> tuple[Lanes, Lanes, Lanes]:
    return (
        level_at(gaussians, k, cell, 0),
        level_at(gaussians, k, cell, 1),
        level_at(gaussians, k, cell, 2),
    )


@step
def squared_distance(colour: tuple, mean: tuple) -> Lanes:
    a = least(abs(colour[0] - mean[0]), FARTHEST)
    b = least(abs(colour[1] - mean[1]), FARTHEST)
    c = least(abs(colour[2] - mean[2]), FARTHEST)
    return saturating_sum(saturating_sum(a * a, b * b), c * c)


@step
def match_limit(gaussians: np.ndarray, k: int, cell: int, shape: Shape) -> Lanes:
    """Equation 4: (d σ)², which a matching colour's squared distance is under."""
    variance = most(load(gaussians, (k, cell, VARIANCE)), shape.min_variance)
    return least(high_product(variance, shape.reach), 4094) + 1 << 3


@step
def _share(amount: Lanes, rate: Lanes, dither: int) -> Lanes:
    """amount × rate, rounded up or down so that it is right on average."""
    fraction = amount * rate >> 2 & 2 * DITHERS - 1
    half = high_product(amount, rate)
    # Doubled by a plain shift, LLVM would widen the whole product to 32 bits.
    return saturating_sum(half, half) + (fraction + dither >> 13)


@step
def _move(
    gaussians: np.ndarray, k: int, cell: int, colour: tuple, distance: Lanes,
    mean_rho: Lanes, variance_rho: Lanes, shape: Shape, dither: int,
) -> None:  # fmt: skip
    """Equations 6 and 7, and the cap on σ of section 3.3."""
    for channel in range(3):
        at = (k, cell, MEANS + channel * LANES)
        mean = load(gaussians, at)
        store(gaussians, at, mean + _share((colour[channel] << MEAN_BITS) - mean, mean_rho, dither))
    variance = load(gaussians, (k, cell, VARIANCE))
    # The distance is to the mean as it was, and (1 − ρ) of it is left.
    left = ONE - variance_rho
    spread = (
        high_product(least(distance, 2047) << VARIANCE_BITS, high_product(left, left) << 1) << 1
    )
    variance += _share(spread - variance, variance_rho, dither)
    shot_noise = high_product(load(gaussians, (k, cell, MEANS)), shape.shot_noise)
    variance = most(variance, saturating_sum(shot_noise, shape.min_variance))
    store(gaussians, (k, cell, VARIANCE), least(variance, shape.max_variance))


@step
def _put(
    mixture: Mixture, k: int, cell: int, which: Lanes, colour: tuple, variance: int, weight: Lanes
) -> None:
    gaussians, weights, _ = mixture
    for channel in range(3):
        _store_where(which, gaussians, (k, cell, channel * LANES), colour[channel] << MEAN_BITS)
    _store_where(which, gaussians, (k, cell, VARIANCE), variance)
    _store_where(which, weights, (cell, k * LANES), weight)


@step
def _store_where(which: Lanes, array: np.ndarray, at: tuple, values: Lanes) -> None:
    store(array, at, where(which, values, load(array, at)))


@step
def _swap_where(which: Lanes, array: np.ndarray, one: tuple, other: tuple) -> None:
    first, second = load(array, one), load(array, other)
    store(array, one, where(which, second, first))
    store(array, other, where(which, first, second))


@step
def _replace_last(
    mixture: Mixture, cell: int, which: Lanes, colour: tuple, alpha: Lanes, shape: Shape
) -> None:
    """A colour that nothing matches takes the place of the least reliable Gaussian."""
    gaussians, weights, _ = mixture
    _put(mixture, len(gaussians) - 1, cell, which, colour, shape.first_variance, alpha)
    total = to_floats(every(0))
    for k in range(len(gaussians)):
        total += to_floats(load(weights, (cell, k * LANES)))
    scale = ONE / (total + 0.01)
    for k in range(len(gaussians)):
        weight = load(weights, (cell, k * LANES))
        rescaled = to_shorts(to_floats(weight) * scale + 0.5)
        store(weights, (cell, k * LANES), where(which, rescaled, weight))


@step
def _rank(mixture: Mixture, cell: int, matched: Lanes) -> Lanes:
    """Restore the order by ω/σ, and give the matched Gaussian's new place."""
    gaussians, weights, _ = mixture
    for k in range(len(gaussians) - 1, 0, -1):
        lower = to_floats(load(weights, (cell, k * LANES)))
        upper = to_floats(load(weights, (cell, (k - 1) * LANES)))
        lower = lower * lower * to_floats(load(gaussians, (k - 1, cell, VARIANCE)))
        upper = upper * upper * to_floats(load(gaussians, (k, cell, VARIANCE)))
        swap = lower > upper
        if any_of(swap):
            for field in range(0, FIELDS, LANES):
                _swap_where(swap, gaussians, (k, cell, field), (k - 1, cell, field))
            _swap_where(swap, weights, (cell, k * LANES), (cell, (k - 1) * LANES))
            moved = where(matched == k, k - 1, where(matched == k - 1, k, matched))
            matched = where(swap, moved, matched)
    return matched


@step
def _first_match(gaussians: np.ndarray, cell: int, colour: tuple, shape: Shape) -> tuple:
    """The most reliable Gaussian that matches, or K, and the squared distance to it."""
    none = len(gaussians)
    matched, distance = every(none), every(0)
    for k in range(none):
        gap = squared_distance(colour, mean_at(gaussians, k, cell))
        hit = (matched == none) & (gap < match_limit(gaussians, k, cell, shape))
        matched, distance = where(hit, k, matched), where(hit, gap, distance)
        if not any_of(matched == none):
            break
    return matched, distance


@step
def _update(
    mixture: Mixture, k: int, cell: int, colour: tuple, hit: Lanes, distance: Lanes,
    alpha: Lanes, clear: Lanes, shape: Shape, rates: Rates,
) -> None:  # fmt: skip
    """Equations 5 to 8. `clear` pixels match their first Gaussian and are no object's."""
    gaussians, weights, _ = mixture
    weight = load(weights, (cell, k * LANES))
    weight += _share(where(hit, ONE, 0) - weight, alpha, rates.dither)
    store(weights, (cell, k * LANES), weight)
    if any_of(hit):
        # ρ = α/ω. A Gaussian of no weight, under a held object, takes each colour whole.
        least_alpha = most(alpha, 1)
        rho = to_shorts(to_floats(least_alpha) * ONE / to_floats(most(weight, least_alpha)))
        mean_rho = where(hit, most(rho, where(clear, rates.follow, 0)), 0)
        variance_rho = where(hit, most(rho, where(clear, rates.settle, 0)), 0)
        _move(gaussians, k, cell, colour, distance, mean_rho, variance_rho, shape, rates.dither)


@step
def _count_streak(history: Image, cell: int, matched: Lanes, rates: Rates) -> tuple[Lanes, Lanes]:
    """Equations 10 and 11: u and α."""
    before = load(history, (cell, STREAK))
    streak = where(matched == before >> 5, least((before & 31) + 1, LONGEST_STREAK), 0)
    return streak, where(streak > STEADY_STREAK, rates.steady, rates.usual)


@step
def _note_unrest(history: Image, cell: int, evidence: Lanes, alpha: Lanes, dither: int) -> None:
    """Four times the running mean of the evidence that a pixel gives while it keeps changing."""
    unrest = load(history, (cell, UNREST))
    store(
        history,
        (cell, UNREST),
        least(unrest + _share((evidence << 2) - unrest, alpha, dither), 255),
    )


@step
def expect(mixture: Mixture, cell: int) -> None:
    """Start to fetch what any more than a match with the first Gaussian reads first."""
    prefetch(mixture.history, (cell, 0))
    for k in range(3):
        prefetch(mixture.weights, (cell, k * LANES))


@step
def learn_background(
    mixture: Mixture, cell: int, colour: tuple, shape: Shape, rates: Rates
) -> None:
    """`learn` for a cell that matches its first Gaussians throughout, and has no object in it."""
    gaussians, weights, history = mixture
    distance = squared_distance(colour, mean_at(gaussians, 0, cell))
    streak, alpha = _count_streak(history, cell, every(0), rates)
    store(history, (cell, STREAK), streak)
    _note_unrest(history, cell, every(0), alpha, rates.dither)
    everywhere = to_flags(-1)
    _update(mixture, 0, cell, colour, everywhere, distance, alpha, everywhere, shape, rates)
    if any_of(load(weights, (cell, 0)) < ONE):
        for k in range(1, len(gaussians)):
            _update(
                mixture, k, cell, colour, ~everywhere, distance, alpha, everywhere, shape, rates
            )


@step
def learn(
    mixture: Mixture, cell: int, colour: tuple, evidence: Lanes, shaded: Lanes, inside: Lanes,
    beside: Lanes, held: Lanes, shape: Shape, rates: Rates,
) -> None:  # fmt: skip
    """Pixels `inside` an object, and strange ones `beside` it, learn slowly; if `held`, never.

    Elsewhere `shaded` pixels count as a match, so that they follow the light with their neighbours.
    """
    gaussians, _, history = mixture
    none = len(gaussians)
    matched, distance = _first_match(gaussians, cell, colour, shape)
    matched = where(shaded & ~beside, 0, matched)
    strange = matched != 0
    streak, alpha = _count_streak(history, cell, matched, rates)
    alpha = where(inside | strange & beside, rates.guarded, alpha)
    alpha = where(held & (inside | strange), 0, alpha)
    _note_unrest(history, cell, where(streak > 1, 0, evidence), alpha, rates.dither)
    for k in range(none):
        _update(
            mixture,
            k,
            cell,
            colour,
            matched == k,
            distance,
            alpha,
            ~(strange | inside),
            shape,
            rates,
        )
    if any_of(matched == none):
        _replace_last(mixture, cell, matched == none, colour, alpha, shape)
    matched = _rank(mixture, cell, least(matched, none - 1))
    store(history, (cell, STREAK), matched << 5 | streak)


@kernel
def adopt(
    mixture: Mixture, planes: Image, bitmap: np.ndarray, first_variance: int, doubt: int
) -> None:
    """Take this frame as the background of a bitmap's pixels.

    Their old background keeps a weight of `doubt`, and all else that they have seen is forgotten.
    """
    (gaussians, _, history), words = mixture, planes.shape[2] // LANES
    for y in range(len(planes)):
        for word in range(words):
            if not bitmap[y, word]:
                continue
            chosen, cell = to_flags(bitmap[y, word]), y * words + word
            old, new = mean_at(gaussians, 0, cell), colour_at(planes, y, word * LANES)
            for k in range(len(gaussians)):
                colour = old if k == 1 and doubt else new
                weight = ONE - doubt if k == 0 else doubt if k == 1 else 0
                _put(mixture, k, cell, chosen, colour, first_variance, every(weight))
            _store_where(chosen, history, (cell, STREAK), 0)


@kernel
def recolour(gaussians: np.ndarray, light: np.ndarray) -> None:
    """Map every mean through a 3x4 affine matrix."""
    for k in range(len(gaussians)):
        for cell in range(gaussians.shape[1]):
            a = to_floats(load(gaussians, (k, cell, MEANS)))
            b = to_floats(load(gaussians, (k, cell, MEANS + LANES)))
            c = to_floats(load(gaussians, (k, cell, MEANS + 2 * LANES)))
            for channel in range(3):
                row = light[channel]
                mean = a * row[0] + b * row[1] + c * row[2] + row[3] * (1 << MEAN_BITS)
                mean = least(most(to_shorts(mean * 0.125 + 0.5), 0), 255 << MEAN_BITS - 3)
                store(gaussians, (k, cell, MEANS + channel * LANES), mean << 3)
