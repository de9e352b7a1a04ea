"""The rate and size at which video is analysed."""

import math
from typing import Annotated

import msgspec

from edge.geometry import Size

Side = Annotated[int, msgspec.Meta(ge=2, le=4096)]


class Analysis(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    rate: Annotated[float, msgspec.Meta(ge=0.1, le=1000)] = 15.0
    """Frames a second. A faster source is sampled down to it."""
    width: Side = 640
    height: Side = 360
    """With `width`, the most pixels analysed. A larger source shrinks to as many, in its shape."""

    def size_for(self, source: Size) -> Size:
        scale = min(1.0, math.sqrt(self.width * self.height / (source.width * source.height)))
        # Even, because chroma has half the resolution.
        return Size(*(max(2, 2 * round(side * scale / 2)) for side in source))


EVERY_FRAME = Analysis(rate=1000.0)
