"""What the page edits, as it travels between the browser and the files."""

from typing import Annotated

import msgspec
from msgspec import Meta

from edge.geometry import Box
from edge.settings.site import Polygon
from edge.tables.cells import LONGEST_NAME

Name = Annotated[str, Meta(pattern=r"\S", max_length=LONGEST_NAME)]
FrameNumber = Annotated[int, Meta(ge=0)]


class Marked(msgspec.Struct):
    """An event, or a stretch that the user labelled `ignore`."""

    label: Name
    start: FrameNumber
    end: FrameNumber
    track: str | None = None
    point: tuple[float, float] | None = None
    extra: dict[str, str] = {}
    """The row's other cells, which the page does not show but must not lose."""

    def __post_init__(self) -> None:
        if self.end < self.start:
            raise ValueError("an event ends before it starts")


class Work(msgspec.Struct):
    """On one video."""

    events: list[Marked] = []
    unreviewed: list[tuple[FrameNumber, FrameNumber]] = []
    extra: dict[str, str] = {}
    """The other cells of the row that only names the video."""


class Region(msgspec.Struct):
    name: Name
    box: Box
    """In fractions of the frame."""
    video: str | None = None
    """None for all of them."""


class Zone(msgspec.Struct):
    name: Name
    corners: Polygon


class Document(msgspec.Struct):
    version: str
    """Of the files that it was read from, or last saved to."""
    videos: dict[str, Work]
    """Without those that nobody has worked on."""
    regions: list[Region]
    zones: list[Zone]
    masks: list[Polygon]
