"""Our own CSV."""

from collections.abc import Iterator
from pathlib import Path

from edge.errors import EdgeError
from edge.tables.cells import video_path
from edge.tables.problems import Problems
from edge.tables.table import read_rows
from edge.training.labels.examples import Example

COLUMNS = ("video", "label", "start_frame", "end_frame")


def marks(path: Path, problems: Problems) -> Iterator[Example]:
    for row in read_rows(path, problems, COLUMNS):
        with problems.at(row.place):
            video, label = video_path(row.text("video"), path.parent), row.text("label")
            start, end = (row.count("start_frame"), row.count("end_frame")) if label else (0, 0)
            if end < start:
                raise EdgeError("ends before it starts")
            point = (row.number("x"), row.number("y")) if row.text("x") or row.text("y") else None
            track, subject = row.track() or None, row.text("subject") or None
            yield Example(video, label, start, end, track, point, subject, row.place)
