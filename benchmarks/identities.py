"""IDF1 and MOTA of `edge track` on a video with MOTChallenge ground truth. Needs `motmetrics`.

Run it from the repository's root: python -m benchmarks.identities VIDEO GT.txt
"""

import argparse
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import motmetrics
import numpy as np

from edge.geometry import Box

LEAST_OVERLAP = 0.5
FIGURES = ["idf1", "mota", "num_false_positives", "num_misses", "num_switches"]


def by_frame(rows):
    frames = defaultdict(dict)
    for frame, name, *box in rows[:, :6].tolist():
        frames[frame][name] = Box(*box)
    return frames


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video")
    parser.add_argument("truth", type=Path)
    options = parser.parse_args()
    rows = np.loadtxt(options.truth, delimiter=",")
    truth = by_frame(rows[rows[:, 6] != 0])
    printed = subprocess.check_output([sys.executable, "-m", "edge", "track", options.video])
    found = by_frame(np.loadtxt(printed.splitlines(), delimiter=",", ndmin=2))
    matches = motmetrics.MOTAccumulator(auto_id=True)
    for frame in sorted({*truth, *found}):
        true, ours = truth[frame], found[frame]
        overlaps = np.array([[a.overlap(b) for b in ours.values()] for a in true.values()])
        distances = np.where(overlaps >= LEAST_OVERLAP, 1 - overlaps, np.nan)
        matches.update(list(true), list(ours), distances)
    print(
        motmetrics.metrics.create().compute(matches, metrics=FIGURES).round(3).iloc[0].to_string()
    )


if __name__ == "__main__":
    main()
