"""From the fits of right and wrong intervals to scores and thresholds."""

import numpy as np
from msgspec.structs import replace
from scipy.special import ndtr
from sklearn.linear_model import LogisticRegression

from edge.detection.intervals import score_of
from edge.manifest import Label
from edge.training.matching import Interval, match

BLUR = 0.25
"""How far a fit may differ on new video, as a share of the spread of all fits."""


def calibrate(
    labels: list[Label], found: list[Interval], truth: list[Interval], floor: float
) -> list[Label]:
    """`found` carry their fits as scores. Intervals that fit worse than `floor` were not listed."""
    matches = match(found, truth)
    # They stand for the unlisted intervals, and for a perfect one; a flawless run has no others.
    fits = np.array(
        [floor, *(each.score for each in found), max([floor + 1, *(each.score for each in found)])]
    )
    right = np.array([False, *(at in matches for at in range(len(found))), True])
    spread = fits.std()
    model = LogisticRegression().fit((fits[:, None] - fits.mean()) / spread, right)
    slope = max(float(model.coef_.item()), 1.0) / spread
    bias = model.intercept_.item() - slope * fits.mean()
    cuts = np.linspace(floor, fits.max(), 200)
    passing = ndtr((fits[:, None] - cuts) / (BLUR * spread))

    def f1(own: np.ndarray, true: int) -> np.ndarray:
        return 2 * passing[own & right].sum(axis=0) / (passing[own].sum(axis=0) + true)

    # Ten examples say little about a threshold, so the other labels' figure counts too.
    pooled = f1(np.arange(len(fits)) < len(fits) - 1, len(truth))
    calibrated = []
    for label in labels:
        own = np.array([True, *(each.label == label.name for each in found), False])
        cut = cuts[np.argmax(f1(own, sum(each.label == label.name for each in truth)) + pooled)]
        label = replace(label, slope=float(slope), bias=float(bias))
        calibrated.append(replace(label, threshold=score_of(label, float(cut))))
    return calibrated
