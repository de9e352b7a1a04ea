"""The event log: numbered lines of JSON in daily files. See docs/messages.md for the format."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from edge.device import disk
from edge.errors import EdgeError

FORMAT = 1
_NAME = re.compile(r"(\d{12,})_(\d{4}-\d\d-\d\d)\.v(\d+)\.jsonl")


class LogFile(NamedTuple):
    first: int
    """The sequence number of its first line."""
    day: str
    """The UTC date of every message in it, by a clock that may have been wrong."""
    path: Path


class Line(NamedTuple):
    number: int
    day: str
    text: bytes
    """With its newline."""


def log_files(folder: Path) -> list[LogFile]:
    """Oldest first."""
    files = []
    for path in folder.iterdir() if folder.is_dir() else ():
        if name := _NAME.fullmatch(path.name):
            if int(name[3]) > FORMAT:
                raise EdgeError(f"{path}: written by a newer release of edge; upgrade this one")
            files.append(LogFile(int(name[1]), name[2], path))
    return sorted(files)


def contents(file: LogFile, offset: int = 0) -> bytes:
    """The whole lines of a file from `offset` on; none if retention has just deleted it."""
    try:
        with file.path.open("rb") as opened:
            opened.seek(offset)
            data = opened.read()
    except FileNotFoundError:
        return b""
    return data[: data.rfind(b"\n") + 1]


def read_from(folder: Path, start: int, stop: int) -> Iterator[Line]:
    """The lines numbered from `start` up to `stop` that are still there."""
    files = log_files(folder)
    ends = [file.first for file in files[1:]] + [stop]
    for file, end in zip(files, ends, strict=False):
        if end <= start:
            continue
        with suppress(FileNotFoundError), file.path.open("rb") as opened:
            for number, text in zip(range(file.first, min(end, stop)), opened, strict=False):
                if number >= start:
                    yield Line(number, file.day, text)


class LogWriter:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        files = log_files(folder)
        self.file = files[-1] if files else None
        whole = _before_torn_end(contents(self.file)) if self.file else b""
        self._size = len(whole)
        self.end = self.file.first + whole.count(b"\n") if self.file else 0
        """The number after that of the last line on the disk."""

    def append(self, lines: Iterable[Line], file_bytes: float) -> None:
        """Write and sync lines, in files of about `file_bytes`. If it fails, `end` says where."""
        batch, count = bytearray(), 0
        for line in lines:
            if (
                self.file is None
                or line.day != self.file.day
                or line.number != self.end + count
                or self._size + len(batch) >= file_bytes
            ):
                self._write(batch, count)
                batch, count = bytearray(), 0
                self._begin(line)
            batch += line.text
            count += 1
        self._write(batch, count)

    def _begin(self, line: Line) -> None:
        disk.make_private(self.folder.parent)
        disk.make_private(self.folder)
        if self.file and not self._size:
            self.file.path.unlink(missing_ok=True)
        path = self.folder / f"{line.number:012d}_{line.day}.v{FORMAT}.jsonl"
        path.touch(0o660)
        disk.sync(self.folder)
        self.file, self._size, self.end = LogFile(line.number, line.day, path), 0, line.number

    def _write(self, batch: bytearray, count: int) -> None:
        if self.file is None:
            return
        if not self.file.path.exists() or self.file.path.stat().st_size < self._size:
            self._size = 0  # Someone has deleted or cut it, so its lines can no longer be counted.
            self._begin(Line(self.end, self.file.day, b""))
        with self.file.path.open("r+b", buffering=0) as file:
            # Also when there is nothing to add: this drops a torn end, and syncs whatever a
            # killed daemon wrote and did not sync.
            file.truncate(self._size)
            file.seek(self._size)
            try:
                rest = memoryview(batch)
                while rest:
                    rest = rest[file.write(rest) :]
                os.fsync(file.fileno())
            except OSError:
                with suppress(OSError):
                    file.truncate(self._size)
                raise
        self._size += len(batch)
        self.end += count


def _before_torn_end(data: bytes) -> bytes:
    """A power cut can leave part of a line, or zeros, after the last line that was synced."""
    end = len(data)
    while end:
        start = data.rfind(b"\n", 0, end - 1) + 1
        with suppress(ValueError):
            msgspec.json.decode(data[start:end], type=dict)
            break
        end = start
    return data[:end]
