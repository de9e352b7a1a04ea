"""Finding messages in event logs."""

import heapq
import logging
import re
import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path

import msgspec

from edge.device.clock import utc
from edge.device.log import LogFile, contents, log_files
from edge.errors import EdgeError

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.2
UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


class Summary(msgspec.Struct, gc=False):
    """The fields of any message that fit in a table. The rest is skipped, which is quick."""

    time: str
    camera: str
    type: str
    label: str | None = None
    score: float | None = None
    track: str | None = None
    state: str | None = None
    phase: str | None = None
    part: str | None = None
    ok: bool | None = None
    reason: str | None = None
    start_time: str | None = None
    end_time: str | None = None
    zones: tuple[str, ...] = ()
    snapshot: str | None = None
    clip: str | None = None
    bundle: str | None = None
    id: str | None = None


Found = tuple[Summary, bytes]
"""A message, and its line in the log without the newline."""

_decode = msgspec.json.Decoder(Summary).decode


@dataclass(frozen=True)
class Query:
    """An empty sequence lets everything pass. Times are as `utc` gives them."""

    types: Sequence[str] = ()
    labels: Sequence[str] = ()
    cameras: Sequence[str] = ()
    since: str = ""
    until: str = "~"

    def may_be_in(self, file: LogFile) -> bool:
        return self.since[:10] <= file.day <= self.until[:10]

    def search(self, data: bytes, file: LogFile) -> list[Found]:
        found = []
        for line in self._candidates(data):
            try:
                message = _decode(line)
            except (ValueError, RecursionError):
                logger.warning("%s: a damaged line is left out", file.path)
                continue
            if (
                self.since <= message.time < self.until
                and (not self.types or message.type in self.types)
                and (not self.labels or message.label in self.labels)
                and (not self.cameras or message.camera in self.cameras)
            ):
                found.append((message, line))
        return found

    def _candidates(self, data: bytes) -> list[bytes]:
        """Looking for a label's bytes is several times quicker than decoding each line."""
        lines = data.split(b"\n")[:-1]
        if len(self.labels) != 1:
            return lines
        needle = msgspec.json.encode(self.labels[0])
        return [line for line in lines if needle in line]


class History:
    """One log. What `past` or `last` has not given, `news` will."""

    def __init__(self, folder: Path, query: Query) -> None:
        self._folder, self._query = folder, query
        self._files = log_files(folder)
        self._newest = self._files[-1] if self._files else None
        self._newest_data = contents(self._newest) if self._newest else b""
        self._offset = len(self._newest_data)

    def past(self) -> Iterator[Found]:
        for file in self._files:
            yield from self._search(file)

    def last(self, count: int) -> list[Found]:
        parts, total = [], 0
        for file in reversed(self._files):
            if total >= count:
                break
            parts.append(self._search(file))
            total += len(parts[-1])
        return [found for part in reversed(parts) for found in part][max(total - count, 0) :]

    def news(self) -> Iterator[Found]:
        for file in log_files(self._folder):
            if self._newest is None or file >= self._newest:
                self._offset *= file == self._newest
                self._newest, data = file, contents(file, self._offset)
                self._offset += len(data)
                yield from self._query.search(data, file)

    def _search(self, file: LogFile) -> list[Found]:
        if not self._query.may_be_in(file):
            return []
        data = self._newest_data if file == self._files[-1] else contents(file)
        return self._query.search(data, file)


def search(
    folders: Sequence[Path], query: Query, last: int | None = None, *, follow: bool = False
) -> Iterator[Found]:
    """Each log's messages in its own order, and those of several logs merged by time."""
    logs = [History(folder, query) for folder in folders]
    parts = [log.past() if last is None else log.last(last) for log in logs]
    merged = heapq.merge(*parts, key=lambda found: found[0].time)
    yield from merged if last is None else deque(merged, last)
    while follow:
        time.sleep(POLL_SECONDS)
        for log in logs:
            yield from log.news()


def moment(text: str, option: str, *, end_of_day: bool = False) -> str:
    """`2h`, `today`, `14:30`, a date, or a date and time; local unless it names a zone."""
    words = text.strip().lower()
    days = {"today": date.today(), "yesterday": date.today() - timedelta(1)}
    try:
        if ago := re.fullmatch(r"(\d+\.?\d*) ?([smhdw])(?:ec|in|our|ay|eek)?s?(?: ago)?", words):
            return utc(time.time() - float(ago[1]) * UNITS[ago[2]])
        if re.fullmatch(r"\d\d?:\d\d(:\d\d)?", words):
            words = f"{days['today']} {words.zfill(5 if len(words) < 6 else 8)}"
        words = str(days.get(words, words))
        when = datetime.fromisoformat(words.upper().replace("Z", "+00:00"))
        return utc((when + timedelta(end_of_day and len(words) <= 10)).timestamp())
    except (ValueError, OverflowError):
        forms = "2h, 7d, today, 14:30, 2030-01-31 or 2030-01-31T14:30"
        raise EdgeError(f"{option}: cannot read `{text}` as a time; write {forms}") from None


def log_folder(path: Path) -> Path:
    """The log in a state folder, or `path` itself if it is a log."""
    if (path / "events").is_dir():
        return path / "events"
    if log_files(path):
        return path
    raise EdgeError(f"{path}: holds no event log; has the daemon run with this state_dir?")
