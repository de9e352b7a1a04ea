"""Moving tracks to `motion` messages: one when anything starts to move, one when all is still."""

from typing import Literal

from edge.frames import Frame
from edge.geometry import Box, enclose
from edge.messages import Motion
from edge.tracking.zones import Zones

# A pause shorter than this does not end the motion.
QUIET_SECONDS = 3.0


class MotionReporter:
    def __init__(self) -> None:
        self._start: tuple[int, float] | None = None
        self._end = (0, 0.0)
        self._extent: list[Box] = []
        self._zones: dict[str, None] = {}

    def update(self, frame: Frame, moving: list[Box], zones: Zones) -> list[Motion]:
        if not moving:
            return self.flush(frame) if frame.time - self._end[1] >= QUIET_SECONDS else []
        self._end = frame.number, frame.time
        self._extent = [enclose([*self._extent, frame.to_source(enclose(moving))])]
        self._zones |= dict.fromkeys(zones.visited(moving, frame.picture.size))
        if self._start:
            return []
        self._start = self._end
        return [self._message("start", self._start, frame)]

    def flush(self, frame: Frame) -> list[Motion]:
        ended = [self._message("end", self._start, frame)] if self._start else []
        self._start, self._extent, self._zones = None, [], {}
        return ended

    def _message(
        self, phase: Literal["start", "end"], start: tuple[int, float], frame: Frame
    ) -> Motion:
        return Motion(
            frame=frame.number,
            seconds=frame.time,
            phase=phase,
            start_frame=start[0],
            start_seconds=start[1],
            end_frame=self._end[0],
            end_seconds=self._end[1],
            box=self._extent[0].rounded(),
            zones=list(self._zones),
        )
