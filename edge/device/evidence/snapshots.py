"""Choosing and drawing the picture of a message."""

from collections import deque

from edge.frames import Frame
from edge.geometry import Box, Track
from edge.messages import Event, Motion
from edge.render.jpeg import jpeg
from edge.render.tracks import draw_tracks

EVERY_SECONDS = 0.6
KEPT = 6


class Album:
    """A few recent frames: by the time an event is decided, its subject may have left."""

    def __init__(self) -> None:
        self._frames: deque[Frame] = deque(maxlen=KEPT)

    def add(self, frame: Frame) -> None:
        frames = self._frames
        # The newest is always there, and the rest are spread out.
        if len(frames) > 1 and 0 <= frames[-1].time - frames[-2].time < EVERY_SECONDS:
            frames.pop()
        frames.append(frame)

    def best_for(self, span: Event | Motion) -> Frame | None:
        # Late enough to show the outcome, and early enough to show who did it.
        moment = (span.start_seconds + 2 * span.end_seconds) / 3
        return min(self._frames, key=lambda frame: abs(frame.time - moment), default=None)


def snapshot(frame: Frame, span: Event | Motion) -> bytes:
    image = frame.picture.bgr()
    if isinstance(span, Motion):
        draw_tracks(image, [Track("motion", Box(*span.box))], frame.source_size)
    elif span.boxes:
        _, *box = min(span.boxes, key=lambda row: abs(row[0] - frame.number))
        captions = {span.label: f"{span.label} {span.score:.2f}"}
        draw_tracks(image, [Track(span.label, Box(*box))], frame.source_size, captions)
    return jpeg(image)
