"""Finding any frame of a file, by the number that reading it from the start would give."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice

import av
import numpy as np
from av.container import InputContainer
from av.video.frame import PictureType

from edge.errors import EdgeError
from edge.geometry import Size
from edge.video.capture import Capture
from edge.video.file import VideoFile

# More than any codec reorders.
CHECKED_FRAMES = 32


class FrameIndex:
    """A frame is known by its packet's place in the file, because timestamps may lack or repeat.

    Where they are sound they give the order of the frames with no decoding. `decode` is for a file
    whose decoder was seen to drop frames all the same.
    """

    def __init__(self, video: VideoFile, *, decode: bool = False) -> None:
        self.video = video
        try:
            with video.open() as container:
                tick = float(container.streams.video[0].time_base or np.nan)
                listed = [
                    (packet.pts, packet.dts, packet.is_keyframe, packet.is_discard)
                    for packet in _packets(container)
                ]
            self._pts, self._dts, keys, hidden = np.array(listed, float).reshape(-1, 4).T
            order = self._order(hidden > 0, decode)
        except av.FFmpegError as error:
            raise EdgeError(f"{video.path}: damaged or cut short ({error.strerror})") from error
        self._numbers = np.full(len(listed), -1)
        self._numbers[order] = np.arange(len(order))
        self._keys = np.union1d([0], np.flatnonzero(keys))
        self._key_numbers = np.maximum.accumulate(np.append(0, self._numbers[self._keys[1:]]))
        stamps = self._pts[order] * tick
        stamps = np.where(np.isnan(stamps), np.arange(len(order)) / video.rate, stamps)
        self.times: np.ndarray = stamps - stamps[0]
        """Of each frame, in seconds from the first."""
        if (np.diff(self.times) < 0).any():
            self.times = np.arange(len(order)) / video.rate

    def __len__(self) -> int:
        return len(self.times)

    @cached_property
    def size(self) -> Size:
        """When upright."""
        return next(self.captures_from(0)).size

    def nearest(self, seconds: float) -> int:
        return int(np.abs(self.times - seconds).argmin())

    def key_before(self, number: int) -> int:
        """The frame from which decoding must start to reach `number`."""
        return int(self._key_numbers[self._key_numbers.searchsorted(number, "right") - 1])

    def captures_from(self, number: int) -> Iterator[Capture]:
        """To the end of the file, from `number` or a little before it."""
        start = self.key_before(number)
        try:
            captures = self._from_key(start)
            first = next(captures, None)
            if first and first.number == start and first.pixels.pict_type == PictureType.I:
                yield from chain([first], captures)
            else:
                # With intra refresh, a picture is whole only a sweep or two past a key frame.
                earlier = self.key_before(max(self.key_before(max(start - 1, 0)) - 1, 0))
                yield from (late for late in self._from_key(earlier) if late.number >= start)
        except av.FFmpegError as error:
            cause = f"damaged near frame {number} ({error.strerror})"
            raise EdgeError(f"{self.video.path}: {cause}") from error

    def _from_key(self, start: int) -> Iterator[Capture]:
        key = int(self._keys[self._key_numbers.searchsorted(start)])
        for pixels in self._decode(key):
            if (number := int(self._numbers[pixels.pts])) >= start:
                yield Capture(number, self.times[number], pixels, round(pixels.rotation / 90) % 4)

    def _order(self, hidden: np.ndarray, decode: bool) -> np.ndarray:
        """The packet of each frame."""
        decoded = (pixels.pts for pixels in self._decode(0))
        head = list(islice(decoded, CHECKED_FRAMES))
        if not head:
            raise EdgeError(f"{self.video.path}: holds no frames")
        order = np.argsort(self._pts)
        self._timed = bool(
            (np.diff(self._pts[order]) > 0).all()
            and np.abs(order - np.arange(len(order))).max() < CHECKED_FRAMES
        )
        order = order[(self._pts[order] >= self._pts[head[0]]) & ~hidden[order]]
        if self._timed and not decode and order[:CHECKED_FRAMES].tolist() == head:
            return order
        return np.array([*head, *decoded])

    def _decode(self, first: int) -> Iterator[av.VideoFrame]:
        """Each frame's `pts` is its packet's place."""
        if first and self._timed:
            with self.video.open() as container:
                if packets := self._seek(container, first):
                    yield from _numbered(container, packets, first)
                    return
        with self.video.open() as container:
            yield from _numbered(container, islice(_packets(container), first, None), first)

    def _seek(self, container: InputContainer, place: int) -> Iterator[av.Packet] | None:
        pts, stream = self._pts[place], container.streams.video[0]
        try:
            # Some containers seek by the one timestamp and some by the other.
            container.seek(int(np.fmin(pts, self._dts[place])), stream=stream)
        except av.FFmpegError:
            return None
        packets = _packets(container)
        for packet in packets:
            if packet.pts is None or packet.pts >= pts:
                return chain([packet], packets) if packet.pts == pts else None
        return None


def _packets(container: InputContainer) -> Iterator[av.Packet]:
    return (packet for packet in container.demux(video=0) if packet.size)


def _numbered(
    container: InputContainer, packets: Iterator[av.Packet], first: int
) -> Iterator[av.VideoFrame]:
    stream = container.streams.video[0]
    for place, packet in enumerate(packets, first):
        packet.pts = place
        yield from stream.decode(packet)
    yield from stream.decode(None)
