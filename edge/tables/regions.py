"""Fixed parts of the picture, such as drawers, that are watched in place of moving things."""

from os import PathLike
from pathlib import Path
from typing import NamedTuple

from edge.errors import EdgeError
from edge.geometry import Box
from edge.tables.cells import video_path
from edge.tables.problems import Problems
from edge.tables.table import read_rows
from edge.tables.videos import named_as

FILE_NAME = "regions.csv"
COLUMNS = ("track", "x", "y", "w", "h")


class Regions(NamedTuple):
    """By name, in the source's pixels."""

    shared: dict[str, Box]
    """From the rows that name no video."""
    videos: dict[Path, dict[str, Box]]

    def for_video(self, video: str | PathLike[str]) -> dict[str, Box]:
        named = named_as(video, self.videos)
        return self.shared | (self.videos[named] if named else {})


def read_regions(path: str | PathLike[str]) -> Regions:
    path, problems, regions = Path(path), Problems(), Regions({}, {})
    for row in read_rows(path, problems, COLUMNS):
        with problems.at(row.place):
            (name, box), boxes = row.named_box(), regions.shared
            if box.w <= 1 and box.h <= 1:
                raise EdgeError("x, y, w and h must be pixels, not fractions of the frame")
            if video := row.text("video"):
                boxes = regions.videos.setdefault(video_path(video, path.parent), {})
            if boxes.setdefault(name, box) != box:
                raise EdgeError(f"the region {name} already has another box")
    problems.raise_any()
    if not regions.shared and not regions.videos:
        raise EdgeError(f"{path}: holds no regions")
    return regions
