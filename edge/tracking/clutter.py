"""Rain, snow, an insect or a shaking camera: many short tracks, of which one may travel by luck."""

from collections import deque

MEMORY_SECONDS = 3.0
# How many times its own area the subjects may have that clutter casts doubt on. Specks clump.
ENDED_REACH = 2.5
SPECK_REACH = 6.0


class Clutter:
    def __init__(self) -> None:
        self.specks: list[float] = []
        """The areas of this frame's smallest blobs."""
        self._ended: deque[tuple[float, float]] = deque(maxlen=32)

    def add(self, area: float, now: float) -> None:
        """Note a subject that ended unconfirmed."""
        self._ended.append((now, area))

    def count_like(self, area: float, now: float) -> int:
        recent = [size for time, size in self._ended if now - time < MEMORY_SECONDS]
        ended = sum(area < ENDED_REACH * size for size in recent)
        return ended + sum(area < SPECK_REACH * size for size in self.specks)
