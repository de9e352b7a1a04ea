"""Causal non-maximum suppression of intervals (FBW §3.4)."""

import numpy as np

from edge.detection.intervals import Candidate
from edge.settings.detector import SearchSettings

SHARED_TIME = 0.4
"""Intervals on one track are rivals when they share more than this of the shorter one."""


class Suppressor:
    def __init__(self, settings: SearchSettings, rate: float, longest: int) -> None:
        self._settings = settings
        self._wait = round(settings.wait_seconds * rate)
        self._memory = longest + self._wait
        self._pending: list[Candidate] = []
        self._reported: list[tuple[int, Candidate]] = []
        """With the step at which each was last seen going on."""

    def offer(self, candidate: Candidate) -> None:
        for at, (_, reported) in enumerate(self._reported):
            # Under a lowered threshold, a weak report must not hide a real event.
            weak = not reported.passes and _rank(candidate) < _rank(reported)
            if not weak and self._are_rivals(reported, candidate):
                self._reported[at] = candidate.end, reported
                return
        self._pending.append(candidate)

    def decide(self, step: int, *, flush: bool = False) -> list[Candidate]:
        """The intervals that have waited long enough and met no better rival."""
        due = step if flush else step - self._wait
        if self._reported:
            self._reported = [entry for entry in self._reported if entry[0] > step - self._memory]
        if not any(candidate.end <= due for candidate in self._pending):
            return []
        winners: list[Candidate] = []
        for candidate in sorted(self._pending, key=_rank):
            if not any(self._are_rivals(winner, candidate) for winner in winners):
                winners.append(candidate)
        decided = sorted((winner for winner in winners if winner.end <= due), key=lambda w: w.end)
        self._reported += [(winner.end, winner) for winner in decided]
        self._pending = [
            candidate
            for candidate in self._pending
            if candidate.end > due and not any(self._are_rivals(won, candidate) for won in decided)
        ]
        return decided

    def _are_rivals(self, first: Candidate, second: Candidate) -> bool:
        same_label = first.label is second.label
        shared = min(first.end, second.end) - max(first.start, second.start) + 1
        if first.track == second.track and self._settings.one_per_happening:
            if same_label and first.bout == second.bout and not first.label.repeats:
                return True
            shorter = min(len(first.path), len(second.path))
            return (
                shared > SHARED_TIME * shorter and second.label.name not in first.label.companions
            )
        return (
            same_label
            and shared > 0
            and volume_overlap(first, second) > self._settings.volume_overlap
        )


def _rank(candidate: Candidate) -> tuple[bool, float]:
    """Lower is better. So ranked, a lowered threshold adds events and takes none away."""
    return not candidate.passes, -candidate.fit


def volume_overlap(first: Candidate, second: Candidate) -> float:
    """Intersection over union of two intervals' boxes through time."""
    start, end = max(first.start, second.start), min(first.end, second.end) + 1
    a, b = (
        each.path[start - each.start : max(start, end) - each.start, 2:] for each in (first, second)
    )
    sides = np.minimum(a[:, :2] + a[:, 2:], b[:, :2] + b[:, 2:]) - np.maximum(a[:, :2], b[:, :2])
    shared = sides.clip(0).prod(axis=1).sum()
    volumes = sum(each.path[:, 4] @ each.path[:, 5] for each in (first, second))
    return float(shared / (volumes - shared)) if shared else 0.0
