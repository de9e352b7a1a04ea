"""Working out which track each label means."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from edge.detection.features import Layout
from edge.geometry import Box
from edge.manifest import Kind
from edge.training.labels import Example
from edge.training.take import Indices, Take

LEAST_COVER = 0.5
"""The share of an example's time in which a track must be there to be its subject."""
PHASES = 3
ORDINARY_STRETCHES = 1500
RIDGE = 0.3
ROUNDS = 6


class Placed(NamedTuple):
    example: Example
    take: Take
    moments: range
    track: int
    sightings: Indices
    """For each step, or -1 where the track was not there."""

    @property
    def kind(self) -> Kind:
        return self.take.track_kinds[self.track]

    @property
    def rows(self) -> Indices:
        """Of the steps in which the track was there."""
        return self.take.sightings["row"][self.sightings[self.sightings >= 0]]


def confirmed_if_clip(take: Take, examples: list[Example]) -> Take:
    """A clip that is all event begins after its subject walked in, which would confirm them."""
    last = take.moments["number"][-1]
    here = (example for example in examples if example.video == take.video)
    if not any(each.start_frame == 0 and each.end_frame >= last for each in here):
        return take
    sightings = take.sightings.copy()
    lasting = np.bincount(sightings["track"]) >= LEAST_COVER * len(take.moments)
    sightings["confirmed"] |= lasting[sightings["track"]]
    return replace(take, sightings=sightings)


def place(
    examples: list[Example], takes: list[Take], layout: Layout
) -> tuple[list[Placed], list[Example]]:
    """The examples that have a track, and those that have none."""
    take_of = {take.video: take for take in takes}
    choices: dict[str, list[list[Placed]]] = defaultdict(list)
    unplaced = []
    for example in examples:
        if tracks := _possible_tracks(example, take_of[example.video]):
            choices[example.label].append(tracks)
        else:
            unplaced.append(example)
    placed = []
    for label, each in choices.items():
        named = [example for example in examples if example.label == label]
        chosen = _choose(named, each, takes, layout)
        # A label is scored on objects or on regions, so its examples follow their majority.
        (kind, _), *others = Counter(one.kind for one in chosen).most_common()
        if others:
            alike = [[one for one in tracks if one.kind == kind] for tracks in each]
            unplaced += [one.example for one, left in zip(chosen, alike, strict=True) if not left]
            chosen = _choose(named, list(filter(None, alike)), takes, layout)
        placed += chosen
    return placed, unplaced


def _choose(
    named: list[Example], choices: list[list[Placed]], takes: list[Take], layout: Layout
) -> list[Placed]:
    if all(len(tracks) == 1 for tracks in choices):
        return [only for (only,) in choices]
    return _most_alike(choices, _ordinary(named, choices, takes), layout)


def _possible_tracks(example: Example, take: Take) -> list[Placed]:
    tracks = _tracks_in(example, take, take.moments_within(example.start_frame, example.end_frame))
    if example.track is not None:
        return [each for each in tracks if take.track_ids[each.track] == example.track]
    # Where the user gave regions and named none, a label may be about one of them or an object.
    if example.point is not None:
        return [each for each in tracks if _is_at(example.point, each)] or tracks
    return tracks


def _tracks_in(example: Example, take: Take, moments: range) -> list[Placed]:
    inside = take.sightings_in(moments)
    sightings, steps = take.sightings[inside], take.moments["steps"][moments.start : moments.stop]
    found = []
    for track in np.unique(sightings["track"][sightings["confirmed"]]).tolist():
        own, at = sightings["track"] == track, np.full(len(moments), -1)
        at[sightings["moment"][own] - moments.start] = inside[own]
        if own.sum() >= LEAST_COVER * len(moments):
            found.append(Placed(example, take, moments, track, at.repeat(steps)))
    return found


def _is_at(point: tuple[float, float], placed: Placed) -> bool:
    first = placed.sightings[placed.sightings >= 0][0]
    box = Box(*placed.take.sightings["box"][first])
    return box.x <= point[0] <= box.x + box.w and box.y <= point[1] <= box.y + box.h


def _ordinary(named: list[Example], choices: list[list[Placed]], takes: list[Take]) -> list[Placed]:
    """Stretches of tracks, as long as the examples, in which the label does not happen."""
    random, found = np.random.default_rng(0), []
    lengths = np.array([len(take.moments) for take in takes])
    for at in random.choice(len(takes), ORDINARY_STRETCHES, p=lengths / lengths.sum()):
        like, take = choices[random.integers(len(choices))][0], takes[at]
        start = int(random.integers(max(1, len(take.moments) - len(like.moments))))
        moments = range(start, min(start + len(like.moments), len(take.moments)))
        first, last = take.moments["number"][[moments[0], moments[-1]]]
        here = (example for example in named if example.video == take.video)
        if not any(each.start_frame <= last and first <= each.end_frame for each in here):
            found += _tracks_in(like.example, take, moments)
        if len(found) >= ORDINARY_STRETCHES:
            break
    return found


def _most_alike(
    choices: list[list[Placed]], ordinary: list[Placed], layout: Layout
) -> list[Placed]:
    """For each example, the track most like the other examples' and least like ordinary ones.

    Each is judged by a ridge regression fitted without its own example, so none can win by being
    memorised.
    """
    candidates, mirror = [each for tracks in choices for each in tracks], layout.mirror()
    outlines = np.stack([_outline(each, mirror) for each in candidates + ordinary])
    outlines -= outlines.mean(axis=0)
    likeness = outlines @ outlines.T
    ridge = RIDGE * np.trace(likeness) / len(likeness) + 1e-6
    inverse = np.linalg.inv(likeness + ridge * np.eye(len(likeness)))[
        : len(candidates), : len(candidates)
    ]
    groups = np.split(np.arange(len(candidates)), np.cumsum([len(each) for each in choices])[:-1])
    belief = np.concatenate([np.full(len(group), 1 / len(group)) for group in groups])
    for _ in range(ROUNDS):
        dual = inverse @ belief
        held_out = [belief[g] - np.linalg.solve(inverse[np.ix_(g, g)], dual[g]) for g in groups]
        spread = np.concatenate(held_out).std() + 1e-9
        belief = np.concatenate([softmax(3 * each / spread) for each in held_out])
    return [candidates[group[belief[group].argmax()]] for group in groups]


def _outline(placed: Placed, mirror: Indices) -> np.ndarray:
    features = placed.take.features(placed.rows)[:, 0].astype(np.float32) / 255
    if placed.kind == "object":
        features = (features + features[:, mirror]) / 2
    phases = np.array_split(features.repeat(PHASES, axis=0), PHASES)
    return np.concatenate([phase.mean(axis=0) for phase in phases])
