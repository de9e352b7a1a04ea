"""UTC for messages. Only this comes from the wall clock; durations come from the frames."""

import time
from datetime import datetime, timedelta, timezone

from edge.messages import Message, Span

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
# A frame that seems to have waited longer than this means that the wall clock has jumped.
DELAY_SECONDS = 1.0
EARLIEST = "2026"
MEND = "run `sudo timedatectl set-ntp true`, with a network"


def utc(seconds: float) -> str:
    """Always of one length, so that such times sort as text."""
    return (EPOCH + timedelta(seconds=seconds)).isoformat(timespec="milliseconds")[:-6] + "Z"


def fault() -> str | None:
    if utc(time.time()) < EARLIEST:
        return f"the clock is not set, so times in messages are wrong; {MEND}"
    return None


class FrameClock:
    """Where the source stands, and what time that is."""

    def __init__(self) -> None:
        self.frame, self.seconds = 0, 0.0
        self._origin, self._guessed = time.time(), True

    def advance(self, frame: int, seconds: float) -> None:
        self.frame, self.seconds = frame, seconds
        origin = time.time() - seconds
        if self._guessed or not 0 <= origin - self._origin <= DELAY_SECONDS:
            self._origin, self._guessed = origin, False

    def stamp(self, message: Message) -> None:
        message.time = utc(self._origin + message.seconds)
        if isinstance(message, Span):
            message.start_time = utc(self._origin + message.start_seconds)
            message.end_time = utc(self._origin + message.end_seconds)
