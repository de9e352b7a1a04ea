"""What belongs to one camera, and so to its config and not to a bundle."""

import msgspec

from edge.geometry import Box

Polygon = list[tuple[float, float]]


class Site(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Every coordinate is a fraction of the frame's width or height."""

    ignore: list[Polygon] = []
    """Polygons, each a list of [x, y] corners. Nothing inside them is an object."""
    zones: dict[str, Polygon] = {}
    """Named polygons. A track is in a zone while the middle of its box's lower edge is."""
    label_zones: dict[str, list[str]] = {}
    """A label named here is reported only in the zones listed for it."""
    regions: dict[str, Box] | None = None
    """Named boxes, each [x, y, w, h], that replace the bundle's regions."""
    min_scores: dict[str, float] = {}
    """Replaces the learned threshold of each label named."""
