"""The tracker's processor time a frame, beside the segmenter's and OpenCV MOG2's on the same video.

Run it from the repository's root: python -m benchmarks.tracker
"""

import time
from collections import Counter

import cv2
import numpy as np

from edge.geometry import Size
from edge.pipeline import Pipeline
from edge.settings.tracker import TrackerSettings
from edge.tracking.tracker import Tracker
from tests import scenery

SIZE = Size(640, 360)
SECONDS = 12
SETTLING_SECONDS = 4


def crowd(people):
    """They pace to and fro in four rows, and those in a row cross each other."""
    rng = np.random.default_rng(0)
    for number in range(people):
        y, xs = 85 + 88 * (number % 4), rng.uniform(20, 620) + rng.uniform(-90, 90, 5).cumsum()
        path = [(1 + 3 * turn, x, y) for turn, x in enumerate(xs.clip(20, 620))]
        shirt = tuple(rng.permutation([30, 60, 200]).tolist())
        yield scenery.during(1, SECONDS, scenery.Person(path, height=70, shirt=shirt))


def timed(people):
    """Microseconds a frame for each stage, and the mean number of tracks."""
    pipeline, mog2 = Pipeline(), cv2.createBackgroundSubtractorMOG2()
    spent, tracks, began = Counter(), [], 0.0

    def lap(stage):
        nonlocal began
        now = time.thread_time()
        spent[stage], began = spent[stage] + now - began, now

    for number, (seconds, image) in enumerate(scenery.film(SECONDS, *crowd(people), size=SIZE)):
        if seconds <= SETTLING_SECONDS:
            spent.clear()
            tracks.clear()
        frame = scenery.frame_at(number, seconds, image)
        lap("draw")
        pipeline.process(frame, lap)
        mog2.apply(image)
        lap("mog2")
        tracks.append(len(pipeline.tracks))
    return {stage: 1e6 * total / len(tracks) for stage, total in spent.items()}, np.mean(tracks)


def flooded(side, share):
    """Microseconds a frame on masks of random squares, which no segmenter is asked to clean."""
    tracker, rng, spent = Tracker(TrackerSettings()), np.random.default_rng(0), []
    for frame in scenery.frames(4, size=SIZE):
        squares = rng.random((SIZE.height // side, SIZE.width // side)) < share
        mask = np.kron(squares, np.full((side, side), 255, np.uint8))
        began = time.thread_time()
        tracker.update(mask, frame)
        spent.append(1e6 * (time.thread_time() - began))
    return np.mean(spent[1:])


def main():
    cv2.setNumThreads(1)
    print("| scene | tracks | tracker, µs | segmenter, µs | MOG2, µs | tracker / MOG2 |")
    print("|---|---|---|---|---|---|")
    for people in (0, 1, 5, 20):
        spent, tracks = timed(people)
        ours, segmenter, peer = spent["track"], spent["segment"], spent["mog2"]
        times = f"{ours:.0f} | {segmenter:.0f} | {peer:.0f} | {ours / peer:.3f}"
        print(f"| {people} people | {tracks:.1f} | {times} |")
    for side, share in ((20, 0.2), (5, 0.2), (5, 0.45)):
        ours = flooded(side, share)
        print(f"| {share:.0%} in squares of {side} px | | {ours:.0f} | | | {ours / peer:.3f} |")


if __name__ == "__main__":
    main()
