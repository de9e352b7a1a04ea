"""What the stages see of a video."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.geometry import Box, Size

Image = NDArray[np.uint8]


class Picture(NamedTuple):
    """Video-range YUV 4:2:0, as cameras and decoders give it: contiguous planes of even size."""

    y: Image
    u: Image
    v: Image

    @classmethod
    def from_bgr(cls, bgr: Image) -> "Picture":
        height, width = bgr.shape[:2]
        packed = np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2YUV_I420), np.uint8)
        u, v = packed[height:].reshape(2, height // 2, width // 2)
        return cls(packed[:height], u, v)

    @property
    def size(self) -> Size:
        return Size(self.y.shape[1], self.y.shape[0])

    def bgr(self) -> Image:
        packed = np.concatenate([plane.ravel() for plane in self]).reshape(-1, self.size.width)
        return np.asarray(cv2.cvtColor(packed, cv2.COLOR_YUV2BGR_I420), np.uint8)


class Frame(NamedTuple):
    """A picture at the analysis size, and where it stands in its source."""

    number: int
    """The index in the source's presentation order, from 0."""
    time: float
    """Seconds, by the source's timestamps."""
    picture: Picture
    source_size: Size

    def to_source(self, box: Box) -> Box:
        width, height = self.picture.size
        return box.scaled(self.source_size.width / width, self.source_size.height / height)

    def from_source(self, box: Box) -> Box:
        width, height = self.picture.size
        return box.scaled(width / self.source_size.width, height / self.source_size.height)
