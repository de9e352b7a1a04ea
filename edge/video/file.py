"""Reading a video file."""

from collections.abc import Iterator
from functools import cached_property
from os import PathLike
from pathlib import Path

import av
from av.container import InputContainer

from edge.errors import EdgeError
from edge.geometry import Size
from edge.video.capture import Capture

ASSUMED_RATE = 25.0
MOST_PIXELS = 8192 * 4320
# A header may promise this much more than whole files hold.
MISSING_SECONDS = 1.0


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
            self.length = stream.frames or round(self.seconds * self.rate)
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
            container = av.open(str(self.path.absolute()))
        except av.FFmpegError as error:
            cause = f"not a video, or cut short ({error.strerror})"
            raise EdgeError(f"{self.path}: {cause}") from error
        streams = container.streams.video
        if not streams or streams[0].width * streams[0].height > MOST_PIXELS:
            cause = "frames are larger than 8192x4320" if streams else "holds no video"
            container.close()
            raise EdgeError(f"{self.path}: {cause}")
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


def _promised_seconds(container: InputContainer) -> float:
    stream = container.streams.video[0]
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    # The container's duration is its longest stream's, and sound may outlast the picture.
    return (container.duration or 0) / av.time_base if len(container.streams) == 1 else 0.0
