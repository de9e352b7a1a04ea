from collections.abc import Iterable
from pathlib import Path

from edge.errors import EdgeError


def check_output(output: Path, inputs: Iterable[Path | None]) -> None:
    """Refuses, before any slow work, a name that cannot be written or would destroy an input."""
    if not output.absolute().parent.is_dir():
        raise EdgeError(f"{output}: there is no folder {output.parent}")
    if output.is_dir():
        raise EdgeError(f"{output}: is a folder; give the name of a file")
    if output.exists() and any(each and each.exists() and output.samefile(each) for each in inputs):
        raise EdgeError(f"{output}: this file is being read; choose another name")
