"""Reading a video file."""

import re
from collections.abc import Iterator
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from edge.errors import EdgeError
from edge.geometry import Size
from edge.video.capture import Capture

ASSUMED_RATE = 25.0
MOST_PIXELS = 8192 * 4320
# A header may promise this much more than whole files hold.
MISSING_SECONDS = 1.0
# What an AVI's header says when it was written before the length was known.
UNKNOWN_LENGTH = 2**30
ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}
"""For `av.open`. Python 3.10 gets a PyAV that otherwise refuses a title that is not UTF-8."""


class VideoFile:
    """Iterating gives every frame in presentation order, timed from the first."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        with self.open() as container:
            stream = container.streams.video[0]
            self.rate = float(stream.average_rate or stream.guessed_rate or ASSUMED_RATE)
            """Frames a second, on average."""
            self.seconds = _promised_seconds(container)
            """By the header; 0 when it does not say."""
            self.length = stream.frames % UNKNOWN_LENGTH or round(self.seconds * self.rate)
            """Frames, by the header; 0 when it does not say."""

    @cached_property
    def size(self) -> Size:
        """When upright. Only a frame tells its rotation."""
        return next(iter(self)).size

    def open(self) -> InputContainer:
        if not self.path.is_file():
            cause = "is a folder, not a video" if self.path.is_dir() else "no such video"
            raise EdgeError(f"{self.path}: {cause}")
        try:
            # Absolute, so that FFmpeg cannot take a name with a colon for a network address.
            container = av.open(str(self.path.absolute()), **ANY_TAGS)
        except av.FFmpegError as error:
            cause = f"not a video, or cut short ({error.strerror})"
            raise EdgeError(f"{self.path}: {cause}") from error
        if refusal := _refusal(container):
            container.close()
            raise EdgeError(f"{self.path}: {refusal}")
        return container

    def __iter__(self) -> Iterator[Capture]:
        number, time, origin, shown_for = -1, 0.0, None, 0.0
        with self.open() as container:
            try:
                for number, pixels in enumerate(container.decode(video=0)):
                    stamp = number / self.rate if pixels.time is None else pixels.time
                    origin = stamp if origin is None else origin
                    time = stamp - origin
                    shown_for = float((pixels.duration or 0) * (pixels.time_base or 0))
                    yield Capture(number, time, pixels, round(pixels.rotation / 90) % 4)
            except av.FFmpegError as error:
                cause = f"damaged or cut short after frame {max(number, 0)} ({error.strerror})"
                raise EdgeError(f"{self.path}: {cause}") from error
        if origin is None:
            raise EdgeError(f"{self.path}: holds no frames")
        end = time + max(origin, 0) + max(shown_for, 1 / self.rate)
        if end + MISSING_SECONDS < self.seconds:
            cause = f"cut short after frame {number}, at {time:.1f} s of {self.seconds:.1f} s"
            raise EdgeError(f"{self.path}: {cause}")


def _refusal(container: InputContainer) -> str | None:
    # FFmpeg would play a text file, as a terminal shows it.
    if not container.streams.video or container.format.name == "tty":
        return "holds no video"
    if (decoder := container.streams.video[0].codec_context) is None:
        return "its codec is unknown; convert it to H.264"
    if decoder.width * decoder.height > MOST_PIXELS:
        return "frames are larger than 8192x4320"
    return None


def _promised_seconds(container: InputContainer) -> float:
    stream, whole = container.streams.video[0], (container.duration or 0) / av.time_base
    # FFmpeg shortens an AVI's duration to what is left of the file, but not its count of ticks.
    ticks = stream.frames % UNKNOWN_LENGTH if container.format.name == "avi" else stream.duration
    if ticks and stream.time_base:
        return float(ticks * stream.time_base)
    # Sound may outlast the picture, whose own length Matroska keeps in a tag.
    if tag := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", "")):
        return min(3600 * float(tag[1]) + 60 * float(tag[2]) + float(tag[3]), whole)
    return whole if len(container.streams) == 1 and container.format.name != "avi" else 0.0
