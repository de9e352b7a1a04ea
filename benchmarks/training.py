"""Time and peak memory of `edge train` on generated footage of growing length.

The footage is one busy scene, copied end to end with all its labels. Memory is the peak resident
size of the trainer, which watches a single video itself.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av

from edge.demo.scene import Scene

MINUTES = 3, 15, 60


def lengthen(files, frames, copies, folder):
    with av.open(folder / "long.mp4", "w") as target:
        stream = None
        for copy in range(copies):
            with av.open(files.video) as source:
                stream = stream or target.add_stream_from_template(source.streams.video[0])
                shift = copy * round(frames / 15 / source.streams.video[0].time_base)
                for packet in filter(lambda packet: packet.size, source.demux()):
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    packet.stream = stream
                    target.mux(packet)
    with files.labels.open() as short, (folder / "long.csv").open("w", newline="") as long:
        header, *rows = csv.reader(short)
        csv.writer(long).writerows(
            [header]
            + [
                ["long.mp4", label, int(start) + shift, int(end) + shift, *rest]
                for shift in range(0, copies * frames, frames)
                for _, label, start, end, *rest in rows
            ]
        )
    return copies * len(rows)


def train(folder, regions):
    command = [sys.executable, "-m", "edge", "train", "long.csv", "-o", "a.edge"]
    began, cache = time.perf_counter(), os.environ | {"EDGE_CACHE": str(folder)}
    trainer = subprocess.Popen(
        [*command, "--regions", regions], cwd=folder, env=cache, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(trainer.pid, 0)
    assert status == 0
    return time.perf_counter() - began, usage.ru_maxrss / 1024


if __name__ == "__main__":
    scene = Scene(waves=10, falls=10, drawers=10, size=(640, 360))
    frames = len(scene.moments)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = scene.write(folder / "scene.mp4")
        print("| minutes | examples | first run, s | again, s | peak MB |")
        for minutes in map(float, sys.argv[1:] or MINUTES):
            copies = max(1, round(minutes * 60 * 15 / frames))
            examples = lengthen(files, frames, copies, folder)
            (first, peak), (again, _) = (train(folder, files.regions) for _ in range(2))
            figures = copies * frames / 900, examples, first, again, peak
            print(f"| {' | '.join(f'{figure:.0f}' for figure in figures)} |", flush=True)
