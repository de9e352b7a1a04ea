"""`edge detect` against a bare MOG2 motion loop, as whole processes on one core, and its memory.

FOLDER holds train.csv with its video, and test.mp4, which is played four times at twice its size.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2

import edge
from benchmarks.detection import read, write
from edge.device.vitals import memory_mb
from edge.video.file import VideoFile
from edge.video.writer import VideoWriter

LOOP = """
import sys, cv2
cv2.setNumThreads(1)
source, scale = cv2.VideoCapture(sys.argv[1]), float(sys.argv[2])
mog2 = cv2.createBackgroundSubtractorMOG2()
while source.grab():
    image = source.retrieve()[1]
    mask = mog2.apply(image if scale == 1 else cv2.resize(image, None, fx=scale, fy=scale))
    mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, None)
    cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
"""


def run(*arguments):
    """Seconds, and the most resident and private memory."""
    began, memory = time.perf_counter(), []
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            memory.append(memory_mb(process.pid))
            time.sleep(0.05)
    assert process.returncode == 0
    return time.perf_counter() - began, *map(max, zip(*memory, strict=True))


if __name__ == "__main__":
    folder = Path(sys.argv[1]).absolute()
    with tempfile.TemporaryDirectory() as scratch:
        labels, bundle, video = (Path(scratch, name) for name in ("a.csv", "a.edge", "a.mp4"))
        rows = [row | {"track": None} for row in read(folder / "train.csv")]
        edge.train(write(labels, rows)).save(bundle)
        source = VideoFile(folder / "test.mp4")
        with VideoWriter(video, source.rate) as writer:
            for number, capture in enumerate(each for _ in range(4) for each in source):
                writer.write(cv2.resize(capture.bgr(), None, fx=2, fy=2), number / source.rate)
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        ours, resident, private = run("-m", "edge", "detect", video, "--bundle", bundle)
        print(f"edge detect: {ours:.1f} s, {private:.0f} MB private, {resident:.0f} MB resident")
        for scale in ("1", "0.5"):
            peer = run("-c", LOOP, video, scale)[0]
            print(f"the loop, scaled by {scale}: {peer:.1f} s, {peer / ours:.1f} times as long")
