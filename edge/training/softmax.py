"""The default detectors: root filters that compete in one softmax with "no event"."""

import math
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
from numpy.typing import NDArray
from scipy.linalg import block_diag
from scipy.optimize import minimize
from scipy.special import softmax

from edge.training.graph import Graph
from edge.training.learner import Columns, Detectors, Floats, Lesson

# A frame's log odds are clipped: a hidden frame must not sink an event, nor a freak make one.
LEAST_LOG_ODDS, MOST_LOG_ODDS = -6.0, 4.0
PENALTY = 1e-3
"""On the squares of the weights."""
FEWEST_ITERATIONS, ITERATIONS_A_LABEL = 20, 4
"""Of L-BFGS. Stopping early generalises as well as converging, but many labels need longer."""
BIAS_INPUT = 5
"""The constant that a bias multiplies, so that it learns as fast as the weights."""
BLOCK = 1024
"""Samples that a thread takes at a time. Fixed, so that any number of cores gives one result."""
SIBLING_WEIGHT = math.exp(-4)
TINY = 1e-30


class SoftmaxRoots:
    neutral = math.exp(-MOST_LOG_ODDS)

    def __init__(self, columns: Columns, lesson: Lesson, start: Detectors | None) -> None:
        self._columns, self._mirror = columns, columns.layout.mirror()
        self._roots, self._rivals = _roots(columns), _rivals(columns)
        features, targets = lesson.features[:, 0] / np.float32(255), self._targets(lesson)
        centre = features.mean(axis=0)
        if columns.mirrored:
            centre = (centre + centre[self._mirror]) / 2
        features -= centre
        shape = features.shape[1] + 1, columns.labels * columns.states + 1
        first = np.random.default_rng(0).normal(0, 0.01, shape)
        iterations = FEWEST_ITERATIONS + ITERATIONS_A_LABEL * min(columns.labels, 15)
        with ThreadPoolExecutor(joblib.cpu_count()) as cores:
            found = minimize(
                self._loss,
                (start._free if isinstance(start, SoftmaxRoots) else first).ravel(),
                (features, targets, cores),
                "L-BFGS-B",
                jac=True,
                options={"maxiter": iterations},
            )
        self._free: np.ndarray = found.x.reshape(shape)
        weights, bias = self._tied(self._free)
        self._weights, self._bias = weights / 255, bias - centre @ weights

    def outputs(self, features: NDArray[np.uint8]) -> Floats:
        """A state's odds against "no event" and the rival labels, scaled to end at 1."""
        chances = softmax(features[:, 0].astype(np.float32) @ self._weights + self._bias, axis=1)
        odds = chances @ self._roots[:, :-1] / (chances @ self._rivals + TINY)
        return (odds * self.neutral).clip(math.exp(LEAST_LOG_ODDS) * self.neutral, 1)

    def graph(self) -> bytes:
        graph, count = Graph(self._columns.layout.shape), self._columns.total
        logits = graph.add("Gemm", graph.add("Flatten", graph.features), self._weights, self._bias)
        chances = graph.add("Softmax", logits)
        against = graph.add("Gemm", chances, self._rivals / self.neutral, [TINY / self.neutral])
        odds = graph.add("Div", graph.add("MatMul", chances, self._roots[:, :-1]), against)
        least = math.exp(LEAST_LOG_ODDS) * self.neutral
        return graph.finish(graph.add("Clip", odds, least, 1.0), count)

    def _targets(self, lesson: Lesson) -> Floats:
        """Samples × (columns + 1), weighted so that "no event" counts as each label does."""
        columns = self._columns
        totals = lesson.gamma.sum(axis=0).reshape(columns.branches, -1).sum(axis=0)
        gamma = lesson.gamma / np.tile(totals + TINY, columns.branches) / columns.states
        background = lesson.background / (lesson.background.sum() + TINY)
        return np.column_stack([gamma, background])

    def _tied(self, free: np.ndarray) -> tuple[Floats, Floats]:
        """Weights and biases of every column, and then of the "no event" filters."""
        free = free.astype(np.float32)
        if self._columns.branches == 2:
            mirrored = free[np.append(self._mirror, -1)]
            free = np.hstack([free[:, :-1], mirrored[:, :-1], free[:, -1:], mirrored[:, -1:]])
        return free[:-1], BIAS_INPUT * free[-1]

    def _loss(
        self, flat: np.ndarray, features: Floats, targets: Floats, cores: ThreadPoolExecutor
    ) -> tuple[float, np.ndarray]:
        """The γ-weighted cross entropy, and its gradient."""
        free, count = flat.reshape(features.shape[1] + 1, -1), self._columns.total
        weights, bias = self._tied(free)
        blocks = (slice(first, first + BLOCK) for first in range(0, len(features), BLOCK))
        losses = cores.map(
            lambda at: _cross_entropy(weights, bias, self._roots, features[at], targets[at]), blocks
        )
        loss, slope = 0.0, np.zeros((len(free), len(bias)))
        for block_loss, block_slope in losses:
            loss, slope = loss + block_loss, slope + block_slope
        if self._columns.branches == 2:
            plain, mirrored = np.r_[: count // 2, -2], np.r_[count // 2 : count, -1]
            slope = slope[:, plain] + slope[np.append(self._mirror, -1)][:, mirrored]
        slope[:-1] += PENALTY * free[:-1]
        return loss + PENALTY / 2 * np.sum(free[:-1] ** 2), slope.ravel()


def _roots(columns: Columns) -> Floats:
    """Filters × (columns + 1): whose chances add up to each state's, and last to "no event"'s."""
    chains = np.arange(columns.total) // columns.states
    shared = np.equal.outer(chains, chains) & np.isin(columns.label_of, columns.cyclic)
    own = shared | np.eye(columns.total, dtype=bool)
    return block_diag(own, np.ones((columns.branches, 1))).astype(np.float32)


def _rivals(columns: Columns) -> Floats:
    """Filters × columns: how much each filter's chance counts against each state."""
    labels, states = columns.label_of, np.arange(columns.total) % columns.states
    # A little of the label's other states, or one still pose could pass for all of them.
    siblings = np.equal.outer(labels, labels) & np.not_equal.outer(states, states)
    others = columns.rivals[labels][:, labels] + SIBLING_WEIGHT * siblings
    return np.vstack([others, np.ones((columns.branches, columns.total))]).astype(np.float32)


def _cross_entropy(
    weights: Floats, bias: Floats, roots: Floats, features: Floats, targets: Floats
) -> tuple[float, Floats]:
    chances = softmax(features @ weights + bias, axis=1) + TINY
    given = chances @ roots
    loss = -np.sum(targets * np.log(given), dtype=float)
    errors = chances * (targets.sum(axis=1, keepdims=True) - (targets / given) @ roots.T)
    errors[np.abs(errors) < 1e-15] = 0  # Subnormal numbers multiply slowly.
    return loss, np.vstack([(errors.T @ features).T, BIAS_INPUT * errors.sum(axis=0)])
