"""The labels that every format comes down to."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from edge.tables.boxes import Boxes
from edge.tables.problems import Problems
from edge.video.file import VideoFile

IGNORE = "ignore"


class Example(NamedTuple):
    video: Path
    label: str
    start_frame: int
    end_frame: int
    track: str | None = None
    """A given box's id or a region's name."""
    point: tuple[float, float] | None = None
    """On the subject at the start, in the source's pixels."""
    subject: str | None = None
    place: str = ""
    """For messages: "labels.csv, line 7"."""


class Labels(NamedTuple):
    videos: list[Path]
    """Absolute. With those in which nothing happens."""
    examples: list[Example]
    ignored: dict[Path, list[tuple[int, int]]]
    """For every video: first and last frames of stretches that are neither event nor not."""
    subjects: dict[Path, str]
    """For the videos whose rows name one."""
    boxes: Boxes | None = None
    """From a format that holds boxes as well."""


def assemble(marks: Iterable[Example], problems: Problems) -> Labels:
    labels = Labels([], [], {}, {})
    for mark in marks:
        if mark.video not in labels.ignored:
            labels.videos.append(mark.video)
            labels.ignored[mark.video] = []
            with problems.at(mark.place):
                VideoFile(mark.video)
        if mark.subject:
            labels.subjects.setdefault(mark.video, mark.subject)
        if mark.label.casefold() == IGNORE:
            labels.ignored[mark.video].append((mark.start_frame, mark.end_frame))
        elif mark.label:
            labels.examples.append(mark)
    return labels
