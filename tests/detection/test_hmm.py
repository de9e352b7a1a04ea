import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.detection.hmm import IMPOSSIBLE, Chains, fit_intervals, forward_backward


def paths(outputs, stay):
    """Every path from the first state to the end state, with its chance, by the definition."""
    steps, states = outputs.shape
    for moves in itertools.combinations(range(1, steps), states - 1):
        path = [sum(move <= t for move in moves) for t in range(steps)]
        chance = math.prod(outputs[t, state] for t, state in enumerate(path))
        for here, after in itertools.pairwise([*path, states]):
            chance *= stay[here] if here == after else 1 - stay[here]
        yield path, chance


def fits_of(outputs, stay, *, neutral=1.0, damping=0.0, stride=1):
    steps, states = outputs.shape
    arrays = [0, states], range(states), stay, [1], [steps], [neutral], [damping]
    fits = np.empty((1, steps + 1))
    chains = Chains(*map(np.array, arrays))
    fit_intervals(outputs.astype(np.float32), *chains, stride, np.zeros(states + 1), fits)
    return fits[0]


def test_a_worked_example():
    # Path 0 0 1: 0.9 × 0.6 × 0.5 × 0.4 × 0.8 × 0.3 = 0.02592
    # Path 0 1 1: 0.9 × 0.4 × 0.4 × 0.7 × 0.8 × 0.3 = 0.024192
    outputs = np.array([[0.9, 0.1], [0.5, 0.4], [0.2, 0.8]])
    log_likelihood, gamma = forward_backward(outputs, np.array([0.6, 0.7]))
    assert math.exp(log_likelihood) == pytest.approx(0.050112)
    assert gamma == pytest.approx(np.array([[1, 0], [15 / 29, 14 / 29], [0, 1]]))


@given(st.integers(0, 999), st.integers(1, 5), st.integers(0, 4))
def test_forward_backward_sums_over_all_paths(seed, states, spare):
    random = np.random.default_rng(seed)
    outputs, stay = (
        random.uniform(0.01, 1, (states + spare, states)),
        random.uniform(0.1, 0.9, states),
    )
    likelihood = sum(chance for _, chance in paths(outputs, stay))
    gamma = sum(chance * np.eye(states)[path] for path, chance in paths(outputs, stay)) / likelihood
    posterior = forward_backward(outputs, stay)
    assert posterior.log_likelihood == pytest.approx(math.log(likelihood))
    assert posterior.gamma == pytest.approx(gamma)


@given(st.integers(0, 999))
def test_one_backward_pass_scores_every_interval_that_ends_now(seed):
    random = np.random.default_rng(seed)
    outputs, stay = random.uniform(0.001, 1, (60, 5)), random.uniform(0.1, 0.9, 5)
    fits = fits_of(outputs, stay, neutral=0.1, damping=7.0)
    for length in (5, 17, 60):
        evidence = forward_backward(outputs[-length:], stay).log_likelihood - length * math.log(0.1)
        assert fits[length] == pytest.approx(evidence / (length + 7), abs=1e-5)


def test_too_few_steps_to_reach_the_end_state_are_impossible():
    outputs, stay = np.ones((4, 5)), np.full(5, 0.5)
    assert forward_backward(outputs, stay).log_likelihood == IMPOSSIBLE
    assert (fits_of(outputs, stay) == IMPOSSIBLE).all()


def test_half_an_event_fits_worse_than_a_whole_one():
    whole, stay = np.eye(5).repeat(4, axis=0).clip(0.01), np.full(5, 0.75)
    assert fits_of(whole[:10], stay)[10] < fits_of(whole, stay)[20] - 0.5


def test_a_minute_of_poor_outputs_does_not_underflow():
    outputs, stay = np.full((900, 5), 1e-4), np.full(5, 0.99)
    expected = math.log(math.comb(899, 4) * 0.99**895 * 0.01**5) + 900 * math.log(1e-4)
    assert forward_backward(outputs, stay).log_likelihood == pytest.approx(expected)
    assert fits_of(outputs, stay)[900] == pytest.approx(expected / 900)
