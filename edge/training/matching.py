"""Matching found intervals with true ones, and the figures that follow (FBW §4.2)."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edge.training.labels import Example
from edge.video.file import VideoFile
from edge.video.index import FrameIndex

OVERLAP = 0.3


class Interval(NamedTuple):
    video: Path
    label: str
    start: int
    end: int
    """Frames; both belong to it."""
    track: str | None = None
    """None matches any."""
    score: float = 1.0

    def overlap(self, other: "Interval") -> float:
        if None not in (self.track, other.track) and self.track != other.track:
            return 0.0
        shared = min(self.end, other.end) - max(self.start, other.start) + 1
        return max(shared, 0) / (max(self.end, other.end) - min(self.start, other.start) + 1)


class Tally(NamedTuple):
    hits: int
    found: int
    true: int

    @property
    def precision(self) -> float:
        return self.hits / self.found if self.found else 0.0

    @property
    def recall(self) -> float:
        return self.hits / self.true if self.true else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.hits / (self.found + self.true) if self.hits else 0.0


def intervals_of(examples: list[Example]) -> list[Interval]:
    return [
        Interval(each.video, each.label, each.start_frame, each.end_frame, each.track)
        for each in examples
    ]


def match(
    found: Sequence[Interval], truth: Sequence[Interval], least: float = OVERLAP
) -> dict[int, int]:
    """One to one, from a place in `found` to one in `truth`. Higher scores choose first."""
    free: dict[tuple[Path, str], list[int]] = defaultdict(list)
    for at, interval in enumerate(truth):
        free[interval.video, interval.label].append(at)
    matches = {}
    for at in sorted(range(len(found)), key=lambda at: -found[at].score):
        choices = free[found[at].video, found[at].label]
        overlap, best = max(
            ((found[at].overlap(truth[each]), each) for each in choices), default=(0, 0)
        )
        if overlap >= least:
            matches[at] = best
            choices.remove(best)
    return matches


def tally(found: Sequence[Interval], truth: Sequence[Interval], least: float = OVERLAP) -> Tally:
    return Tally(len(match(found, truth, least)), len(found), len(truth))


def outside(found: list[Interval], ignored: dict[Path, list[tuple[int, int]]]) -> list[Interval]:
    """Those whose middle is not in a stretch labelled `ignore`."""
    return [
        each
        for each in found
        if not any(
            first <= (each.start + each.end) / 2 <= last
            for first, last in ignored.get(each.video, [])
        )
    ]


def seconds_outside(ignored: dict[Path, list[tuple[int, int]]]) -> float:
    """How much of these videos could hold a false alarm."""
    seconds = 0.0
    for video, stretches in ignored.items():
        durations = np.diff(FrameIndex(VideoFile(video)).times)
        for first, last in stretches:
            durations[first : last + 1] = 0
        seconds += float(durations.sum())
    return seconds


def table(found: Sequence[Interval], truth: Sequence[Interval], seconds: float) -> list[list[str]]:
    """A header, a row for each label and one for all."""
    rows = [["label", "true", "found", "precision", "recall", "F1", "false an hour"]]
    for label in [*sorted({each.label for each in [*found, *truth]}), None]:
        ours, theirs = (
            [each for each in side if label in (None, each.label)] for side in (found, truth)
        )
        counts = tally(ours, theirs)
        shares = [f"{share:.2f}" for share in (counts.precision, counts.recall, counts.f1)]
        hourly = (counts.found - counts.hits) * 3600 / max(seconds, 1)
        rows.append(
            [label or "(all)", str(counts.true), str(counts.found), *shares, f"{hourly:.1f}"]
        )
    return rows


def as_text(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
    )
