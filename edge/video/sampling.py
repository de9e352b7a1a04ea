"""Bringing any source to the analysis rate and size."""

import math
from collections.abc import Iterable, Iterator

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter

from edge.frames import Frame, Image, Picture
from edge.geometry import Size
from edge.settings.analysis import Analysis
from edge.video.capture import Capture

# Timestamps jitter; a frame this share of a period early still counts as on time.
EARLY = 0.25
# These shrink plane by plane, several times quicker than converting them at their full size.
PLANAR = {f"yuv{j}{chroma}p" for j in ("", "j") for chroma in (420, 422, 444)}
_LUMA = np.rint(16 + np.arange(256) * 219 / 255).astype(np.uint8)
_CHROMA = np.rint(128 + (np.arange(256) - 128) * 224 / 255).astype(np.uint8)
VIDEO_LEVELS = _LUMA, _CHROMA, _CHROMA
"""For each plane, from JPEG's full range to video's."""


class Sampler:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self._due = self._last = -math.inf
        self._reformatter = VideoReformatter()

    def take(self, capture: Capture) -> Frame | None:
        """The frame to analyse, or None when the capture comes too soon after the last."""
        period = 1 / self.analysis.rate
        wait, step = self._due - capture.time, capture.time - self._last
        self._last = capture.time
        # From a fast source, the next frame may be nearer to the beat than this one.
        if min(EARLY * period, abs(step) / 2) < wait <= 2 * period:
            return None
        # After a gap or a step back, the beat starts again from this frame.
        self._due = (self._due if abs(wait) < period else capture.time) + period
        return Frame(capture.number, capture.time, self._picture(capture), capture.size)

    def frames(self, captures: Iterable[Capture]) -> Iterator[Frame]:
        return (frame for capture in captures if (frame := self.take(capture)))

    def _picture(self, capture: Capture) -> Picture:
        pixels = capture.pixels
        size = self.analysis.size_for(Size(pixels.width, pixels.height))
        full = _is_full_range(pixels)
        if pixels.format.name not in PLANAR:
            levels = ColorRange.JPEG if full else ColorRange.MPEG
            pixels = self._reformatter.reformat(pixels, format="yuv420p", dst_color_range=levels)
        half = Size(size.width // 2, size.height // 2)
        planes = list(map(_shrink, pixels.planes, (size, half, half)))
        if full:
            for plane, table in zip(planes, VIDEO_LEVELS, strict=True):
                cv2.LUT(plane, table, plane)
        return Picture(*map(capture.upright, planes))


def _is_full_range(pixels: av.VideoFrame) -> bool:
    """Once in YUV. RGB and grey become video's range on the way."""
    name = pixels.format.name
    flagged = pixels.color_range == ColorRange.JPEG
    return "yuvj" in name or (flagged and not pixels.format.is_rgb and "gray" not in name)


def _shrink(plane: av.video.plane.VideoPlane, size: Size) -> Image:
    rows = np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)
    image: np.ndarray = rows[: plane.height, : plane.width]
    # OpenCV averages areas quickly only when it halves; what is left is under a factor of two.
    while image.shape[1] >= 2 * size.width and image.shape[0] >= 2 * size.height:
        height, width = image.shape[0] // 2, image.shape[1] // 2
        even = image[: 2 * height, : 2 * width]
        image = cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)
    # Also a copy when the size is right: the decoder still reads its own planes.
    # Plain INTER_LINEAR rounds otherwise on ARM, so the device would not see what the trainer saw.
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_LINEAR_EXACT), np.uint8)
