"""How much each frame teaches, from its timestamp."""

import math

from edge.segmentation.mixture import DITHERS, ONE, Rates
from edge.settings.segmenter import SegmenterSettings

ASSUMED_SECONDS = 1 / 25
LONGEST_SECONDS = 2.0
"""After a longer gap, one frame does not stand for all the time missed."""
TURN_SECONDS = 0.25
"""The refined mixture updates a row no more often than this."""
FOLLOW_SECONDS = 0.6
YOUTH = 3.0
"""A young mixture's memory is this many times its age."""
GUARD_ALONE, GUARD_WITH_HOLD = 60, 8
"""How many times slower an object is learned. A caller that holds boxes decides what stays."""
GOLDEN_STEP = round(DITHERS * (math.sqrt(5) - 1) / 2) | 1


class Pace:
    def __init__(self, settings: SegmenterSettings) -> None:
        self._settings = settings
        self.seconds = ASSUMED_SECONDS
        """What the latest frame stands for."""
        self.age = 0.0
        """Seconds that the scene has been learned for."""
        self._time: float | None = None
        self._turns = 0.0

    def tick(self, time: float | None) -> None:
        if time is None:
            self.seconds = ASSUMED_SECONDS
        elif self._time is not None and time > self._time:
            self.seconds = min(float(time - self._time), LONGEST_SECONDS)
        self._time = time

    def rates(self, *, holding: bool) -> Rates:
        settings, first = self._settings, int(self._turns)
        period, memory, follow, settle = self.seconds, settings.memory_seconds, 0.0, 0.0
        self.age += self.seconds
        if settings.refine:
            period = max(period, TURN_SECONDS)
            memory = min(memory, YOUTH * self.age + 2 * period)
            follow = 1 - math.exp(-period / FOLLOW_SECONDS)
            settle = period / (self.age + 2 * period)
        self._turns += 8 * (self.seconds / period)
        alpha = period / memory
        guarded = period / settings.memory_seconds / (GUARD_WITH_HOLD if holding else GUARD_ALONE)
        return Rates(
            first % 8,
            int(self._turns) - first,
            _fixed(alpha),
            _fixed(alpha * settings.steady_boost),
            _fixed(guarded),
            int(follow * ONE),
            int(settle * ONE),
            first // 8 * GOLDEN_STEP % DITHERS,
        )


def _fixed(alpha: float) -> int:
    return max(1, round(min(alpha, 0.5) * ONE))
