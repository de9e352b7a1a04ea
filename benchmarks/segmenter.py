"""`edge.Segmenter.apply` against OpenCV's MOG2 on the same BGR frames, and a second thread's gain.

Ours gives the finished mask; MOG2's gets no clean-up. With no video named, one is generated.
"""

import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

import edge
from edge.demo.scene import Scene
from edge.video.file import VideoFile

SIZES = [(320, 240), (640, 360), (1280, 720)]
ROUND_FRAMES, ROUNDS, LEARNING_ROUNDS = 30, 20, 6


def seconds_a_frame(video, size):
    """They take turns, so that a busy moment of the machine slows all alike."""
    rivals = [cv2.createBackgroundSubtractorMOG2(), edge.Segmenter(), edge.Segmenter(threads=2)]
    images, rounds = (cv2.resize(capture.bgr(), size) for capture in VideoFile(video)), []
    while len(rounds) < ROUNDS and len(some := list(islice(images, ROUND_FRAMES))) == ROUND_FRAMES:
        clock = [time.perf_counter()]
        for rival in rivals:
            for image in some:
                rival.apply(image)
            clock.append(time.perf_counter())
        rounds.append(np.diff(clock) / ROUND_FRAMES)
    return np.mean(rounds[LEARNING_ROUNDS:], axis=0)


def report(videos):
    print("| size | MOG2, ms | edge, ms | MOG2 / edge | worst video | gain of a second thread |")
    for size in SIZES:
        times = np.array([seconds_a_frame(video, size) for video in videos])
        peer, one, two = 1000 * np.exp(np.log(times).mean(axis=0))
        worst = (times[:, 0] / times[:, 1]).min()
        figures = f"{peer:.2f} | {one:.2f} | {peer / one:.1f} | {worst:.1f} | {one / two:.2f}"
        print(f"| {size[0]}x{size[1]} | {figures} |", flush=True)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as folder:
        scene = Scene(waves=2, falls=2, drawers=2, size=SIZES[-1])
        report(sys.argv[1:] or [scene.write(Path(folder, "scene.mp4")).video])
