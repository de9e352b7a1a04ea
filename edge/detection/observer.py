"""Frames and tracks to steps and features: the same for the trainer and the device."""

from collections import deque
from typing import NamedTuple

from edge.detection.cells import largest_change
from edge.detection.features import Describer, Features, Pyramid, window_of
from edge.frames import Frame, Image
from edge.geometry import Box, Track
from edge.settings.detector import GRID, FeatureSettings

MOTION_SECONDS = 2 / 15
"""Motion is measured over about this long."""
STILL_LEVELS = 3.0
"""A window none of whose cells changed by more grey levels than this is not described again."""
MOST_MISSED_STEPS = 32


class Moment(NamedTuple):
    number: int
    time: float
    steps: int
    """At the bundle's rate, since the last frame. More than one where frames are missing."""


class _Described(NamedTuple):
    crop: Image
    time: float
    settled: bool
    """Whether the features hold no motion any more."""


class Observer:
    def __init__(self, settings: FeatureSettings, rate: float) -> None:
        self._describer = Describer(settings)
        self._rate, self._origin, self._step = rate, 0.0, 0
        self._recent: deque[Pyramid] = deque(maxlen=max(1, round(MOTION_SECONDS * rate)) + 1)
        self._described: dict[str, _Described] = {}

    def advance(self, frame: Frame, tracks: list[Track]) -> Moment:
        if not self._recent:
            self._origin = frame.time
        steps = max(1, round((frame.time - self._origin) * self._rate) + 1 - self._step)
        self._step += steps
        self._recent.append(Pyramid(frame.picture.y, frame.time, tracks))
        known = self._described
        self._described = {track.id: known[track.id] for track in tracks if track.id in known}
        return Moment(frame.number, frame.time, min(steps, MOST_MISSED_STEPS))

    def has_changed(self, track: Track) -> bool:
        """Whether the track needs describing again, which the caller then does."""
        now = self._recent[-1]
        crop, last = now.crop(window_of(track), GRID), self._described.get(track.id)
        if last is None or largest_change(crop, last.crop) > STILL_LEVELS:
            self._described[track.id] = _Described(crop, now.time, settled=False)
            return True
        if last.settled:
            return False
        self._described[track.id] = last._replace(settled=self._before().time >= last.time)
        return True

    def describe(self, track: Track, window: Box | None = None) -> Features:
        now, before = self._recent[-1], self._before()
        haste = MOTION_SECONDS / max(now.time - before.time, MOTION_SECONDS / 4)
        return self._describer.describe(track, window or window_of(track), now, before, haste)

    def _before(self) -> Pyramid:
        *earlier, now = self._recent
        return min(earlier or [now], key=lambda past: abs(now.time - past.time - MOTION_SECONDS))
