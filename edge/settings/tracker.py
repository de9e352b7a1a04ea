"""How masks become tracks. See docs/tracks.md."""

from typing import Annotated

import msgspec
from msgspec import Meta

Seconds = Annotated[float, Meta(ge=0, le=86_400)]


class TrackerSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    min_area: Annotated[float, Meta(gt=0, le=1)] = 0.0008
    """The share of the frame that an object must cover. More misses people further away."""
    confirm_seconds: Seconds = 0.4
    """How long a track must last to be reported. More ignores longer flickers, and is later."""
    lost_seconds: Seconds = 2.0
    """How long a hidden object is waited for. More bridges wider obstacles."""
    hold_seconds: Seconds = 900.0
    """How long an object may keep still before it becomes background."""
    max_tracks: Annotated[int, Meta(ge=1, le=64)] = 32
    """More follows a larger crowd, and lets a flood of blobs cost more time."""
