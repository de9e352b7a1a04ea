"""Frames and tracks to steps and features: the same for the trainer and the device."""

from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

from edge.detection.cells import largest_change
from edge.detection.crops import Pyramid
from edge.detection.features import Describer, Features, Instant, window_of
from edge.frames import Frame, Image
from edge.geometry import Box, Track
from edge.settings.detector import GRID, FeatureSettings

MOTION_SECONDS = 2 / 15
"""Motion is measured over about this long."""
OUTLINE_SECONDS = 2 / 3
"""A box is compared with the one this long before, which tells a fall from lying down."""
STILL_LEVELS = 3.0
"""A window none of whose cells changed by more grey levels than this is not described again."""
MOST_MISSED_STEPS = 32


class Moment(NamedTuple):
    number: int
    time: float
    steps: int
    """At the bundle's rate, since the last frame. More than one where frames are missing."""


@dataclass
class _Watched:
    boxes: deque[Box]
    """For each of the last steps."""
    crop: Image | None = None
    """From when it last changed."""
    changed: float = 0.0
    settled: bool = False
    """Whether its last features hold no movement any more."""


class Observer:
    def __init__(self, settings: FeatureSettings, rate: float) -> None:
        self._describer = Describer(settings)
        self._rate, self._origin, self._step = rate, 0.0, 0
        self._recent: deque[Pyramid] = deque(maxlen=max(1, round(MOTION_SECONDS * rate)) + 1)
        self._outline_steps = max(1, round(OUTLINE_SECONDS * rate))
        self._watched: dict[str, _Watched] = {}

    def advance(self, frame: Frame, tracks: list[Track], mask: Image | None) -> Moment:
        if not self._recent:
            self._origin = frame.time
        steps = max(1, round((frame.time - self._origin) * self._rate) + 1 - self._step)
        self._step += steps
        steps = min(steps, MOST_MISSED_STEPS)
        self._recent.append(Pyramid(frame.picture.y, frame.time))
        self._watched = {track.id: self._follow(track, steps) for track in tracks}
        if tracks:
            self._instant = self._latest(mask)
        return Moment(frame.number, frame.time, steps)

    def has_changed(self, track: Track) -> bool:
        """Whether the track needs describing again, which the caller then does."""
        (now, before, *_), watched = self._instant, self._watched[track.id]
        crop = now.crop(window_of(track), GRID)
        if watched.crop is None or largest_change(crop, watched.crop) > STILL_LEVELS:
            watched.crop, watched.changed, watched.settled = crop, now.time, False
            return True
        if watched.settled:
            return False
        oldest = now.time - OUTLINE_SECONDS if track.kind == "object" else before.time
        watched.settled = oldest >= watched.changed
        return True

    def describe(self, track: Track, window: Box | None = None) -> Features:
        earlier = self._watched[track.id].boxes[0]
        return self._describer.describe(track, earlier, window or window_of(track), self._instant)

    def _follow(self, track: Track, steps: int) -> _Watched:
        watched = self._watched.get(track.id) or _Watched(deque(maxlen=self._outline_steps + 1))
        watched.boxes.extend([track.box] * steps)
        return watched

    def _latest(self, mask: Image | None) -> Instant:
        *earlier, now = self._recent
        before = min(earlier or [now], key=lambda past: abs(now.time - past.time - MOTION_SECONDS))
        haste = MOTION_SECONDS / max(now.time - before.time, MOTION_SECONDS / 4)
        return Instant(now, before, haste, None if mask is None else Pyramid(mask, now.time))
