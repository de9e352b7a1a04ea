"""Boxes given for each frame, in place of the tracker's."""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from edge.errors import EdgeError
from edge.geometry import Box
from edge.tables.cells import video_path
from edge.tables.problems import Problems
from edge.tables.table import Row, read_rows, read_text
from edge.tables.videos import named_as

log = logging.getLogger(__name__)

COLUMNS = ("video", "frame", "track", "x", "y", "w", "h")
_MOT_ROW = re.compile(r'\s*"?\d[\d.eE+]*([,; \t"]+-?[\d.][\d.eE+-]*){5}')

FrameBoxes = dict[int, dict[str, Box]]
"""By frame and track, in the source's pixels."""


class Boxes(NamedTuple):
    videos: dict[Path, FrameBoxes]
    any_video: FrameBoxes | None = None
    """From a file that names no video."""

    def for_video(self, video: str | PathLike[str]) -> FrameBoxes:
        if self.any_video is not None:
            return self.any_video
        if named := named_as(video, self.videos):
            return self.videos[named]
        log.warning("%s: no boxes are given for it, so nothing in it is followed", video)
        return {}


def read_boxes(path: str | PathLike[str]) -> Boxes:
    """A CSV with COLUMNS, or MOTChallenge rows."""
    path, problems = Path(path), Problems()
    text = read_text(path)
    is_mot = _MOT_ROW.match(text)
    rows = _mot_rows(path, text) if is_mot else read_rows(path, problems, COLUMNS)
    videos: dict[Path, FrameBoxes] = {}
    by_name: dict[str, FrameBoxes] = {"": {}} if is_mot else {}
    for row in rows:
        with problems.at(row.place):
            name, frame, (track, box) = row.text("video"), row.count("frame"), row.named_box()
            if is_mot:
                frame, box = _from_mot(frame, track, box)
            if name not in by_name:
                by_name[name] = videos.setdefault(video_path(name, path.parent), {})
            if by_name[name].setdefault(frame, {}).setdefault(track, box) != box:
                raise EdgeError(f"track {track} already has another box in this frame")
    problems.raise_any()
    if not any(by_name.values()):
        raise EdgeError(f"{path}: holds no boxes")
    return Boxes(videos, by_name.get(""))


def _mot_rows(path: Path, text: str) -> Iterator[Row]:
    for number, line in enumerate(text.splitlines(), 1):
        # Between semicolons or tabs, a comma is a decimal mark.
        plain = line.replace(",", "." if re.search("[;\t]", line.strip()) else ";")
        values = [_shortest(cell.strip('"')) for cell in re.split(r"\s*;\s*|\s+", plain.strip())]
        # In ground truth, a 0 in the seventh column marks a box that is not to be considered.
        if any(values) and values[6:7] != ["0"]:
            yield Row(dict(zip(COLUMNS[1:], values, strict=False)), f"{path}, line {number}", ".")


def _shortest(cell: str) -> str:
    """numpy saves the id 7 as 7.000000e+00."""
    with suppress(ValueError):
        return f"{float(cell):.10g}"
    return cell


def _from_mot(frame: int, track: str, box: Box) -> tuple[int, Box]:
    if frame == 0:
        raise EdgeError(f"MOTChallenge frames count from 1; or add the header {','.join(COLUMNS)}")
    if track == "-1":
        raise EdgeError("is a detection with no track id; give tracks, as in gt.txt")
    return frame - 1, box._replace(x=box.x - 1, y=box.y - 1)
