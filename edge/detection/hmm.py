"""Bi-diagonal HMMs with a forced end state (FBW §2.1, §3.2).

Outputs b are steps × states. State i stays with `stay[i]`, and otherwise moves on; the last one
moves on to the end state, which must follow the last step.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.kernels import kernel, step

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

IMPOSSIBLE = -1e9
"""The log likelihood of what cannot happen. Not infinity, which fast arithmetic may not hold."""


class Posterior(NamedTuple):
    log_likelihood: float
    gamma: Floats
    """γ: steps × states."""


def forward_backward(outputs: NDArray[np.floating], stay: Floats) -> Posterior:
    outputs = np.ascontiguousarray(outputs, np.float64)
    alpha, beta = np.zeros_like(outputs), np.zeros_like(outputs)
    log_likelihood = _fill_alpha_and_beta(outputs, stay, alpha, beta)
    gamma = alpha * beta
    total = gamma.sum(axis=1, keepdims=True)
    if log_likelihood <= IMPOSSIBLE or not total.all():
        return Posterior(IMPOSSIBLE, np.zeros_like(gamma))
    return Posterior(log_likelihood, gamma / total)


class Chains(NamedTuple):
    """Every branch of every label's HMM, packed for `fit_intervals`."""

    bounds: Integers
    """Chain c has the states from bounds[c] up to bounds[c + 1]."""
    detectors: Integers
    stay: Floats
    shortest: Integers
    longest: Integers
    neutral: Floats
    damping: Floats


@kernel
def fit_intervals(
    history: NDArray[np.float32],
    bounds: Integers,
    detectors: Integers,
    stay: Floats,
    shortest: Integers,
    longest: Integers,
    neutral: Floats,
    damping: Floats,
    stride: int,
    beta: Floats,
    fits: Floats,
) -> None:
    """Scores every interval that ends with the history, in one backward pass for each chain.

    fits[chain, length] becomes the log likelihood a step, against a neutral output's.
    """
    fits[:] = IMPOSSIBLE
    for chain in range(len(bounds) - 1):
        first, last = bounds[chain], bounds[chain + 1]
        beta[first:last] = 0
        beta[last] = 1
        log_scale, log_neutral = 0.0, math.log(neutral[chain])
        for length in range(1, min(longest[chain], len(history)) + 1):
            outputs, total = history[len(history) - length], 0.0
            for state in range(first, last):
                onward = stay[state] * beta[state] + (1 - stay[state]) * beta[state + 1]
                beta[state] = outputs[detectors[state]] * onward
                total += beta[state]
            beta[last] = 0
            if total < 1e-50:
                log_scale += _rescale(beta[first:last])
            if length >= shortest[chain] and length % stride == 0 and beta[first] > 0:
                evidence = math.log(beta[first]) + log_scale - length * log_neutral
                fits[chain, length] = evidence / (length + damping[chain])


@kernel
def _fill_alpha_and_beta(outputs: Floats, stay: Floats, alpha: Floats, beta: Floats) -> float:
    steps, states = outputs.shape
    alpha[0, 0], beta[-1, -1] = outputs[0, 0], 1
    log_scale = _rescale(alpha[0])
    for t in range(1, steps):
        for i in range(states):
            arriving = alpha[t - 1, i - 1] * (1 - stay[i - 1]) if i else 0.0
            alpha[t, i] = (alpha[t - 1, i] * stay[i] + arriving) * outputs[t, i]
        log_scale += _rescale(alpha[t])
    for t in range(steps - 2, -1, -1):
        for i in range(states):
            beta[t, i] = stay[i] * outputs[t + 1, i] * beta[t + 1, i]
            if i + 1 < states:
                beta[t, i] += (1 - stay[i]) * outputs[t + 1, i + 1] * beta[t + 1, i + 1]
        _rescale(beta[t])
    ending = alpha[-1, -1] * (1 - stay[-1])
    return math.log(ending) + log_scale if ending > 0 else IMPOSSIBLE


@step
def _rescale(values: Floats) -> float:
    """Makes them sum to 1, against underflow, and gives the log of the factor taken out."""
    total = 1e-300
    for value in values:
        total += value
    for at in range(len(values)):
        values[at] /= total
    return math.log(total)
