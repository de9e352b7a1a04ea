"""The paper's detectors: deformable part models, latent SVMs with a γ-weighted loss (§3.1)."""

import copy
import warnings
from typing import NamedTuple

import joblib
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from edge.detection.features import FINE_GRID
from edge.settings.detector import ORIENTATIONS
from edge.training.graph import Graph
from edge.training.learner import Columns, Detectors, Floats, Lesson

PARTS, SIDE = 4, 6
"""Parts of a model, and their side in fine cells."""
PLACES = FINE_GRID - SIDE + 1
COST = 0.05
"""The SVM's C."""
NEGATIVES = 600
"""Of each sort, for one state."""
LEAST_GAMMA = 0.01
FIRST_DEFORMATION = (0.0, 0.0, 0.1, 0.1)
LEAST_DEFORMATION = 0.01
"""Of the quadratic terms, so that a part stays near its anchor."""
LEAST_OUTPUT = 1e-3
BATCH = 64


class _Choice(NamedTuple):
    """The latent variables at their best, for each sample and state."""

    score: Floats
    pose: NDArray[np.intp]
    """The pyramid level, mirrored or not."""
    places: NDArray[np.intp]
    """For each part too."""


class PartModels:
    """Roots are trained first. From the second round on, models have parts if features allow."""

    neutral = 1.0

    def __init__(self, columns: Columns, lesson: Lesson, start: Detectors | None) -> None:
        self._columns, self._layout, count = columns, columns.layout, columns.total
        self._roots = np.zeros((count, self._layout.root_length), np.float32)
        self._bias = np.zeros(count, np.float32)
        self._parts = np.zeros((count, 0, ORIENTATIONS * SIDE**2), np.float32)
        self._anchors = np.zeros((count, 0, 2), np.intp)
        self._deformation = np.zeros((count, 0, 4), np.float32)
        if isinstance(start, PartModels):
            vars(self).update(copy.deepcopy(vars(start)))
        else:
            self._fit(lesson)
        if self._layout.settings.fine and not self._parts.size:
            self._add_parts()
        self._fit(lesson)
        scores = self._choose(lesson.features).score
        self._lowest, self._range = scores.min(axis=0), np.ptp(scores, axis=0) + 1e-6

    def outputs(self, features: NDArray[np.uint8]) -> Floats:
        """Scores, normalised by the range that training saw."""
        return ((self._choose(features).score - self._lowest) / self._range).clip(LEAST_OUTPUT, 1)

    def graph(self) -> bytes:
        layout, count, order = self._layout, self._columns.total, self._pose_order()
        graph = Graph(layout.shape)
        poses = graph.add("Gather", graph.add("Flatten", graph.features), order, axis=1)
        poses = graph.add("Reshape", graph.add("Div", poses, 255.0), [-1, layout.length])
        root = graph.add("Slice", poses, [0], [layout.root_length], [1])
        scores = graph.add("Gemm", root, self._roots.T, self._bias)
        if self._parts.size:
            fine = graph.add("Slice", poses, [layout.root_length], [layout.length], [1])
            fine = graph.add("Reshape", fine, [-1, ORIENTATIONS, FINE_GRID, FINE_GRID])
            responses = graph.add("Conv", fine, self._parts.reshape(-1, ORIENTATIONS, SIDE, SIDE))
            responses = graph.add("Reshape", responses, [-1, count, PARTS, PLACES**2])
            placed = graph.add(
                "ReduceMax", graph.add("Sub", responses, self._costs()), axes=[3], keepdims=0
            )
            scores = graph.add("Add", scores, graph.add("ReduceSum", placed, [2], keepdims=0))
        scores = graph.add("Reshape", scores, [-1, len(order), count])
        best = graph.add("ReduceMax", scores, axes=[1], keepdims=0)
        normalised = graph.add("Div", graph.add("Sub", best, self._lowest), self._range)
        return graph.finish(graph.add("Clip", normalised, LEAST_OUTPUT, 1.0), count)

    def _pose_order(self) -> NDArray[np.intp]:
        """Poses × length: where a sample keeps each pose's features, its own window's first."""
        levels = np.arange(np.prod(self._layout.shape)).reshape(self._layout.shape)
        levels = np.roll(levels, -(len(levels) // 2), axis=0)
        return (
            np.vstack([levels, levels[:, self._layout.mirror()]])
            if self._columns.mirrored
            else levels
        )

    def _moves(self) -> Floats:
        """States × parts × places × (dy, dx, dy², dx²)."""
        moves = np.indices((PLACES, PLACES)).reshape(2, -1).T - self._anchors[:, :, None]
        return np.concatenate([moves, moves**2], axis=-1).astype(np.float32)

    def _costs(self) -> Floats:
        return np.einsum("spkd,spd->spk", self._moves(), self._deformation)

    def _patches(self, poses: np.ndarray) -> np.ndarray:
        """... × rows × columns × orientations × side × side."""
        return np.moveaxis(
            sliding_window_view(self._layout.fine(poses), (SIDE, SIDE), axis=(-2, -1)), -5, -3
        )

    def _choose(self, features: NDArray[np.uint8]) -> _Choice:
        batches, order, costs = [], self._pose_order(), self._costs()
        for first in range(0, len(features), BATCH):
            batch = features[first : first + BATCH]
            poses = batch.reshape(len(batch), -1)[:, order].astype(np.float32) / 255
            scores = poses[..., : self._layout.root_length] @ self._roots.T + self._bias
            places = np.zeros((*scores.shape, 0), np.intp)
            if self._parts.size:
                filters = self._parts.reshape(-1, self._parts.shape[-1])
                patches = self._patches(poses).reshape(-1, PLACES**2, filters.shape[1])
                responses = (filters @ patches.swapaxes(1, 2)).reshape(
                    *scores.shape[:2], *costs.shape
                ) - costs
                places = responses.argmax(axis=-1)
                scores += responses.max(axis=-1).sum(axis=-1)
            pose = scores.argmax(axis=1)
            batches.append(
                (
                    scores.max(axis=1),
                    pose,
                    np.take_along_axis(places, pose[:, None, :, None], 1)[:, 0],
                )
            )
        return _Choice(*map(np.concatenate, zip(*batches, strict=True)))

    def _fit(self, lesson: Lesson) -> None:
        """With the latent variables fixed at their best, each state's model is a linear SVM."""
        choice = self._choose(lesson.features)
        states = np.flatnonzero((lesson.gamma > LEAST_GAMMA).any(axis=0)).tolist()
        jobs = (joblib.delayed(weighted_svm)(*self._problem(lesson, choice, s)) for s in states)
        for state, (weights, bias) in zip(states, joblib.Parallel(-1)(jobs), strict=True):
            self._adopt(state, weights, bias)

    def _problem(
        self, lesson: Lesson, choice: _Choice, state: int
    ) -> tuple[Floats, np.ndarray, np.ndarray]:
        """Positives, hard negatives, and random ones so that what is easy stays so."""
        label_of, random = self._columns.label_of, np.random.default_rng(state)
        rivals = self._columns.rivals[label_of[state]][label_of]
        others = np.flatnonzero((lesson.background > 0) | lesson.gamma[:, rivals].any(axis=1))
        others = random.permutation(others)
        hard = others[np.argsort(-choice.score[others, state], kind="stable")[:NEGATIVES]]
        positives = np.flatnonzero(lesson.gamma[:, state] > LEAST_GAMMA)
        samples = np.concatenate([positives, hard, others[:NEGATIVES]])
        pose, positive = choice.pose[samples, state], np.arange(len(samples)) < len(positives)
        pose[-len(hard) :] = random.integers(len(self._pose_order()), size=len(hard))
        vectors = self._vectors(
            lesson.features[samples], state, pose, choice.places[samples, state]
        )
        return vectors, positive, np.where(positive, lesson.gamma[samples, state], 1)

    def _vectors(
        self, features: np.ndarray, state: int, pose: np.ndarray, places: np.ndarray
    ) -> Floats:
        """Φ: root features, each part's features where it was placed, and the moves, negated."""
        flat, samples = features.reshape(len(features), -1), np.arange(len(features))[:, None]
        poses = flat[samples, self._pose_order()[pose]].astype(np.float32) / 255
        pieces = [poses[:, : self._layout.root_length]]
        if self._parts.size:
            pieces.append(self._patches(poses)[samples, places // PLACES, places % PLACES])
            pieces.append(-self._moves()[state, np.arange(PARTS), places])
        return np.hstack([piece.reshape(len(features), -1) for piece in pieces])

    def _adopt(self, state: int, weights: np.ndarray, bias: float) -> None:
        root, parts, deformation = np.split(
            weights, np.cumsum([self._roots.shape[1], self._parts[state].size])
        )
        self._roots[state], self._bias[state] = root, bias
        self._parts[state] = parts.reshape(self._parts[state].shape)
        least = [-np.inf, -np.inf, LEAST_DEFORMATION, LEAST_DEFORMATION]
        self._deformation[state] = np.maximum(deformation.reshape(-1, 4), least)

    def _add_parts(self) -> None:
        """Each part starts as the doubled root, where that has most positive weight left."""
        count = self._columns.total
        doubled = (
            self._layout.root(self._roots)[:, :ORIENTATIONS].repeat(2, axis=2).repeat(2, axis=3)
        )
        self._parts = np.zeros((count, PARTS, ORIENTATIONS * SIDE**2), np.float32)
        self._anchors = np.zeros((count, PARTS, 2), np.intp)
        self._deformation = np.tile(np.array(FIRST_DEFORMATION, np.float32), (count, PARTS, 1))
        for state, root in enumerate(doubled):
            energy = (root.clip(0) ** 2).sum(axis=0)
            for part in range(PARTS):
                top, left = divmod(
                    int(sliding_window_view(energy, (SIDE, SIDE)).sum(axis=(2, 3)).argmax()), PLACES
                )
                area = np.s_[..., top : top + SIDE, left : left + SIDE]
                self._anchors[state, part], self._parts[state, part] = (
                    (top, left),
                    root[area].ravel() / 4,
                )
                energy[area] = 0


def weighted_svm(
    vectors: Floats, positive: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, float]:
    """Minimises ½|w|² + C Σ γ max(0, 1 − y w·x), and gives w and the bias."""
    centre = vectors.mean(axis=0)
    svm = LinearSVC(loss="hinge", C=COST, tol=1e-2, intercept_scaling=10, random_state=0, dual=True)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        svm.fit(vectors - centre, positive, weights)
    return svm.coef_[0], float(svm.intercept_[0] - centre @ svm.coef_[0])
