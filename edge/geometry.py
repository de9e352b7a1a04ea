"""Sizes, boxes and tracks. Pixels count from 0 at the top left."""

from collections.abc import Iterable
from typing import Literal, NamedTuple


class Size(NamedTuple):
    width: int
    height: int


class Box(NamedTuple):
    x: float
    y: float
    w: float
    h: float

    @property
    def area(self) -> float:
        return self.w * self.h

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.w / 2, self.y + self.h / 2

    def scaled(self, across: float, down: float) -> "Box":
        return Box(self.x * across, self.y * down, self.w * across, self.h * down)

    def rounded(self) -> tuple[int, int, int, int]:
        return round(self.x), round(self.y), round(self.w), round(self.h)

    def shared_area(self, other: "Box") -> float:
        width = min(self.x + self.w, other.x + other.w) - max(self.x, other.x)
        height = min(self.y + self.h, other.y + other.h) - max(self.y, other.y)
        return width * height if width > 0 and height > 0 else 0.0

    def overlap(self, other: "Box") -> float:
        """Intersection over union."""
        shared = self.shared_area(other)
        return shared / (self.area + other.area - shared) if shared else 0.0


def enclose(boxes: Iterable[Box]) -> Box:
    """The smallest box around all of them."""
    lefts, tops, rights, bottoms = zip(*((x, y, x + w, y + h) for x, y, w, h in boxes), strict=True)
    left, top = min(lefts), min(tops)
    return Box(left, top, max(rights) - left, max(bottoms) - top)


class Track(NamedTuple):
    """Where one subject is in one frame, in the pixels of the analysed picture.

    A track has ended when a frame's tracks no longer include its id.
    """

    id: str
    box: Box
    kind: Literal["object", "region"] = "object"
    seen: bool = True
    """False while the box is a prediction that bridges a gap."""
    confirmed: bool = True
    """False while it may still be noise. Such a track is scored, but nothing is reported of it."""
