"""Smooth shapes, drawn in metres: x from the left, y up from where the wall meets the floor."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from edge.frames import Image
from edge.geometry import Box

Colour = tuple[float, ...]
"""Blue, green, red."""

WIDTH, ABOVE, BELOW = 5.33, 2.15, 0.85
"""What the camera sees of the room. A picture that is not 16:9 is squeezed."""
_FRACTION_BITS = 4


def colour(web: str, light: float = 1.0) -> Colour:
    return tuple(min(255.0, light * part) for part in reversed(bytes.fromhex(web)))


class Canvas:
    def __init__(self, image: Image) -> None:
        self.image = image
        self._scale = np.array([image.shape[1] / WIDTH, image.shape[0] / (ABOVE + BELOW)])

    def pixels(self, points: ArrayLike) -> np.ndarray:
        return (np.asarray(points) * (1, -1) + (0, ABOVE)) * self._scale

    def box_around(self, points: ArrayLike, margin: float) -> Box:
        """In pixels, cut to the picture."""
        pixels, size = self.pixels(points), self.image.shape[1::-1]
        low = np.clip(pixels.min(axis=0) - margin * self._scale, 0, size)
        high = np.clip(pixels.max(axis=0) + margin * self._scale, 0, size)
        return Box(*Box(*low, *(high - low)).rounded())

    def polygon(self, points: ArrayLike, fill: Colour) -> None:
        corners = np.round(self.pixels(points) * 2**_FRACTION_BITS).astype(np.int32)
        cv2.fillConvexPoly(self.image, corners, fill, cv2.LINE_AA, _FRACTION_BITS)

    def rectangle(self, x: float, y: float, w: float, h: float, fill: Colour) -> None:
        self.polygon([(x, y), (x + w, y), (x + w, y + h), (x, y + h)], fill)

    def ellipse(self, centre: ArrayLike, across: float, up: float, fill: Colour) -> None:
        self.polygon(_CIRCLE * (across, up) + centre, fill)

    def limb(self, start: ArrayLike, end: ArrayLike, radius: float, fill: Colour) -> None:
        """A line with round ends."""
        along = np.subtract(end, start)
        self.polygon(_CIRCLE * radius + start + np.outer(_CIRCLE @ along > 0, along), fill)


_ANGLES = np.linspace(0, 2 * np.pi, 28, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
