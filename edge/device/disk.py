"""Writes that survive a power cut."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from edge.errors import EdgeError
from edge.files import write_whole

FULL = (errno.ENOSPC, errno.EDQUOT)


def replace(path: Path, data: bytes) -> None:
    """Afterwards `path` holds all of `data`, or else what it held before."""
    write_whole(path, data)
    sync(path.parent)


def sync(path: Path) -> None:
    """Put a file's contents, or a folder's list of names, on the disk."""
    with _opened(path) as descriptor:
        os.fsync(descriptor)


def make_private(folder: Path) -> None:
    """Make a folder, if need be, that only its user and group can enter."""
    if not folder.is_dir():
        folder.mkdir(0o770, parents=True)
        sync(folder.parent)


@contextmanager
def claimed(state_dir: Path) -> Iterator[None]:
    """Keep other daemons out of a folder. The lock writes nothing, and ends with the process."""
    import fcntl  # Not on Windows, where `edge events` still reads a copied log.

    try:
        make_private(state_dir)
    except OSError as error:
        if error.errno not in (*FULL, errno.EROFS):
            raise EdgeError(f"{state_dir}: cannot make state_dir ({error.strerror})") from error
        yield  # The outbox reports this, and tries again.
        return
    with _opened(state_dir) as descriptor:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            cause = "another daemon is using this folder; give each camera its own state_dir"
            raise EdgeError(f"{state_dir}: {cause}") from None
        yield


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
