"""How tracks become events. See docs/events.md."""

from typing import Annotated

import msgspec
from msgspec import Meta

GRID = 8
"""Cells along each side of a track's window."""
ORIENTATIONS = 9

Share = Annotated[float, Meta(ge=0, le=1)]


class FeatureSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    scales: Annotated[
        tuple[Annotated[float, Meta(ge=0.5, le=2)], ...], Meta(min_length=1, max_length=9)
    ] = (1.0,)
    """The pyramid: each level's window, relative to the track's."""
    motion: bool = True
    """Motion histograms beside HOG."""
    silhouette: bool = True
    """HOG of an object's mask too."""
    outline: bool = True
    """The shape of an object's box, and how it has changed."""
    fine: bool = False
    """HOG at twice the resolution too, for parts."""


class SearchSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A step is one frame at the analysis rate."""

    stride: Annotated[int, Meta(ge=1, le=100)] = 1
    """Intervals begin and end on multiples of this many steps."""
    wait_seconds: Annotated[float, Meta(ge=0, le=600)] = 0.7
    """How long an interval waits for a better one. More is surer of the boundaries, and later."""
    volume_overlap: Share = 0.15
    """A label's intervals suppress each other above this space-time overlap."""
    one_per_happening: bool = True
    """On one track labels suppress each other, and an event that goes on is reported once."""
    unseen_share: Annotated[float, Meta(ge=0, le=0.9)] = 0.4
    """How much of an event may fall before its track begins, or after it ends."""
