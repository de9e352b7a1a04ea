"""How the cost of a frame grows with its size, the tracks in it and the bundle's labels.

Sizes: the Python API and the command on a generated scene, against a bare MOG2 motion loop that
decodes the same file, all on one core. Tracks and labels: the detector alone, every track moving.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from msgspec.structs import replace

import edge
from edge.demo.scene import Scene
from edge.detection.detector import Detector
from edge.detection.features import Layout
from edge.frames import Frame, Picture
from edge.geometry import Box, Track
from edge.settings.site import Site
from edge.training.learner import Columns, Lesson
from edge.training.softmax import SoftmaxRoots
from edge.video.file import VideoFile

DEMO = Path(__file__).parents[1] / "models" / "demo.edge"
SIZES = [(160, 120), (640, 360), (1280, 720), (1920, 1080)]
FRAMES = 300


def seconds(work, *arguments, **options):
    began = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - began


def motion_loop(video):
    subtractor = cv2.createBackgroundSubtractorMOG2()
    for capture in VideoFile(video):
        mask = cv2.morphologyEx(subtractor.apply(capture.bgr()), cv2.MORPH_OPEN, None)
        cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)


def by_size(folder):
    print("| source | decoding | `edge.detect` | `edge detect` | MOG2 loop | loop / API |")
    for size in SIZES:
        scene = Scene(waves=1, falls=1, drawers=1, size=size)
        video, frames = scene.write(folder / "a.mp4").video, len(scene.moments)
        command = [sys.executable, "-m", "edge", "detect", video, "--bundle", DEMO]
        subprocess.run(command, check=True, capture_output=True)
        list(edge.detect(video, DEMO))
        times = [
            seconds(all, VideoFile(video)),
            seconds(list, edge.detect(video, DEMO)),
            seconds(subprocess.run, command, check=True, capture_output=True),
            seconds(motion_loop, video),
        ]
        each = " | ".join(f"{1000 * spent / frames:.2f}" for spent in times)
        print(f"| {size[0]}x{size[1]} | {each} | {times[3] / times[1]:.1f} |", flush=True)


def bundle_of(count):
    """The demo's `wave`, so many times over, with detectors that have learned noise."""
    manifest = edge.Bundle.load(DEMO).manifest
    wave = next(label for label in manifest.labels if label.name == "wave")
    columns = Columns(Layout(manifest.features), count, 5, True, 2, ~np.eye(count, dtype=bool))
    noise = np.random.default_rng(0).integers(0, 256, (columns.total + 50, *columns.layout.shape))
    gamma = np.eye(len(noise), columns.total, dtype=np.float32)
    graph = SoftmaxRoots(columns, Lesson(noise, gamma, 1 - gamma.sum(axis=1)), None).graph()
    states = np.array(wave.hmm.branches[0]) % 5
    branches = [[columns.of(at, side)[states].tolist() for side in (0, 1)] for at in range(count)]
    labels = [
        replace(wave, name=str(at), hmm=replace(wave.hmm, branches=own))
        for at, own in enumerate(branches)
    ]
    return edge.Bundle(replace(manifest, labels=labels, regions={}, looks=[]), {"object": graph})


def detect_on_tracks(detector, count):
    random = np.random.default_rng(0)
    picture = Picture.from_bgr(cv2.resize(random.integers(0, 256, (45, 80, 3), "u1"), (640, 360)))
    mask = cv2.compare(picture.y, 128, cv2.CMP_GT)
    for number in range(FRAMES):
        tracks = [Track(str(at), Box(15 * at + number, 9 * at, 40, 100)) for at in range(count)]
        detector.update(Frame(number, number / 15, picture, picture.size), tracks, mask)


def by_tracks_and_labels():
    counts = 0, 1, 5, 20
    print(f"\n| labels | {' | '.join(f'{count} tracks' for count in counts)} |")
    for labels in (1, 4, 30):
        bundle = bundle_of(labels)
        times = [seconds(detect_on_tracks, Detector(bundle, Site()), count) for count in counts]
        print(f"| {labels} | {' | '.join(f'{1000 * spent / FRAMES:.2f}' for spent in times)} |")


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    cv2.setNumThreads(1)
    print("Milliseconds a frame.\n")
    with tempfile.TemporaryDirectory() as scratch:
        by_size(Path(scratch))
    by_tracks_and_labels()
