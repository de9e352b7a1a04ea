"""CVAT for video 1.1. Frames count from 0, and a track lists each frame that was annotated."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring

from edge.errors import EdgeError
from edge.geometry import Box, enclose
from edge.tables.boxes import Boxes, FrameBoxes
from edge.tables.cells import count, number
from edge.tables.problems import Problems
from edge.tables.table import read_text
from edge.training.labels.clips import NO_EVENT
from edge.training.labels.examples import IGNORE, Mark
from edge.training.labels.videos import Videos

ACTION_ATTRIBUTES = ("action", "activity", "behavior", "behaviour", "event")
SHAPES = ("box", "points", "polygon", "polyline", "ellipse", "skeleton")


class Shape(NamedTuple):
    frame: int
    box: Box | None
    outside: bool
    action: str | None


def read(path: Path, videos: Videos, problems: Problems) -> tuple[Iterator[Mark], Boxes | None]:
    """A track is an event, named by its label, wherever it is not outside.

    When shapes have an action attribute, the tracks are the subjects, and are given as boxes.
    """
    root, tracks = _parse(path), []
    for element in root.iterfind("track"):
        place = f"{path}, track {element.get('id')}"
        with problems.at(place):
            tracks.append((place, element, [_shape(s) for s in element if s.tag in SHAPES]))
    by_action = any(shape.action is not None for *_, shapes in tracks for shape in shapes)
    marks: list[Mark] = []
    boxes: FrameBoxes = {}
    with problems.at(str(path)):
        source = root.findtext("meta//source")
        video = videos.find(source) if source else videos.unnamed()
        length = len(videos.index(video))
        marks += _unseen(root, Mark(str(path), video), length)
        for place, element, shapes in tracks:
            track = element.get("id", "") if by_action else None
            named = Mark(place, video, element.get("label", ""), track=track)
            marks += _events(named, shapes)
            if track:
                _add_boxes(boxes, track, shapes, length)
    return iter(marks), Boxes({video: boxes}) if boxes else None


def _parse(path: Path) -> Element:
    text = read_text(path).lstrip()
    if "<!ENTITY" in text:
        raise EdgeError(f"{path}: declares entities, which CVAT never does")
    try:
        root = fromstring(text)
    except ParseError as error:
        raise EdgeError(f"{path}: is not XML ({error})") from None
    if root.tag != "annotations" or root.find("image") is not None:
        raise EdgeError(f'{path}: is not in the format "CVAT for video 1.1"')
    if len(root.findall("meta/project/tasks/task")) > 1:
        raise EdgeError(f"{path}: holds a project of several videos; export each task by itself")
    return root


def _shape(element: Element) -> Shape:
    def numbers(*names: str) -> list[float]:
        return [number(element.get(name, "")) for name in names]

    box = None
    if element.tag == "box":
        left, top, right, bottom = numbers("xtl", "ytl", "xbr", "ybr")
        box = Box(left, top, right - left, bottom - top)
    elif element.tag == "ellipse":
        x, y, across, down = numbers("cx", "cy", "rx", "ry")
        box = Box(x - across, y - down, 2 * across, 2 * down)
    elif points := element.get("points"):
        pairs = (point.partition(",") for point in points.split(";"))
        box = enclose([Box(number(x), number(y), 0, 0) for x, _, y in pairs])
    actions = (
        (attribute.text or "").strip()
        for attribute in element.iterfind("attribute")
        if attribute.get("name", "").casefold() in ACTION_ATTRIBUTES
    )
    frame, outside = count(element.get("frame", "")), element.get("outside") == "1"
    return Shape(frame, box, outside, next(actions, None))


def _unseen(root: Element, named: Mark, length: int) -> Iterator[Mark]:
    """A task or job may cover only a part of its video."""
    yield named
    first, last = (root.findtext(f"meta//{end}_frame") for end in ("start", "stop"))
    if first and count(first):
        yield named._replace(label=IGNORE, end=count(first) - 1)
    if last and count(last) + 1 < length:
        yield named._replace(label=IGNORE, start=count(last) + 1)


def _events(track: Mark, shapes: list[Shape]) -> Iterator[Mark]:
    def label_of(shape: Shape) -> str:
        if track.track is None:
            return "" if shape.outside else track.label
        idle = shape.outside or (shape.action or "").casefold() in NO_EVENT | {"__undefined__"}
        return "" if idle else shape.action or ""

    for label, run in groupby(sorted(shapes, key=lambda shape: shape.frame), label_of):
        first, *rest = run
        if label:
            last, point = (rest or [first])[-1], first.box.centre if first.box else None
            yield track._replace(label=label, start=first.frame, end=last.frame, point=point)


def _add_boxes(boxes: FrameBoxes, track: str, shapes: list[Shape], length: int) -> None:
    """A task with a frame step lists every nth frame; a box holds until the next."""
    ordered = sorted(shapes, key=lambda shape: shape.frame)
    for shape, following in pairwise([*ordered, *ordered[-1:]]):
        if shape.box and shape.box.area > 0 and not shape.outside:
            for frame in range(shape.frame, min(max(following.frame, shape.frame + 1), length)):
                boxes.setdefault(frame, {})[track] = shape.box
