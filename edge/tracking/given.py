"""Tracks that the user states: fixed regions, and boxes from another tracker."""

from collections.abc import Mapping

from edge.errors import EdgeError
from edge.frames import Frame
from edge.geometry import Box, Size, Track

GivenBoxes = Mapping[int, Mapping[str, Box]]
"""For each frame number, each track's box in the source's pixels."""


def region_tracks(regions: Mapping[str, Box], frame: Frame) -> list[Track]:
    """`regions` are in fractions of the frame."""
    return [Track(name, box.scaled(*frame.picture.size), "region") for name, box in regions.items()]


def given_tracks(boxes: GivenBoxes, frame: Frame) -> list[Track]:
    here = boxes.get(frame.number, {})
    return [Track(name, frame.from_source(box)) for name, box in here.items()]


def as_fractions(regions: Mapping[str, Box], size: Size, video: object) -> dict[str, Box]:
    """From the pixels of a video."""
    for name, box in regions.items():
        if box.shared_area(Box(0, 0, *size)) < box.area / 2:
            picture = f"{size.width}x{size.height}"
            raise EdgeError(f"{video}: the region {name} lies outside its picture of {picture}")
    return {name: box.scaled(1 / size.width, 1 / size.height) for name, box in regions.items()}
