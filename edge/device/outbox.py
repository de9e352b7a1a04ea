"""Messages on their way from the frame loop, through the log, to the broker."""

import itertools
import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from edge.device import disk, log
from edge.device.config import LogSettings
from edge.device.hooks import Report
from edge.device.retention import Retention
from edge.errors import EdgeError
from edge.messages import Message, encode

logger = logging.getLogger(__name__)

MOST_UNWRITTEN_BYTES = 4_000_000
FILE_BYTES = 2_000_000
RETRY_SECONDS = 2.0
TIDY_SECONDS = 3600.0
# A disk that takes longer than this over one write no longer holds up the broker.
STUCK_SECONDS = 3.0
CURSOR_FORMAT = 1


class Cursor(msgspec.Struct):
    format: int
    sent: int
    """The broker has acknowledged every line numbered below this."""


class _Fresh(NamedTuple):
    line: log.Line
    added: float


class Outbox:
    """Numbers messages and writes them, off the caller's thread.

    A message is released for sending once it is synced, or once writing it has failed.
    """

    def __init__(
        self, state_dir: Path, settings: LogSettings, report: Report, *, sending: bool
    ) -> None:
        self.folder = state_dir / "events"
        self.settings = settings
        self.make_room: Callable[[], bool] = lambda: False
        """Frees disk space that matters less than messages, and says whether it did."""
        self.on_release: Callable[[], None] | None = None
        """Wakes whoever sends the messages."""
        self.sending = sending
        """Whether there is a broker to keep messages for."""
        self._report = report
        self._cursor_file = state_dir / "cursor.json"
        self._writer = log.LogWriter(self.folder)
        self._retention = Retention(self.folder)
        self.end = self._released = self._writer.end
        self.sent = self._saved = min(read_cursor(state_dir), self.end)
        self.offered = self.end
        """Lines numbered below this may have been sent before."""
        self._unwritten: deque[log.Line] = deque()
        self._unwritten_bytes = self._forgotten = 0
        self._fresh: deque[_Fresh] = deque(maxlen=100)
        self._writing_since: float | None = None
        self._lock, self._wake = threading.Lock(), threading.Event()
        self._closing, self._save_after = False, 0.0
        self.thread = threading.Thread(target=self._work, name="log", daemon=True)

    def add(self, messages: list[Message]) -> None:
        with self._lock:
            for message in messages:
                line = log.Line(self.end, str(message.time)[:10], encode(message) + b"\n")
                self.end += 1
                self._fresh.append(_Fresh(line, time.monotonic()))
                self._unwritten.append(line)
                self._unwritten_bytes += len(line.text)
            while self._unwritten_bytes > MOST_UNWRITTEN_BYTES:
                self._unwritten_bytes -= len(self._unwritten.popleft().text)
                self._forgotten += 1
        self._wake.set()

    @property
    def released(self) -> int:
        """Lines numbered below this may be sent."""
        since = self._writing_since
        if since is not None and time.monotonic() - since > STUCK_SECONDS:
            self._released = self.end
            self._report("disk", False, f"writing to {self.folder} hangs")
        return self._released

    @property
    def unwritten(self) -> int:
        return len(self._unwritten)

    def waited(self, number: int) -> float:
        """Seconds since a line was added; infinite if it is from an earlier run or far behind."""
        with self._lock:
            index = number - (self.end - len(self._fresh))
            return time.monotonic() - self._fresh[index].added if index >= 0 else float("inf")

    def read(self, start: int, stop: int) -> Iterator[log.Line]:
        """The lines numbered from `start` up to `stop` that are still kept."""
        with self._lock:
            fresh = [each.line for each in self._fresh]
            in_memory = list(self._unwritten) if len(self._unwritten) > len(fresh) else fresh
            boundary = self.end - len(in_memory)
        if start < boundary:
            yield from log.read_from(self.folder, start, min(stop, boundary))
        yield from (line for line in in_memory if start <= line.number < stop)

    def close(self) -> None:
        self._closing = True
        self._wake.set()
        self.thread.join(30)

    def _work(self) -> None:
        tidied, files_then = -float("inf"), None
        while True:
            closing = self._closing
            self._wake.clear()
            if self._unwritten:
                self._write()
            self._save_cursor(closing)
            if closing:
                return
            if self._writer.file != files_then or time.monotonic() - tidied > TIDY_SECONDS:
                tidied, files_then = time.monotonic(), self._writer.file
                self._tidy()
            self._wake.wait(RETRY_SECONDS)

    def _write(self) -> None:
        with self._lock:
            lines, end = list(self._unwritten), self.end
        self._writing_since = time.monotonic()
        fault = self._append(lines)
        self._writing_since = None
        with self._lock:
            while self._unwritten and self._unwritten[0].number < self._writer.end:
                self._unwritten_bytes -= len(self._unwritten.popleft().text)
        self._released = max(self._released, end)
        if self.on_release:
            self.on_release()
        if fault:
            self._report("disk", False, f"cannot write to {self.folder}: {fault.strerror}")
            return
        self._report("disk", True, "the log can be written")
        if self._forgotten:
            forgotten, self._forgotten = self._forgotten, 0
            self._report("log", False, f"{forgotten} messages were not logged: no room in memory")

    def _append(self, lines: list[log.Line]) -> OSError | None:
        file_bytes = min(FILE_BYTES, self.settings.max_megabytes * 1e6 / 10)
        while True:
            rest = itertools.dropwhile(lambda line: line.number < self._writer.end, lines)
            try:
                self._writer.append(list(rest), file_bytes)
                return None
            except OSError as error:
                if error.errno not in disk.FULL or not self.make_room():
                    return error

    def _save_cursor(self, closing: bool) -> None:
        """Not after every message, to spare the card. An old cursor just repeats messages."""
        sent = min(self.sent, self._writer.end)
        if sent == self._saved or (not closing and time.monotonic() < self._save_after):
            return
        self._save_after = time.monotonic() + RETRY_SECONDS
        try:
            disk.replace(self._cursor_file, msgspec.json.encode(Cursor(CURSOR_FORMAT, sent)))
            self._saved = sent
        except OSError as error:
            logger.debug("cannot save the cursor: %s", error)

    def _tidy(self) -> None:
        sent = self.sent if self.sending else self.end
        try:
            lost = self._retention.apply(self.settings, sent, self._writer.end)
        except OSError as error:
            logger.warning("%s: cannot delete old messages: %s", self.folder, error.strerror)
            return
        if lost:
            cause = "messages that the broker never got were deleted: the log is at max_megabytes"
            self._report("log", False, f"{lost} {cause}")
        elif sent >= self._released - 100:
            self._report("log", True, "no more messages are being lost")


def read_cursor(state_dir: Path) -> int:
    """0 if there is none, or it is damaged: sending twice loses nothing."""
    path = state_dir / "cursor.json"
    try:
        cursor = msgspec.json.decode(path.read_bytes(), type=Cursor)
    except (OSError, ValueError):
        return 0
    if cursor.format > CURSOR_FORMAT:
        raise EdgeError(f"{path}: written by a newer release of edge; upgrade this one")
    return max(0, cursor.sent)
