"""Finding a video among those that a table names."""

from collections.abc import Collection
from os import PathLike
from pathlib import Path


def named_as(video: str | PathLike[str], named: Collection[Path]) -> Path | None:
    """The same file; failing that, the only one of that name that is not where the table says."""
    path = Path(video)
    real = path.resolve()
    # Those of the same name first: resolving thousands of paths for each video is slow.
    for candidate in sorted(named, key=lambda candidate: candidate.name != path.name):
        if candidate.resolve() == real:
            return candidate
    name = path.name.casefold()
    moved = [other for other in named if other.name.casefold() == name and not other.exists()]
    return moved[0] if len(moved) == 1 else None
