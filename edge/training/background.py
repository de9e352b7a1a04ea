"""The frames in which nothing happens, and the search among them for hard negatives."""

from typing import NamedTuple

import numpy as np

from edge.geometry import Box
from edge.manifest import Kind
from edge.training.learner import Detectors
from edge.training.placing import Placed
from edge.training.take import Indices, Take

UNSURE_SHARE = 0.1
"""Labels are a few frames off, so this much of an example's length on each side is left out."""
SAME_SUBJECT = 0.4
"""An object's track that overlaps the subject's this much shows the event too."""
HARD, RANDOM = 2000, 2000
"""How many negatives of each sort a lesson has."""


class Samples(NamedTuple):
    """Places in the takes' features, and how many frames each stands for."""

    take: Indices
    row: Indices
    view: Indices
    weight: np.ndarray

    def only(self, chosen: Indices) -> "Samples":
        return Samples(*(field[chosen] for field in self))


def quiet_rows(
    take: Take, kind: Kind, placed: list[Placed], unknown: list[tuple[int, int]]
) -> Indices:
    """`unknown` are stretches of frames in which anything may happen."""
    busy = ~take.of_kind(kind)
    for first, last in unknown:
        busy[take.sightings_in(take.moments_within(first, last))] = True
    for each in placed:
        margin = round(UNSURE_SHARE * len(each.moments))
        near = take.sightings_in(range(each.moments.start - margin, each.moments.stop + margin))
        busy[near[np.isin(take.sightings["track"][near], _showing(each))]] = True
    return np.unique(take.sightings["row"][~busy])


def _showing(placed: Placed) -> list[int]:
    """The subject's track, and those that double it or take over from it."""
    if placed.kind == "region":
        return [placed.track]
    sightings = placed.take.sightings[placed.take.sightings_in(placed.moments)]
    boxes = {
        track: Box(*sightings["box"][sightings["track"] == track].mean(axis=0))
        for track in np.unique(sightings["track"]).tolist()
    }
    return [
        track for track, box in boxes.items() if box.overlap(boxes[placed.track]) > SAME_SUBJECT
    ]


def negatives(takes: list[Take], quiet: list[Indices], detectors: Detectors | None) -> Samples:
    """The frames that the detectors like best, and a random sample of the rest."""
    places, hardness = [np.empty((3, 0), np.intp)], [np.empty(0)]
    for at, (take, rows) in enumerate(zip(takes, quiet, strict=True)):
        for chunk in take.chunks(rows):
            for view in range(take.shape[1]):
                places.append(np.stack(np.broadcast_arrays(at, chunk, view)))
                if detectors:
                    hardness.append(detectors.outputs(take.features(chunk, view)).max(axis=1))
    take, row, view = np.hstack(places)
    hard = np.argsort(-np.concatenate(hardness), kind="stable")[:HARD]
    rest = np.setdiff1d(np.arange(len(row)), hard)
    picked = np.random.default_rng(0).permutation(rest)[: HARD + RANDOM - len(hard)]
    weight = np.ones(len(row), np.float32)
    weight[picked] = len(rest) / max(len(picked), 1)
    return Samples(take, row, view, weight).only(np.sort(np.concatenate([hard, picked])))
