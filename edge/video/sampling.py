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


class Sampler:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self._due = -math.inf
        self._reformatter = VideoReformatter()

    def take(self, capture: Capture) -> Frame | None:
        """The frame to analyse, or None when the capture comes too soon after the last."""
        period = 1 / self.analysis.rate
        wait = self._due - capture.time
        if EARLY * period < wait <= 2 * period:
            return None
        # After a gap or a step back, the beat starts again from this frame.
        self._due = (self._due if abs(wait) < period else capture.time) + period
        return Frame(capture.number, capture.time, self._picture(capture), capture.size)

    def frames(self, captures: Iterable[Capture]) -> Iterator[Frame]:
        return (frame for capture in captures if (frame := self.take(capture)))

    def _picture(self, capture: Capture) -> Picture:
        pixels = capture.pixels
        size = self.analysis.size_for(Size(pixels.width, pixels.height))
        full_range = pixels.color_range == ColorRange.JPEG
        if pixels.format.name != "yuv420p" or full_range:
            pixels = self._reformatter.reformat(
                pixels,
                format="yuv420p",
                src_color_range=ColorRange.JPEG if full_range else ColorRange.MPEG,
                dst_color_range=ColorRange.MPEG,
            )
        half = Size(size.width // 2, size.height // 2)
        planes = map(_shrink, pixels.planes, (size, half, half))
        return Picture(*map(capture.upright, planes))


def _shrink(plane: av.video.plane.VideoPlane, size: Size) -> Image:
    rows = np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)
    image: np.ndarray = rows[: plane.height, : plane.width]
    # OpenCV averages areas quickly only when it halves; what is left is under a factor of two.
    while image.shape[1] >= 2 * size.width and image.shape[0] >= 2 * size.height:
        height, width = image.shape[0] // 2, image.shape[1] // 2
        even = image[: 2 * height, : 2 * width]
        image = cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)
    # Also a copy when the size is right: the decoder still reads its own planes.
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_LINEAR), np.uint8)
