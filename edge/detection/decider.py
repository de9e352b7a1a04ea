"""Detector outputs to decided intervals: the same for the trainer and the device."""

from collections.abc import Iterable
from typing import NamedTuple

from edge.detection.intervals import Candidate, Outputs, Search, Timeline
from edge.detection.observer import Moment
from edge.detection.suppression import Suppressor
from edge.geometry import Track
from edge.manifest import Label
from edge.messages import Event
from edge.settings.detector import SearchSettings


class Sighting(NamedTuple):
    track: Track
    """In the source's pixels."""
    outputs: Outputs


class Decider:
    def __init__(
        self,
        labels: list[Label],
        thresholds: dict[str, float],
        settings: SearchSettings,
        rate: float,
    ) -> None:
        self._searches = {
            kind: Search(
                [label for label in labels if label.kind == kind], thresholds, settings, rate
            )
            for kind in {label.kind for label in labels}
        }
        self._suppressor = Suppressor(settings, rate, max(label.hmm.longest for label in labels))
        self.timelines: dict[str, Timeline] = {}
        self._confirmed: set[str] = set()
        self._step = 0

    def update(self, moment: Moment, sightings: list[Sighting]) -> list[Candidate]:
        present = {sighting.track.id for sighting in sightings}
        self._end([track for track in self.timelines if track not in present])
        for track, outputs in sightings:
            if track.id not in self.timelines:
                self.timelines[track.id] = Timeline(
                    track.id, self._searches[track.kind], self._step
                )
            if track.confirmed:
                self._confirmed.add(track.id)
            for _ in range(moment.steps):
                self._offer(track.id, self.timelines[track.id].extend(outputs, moment, track.box))
        self._step += moment.steps
        return self._suppressor.decide(self._step)

    def flush(self) -> list[Candidate]:
        self._end(list(self.timelines))
        return self._suppressor.decide(self._step, flush=True)

    def _end(self, tracks: Iterable[str]) -> None:
        for track in tracks:
            timeline = self.timelines.pop(track)
            if track in self._confirmed:
                self._offer(track, timeline.end())
                self._confirmed.remove(track)

    def _offer(self, track: str, candidates: list[Candidate]) -> None:
        if track in self._confirmed:
            for candidate in candidates:
                self._suppressor.offer(candidate)


def event_of(candidate: Candidate, moment: Moment) -> Event:
    path = candidate.path.tolist()
    # Steps that stand in for missing frames repeat a frame.
    boxes = {int(frame): (round(x), round(y), round(w), round(h)) for frame, _, x, y, w, h in path}
    return Event(
        frame=moment.number,
        seconds=moment.time,
        label=candidate.label.name,
        score=round(candidate.score, 5),
        track=candidate.track,
        start_frame=int(path[0][0]),
        end_frame=int(path[-1][0]),
        start_seconds=path[0][1],
        end_seconds=path[-1][1],
        boxes=[(frame, *box) for frame, box in boxes.items()],
        zones=[],
    )
