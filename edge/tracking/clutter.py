"""Rain, snow, an insect or a shaking camera: many short tracks, of which one may travel by luck."""

from collections import deque

from edge.tracking.subject import Subject

MEMORY_SECONDS = 3.0
# Clutter casts doubt on subjects of up to this many times its area. Specks clump, so reach further.
ENDED_REACH = 2.5
SPECK_REACH = 6.0
# A body fills this share of its box, and a few flakes in a row do not.
BODY_FILL = 0.2


class Clutter:
    def __init__(self) -> None:
        self.specks: list[float] = []
        """The areas of this frame's smallest blobs."""
        self._ended: deque[tuple[float, float]] = deque(maxlen=32)

    def add(self, subject: Subject) -> None:
        """Note a subject that ended unconfirmed."""
        self._ended.append((subject.seen, subject.area))

    def is_ruled_out(self, subject: Subject, seconds: float) -> bool:
        """Whether the subject has travelled for `seconds`, and longer among clutter like it."""
        area, now = subject.area, subject.seen
        if area < BODY_FILL * subject.box.area:
            return False
        recent = [size for time, size in self._ended if now - time < MEMORY_SECONDS]
        doubt = sum(area < ENDED_REACH * size for size in recent)
        doubt += sum(area < SPECK_REACH * size for size in self.specks)
        return subject.movement.has_travelled(area, max(doubt / 2, 1) * seconds, now)
