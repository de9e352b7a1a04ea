"""Tracks in, events and region states out."""

from collections.abc import Callable
from itertools import compress

import numpy as np

from edge.bundle import Bundle
from edge.detection.bearing import Bearing
from edge.detection.decider import Decider, Sighting, event_of
from edge.detection.features import Features, Layout
from edge.detection.intervals import Candidate, Outputs
from edge.detection.observer import Moment, Observer
from edge.detection.scorer import Scorer
from edge.detection.states import RegionState
from edge.errors import EdgeError
from edge.frames import Frame, Image
from edge.geometry import Size, Track
from edge.manifest import Kind
from edge.messages import Event, State
from edge.settings.site import Site


class Detector:
    def __init__(self, bundle: Bundle, site: Site) -> None:
        self._manifest = bundle.manifest
        learned = {label.name: label.threshold for label in bundle.manifest.labels}
        self.thresholds = {
            name: site.min_scores.get(name, least) for name, least in learned.items()
        }
        self.on_decided: Callable[[Candidate], None] = lambda candidate: None
        """Is given the interval behind each event."""
        self._scorers = {kind: _checked_scorer(bundle, kind) for kind in bundle.graphs}
        self._outputs: dict[str, Outputs] = {}
        self._states: dict[str, RegionState] = {}
        self._bearing, self._moment = Bearing(), Moment(0, 0.0, 0)
        self._start_again()

    @property
    def scores(self) -> dict[str, dict[str, float]]:
        """For each track, each label's score now."""
        return {track: timeline.scores for track, timeline in self._decider.timelines.items()}

    def update(self, frame: Frame, tracks: list[Track], mask: Image | None) -> list[Event | State]:
        scored = self._worth_scoring(frame, tracks)
        self._moment = self._observer.advance(frame, scored, mask)
        self._outputs = {t.id: self._outputs[t.id] for t in scored if t.id in self._outputs}
        for kind, scorer in self._scorers.items():
            changed = [t for t in scored if t.kind == kind and self._observer.has_changed(t)]
            if changed:
                features = [self._describe(track) for track in changed]
                self._outputs.update(
                    zip((t.id for t in changed), scorer.score(features), strict=True)
                )
        sightings = [
            Sighting(track._replace(box=frame.to_source(track.box)), self._outputs[track.id])
            for track in scored
        ]
        decided = self._decider.update(self._moment, sightings)
        return [*self._events(decided), *self._new_states(tracks, frame.picture.size, decided)]

    def flush(self) -> list[Event]:
        events = self._events(self._decider.flush())
        self._start_again()
        return events

    def lose_view(self, frame: Frame) -> list[State]:
        """What was pending is dropped: it may be the camera that moved."""
        if self._outputs:
            self._start_again()
        self._bearing.disturb()
        self._moment = Moment(frame.number, frame.time, 0)
        return self._messages([(name, state.lose_view()) for name, state in self._states.items()])

    def _start_again(self) -> None:
        manifest, rate = self._manifest, self._manifest.vision.analysis.rate
        self._observer = Observer(manifest.features, rate)
        self._decider = Decider(manifest.labels, self.thresholds, manifest.search, rate)
        self._outputs = {}

    def _worth_scoring(self, frame: Frame, tracks: list[Track]) -> list[Track]:
        objects, regions = (
            [track for track in tracks if track.kind == kind and kind in self._scorers]
            for kind in ("object", "region")
        )
        if not regions:
            return objects
        return [
            *objects,
            *compress(regions, self._bearing.fitting(frame, [r.box for r in regions])),
        ]

    def _describe(self, track: Track) -> Features:
        features = self._observer.describe(track)
        if track.kind == "region" and self._manifest.looks:
            if track.id not in self._states:
                self._states[track.id] = RegionState(track.id, self._manifest.looks)
            self._states[track.id].see(features, self._moment.time)
        return features

    def _events(self, decided: list[Candidate]) -> list[Event]:
        for candidate in decided:
            self.on_decided(candidate)
        return [event_of(candidate, self._moment) for candidate in decided]

    def _new_states(self, tracks: list[Track], size: Size, decided: list[Candidate]) -> list[State]:
        if not self._states:
            return []
        time, objects = self._moment.time, [each.box for each in tracks if each.kind == "object"]
        changes = [
            (each.id, self._states[each.id].update(time, each.box, objects, size))
            for each in tracks
            if each.kind == "region" and each.id in self._outputs
        ]
        changes += [
            (each.track, self._states[each.track].after_event(each.label.name))
            for each in decided
            if each.track in self._states and each.passes
        ]
        return self._messages(changes)

    def _messages(self, changes: list[tuple[str, str | None]]) -> list[State]:
        number, time, _ = self._moment
        return [
            State(frame=number, seconds=time, track=name, state=state)
            for name, state in changes
            if state
        ]


def _checked_scorer(bundle: Bundle, kind: Kind) -> Scorer:
    """The kernels check no bounds, so the graph must give every output that the HMMs name."""
    hmms = [label.hmm for label in bundle.manifest.labels if label.kind == kind]
    needed = 1 + max(max(branch) for hmm in hmms for branch in hmm.branches)
    try:
        scorer = Scorer(bundle.graphs[kind])
        outputs = scorer.score([np.zeros(Layout(bundle.manifest.features).shape, np.uint8)])
    except Exception as error:  # ONNX Runtime's errors share no other base.
        cause = str(error).splitlines()[0]
        raise EdgeError(f"{bundle.name}: {kind}.onnx does not run ({cause})") from error
    if outputs.shape != (1, needed):
        raise EdgeError(f"{bundle.name}: {kind}.onnx does not give the manifest's {needed} outputs")
    return scorer
