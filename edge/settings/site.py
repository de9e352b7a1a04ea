"""What belongs to one camera, and so to its config and not to a bundle."""

from itertools import pairwise
from typing import Annotated

import msgspec
from msgspec import Meta

from edge.geometry import Box

Fraction = Annotated[float, Meta(ge=0, le=1)]
Polygon = Annotated[list[tuple[float, float]], Meta(min_length=3, max_length=1000)]


class Site(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Every coordinate is a fraction of the frame's width or height."""

    ignore: list[Polygon] = []
    """Polygons, each a list of [x, y] corners. Nothing inside them is an object."""
    zones: dict[str, Polygon] = {}
    """Named polygons. A track is in a zone while the middle of its box's lower edge is."""
    label_zones: dict[str, Annotated[list[str], Meta(min_length=1)]] = {}
    """A label named here is reported only in the zones listed for it."""
    regions: dict[str, Box] | None = None
    """Named boxes, each [x, y, w, h], that replace the bundle's regions."""
    min_scores: dict[str, Fraction] = {}
    """Replaces the learned threshold of each label named."""

    def __post_init__(self) -> None:
        for number, polygon in enumerate(self.ignore, 1):
            _check_polygon(f"ignore: polygon {number}", polygon)
        for name, polygon in self.zones.items():
            _check_polygon(f"zones: {name!r}", polygon)
        for name, box in (self.regions or {}).items():
            if not (0 < box.w <= 2 and 0 < box.h <= 2 and box.shared_area(Box(0, 0, 1, 1))):
                cause = "is empty or outside the frame; give [x, y, w, h] in fractions, not pixels"
                raise ValueError(f"regions: {name!r} {cause}")
        for label, names in self.label_zones.items():
            if unknown := [name for name in names if name not in self.zones]:
                known = ", ".join(map(repr, self.zones)) or "none"
                raise ValueError(
                    f"label_zones: {label!r} names {unknown[0]!r}, but the zones are: {known}"
                )


def _check_polygon(place: str, polygon: Polygon) -> None:
    for x, y in polygon:
        if not (0 <= x <= 1 and 0 <= y <= 1):
            cause = "is outside the frame; give fractions from 0 to 1, not pixels"
            raise ValueError(f"{place}: the corner [{x:g}, {y:g}] {cause}")
    x0, y0 = polygon[0]
    spokes = [(x - x0, y - y0) for x, y in polygon]
    if all(abs(a * d - b * c) < 1e-9 for (a, b), (c, d) in pairwise(spokes)):
        raise ValueError(f"{place}: the corners lie on one line, and enclose nothing")
