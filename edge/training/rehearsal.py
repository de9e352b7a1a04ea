"""Deciding events on a take, as the device would have."""

from collections.abc import Iterator

import numpy as np

from edge.detection.decider import Decider, Sighting
from edge.detection.intervals import Candidate
from edge.detection.observer import Moment
from edge.geometry import Box, Track
from edge.manifest import Kind
from edge.training.learner import Detectors
from edge.training.matching import Interval
from edge.training.take import Indices, Take


def rehearse(
    take: Take, kind: Kind, decider: Decider, by_fold: list[Detectors], folds: Indices
) -> list[Interval]:
    """Each interval's `score` is its fit. A row is scored by the detectors of its fold."""
    sightings = take.sightings[take.of_kind(kind)]
    rows, outputs = np.unique(sightings["row"]), np.empty((0, 0), np.float32)
    for fold, detectors in enumerate(by_fold):
        for chunk in take.chunks(rows[folds[rows] == fold]):
            scored = detectors.outputs(take.features(chunk))
            if not outputs.size:
                outputs = np.empty((take.shape[0], scored.shape[1]), np.float32)
            outputs[chunk] = scored
    return [
        Interval(
            take.video,
            won.label.name,
            int(won.path[0, 0]),
            int(won.path[-1, 0]),
            won.track,
            won.fit,
        )
        for won in _decide(take, kind, decider, sightings, outputs)
    ]


def _decide(
    take: Take, kind: Kind, decider: Decider, sightings: np.ndarray, outputs: np.ndarray
) -> Iterator[Candidate]:
    bounds = np.searchsorted(sightings["moment"], np.arange(len(take.moments) + 1))
    for at, (number, time, steps, resumes, _) in enumerate(take.moments.tolist()):
        if resumes:
            yield from decider.flush()
        seen = [
            Sighting(
                Track(take.track_ids[track], Box(*box.tolist()), kind, confirmed=confirmed),
                outputs[row],
            )
            for _, track, box, confirmed, row in sightings[bounds[at] : bounds[at + 1]].tolist()
        ]
        yield from decider.update(Moment(number, time, steps), seen)
    yield from decider.flush()
