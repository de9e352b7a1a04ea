"""The folder of snapshots and clips, kept under its quota."""

import itertools
import re
import shutil
import threading
from contextlib import suppress
from pathlib import Path

from edge.device import disk
from edge.device.names import escaped
from edge.files import PARTIAL

# Whatever else is in the folder, such as labels, is the user's.
_OURS = re.compile(r"([0-9]{7,})-[0-9]{8}T[0-9]{6}Z-.*\.(jpg|mp4)")
# Pruning lists the folder, so it frees enough not to be needed again soon.
PRUNE_TO = 0.9
RESERVE_BYTES = 16_000_000
"""Left free on the disk, for the event log."""
MOST_LABEL_CHARACTERS = 40


class Store:
    """Files are numbered, and the lowest numbers go first: the clock may be wrong."""

    def __init__(self, folder: Path, most_bytes: float) -> None:
        self.folder, self._most_bytes = folder, most_bytes
        self._lock = threading.Lock()
        for cut_short in folder.glob(f"{PARTIAL}*.jpg"):
            with suppress(OSError):
                cut_short.unlink()
        files = self._files()
        self._numbers = itertools.count(files[-1][0] + 1 if files else 1)
        self._used = sum(size for _, _, size in files)

    def name(self, time: str, label: str) -> str:
        """A new stem, for a message with this UTC time."""
        moment = re.sub("[-:]", "", time[:19])
        return f"{next(self._numbers):07}-{moment}Z-{escaped(label)[:MOST_LABEL_CHARACTERS]}"

    def reserve(self, size: int, spared: Path | None = None) -> None:
        """Make room for `size` more bytes, if need be by deleting the oldest files."""
        disk.make_private(self.folder)
        with self._lock:
            short = RESERVE_BYTES + size - shutil.disk_usage(self.folder).free
            if self._used + size > self._most_bytes or short > 0:
                files = self._files()
                self._used = sum(size for _, _, size in files)
                excess = max(self._used + size - PRUNE_TO * self._most_bytes, short)
                for _, path, freed in files:
                    if excess > 0 and path != spared:
                        path.unlink(missing_ok=True)
                        self._used, excess = self._used - freed, excess - freed
            self._used += size

    def make_room(self) -> bool:
        """Give up the oldest file to the event log. False if there is none to give."""
        with self._lock, suppress(OSError):
            for _, path, size in self._files()[:1]:
                path.unlink()
                self._used -= size
                return True
        return False

    def _files(self) -> list[tuple[int, Path, int]]:
        files = []
        for path in self.folder.glob("[0-9]*"):
            if found := _OURS.fullmatch(path.name):
                with suppress(FileNotFoundError):
                    files.append((int(found[1]), path, path.stat().st_size))
        return sorted(files)
