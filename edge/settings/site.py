"""What belongs to one camera, and so to its config and not to a bundle."""

import msgspec

from edge.geometry import Box

Polygon = list[tuple[float, float]]


class Site(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Every coordinate is a fraction of the frame's width or height."""

    ignore: list[Polygon] = []
    """Nothing inside these is an object."""
    zones: dict[str, Polygon] = {}
    label_zones: dict[str, list[str]] = {}
    """A label named here is reported only in its zones."""
    regions: dict[str, Box] | None = None
    """Replaces the bundle's regions."""
    min_scores: dict[str, float] = {}
    """Replaces the learned threshold of each label named."""
