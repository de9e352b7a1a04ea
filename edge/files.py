"""Replacing a file whole or not at all."""

import contextlib
import os
from pathlib import Path

PARTIAL = ".partial-"


def partial_of(path: Path) -> Path:
    """Where a file is written until it is whole."""
    return path.with_name(PARTIAL + path.name)


def write_whole(path: Path, content: bytes) -> None:
    """The file is the old one or the new one, whenever the disk fills or the power fails."""
    partial = partial_of(path)
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        with contextlib.suppress(OSError):
            partial.unlink()
        raise OSError(error.errno, error.strerror, str(path)) from error
