"""Scores the segmenter and its peers on video with true masks.

Each subfolder holds video.mp4, and truth.mkv with CDnet's levels: 255 object, up to 50 background
or shadow, and anything between not scored. F1 is over all of a sequence's scored pixels. The rates
are the GMM paper's: shares of a frame's scored pixels, averaged over frames.
"""

import argparse
from pathlib import Path

import av
import cv2
import numpy as np
from msgspec.structs import replace

from edge import Segmenter
from edge.progress import progress
from edge.settings.segmenter import PAPER, PRESETS, WIDEST_SIGMA
from edge.video.file import VideoFile

DEFAULT = PRESETS["default"]
WITHOUT = {
    "the steady boost": {"steady_boost": 1.0},
    "the cap on σ": {"max_sigma": WIDEST_SIGMA},
    "the window": {"window": 1, "window_threshold": 0},
    "shadow removal": {"shadow_weight": 1.0},
}
CLASSIC = replace(PAPER, **{key: value for each in WITHOUT.values() for key, value in each.items()})
VARIANTS = {f"paper without {name}": replace(PAPER, **each) for name, each in WITHOUT.items()} | {
    "default, K = 2": replace(DEFAULT, gaussians=2),
    "default, K = 5": replace(DEFAULT, gaussians=5),
    "default in RGB": replace(DEFAULT, colour="rgb"),
    "default, 3x3 window": replace(DEFAULT, window=3, window_threshold=108),
    "default with the steady boost": replace(DEFAULT, steady_boost=PAPER.steady_boost),
    "default without shadow removal": replace(DEFAULT, shadow_weight=1.0),
}


def cleaned(subtractor):
    """An OpenCV subtractor with shadows dropped, a median filter and a closing."""

    def apply(image, _time):
        mask = cv2.medianBlur(cv2.compare(subtractor.apply(image), 255, cv2.CMP_EQ), 5)
        return cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))

    return apply


def methods(variants):
    if variants:
        return {name: Segmenter(settings).apply for name, settings in VARIANTS.items()}
    return {
        "classic GMM": Segmenter(CLASSIC).apply,
        "paper": Segmenter(PAPER).apply,
        "MOG2": cleaned(cv2.createBackgroundSubtractorMOG2()),
        "KNN": cleaned(cv2.createBackgroundSubtractorKNN()),
        "default": Segmenter().apply,
    }


def score(folder, applies):
    """A row for each method: F1, and the detection, false-positive and false-negative rates."""
    errors, sizes = [], []
    with av.open(str(folder / "truth.mkv")) as truths:
        for capture, frame in zip(VideoFile(folder / "video.mp4"), truths.decode(), strict=True):
            image, truth = capture.bgr(), frame.to_ndarray(format="gray")
            masks = [apply(image, capture.time) > 0 for apply in applies]
            objects, background = truth == 255, truth <= 50
            if scored := np.count_nonzero(objects | background):
                wrong = ((mask & background, ~mask & objects) for mask in masks)
                errors.append([list(map(np.count_nonzero, pair)) for pair in wrong])
                sizes.append((np.count_nonzero(objects), scored))
    errors, (true, scored) = np.array(errors), np.transpose(sizes)
    false, missed = errors.sum(axis=0).T
    hits, rates = true.sum() - missed, 100 * (errors / scored[:, None, None]).mean(axis=0)
    return np.column_stack([2 * hits / (2 * hits + false + missed), 100 - rates.sum(axis=1), rates])


def table(header, rows):
    for cells in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(cells), "|")
    print()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sequences", type=Path, help="a folder of them")
    parser.add_argument("--variants", action="store_true", help="change one setting at a time")
    options = parser.parse_args()
    folders = sorted(path.parent for path in options.sequences.glob("*/truth.mkv"))
    if not folders:
        parser.error(f"no subfolder of {options.sequences} holds a truth.mkv")
    cv2.setNumThreads(1)
    names = list(methods(options.variants))
    scores = np.array(
        [
            score(folder, methods(options.variants).values())
            for folder in progress(folders, "Scoring")
        ]
    )
    by_sequence = zip(folders, scores[..., 0], strict=True)
    table(["F1", *names], ([path.name, *(f"{f1:.3f}" for f1 in row)] for path, row in by_sequence))
    means = zip(names, scores.mean(axis=0), strict=True)
    table(
        ["mean", "F1", "detection %", "false positives %", "false negatives %"],
        ([name, f"{f1:.3f}", *(f"{rate:.2f}" for rate in rates)] for name, (f1, *rates) in means),
    )


if __name__ == "__main__":
    main()
