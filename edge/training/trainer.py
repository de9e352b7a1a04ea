"""Labelled video in, a bundle out."""

import logging
from collections.abc import Sequence
from itertools import combinations
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from threadpoolctl import threadpool_limits

from edge.bundle import Bundle
from edge.detection.decider import Decider
from edge.detection.features import Layout
from edge.detection.intervals import score_of
from edge.errors import EdgeError
from edge.manifest import FORMAT, Kind, Label, Manifest
from edge.progress import progress
from edge.tables.boxes import read_boxes
from edge.tables.problems import Problems
from edge.tables.regions import read_regions
from edge.training import advice, folds
from edge.training.background import quiet_rows
from edge.training.cache import fingerprint, takes_of
from edge.training.calibration import calibrate
from edge.training.em import Course, learn
from edge.training.footage import plan, require_examples
from edge.training.labels import Example, Labels, read_labels, regions_beside
from edge.training.learner import Columns, Detectors
from edge.training.matching import Interval, intervals_of, outside, seconds_outside
from edge.training.order import has_order
from edge.training.pairs import Pair, learn_looks
from edge.training.parts import PartModels
from edge.training.placing import Placed, confirmed_if_clip, place
from edge.training.recipe import Recipe, recipe_named
from edge.training.rehearsal import rehearse
from edge.training.softmax import SoftmaxRoots
from edge.training.take import Indices, Take

log = logging.getLogger(__name__)

File = str | PathLike[str]
LEAST_FIT = {SoftmaxRoots: -1.0, PartModels: -3.0}
"""No threshold lies under this, so worse intervals need not be listed."""


class Outcome(NamedTuple):
    bundle: Bundle
    found: list[Interval]
    """By detectors that had not learned from the frames they scored."""
    truth: list[Interval]
    seconds: float
    advice: list[str]


def train(
    labels: File,
    *,
    boxes: File | None = None,
    regions: File | None = None,
    pairs: Sequence[Pair] = (),
    preset: str = "default",
) -> Bundle:
    """Learns every label in the file. `pairs` names the labels that undo each other."""
    outcome = train_and_validate(Path(labels), boxes, regions, list(pairs), recipe_named(preset))
    for line in outcome.advice:
        log.warning("%s", line)
    return outcome.bundle


def train_and_validate(
    source: Path, boxes: File | None, regions: File | None, pairs: list[Pair], recipe: Recipe
) -> Outcome:
    problems = Problems()
    labels = read_labels(source, problems)
    given = read_boxes(boxes) if boxes else labels.boxes
    regions = regions or (None if given else regions_beside(source, labels))
    viewings = plan(labels, given, read_regions(regions) if regions else None, recipe, problems)
    names = sorted({example.label for example in labels.examples})
    require_examples(labels.examples, names, source)
    if strangers := sorted({name for pair in pairs for name in pair} - set(names)):
        raise EdgeError(f'{source}: has no label "{strangers[0]}", which a pair names')
    takes = [confirmed_if_clip(take, labels.examples) for take in takes_of(viewings)]
    placed, unplaced = place(labels.examples, takes, Layout(recipe.features))
    for example in unplaced:
        log.warning(
            "%s: left out: nothing was followed through this %s", example.place, example.label
        )
    require_examples([each.example for each in placed], names, source, " with a track")

    first = viewings[placed[0].take.video]
    study = _Study(labels, takes, placed, unplaced, recipe, first.vision.analysis.rate)
    # The learners share out their work themselves: BLAS's threads spin when a core is busy.
    with threadpool_limits(1):
        learned = {kind: study.learn(kind) for kind in sorted({each.kind for each in placed})}
    on_regions = [each.take.video for each in placed if each.kind == "region"]
    manifest = Manifest(
        FORMAT,
        first.vision,
        recipe.features,
        recipe.search,
        [label for each in learned.values() for label in each.labels],
        viewings[on_regions[-1]].regions if on_regions else {},
        learn_looks(placed, pairs, labels.ignored),
        sorted(map(fingerprint, labels.videos)),
    )
    bundle = Bundle(manifest, {kind: each.detectors.graph() for kind, each in learned.items()})
    found = [interval for each in learned.values() for interval in each.found]
    seconds = seconds_outside(labels.ignored)
    return Outcome(
        bundle, found, intervals_of(labels.examples), seconds, advice.about(manifest, placed, pairs)
    )


class _Learned(NamedTuple):
    labels: list[Label]
    detectors: Detectors
    found: list[Interval]


class _Study(NamedTuple):
    labels: Labels
    takes: list[Take]
    placed: list[Placed]
    unplaced: list[Example]
    recipe: Recipe
    rate: float

    def learn(self, kind: Kind) -> _Learned:
        placed = [each for each in self.placed if each.kind == kind]
        names = sorted({each.example.label for each in placed})
        course, learner = self._course(kind, names), PartModels if self.recipe.svm else SoftmaxRoots
        learned = learn(course, learner, self.recipe)
        labels = [
            Label(
                name,
                kind,
                len(examples),
                hmm,
                threshold=0.0,
                companions=[
                    other
                    for other, rival in zip(names, rivals, strict=True)
                    if not rival and other != name
                ],
                repeats=_repeats(examples, self.rate),
            )
            for name, examples, hmm, rivals in zip(
                names, course.examples, learned.hmms, course.columns.rivals, strict=True
            )
        ]
        dealt = folds.deal(self.takes, placed, self.labels.subjects)
        by_fold = folds.held_out_detectors(course, learned, dealt)
        floor = LEAST_FIT[learner]
        held_out = self._rehearse(labels, floor, by_fold, dealt)
        judged = (
            held_out
            if self.recipe.held_out_thresholds
            else self._rehearse(labels, floor, [learned.detectors] * folds.FOLDS, dealt)
        )
        labels = calibrate(labels, judged, intervals_of([each.example for each in placed]), floor)
        named = {label.name: label for label in labels}
        passed = [
            each
            for each in held_out
            if score_of(named[each.label], each.score) >= named[each.label].threshold
        ]
        return _Learned(labels, learned.detectors, passed)

    def _course(self, kind: Kind, names: list[str]) -> Course:
        examples = [[each for each in self.placed if each.example.label == name] for name in names]
        quiet = [
            quiet_rows(
                take,
                kind,
                [each for each in self.placed if each.take is take and each.kind == kind],
                self.labels.ignored[take.video]
                + [
                    (each.start_frame, each.end_frame)
                    for each in self.unplaced
                    if each.video == take.video
                ],
            )
            for take in self.takes
        ]
        if len(names) == 1 and not any(map(len, quiet)):
            raise EdgeError(
                f"{self.labels.videos[0]}: add video in which "
                f'something other than "{names[0]}" goes on'
            )
        branches = 2 if kind == "object" and self.recipe.branches else 1
        layout = Layout(self.recipe.features)
        columns = Columns(
            layout, len(names), self.recipe.states, kind == "object", branches, _rivals(examples)
        )
        if self.recipe.shared_roots:
            cyclic = (at for at, own in enumerate(examples) if not has_order(own, layout))
            columns = columns._replace(cyclic=tuple(cyclic))
        return Course(self.takes, examples, quiet, columns)

    def _rehearse(
        self, labels: list[Label], floor: float, by_fold: list[Detectors], dealt: list[Indices]
    ) -> list[Interval]:
        # With a threshold of 1 every report counts as weak, and hides no better one.
        labels = [replace(label, threshold=1.0) for label in labels]
        least = {label.name: score_of(label, floor) for label in labels}
        found = []
        for take, fold in progress(
            zip(self.takes, dealt, strict=True), "Cross-validating", len(dealt)
        ):
            decider = Decider(labels, least, self.recipe.search, self.rate)
            found += rehearse(take, labels[0].kind, decider, by_fold, fold)
        return outside(found, self.labels.ignored)


def _shared(first: Placed, second: Placed) -> int:
    """The frames that two examples on one track share, or less the gap between them."""
    if first.take is not second.take or first.track != second.track:
        return -(2**31)
    return min(first.moments.stop, second.moments.stop) - max(
        first.moments.start, second.moments.start
    )


def _rivals(examples: list[list[Placed]]) -> np.ndarray:
    rivals = ~np.eye(len(examples), dtype=bool)
    for (i, ours), (j, theirs) in combinations(enumerate(examples), 2):
        together = sum(
            _shared(a, b) > min(len(a.moments), len(b.moments)) / 2 for a in ours for b in theirs
        )
        rivals[i, j] = rivals[j, i] = together < 2
    return rivals


def _repeats(examples: list[Placed], rate: float) -> bool:
    return sum(_shared(a, b) > -0.4 * rate for a, b in combinations(examples, 2)) >= 2
