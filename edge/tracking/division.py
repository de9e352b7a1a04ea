"""Dividing a blob among the subjects in it, cell by cell, by their colours and expected places."""

import numpy as np

from edge.frames import Image, Picture
from edge.geometry import Box
from edge.kernels import kernel, step
from edge.tracking.appearance import BANDS, colour_at, stride_for
from edge.tracking.blobs import Blob, Floats, extent
from edge.tracking.subject import Sighting, Subject

# The probability of a colour never seen on a subject.
UNSEEN_COLOUR = 0.001
# The weight of the colours of the other bands: limbs swing, and people bend.
ANY_BAND = 0.1
# The odds of covering a pixel fall by 1 + this, from a subject's core to its side.
SIDE_PENALTY = 1.8
# Outside the box, the odds halve at this share of its longer side.
REACH = 0.06
# Whoever stands lowest in the picture is nearest, and hides the others.
FRONT_ODDS = 1.3
# What a cell counts towards its owner's core when its colour could be anyone's.
DOUBT = 0.05


def divide(blob: Blob, subjects: list[Subject], picture: Picture) -> list[Sighting]:
    """Each subject's part of the blob."""
    x, y, w, h = blob.box.rounded()
    silhouette, stride = blob.silhouette(), stride_for(blob.box)
    rows, columns, count = -(-h // stride), -(-w // stride), len(subjects)
    front = max(subjects, key=lambda subject: subject.box.y + subject.box.h)
    expected = np.array([_expectation(each, each is front) for each in subjects], np.float32)
    looks = np.array([subject.look for subject in subjects])
    odds, fits = np.zeros((2, count, rows + 2, columns + 2), np.float32)
    _weigh(odds, fits, *picture, silhouette, (x, y, stride), expected, looks)
    profiles = np.zeros((count, 2, max(rows, columns)), np.float32)
    parts = np.zeros((count, 7), np.float32)
    _award(odds, fits, silhouette, stride, profiles, parts)
    sightings = []
    for left, top, right, bottom, area, core, certainty in parts.tolist():
        box = Box(x + left, y + top, min(right, w) - left, min(bottom, h) - top)
        sightings.append(Sighting(box, area, blob.box, x + core, certainty))
    return sightings


def _expectation(subject: Subject, in_front: bool) -> tuple[float, ...]:
    x, y, w, h = subject.box
    density = subject.area / (w * h) * (FRONT_ODDS if in_front else 1)
    # By its own core and width, or two boxes that both cover the blob could never come apart.
    core, half_width = x + subject.core * w, min(w, subject.width) / 2
    return x, y, w, h, density, core, 1 / half_width, 1 / (REACH * max(w, h))


@step
def _place_odds(expected: Floats, x: int, y: int) -> float:
    """How likely a subject is to cover this pixel, up to a factor."""
    left, top, w, h = expected[0], expected[1], expected[2], expected[3]
    density, core, per_half_width, per_reach = expected[4], expected[5], expected[6], expected[7]
    beside, beyond = max(left - x, x - left - w, 0), max(top - y, y - top - h, 0)
    outside = (beside**2 + beyond**2) * per_reach**2
    off_core = SIDE_PENALTY * ((x - core) * per_half_width) ** 2
    return density / ((1 + off_core) * (1 + outside))


@step
def _colour_odds(expected: Floats, look: Floats, y: int, colour: int) -> float:
    band = min(max(int((y - expected[1]) * BANDS / expected[3]), 0), BANDS - 1)
    return (1 - ANY_BAND) * look[band, colour] + ANY_BAND * look[BANDS, colour] + UNSEEN_COLOUR


@kernel
def _weigh(
    odds: Floats,
    fits: Floats,
    luma: Image,
    u: Image,
    v: Image,
    silhouette: Image,
    grid: tuple[int, int, int],
    expected: Floats,
    looks: Floats,
) -> None:
    """Each subject's probability for each cell, and by colour alone. Cells have an empty border."""
    left, top, stride = grid
    for row in range(odds.shape[1] - 2):
        for column in range(odds.shape[2] - 2):
            if silhouette[row * stride, column * stride]:
                x, y = left + column * stride, top + row * stride
                colour, all_odds, all_fits = colour_at(luma, u, v, x, y), 0.0, 0.0
                for k in range(len(odds)):
                    fit = _colour_odds(expected[k], looks[k], y, colour)
                    chance = fit * _place_odds(expected[k], x, y)
                    odds[k, row + 1, column + 1], fits[k, row + 1, column + 1] = chance, fit
                    all_odds, all_fits = all_odds + chance, all_fits + fit
                for k in range(len(odds)):
                    odds[k, row + 1, column + 1] /= all_odds
                    fits[k, row + 1, column + 1] /= all_fits


@step
def _favourite(odds: Floats, row: int, column: int) -> int:
    """The subject that a cell and its eight neighbours vote for."""
    winner, most = 0, 0.0
    for k in range(len(odds)):
        votes = 0.0
        for i in range(row, row + 3):
            votes += odds[k, i, column] + odds[k, i, column + 1] + odds[k, i, column + 2]
        if votes > most:
            winner, most = k, votes
    return winner


@kernel
def _award(
    odds: Floats, fits: Floats, silhouette: Image, stride: int, profiles: Floats, parts: Floats
) -> None:
    """Give each cell to one subject. A part is left, top, right, bottom, area, core, certainty."""
    for row in range(odds.shape[1] - 2):
        for column in range(odds.shape[2] - 2):
            if silhouette[row * stride, column * stride]:
                winner = _favourite(odds, row, column)
                profiles[winner, 0, column] += 1
                profiles[winner, 1, row] += 1
                parts[winner, 4] += 1
                certainty = max(2 * fits[winner, row + 1, column + 1] - 1, 0) ** 2 + DOUBT
                parts[winner, 5] += certainty * (column + 0.5) * stride
                parts[winner, 6] += certainty
    for k in range(len(odds)):
        for axis in range(2):
            start, end = extent(profiles[k, axis])
            parts[k, axis], parts[k, axis + 2] = start * stride, end * stride
        parts[k, 5] /= max(parts[k, 6], DOUBT)
        parts[k, 6] /= max(parts[k, 4], 1)
        parts[k, 4] *= stride * stride
