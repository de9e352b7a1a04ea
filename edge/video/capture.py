"""A frame as its source gave it."""

from typing import NamedTuple

import av
import numpy as np

from edge.frames import Image
from edge.geometry import Size


class Capture(NamedTuple):
    number: int
    """The index in presentation order, from 0."""
    time: float
    """Seconds, by the source's timestamps."""
    pixels: av.VideoFrame
    turns: int = 0
    """Quarter turns anticlockwise that set the picture upright."""

    @property
    def size(self) -> Size:
        """The size when upright."""
        width, height = self.pixels.width, self.pixels.height
        return Size(height, width) if self.turns % 2 else Size(width, height)

    def upright(self, image: np.ndarray) -> Image:
        return np.ascontiguousarray(np.rot90(image, self.turns) if self.turns else image)

    def bgr(self) -> Image:
        return self.upright(self.pixels.to_ndarray(format="bgr24"))
