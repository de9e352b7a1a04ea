"""Baum-Welch with detectors as the states' output models (FBW §2.2)."""

from typing import NamedTuple

import numpy as np

from edge.detection.hmm import IMPOSSIBLE, forward_backward
from edge.manifest import MOST_STEPS, Hmm
from edge.progress import progress
from edge.training.background import Samples, negatives
from edge.training.learner import Columns, Detectors, Lesson
from edge.training.placing import Placed
from edge.training.recipe import Recipe
from edge.training.take import Indices, Take

FEWEST_SAMPLES, MOST_SAMPLES = 10, 40
"""Frames of one example that the detectors learn from."""
LABEL_SAMPLES = 2000
"""Of all a label's examples, as far as those limits allow."""
MOST_COPIES = 6
SHORTER, LONGER = 0.7, 1.5
"""How far an event's length may fall outside the examples'."""


class Alignment(NamedTuple):
    """Where one example stands in its label's HMM."""

    branch: int
    gamma: np.ndarray
    """Steps × states."""


class Course(NamedTuple):
    """What there is to learn from, on one kind of track."""

    takes: list[Take]
    examples: list[list[Placed]]
    """For each label."""
    quiet: list[Indices]
    """For each take, the rows in which nothing happens."""
    columns: Columns


class Learned(NamedTuple):
    detectors: Detectors
    hmms: list[Hmm]
    lesson: Lesson
    samples: Samples
    """Where the lesson's samples came from."""


def learn(course: Course, learner: type[Detectors], recipe: Recipe) -> Learned:
    alignments = [_equal_states(examples, course.columns) for examples in course.examples]
    learned = _maximise(course, alignments, learner, None, recipe)
    for _ in progress(range(recipe.rounds), "Learning"):
        alignments = [
            [
                _align(example, old, hmm, learned.detectors, recipe.states)
                for example, old in zip(examples, aligned, strict=True)
            ]
            for examples, aligned, hmm in zip(
                course.examples, alignments, learned.hmms, strict=True
            )
        ]
        learned = _maximise(course, alignments, learner, learned.detectors, recipe)
    return learned


def _maximise(
    course: Course,
    alignments: list[list[Alignment]],
    learner: type[Detectors],
    start: Detectors | None,
    recipe: Recipe,
) -> Learned:
    """The M step."""
    samples, lesson = _lesson(course, alignments, negatives(course.takes, course.quiet, start))
    detectors = learner(course.columns, lesson, start)
    hmms = [
        _reestimate(label, aligned, course.columns, detectors.neutral, recipe)
        for label, aligned in enumerate(alignments)
    ]
    return Learned(detectors, hmms, lesson, samples)


def _equal_states(examples: list[Placed], columns: Columns) -> list[Alignment]:
    gammas = []
    for example in examples:
        steps = len(example.sightings)
        shares = np.eye(columns.states).repeat(steps, axis=0)
        gammas.append(shares.reshape(steps, columns.states, columns.states).mean(axis=1))
    facing = _facing(examples, gammas, columns) if columns.branches == 2 else [0] * len(examples)
    return list(map(Alignment, facing, gammas))


def _facing(examples: list[Placed], gammas: list[np.ndarray], columns: Columns) -> list[int]:
    """Splits the examples by the main way in which they differ from their mirror images."""
    lopsided = []
    for example, gamma in zip(examples, gammas, strict=True):
        poses = gamma[example.sightings >= 0].T @ example.take.features(example.rows)[:, 0]
        difference = (poses - poses[:, columns.layout.mirror()]).ravel()
        lopsided.append(difference / (np.linalg.norm(difference) + 1))
    sides = np.linalg.svd(np.stack(lopsided), full_matrices=False)[0][:, 0]
    return (sides * sides[0] < 0).astype(int).tolist()


def _align(
    example: Placed, old: Alignment, hmm: Hmm, detectors: Detectors, states: int
) -> Alignment:
    """The E step."""
    seen = detectors.outputs(example.take.features(example.rows))
    outputs = np.full((len(example.sightings), seen.shape[1]), detectors.neutral)
    outputs[example.sightings >= 0] = seen
    posteriors = [
        forward_backward(outputs[:, branch], np.array(hmm.stay)) for branch in hmm.branches
    ]
    branch = int(np.argmax([posterior.log_likelihood for posterior in posteriors]))
    if posteriors[branch].log_likelihood <= IMPOSSIBLE:
        return old
    return Alignment(
        branch, posteriors[branch].gamma @ np.eye(states)[np.array(hmm.branches[0]) % states]
    )


def _reestimate(
    label: int, alignments: list[Alignment], columns: Columns, neutral: float, recipe: Recipe
) -> Hmm:
    """The M step for the transitions.

    Every path leaves a state exactly once, so Σ ξ(i, i + 1) is 1 and Σ ξ(i, i) is Σ γ(i) − 1.
    A row of copies of a state lasts a time that peaks around its mean: an explicit duration.
    """
    lengths = np.array([len(alignment.gamma) for alignment in alignments])
    durations = np.mean([alignment.gamma.sum(axis=0) for alignment in alignments], axis=0)
    briefest = durations * SHORTER * lengths.min() / lengths.mean()
    copies = briefest.round().clip(1, MOST_COPIES if recipe.durations else 1).astype(int)
    stay = (1 - copies / durations).clip(0.05).repeat(copies)
    branches = [
        columns.of(label, branch).repeat(copies).tolist() for branch in range(columns.branches)
    ]
    if recipe.lengths:
        return Hmm(stay.tolist(), branches, *recipe.lengths, neutral, damping=0.0)
    longest = min(max(round(LONGER * lengths.max()), 2 * len(stay)), MOST_STEPS)
    shortest = min(max(round(SHORTER * lengths.min()), 1), longest)
    damping = float(min(np.median(lengths), longest))
    return Hmm(stay.tolist(), branches, shortest, longest, neutral, damping)


def _lesson(
    course: Course, alignments: list[list[Alignment]], quiet: Samples
) -> tuple[Samples, Lesson]:
    parts, gammas = [quiet], [np.zeros((len(quiet.row), course.columns.total), np.float32)]
    index_of = {take.video: at for at, take in enumerate(course.takes)}
    for label, (examples, aligned) in enumerate(zip(course.examples, alignments, strict=True)):
        samples_each = np.clip(LABEL_SAMPLES // len(examples), FEWEST_SAMPLES, MOST_SAMPLES)
        for example, (branch, gamma) in zip(examples, aligned, strict=True):
            rows = example.rows
            steps = np.unique(np.linspace(0, len(rows) - 1, samples_each).round().astype(int))
            weights = np.zeros((len(steps), course.columns.total), np.float32)
            weights[:, course.columns.of(label, branch)] = gamma[example.sightings >= 0][steps]
            for view in range(example.take.shape[1]):
                place = np.broadcast_arrays(
                    index_of[example.take.video], rows[steps], view, np.float32(0)
                )
                parts.append(Samples(*place))
                gammas.append(weights)
    samples = Samples(*map(np.concatenate, zip(*parts, strict=True)))
    features = np.empty((len(samples.row), *course.columns.layout.shape), np.uint8)
    for at, take in enumerate(course.takes):
        for chunk in take.chunks(np.flatnonzero(samples.take == at)):
            features[chunk] = take.features(samples.row[chunk], samples.view[chunk])
    return samples, Lesson(features, np.concatenate(gammas), samples.weight)
