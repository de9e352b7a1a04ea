"""The labels that every format comes down to."""

import math
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from edge.errors import EdgeError
from edge.tables.boxes import Boxes
from edge.tables.cells import name
from edge.tables.problems import Problems
from edge.training.labels.videos import Videos, folded
from edge.video.index import FrameIndex

IGNORE = "ignore"
VIDEO_END = math.inf
# An end typed from a player's display may lie this far past the last frame.
OVERRUN_SECONDS = 1.0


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


class Mark(NamedTuple):
    """A label as its file gave it, not yet held against the video."""

    place: str
    video: Path
    label: str = ""
    """Empty when the mark only names the video."""
    start: float = 0
    end: float = VIDEO_END
    in_seconds: bool = False
    track: str | None = None
    point: tuple[float, float] | None = None
    subject: str | None = None


def assemble(marks: Iterable[Mark], videos: Videos, problems: Problems) -> Labels:
    labels, tried = Labels([], [], {}, {}), set()
    examples: list[Example] = []
    for mark in marks:
        with problems.at(mark.place):
            if mark.video not in tried:
                tried.add(mark.video)
                videos.index(mark.video)
                labels.videos.append(mark.video)
                labels.ignored[mark.video] = []
            if mark.subject:
                labels.subjects.setdefault(mark.video, mark.subject)
            if not mark.label or mark.video not in labels.ignored:
                continue
            example = to_example(mark, videos.index(mark.video))
            if example.label.casefold() == IGNORE:
                labels.ignored[mark.video].append((example.start_frame, example.end_frame))
            else:
                examples.append(example)
    return labels._replace(examples=_tidied(examples))


def to_example(mark: Mark, index: FrameIndex) -> Example:
    label = name(" ".join(normalize("NFC", mark.label).split()))
    first, last = _frames(mark, index)
    return Example(mark.video, label, first, last, mark.track, mark.point, mark.subject, mark.place)


def _frames(mark: Mark, index: FrameIndex) -> tuple[int, int]:
    if mark.end < mark.start:
        raise EdgeError("ends before it starts")
    if mark.in_seconds:
        last, overrun = float(index.times[-1]), OVERRUN_SECONDS
    else:
        last, overrun = len(index) - 1, OVERRUN_SECONDS * index.video.rate
    if mark.start > last or last + overrun < mark.end < VIDEO_END:
        latest = mark.start if mark.start > last else mark.end
        when = f"{latest:g} s" if mark.in_seconds else f"frame {latest:.0f}"
        end = f"frame {len(index) - 1}, at {index.times[-1]:.1f} s"
        raise EdgeError(f"{when} is past the end of {mark.video.name} ({end})")
    to_frame = index.nearest if mark.in_seconds else int
    return to_frame(max(mark.start, 0)), to_frame(min(mark.end, last))


def _tidied(examples: list[Example]) -> list[Example]:
    """`Open` and `open` are one label, spelt the commoner way, and a repeated row counts once."""
    spellings: dict[str, str] = {}
    for label, _ in Counter(example.label for example in examples).most_common():
        spellings.setdefault(folded(label), label)
    distinct: dict[Example, Example] = {}
    for example in examples:
        respelt = example._replace(label=spellings[folded(example.label)])
        distinct.setdefault(respelt._replace(place=""), respelt)
    return list(distinct.values())
