"""A video file played as if it were a camera, but never dropping a frame."""

import time
from os import PathLike

from edge.video.capture import Capture
from edge.video.file import VideoFile

# A longer step between timestamps is a break in the recording, and is not waited out.
LONGEST_PAUSE_SECONDS = 10.0


class Playback:
    fault = None
    dropped = 0

    def __init__(self, path: str | PathLike[str], speed: float = 1.0) -> None:
        """A `speed` of 0 gives frames as fast as they are read."""
        self._captures = iter(VideoFile(path))
        self._speed = speed
        self._next: Capture | None = None
        self._seconds, self._due = 0.0, 0.0

    def read(self, timeout: float) -> Capture | None:
        if self._next is None:
            self._next = next(self._captures, None)
            if self._next is None:
                raise EOFError
            step = min(max(self._next.time - self._seconds, 0), LONGEST_PAUSE_SECONDS)
            self._due = (self._due or time.monotonic()) + (self._speed and step / self._speed)
            self._seconds = self._next.time
        wait = self._due - time.monotonic()
        if wait > 0:
            time.sleep(min(wait, timeout))
        if wait > timeout:
            return None
        capture, self._next = self._next, None
        return capture

    def close(self) -> None:
        self._captures.close()  # type: ignore[attr-defined]
