"""What the user says happens in their videos, from our CSV or another tool's export."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from edge.errors import EdgeError
from edge.tables.problems import Problems
from edge.tables.table import read_rows
from edge.training.labels import boris, clips, cvat, label_studio, sheet
from edge.training.labels.examples import IGNORE, Example, Labels, Mark, assemble
from edge.training.labels.videos import SUFFIXES, Videos

__all__ = ["IGNORE", "Example", "Labels", "read_labels", "regions_beside"]


def read_labels(path: str | PathLike[str], found: Problems | None = None) -> Labels:
    """Raises one EdgeError that lists every problem, among them missing and too short videos.

    A caller that has more to check gets them in `found`, and the rows that are sound.
    A folder stands for the labels.csv in it, if it has one.
    """
    path, problems, boxes = Path(path), found or Problems(), None
    if (path / sheet.FILE_NAME).is_file():
        path /= sheet.FILE_NAME
    videos, suffix = Videos(path), path.suffix.lower()
    if path.is_dir():
        marks = clips.marks(path)
    elif suffix == ".xml":
        marks, boxes = cvat.read(path, videos, problems)
    elif suffix == ".json":
        marks = label_studio.marks(path, videos, problems)
    elif suffix in SUFFIXES:
        raise EdgeError(f"{path}: is a video; give its labels, which `edge label FOLDER` makes")
    elif suffix in (".xlsx", ".xls", ".ods", ".numbers", ".boris", ".zip"):
        action = "unpack it" if suffix == ".zip" else "export it as CSV"
        raise EdgeError(f"{path}: cannot be read as it is; {action}")
    else:
        marks = _table_marks(path, videos, problems)
    labels = assemble(marks, videos, problems)
    if not (found and labels.videos):
        problems.raise_any()
    if not labels.videos:
        raise EdgeError(f"{path}: holds no labels")
    return labels._replace(boxes=boxes)


def regions_beside(path: Path, labels: Labels) -> Path | None:
    """The file that the labelling page keeps, if the labels name regions."""
    beside = (path if path.is_dir() else path.parent) / "regions.csv"
    return beside if beside.is_file() and any(each.track for each in labels.examples) else None


def _table_marks(path: Path, videos: Videos, problems: Problems) -> Iterator[Mark]:
    from_boris = []
    for row in read_rows(path, problems, *sheet.LAYOUTS, *boris.LAYOUTS):
        if "label" not in row.cells and "behavior" in row.cells:
            from_boris.append(row)
            continue
        with problems.at(row.place):
            yield sheet.mark(row, videos)
    if from_boris:
        yield from boris.marks(path, from_boris, videos, problems)
