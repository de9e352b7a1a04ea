"""What the frame loop leaves for the page, while someone is looking."""

import math
import time
from collections import deque
from typing import NamedTuple

from edge.frames import Frame, Image
from edge.geometry import Track
from edge.pipeline import Pipeline

WATCHED_SECONDS = 5.0
"""A request keeps the view alive for this long."""
HISTORY_SECONDS = 30.0
STEP_SECONDS = 0.25


class Moment(NamedTuple):
    frame: Frame
    mask: Image | None
    tracks: list[Track]
    scores: dict[str, dict[str, float]]
    """For each track, each label's."""
    thresholds: dict[str, float]


class View:
    def __init__(self) -> None:
        self.moment: Moment | None = None
        self.history: deque[tuple[int, dict[str, float]]] = deque(
            maxlen=round(HISTORY_SECONDS / STEP_SECONDS)
        )
        """For each step of time, by its number, each label's best score: no peak is lost."""
        self._watched_until = -math.inf

    def watch(self) -> None:
        self._watched_until = time.monotonic() + WATCHED_SECONDS

    def update(self, frame: Frame, pipeline: Pipeline) -> None:
        if time.monotonic() > self._watched_until:
            self.moment = None
            return
        detector, mask = pipeline.detector, pipeline.mask
        scores = {track: dict(each) for track, each in detector.scores.items()} if detector else {}
        step = int(frame.time / STEP_SECONDS)
        if not self.history or self.history[-1][0] != step:
            self.history.append((step, {}))
        peaks = self.history[-1][1]
        for each in scores.values():
            peaks |= {label: max(score, peaks.get(label, 0)) for label, score in each.items()}
        self.moment = Moment(
            frame,
            None if mask is None else mask.copy(),
            list(pipeline.tracks),
            scores,
            dict(detector.thresholds) if detector else {},
        )

    def trace(self, label: str, now: float) -> list[tuple[float, float]]:
        """Seconds ago and score, wherever the label had one."""
        return [
            (round(age, 2), round(float(peaks[label]), 3))
            for step, peaks in self.history.copy()
            if label in peaks and 0 <= (age := now - step * STEP_SECONDS) <= HISTORY_SECONDS
        ]
