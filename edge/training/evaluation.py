"""Scoring a bundle, or a second labeller, against labelled video."""

from typing import NamedTuple

from edge.bundle import Bundle
from edge.detection.intervals import Candidate
from edge.replay import Given, Replay
from edge.training.cache import fingerprint
from edge.training.labels import Labels
from edge.training.matching import Interval, intervals_of, outside, seconds_outside

# Intervals are listed down to this share of the lowest threshold, for the precision-recall curves.
LOWEST = 0.25


class Evaluation(NamedTuple):
    found: list[Interval]
    weaker: list[Interval]
    """Under their label's threshold."""
    truth: list[Interval]
    seconds: float
    warnings: list[str]
    details: dict[Interval, Candidate]


def evaluate(labels: Labels, bundle: Bundle, given: Given) -> Evaluation:
    manifest, details = bundle.manifest, {}
    given = given._replace(min_score=LOWEST * min(label.threshold for label in manifest.labels))
    weaker: list[Interval] = []
    tracks = set()
    for video in labels.videos:
        replay = Replay(video, bundle, given)
        decided = replay.keep_intervals()
        for _ in replay.steps():
            tracks |= {
                track.id
                for track in replay.pipeline.tracks
                if given.boxes or track.kind == "region"
            }
        for won in decided:
            first, last = map(int, won.path[[0, -1], 0])
            interval = Interval(video, won.label.name, first, last, won.track, won.score)
            if won.passes:
                details[interval] = won
            else:
                weaker.append(interval)
    # Ids of boxes that were not given say nothing about the tracker's.
    truth = [
        each if each.track in tracks else each._replace(track=None)
        for each in intervals_of(labels.examples)
    ]
    warnings = [
        f"{video}: was in the training set, so these figures are too good"
        for video in labels.videos
        if fingerprint(video) in manifest.trained_on
    ]
    unknown = {each.label for each in truth} - {label.name for label in manifest.labels}
    warnings += [f'{bundle.name}: has no label "{name}"' for name in sorted(unknown)]
    found, weaker = outside(list(details), labels.ignored), outside(weaker, labels.ignored)
    return Evaluation(found, weaker, truth, seconds_outside(labels.ignored), warnings, details)


def compare(labels: Labels, other: Labels) -> Evaluation:
    """On the videos that both name, leaving out what either ignores."""
    same = {video.resolve(): video for video in labels.videos}
    renamed = {video: same[video.resolve()] for video in other.videos if video.resolve() in same}
    ignored = {
        ours: labels.ignored[ours] + other.ignored[theirs] for theirs, ours in renamed.items()
    }
    found = [
        each._replace(video=renamed[each.video])
        for each in intervals_of(other.examples)
        if each.video in renamed
    ]
    truth = [each for each in intervals_of(labels.examples) if each.video in ignored]
    alone = {*labels.videos, *other.videos} - {*renamed, *ignored}
    warnings = [
        f"{video}: only one of the files names it, so it is left out" for video in sorted(alone)
    ]
    return Evaluation(
        outside(found, ignored), [], outside(truth, ignored), seconds_outside(ignored), warnings, {}
    )
