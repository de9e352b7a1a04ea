"""The last seconds of a live picture, held as H.264, and files cut from them."""

import os
from collections import deque
from contextlib import suppress
from datetime import datetime, timezone
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import OutputContainer
from av.video.codeccontext import VideoCodecContext
from av.video.frame import PictureType

from edge.frames import Frame
from edge.geometry import Size

TICK = Fraction(1, 90_000)
KEY_SECONDS = 2.0
# With no look-ahead each frame is one packet, at once. Key frames as coarse as the rest do not
# pulse, which would look like motion to the trainer.
_X264 = {
    "preset": "ultrafast",
    "tune": "zerolatency",
    "crf": "23",
    "forced-idr": "1",
    "x264-params": "ipratio=1:keyint=infinite:scenecut=0",
}
# Written in fragments, so that it plays up to a power cut; an ordinary MP4 once closed.
_MP4 = {"movflags": "hybrid_fragmented+frag_keyframe", "flush_packets": "1"}


class Take(NamedTuple):
    """A file to be cut from the reel."""

    path: Path
    since: float
    """It starts at the last key frame before this time, if the reel goes back so far."""
    epoch: float
    """The Unix time at which the frames' time was 0."""


class _Packet(NamedTuple):
    time: float
    is_key: bool
    data: bytes


class Reel:
    """Holds at least `seconds` of video, unless that is more than `most_bytes`."""

    def __init__(self, rate: float, seconds: float, most_bytes: int) -> None:
        self._rate, self._seconds, self._most_bytes = round(min(rate, 30)) or 1, seconds, most_bytes
        self._encoder: VideoCodecContext | None = None
        self._size = Size(0, 0)
        self._runs: deque[list[_Packet]] = deque()
        """Each starts with a key frame."""
        self._file: OutputContainer | None = None
        self._start = 0.0
        self.held_bytes = self.written_bytes = 0
        self.take: Take | None = None
        """What is being written."""

    def add(self, frame: Frame) -> None:
        """A frame of another size, or from before the last, ends the take and starts afresh."""
        last = self._runs[-1][-1].time if self._runs else None
        if last is not None and (frame.picture.size != self._size or frame.time < last):
            self.clear()
        elif last is not None and frame.time - last < 2 * TICK:
            return
        packet = self._encode(frame)
        if packet.is_key:
            self._runs.append([])
        self._runs[-1].append(packet)
        self.held_bytes += len(packet.data)
        while len(self._runs) > 1 and (
            self.held_bytes > self._most_bytes or self._runs[1][0].time < frame.time - self._seconds
        ):
            self.held_bytes -= sum(len(old.data) for old in self._runs.popleft())
        self._write([packet])

    def clear(self) -> None:
        self._encoder, self.held_bytes = None, 0
        self._runs.clear()
        self.cut(None)

    def bytes_since(self, time: float) -> int:
        return sum(len(packet.data) for packet in self._since(time))

    def cut(self, take: Take | None) -> None:
        """Finish the file being written, and begin `take` with what is held of it."""
        file, ended = self._file, self.take
        self._file, self.take, self.written_bytes = None, None, 0
        if file and ended:
            file.close()
            with suppress(FileNotFoundError), ended.path.open("rb") as written:
                os.fsync(written.fileno())
        if not take or not self._runs:
            return
        packets = self._since(take.since)
        self._file = av.open(str(take.path.absolute()), "w", "mp4", options=_MP4)
        self._start, self.take = packets[0].time, take
        self._file.metadata["creation_time"] = _utc(take.epoch + self._start)
        # This encoder codes nothing. Set up alike, it gives the file the right header.
        self._set_up(self._file.add_stream("libx264", self._rate).codec_context)
        self._write(packets)

    def _since(self, time: float) -> list[_Packet]:
        first = max(0, sum(run[0].time <= time for run in self._runs) - 1)
        return [packet for run in list(self._runs)[first:] for packet in run]

    def _set_up(self, encoder: VideoCodecContext) -> VideoCodecContext:
        encoder.width, encoder.height = self._size
        encoder.pix_fmt, encoder.time_base, encoder.thread_count = "yuv420p", TICK, 1
        encoder.framerate, encoder.options = Fraction(self._rate), dict(_X264)
        return encoder

    def _encode(self, frame: Frame) -> _Packet:
        if not self._encoder:
            self._size = frame.picture.size
            self._encoder = self._set_up(av.CodecContext.create("libx264", "w"))
        packed = np.concatenate([plane.ravel() for plane in frame.picture])
        pixels = av.VideoFrame.from_ndarray(packed.reshape(-1, self._size.width), "yuv420p")
        pixels.pts = round(frame.time / TICK)
        # Only whole runs can be let go of, so one must not outgrow the cap alone.
        overfull = len(self._runs) == 1 and self.held_bytes > self._most_bytes / 2
        if overfull or (self._runs and frame.time - self._runs[-1][0].time >= KEY_SECONDS):
            pixels.pict_type = PictureType.I
        (packet,) = self._encoder.encode(pixels)
        return _Packet(frame.time, packet.is_keyframe, bytes(packet))

    def _write(self, packets: list[_Packet]) -> None:
        if not self._file:
            return
        for held in packets:
            packet = av.Packet(held.data)
            packet.stream, packet.time_base = self._file.streams[0], TICK
            packet.pts = packet.dts = round((held.time - self._start) / TICK)
            packet.duration, packet.is_keyframe = round(1 / TICK / self._rate), held.is_key
            try:
                self._file.mux(packet)
            except (OSError, av.FFmpegError):
                self._abandon()
                raise
            self.written_bytes += len(held.data)

    def _abandon(self) -> None:
        """Keep what plays of a file that cannot be written on."""
        take = self.take
        with suppress(OSError, av.FFmpegError):
            self.cut(None)
        if take and take.path.exists() and not take.path.stat().st_size:
            take.path.unlink()


def _utc(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, timezone.utc).isoformat(timespec="milliseconds")
