"""Which clip each message is in, and writing it."""

import time
from pathlib import Path

from edge.device.evidence.store import Store
from edge.frames import Frame
from edge.messages import Span
from edge.video.live.reel import Reel, Take

AFTER_SECONDS = 3.0
LONGEST_SECONDS = 60.0
# An event is known only when it is over, so the reel must hold its whole length too.
LONGEST_EVENT_SECONDS = 30.0
PRE_ROLL_BYTES = 8_000_000
# The quota is claimed this far ahead of a growing clip.
GROWTH_BYTES = 100_000


class Schedule:
    """Decides, in the frame loop. Messages that come close together share a clip."""

    def __init__(self, lead_seconds: float) -> None:
        self._lead_seconds = lead_seconds
        self._until = self._latest = 0.0
        self.take: Take | None = None

    def cover(self, span: Span, new_path: Path) -> Take:
        since = span.start_seconds - self._lead_seconds
        # A clip that is nearly full, or that began after the span did, will not do.
        if not self.take or span.seconds > self._latest or span.start_seconds < self.take.since:
            self.take = Take(new_path, since, time.time() - span.seconds)
            self._latest = span.seconds + LONGEST_SECONDS
        self.prolong(span.seconds)
        return self.take

    def prolong(self, seconds: float) -> None:
        self._until = min(seconds, self._latest) + AFTER_SECONDS

    def advance(self, seconds: float) -> None:
        if seconds > self._until:
            self.take = None


class ClipWriter:
    """Encodes and writes, off the frame loop."""

    def __init__(self, store: Store, rate: float, lead_seconds: float, most_bytes: float) -> None:
        self._store, self._most_bytes = store, most_bytes
        held = int(min(PRE_ROLL_BYTES, most_bytes / 2))
        self._reel = Reel(rate, lead_seconds + LONGEST_EVENT_SECONDS, held)
        self._reserved = 0

    def begin(self, take: Take) -> None:
        self.end()
        self._reserved = self._reel.bytes_since(take.since) + GROWTH_BYTES
        self._store.reserve(self._reserved)
        self._reel.cut(take)

    def add(self, frame: Frame, wanted: bool) -> None:
        if not wanted or self._reel.written_bytes > self._most_bytes:
            self.end()
        self._reel.add(frame)
        take = self._reel.take
        while take and self._reel.written_bytes + GROWTH_BYTES / 2 > self._reserved:
            self._reserved += GROWTH_BYTES
            self._store.reserve(GROWTH_BYTES, spared=take.path)

    def end(self) -> None:
        self._reel.cut(None)
