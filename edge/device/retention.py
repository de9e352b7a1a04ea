"""Deleting old parts of the event log."""

import time
from datetime import date, timedelta
from pathlib import Path

from edge.device import clock
from edge.device.config import LogSettings
from edge.device.log import LogFile, log_files

DAY_SECONDS = 86_400


class Retention:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._unchanged_since: dict[tuple[LogFile, int], float] = {}

    def apply(self, settings: LogSettings, sent: int, end: int) -> int:
        """Delete what is too old or too much, and count the lines lost from `sent` on."""
        files = log_files(self._folder)
        sizes = [file.path.stat().st_size for file in files]
        now = time.monotonic()
        self._unchanged_since = {
            key: self._unchanged_since.get(key, now) for key in zip(files, sizes, strict=True)
        }
        excess, lost = sum(sizes) - settings.max_megabytes * 1e6, 0
        days = {file.day: index for index, file in enumerate(files)}
        later_days = len(days)
        # The last file stays: its name holds the count of all lines.
        for index, (file, size) in enumerate(zip(files[:-1], sizes, strict=False)):
            later_days -= days[file.day] == index
            unsent = max(0, min(files[index + 1].first, end) - max(file.first, sent))
            watched = now - self._unchanged_since[file, size]
            if excess <= 0 and (unsent or not _old(file, later_days, watched, settings.keep_days)):
                break
            file.path.unlink()
            excess -= size
            lost += unsent
        return lost


def _old(file: LogFile, later_days: int, watched_seconds: float, keep_days: int) -> bool:
    """The calendar alone is not believed: it may have been wrong then, or be wrong now."""
    today = date.fromisoformat(clock.utc(time.time())[:10])
    by_calendar = file.day < (today - timedelta(keep_days)).isoformat()
    # Of the later days, the last has only begun, and one may be a jump of the clock.
    by_witness = later_days >= keep_days + 2 or watched_seconds > keep_days * DAY_SECONDS
    return by_calendar and by_witness
