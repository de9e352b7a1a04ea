"""Measuring the daemon: its pace, its memory and its heat."""

import os
import time
from collections import defaultdict
from pathlib import Path

from edge.messages import Vitals

WINDOW_SECONDS = 5.0
THERMOMETER = Path("/sys/class/thermal/thermal_zone0/temp")


class Meter:
    """The frame loop feeds it; any thread may read it."""

    def __init__(self) -> None:
        self.frames = 0
        self._started = self._since = time.monotonic()
        self._lap_start, self._frames_before = 0.0, 0
        self._spent: defaultdict[str, float] = defaultdict(float)
        self._averages: tuple[float, dict[str, float]] | None = None

    def start_lap(self) -> None:
        self._lap_start = time.perf_counter()

    def lap(self, stage: str) -> None:
        """Count the time since the last lap as this stage's."""
        now = time.perf_counter()
        self._spent[stage] += now - self._lap_start
        self._lap_start = now

    def roll(self) -> None:
        """Close the window of the averages, if it is over."""
        if (now := time.monotonic()) - self._since >= WINDOW_SECONDS:
            self._averages = self._so_far()
            self._since, self._frames_before, self._spent = now, self.frames, defaultdict(float)

    def read(self, dropped: int, backlog: int, unwritten: int) -> Vitals:
        frame_rate, stage_ms = self._averages or self._so_far()
        resident, private = memory_mb()
        return Vitals(
            uptime_seconds=round(time.monotonic() - self._started),
            frames=self.frames,
            frame_rate=frame_rate,
            dropped=dropped,
            stage_ms=stage_ms,
            resident_mb=resident,
            private_mb=private,
            open_files=len(os.listdir("/proc/self/fd")),  # noqa: PTH208
            temperature=temperature(),
            backlog=backlog,
            unwritten=unwritten,
        )

    def _so_far(self) -> tuple[float, dict[str, float]]:
        frames, spent = self.frames - self._frames_before, self._spent.copy()
        stage_ms = {stage: round(1000 * spent[stage] / max(frames, 1), 2) for stage in spent}
        return round(frames / max(time.monotonic() - self._since, 1e-3), 1), stage_ms


def memory_mb(process: int | str = "self") -> tuple[float, float]:
    """Resident memory, and the part of it that is no copy of a file."""
    pages = Path(f"/proc/{process}/statm").read_text().split()
    resident, shared = (int(count) * os.sysconf("SC_PAGE_SIZE") / 2**20 for count in pages[1:3])
    return round(resident, 1), round(resident - shared, 1)


def temperature() -> float | None:
    try:
        return round(int(THERMOMETER.read_text()) / 1000, 1)
    except (OSError, ValueError, TypeError):
        return None
