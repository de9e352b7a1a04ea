"""A folder of clips for each label. The whole of a clip is the event."""

from collections.abc import Iterator
from pathlib import Path

from edge.errors import EdgeError
from edge.training.labels.examples import Mark
from edge.training.labels.sheet import FILE_NAME
from edge.training.labels.videos import videos_in

NO_EVENT = frozenset({"none", "nothing", "background", "negative", "negatives", "other"})
"""Names that mean no event, where a format has no way to leave the label out."""


def marks(folder: Path) -> Iterator[Mark]:
    if below := min(folder.glob(f"*/{FILE_NAME}"), default=None):
        raise EdgeError(f"{folder}: holds no {FILE_NAME}; did you mean {below}?")
    folder = folder.absolute()
    videos = [video for video in videos_in(folder) if video.parent != folder]
    if not videos:
        raise EdgeError(f"{folder}: holds no labels.csv, and no folder of clips for each label")
    for video in videos:
        label = video.relative_to(folder).parts[0]
        yield Mark(str(video), video, "" if label.casefold() in NO_EVENT else label)
