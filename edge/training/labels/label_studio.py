"""Label Studio's JSON: an export, one task, or a webhook's payload. Frames count from 1."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Annotated, Any
from urllib.parse import unquote

import msgspec

from edge.errors import EdgeError
from edge.tables.problems import Problems
from edge.tables.table import read_text
from edge.training.labels.clips import NO_EVENT
from edge.training.labels.examples import VIDEO_END, Mark
from edge.training.labels.videos import SUFFIXES, Videos

FrameNumber = Annotated[float, msgspec.Meta(ge=0, le=1e9)]


class Range(msgspec.Struct):
    start: FrameNumber
    end: FrameNumber


class Keyframe(msgspec.Struct):
    """In percent of the picture."""

    frame: FrameNumber
    x: float
    y: float
    width: float
    height: float
    enabled: bool = True
    """Whether the box lasts beyond this frame."""
    time: float = 0


class Value(msgspec.Struct):
    """The fields of every kind of result that we read."""

    ranges: list[Range] = []
    timelinelabels: list[str] = []
    sequence: list[Keyframe] = []
    labels: list[str] = []
    start: float | None = None
    end: float | None = None
    choices: list[str] = []


class Result(msgspec.Struct):
    value: Value = msgspec.field(default_factory=Value)


class Annotation(msgspec.Struct):
    result: list[Result] = []
    was_cancelled: bool = False
    ground_truth: bool = False


class Project(msgspec.Struct):
    label_config: str = ""


class Task(msgspec.Struct):
    data: dict[str, Any] = {}
    annotations: list[Annotation] | None = None
    # A webhook's payload has these instead.
    annotation: Annotation | None = None
    task: "Task | None" = None
    project: Project | int | None = None


def marks(path: Path, videos: Videos, problems: Problems) -> Iterator[Mark]:
    try:
        tasks = msgspec.json.decode(read_text(path), type=list[Task] | Task)
    except (msgspec.DecodeError, RecursionError) as error:
        raise EdgeError(f"{path}: is not Label Studio's JSON ({error})") from None
    for number, task in enumerate(tasks if isinstance(tasks, list) else [tasks], 1):
        place = f"{path}, task {number}"
        annotations = [task.annotation] if task.annotation else task.annotations
        if annotations is None:
            raise EdgeError(f"{place}: has no annotations; export as JSON, not JSON-MIN")
        # A task that nobody finished says nothing, not that nothing happens.
        if finished := [one for one in annotations if not one.was_cancelled]:
            chosen = max(reversed(finished), key=lambda annotation: annotation.ground_truth)
            with problems.at(place):
                named = Mark(place, _video((task.task or task).data, videos))
                values = [result.value for result in chosen.result]
                yield named
                yield from _events(named, values, _configured_rate(task), videos)


def _video(data: dict[str, Any], videos: Videos) -> Path:
    for address in data.values():
        # From a URL, or from /data/local-files/?d=folder/name.mp4
        path = unquote(str(address)).rpartition("?d=")[2].partition("?")[0]
        if PurePosixPath(path).suffix.lower() in SUFFIXES:
            beside = videos.find(path.rpartition("://")[2])
            return beside if beside.is_file() else videos.find(beside.name)
    return videos.unnamed()


def _configured_rate(task: Task) -> float | None:
    config = task.project.label_config if isinstance(task.project, Project) else ""
    rate = re.search(r'framerate="(\d+(\.\d+)?)"', config, re.IGNORECASE)
    return float(rate[1]) if rate else None


def _events(named: Mark, values: list[Value], rate: float | None, videos: Videos) -> list[Mark]:
    """Boxes and choices are the events only where nothing on a timeline is."""
    keys = [key for value in values for key in value.sequence if key.time > 0]
    rate = keys[0].frame / keys[0].time if keys else rate

    def spanning(label: str, first: float, last: float) -> Mark:
        # Label Studio counts frames at the rate in its config, which need not be the video's.
        start, end = ((frame - 1) / (rate or 1) for frame in (first, last))
        return named._replace(label=label, start=start, end=end, in_seconds=bool(rate))

    timeline, boxes, choices = [], [], []
    for value in values:
        timeline += [
            spanning(n, r.start, r.end) for n in value.timelinelabels for r in value.ranges
        ]
        if value.start is not None and value.end is not None:
            timed = named._replace(start=value.start, end=value.end, in_seconds=True)
            timeline += [timed._replace(label=label) for label in value.labels]
        for first, last in _stretches(value.sequence):
            width, height = videos.index(named.video).size
            x, y = first.x + first.width / 2, first.y + first.height / 2
            point = (x * width / 100, y * height / 100)
            boxes += [spanning(n, first.frame, last)._replace(point=point) for n in value.labels]
        choices += [named._replace(label=n) for n in value.choices if n.casefold() not in NO_EVENT]
    return timeline or boxes or choices


def _stretches(keyframes: list[Keyframe]) -> Iterator[tuple[Keyframe, float]]:
    first = None
    for key in sorted(keyframes, key=lambda key: key.frame):
        first = first or key
        if not key.enabled:
            yield first, key.frame
            first = None
    if first:
        yield first, VIDEO_END
