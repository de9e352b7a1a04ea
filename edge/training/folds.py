"""Cross-validation: every frame is scored by detectors that did not learn from it."""

from collections import Counter
from collections.abc import Hashable
from pathlib import Path

import numpy as np

from edge.progress import progress
from edge.training.em import Course, Learned
from edge.training.learner import Detectors
from edge.training.placing import Placed
from edge.training.take import Indices, Take

FOLDS = 4


def deal(takes: list[Take], placed: list[Placed], subjects: dict[Path, str]) -> list[Indices]:
    """For each take, the fold of each row.

    A subject stays in one fold. Other video is cut between the examples.
    """
    by_subject = len({subjects.get(each.take.video) for each in placed}) > 1
    pieces: dict[Hashable, list[tuple[int, range]]] = {}
    held: dict[Hashable, Counter[str]] = {}
    for at, take in enumerate(takes):
        subject = subjects.get(take.video) if by_subject else None
        for moments, labels in _cut(take, [each for each in placed if each.take is take]):
            pieces.setdefault(subject or (at, moments.start), []).append((at, moments))
            held.setdefault(subject or (at, moments.start), Counter()).update(labels)
    loads: list[Counter[str]] = [Counter() for _ in range(FOLDS)]
    folds = [np.zeros(take.shape[0], np.intp) for take in takes]
    for key, parts in pieces.items():
        counts = held[key] or Counter([""])
        fold = min(
            range(FOLDS), key=lambda f: (sum(loads[f][name] for name in counts), loads[f].total())
        )
        loads[fold] += counts
        for at, moments in parts:
            folds[at][takes[at].sightings["row"][takes[at].sightings_in(moments)]] = fold
    return folds


def _cut(take: Take, placed: list[Placed]) -> list[tuple[range, list[str]]]:
    """Pieces that split no example, each with the labels in it."""
    pieces: list[tuple[range, list[str]]] = []
    labels: list[str] = []
    start = busy_until = 0
    for each in sorted(placed, key=lambda each: each.moments.start):
        if labels and each.moments.start >= busy_until:
            pieces.append((range(start, start := (busy_until + each.moments.start) // 2), labels))
            labels = []
        labels.append(each.example.label)
        busy_until = max(busy_until, each.moments.stop)
    return [*pieces, (range(start, len(take.moments)), labels)]


def held_out_detectors(course: Course, learned: Learned, folds: list[Indices]) -> list[Detectors]:
    """For each fold, detectors fitted afresh to the other folds' part of the last lesson."""
    firsts = np.cumsum([0] + [len(fold) for fold in folds])
    fold_of = np.concatenate(folds)[firsts[learned.samples.take] + learned.samples.row]
    learner = type(learned.detectors)
    return [
        learner(course.columns, learned.lesson.only(fold_of != fold), None)
        for fold in progress(range(FOLDS), "Learning without each fold")
    ]
