"""Dividing a blob among the subjects in it, cell by cell, by their colours and expected places."""

import numpy as np

from edge.frames import Image, Picture
from edge.geometry import Box
from edge.kernels import kernel, step
from edge.tracking.appearance import BANDS, Floats, colour_at, stride_for
from edge.tracking.blobs import Blob
from edge.tracking.subject import Subject

# The probability of a colour never seen on a subject.
UNSEEN_COLOUR = 0.002
# The weight of the colours of the other bands: limbs swing, and people bend.
ANY_BAND = 0.2
# A subject is this much less likely to cover the sides of its box than the middle.
SIDE_PENALTY = 2.5
# Outside the box, the odds halve at this share of its longer side.
REACH = 0.06
# Whoever stands lowest in the picture is nearest, and hides the others.
FRONT_ODDS = 1.5
# This share of a part's cells on each side is taken for strays.
STRAYS = 0.01


def divide(blob: Blob, subjects: list[Subject], picture: Picture) -> list[tuple[Box, float]]:
    """The extent and area of each subject's part."""
    x, y, w, h = blob.box.rounded()
    silhouette, stride = blob.silhouette(), stride_for(blob.box)
    rows, columns, count = -(-h // stride), -(-w // stride), len(subjects)
    front = max(subjects, key=lambda subject: subject.box.y + subject.box.h)
    expected = np.array(
        [
            (
                *s.box,
                s.area / s.box.area * (FRONT_ODDS if s is front else 1),
                s.core,
                min(s.box.w, s.width),
            )
            for s in subjects
        ],
        np.float32,
    )
    looks = np.array([subject.look for subject in subjects])
    odds = np.zeros((count, rows + 2, columns + 2), np.float32)
    _weigh(odds, *picture, silhouette, (x, y, stride), expected, looks)
    profiles = np.zeros((count, 2, max(rows, columns)), np.float32)
    parts = np.zeros((count, 6), np.float32)
    _award(odds, silhouette, stride, profiles, parts)
    return [
        (Box(x + left, y + top, min(right, w) - left, min(bottom, h) - top), area, x + middle)
        for left, top, right, bottom, area, middle in parts.tolist()
    ]


@step
def _odds(expected: Floats, looks: Floats, k: int, x: int, y: int, colour: int) -> float:
    """How likely subject `k` is to show this colour at this pixel, up to a factor."""
    top, w, h, density = expected[k, 1], expected[k, 2], expected[k, 3], expected[k, 4]
    off_centre = abs(x - expected[k, 0] - w / 2)
    beside, beyond = max(off_centre - w / 2, 0), max(abs(y - top - h / 2) - h / 2, 0)
    outside = (beside**2 + beyond**2) / (REACH * max(w, h)) ** 2
    band = min(max(int((y - top) * BANDS / h), 0), BANDS - 1)
    fit = (1 - ANY_BAND) * looks[k, band, colour] + ANY_BAND * looks[k, BANDS, colour]
    remoteness = (
        1 + SIDE_PENALTY * (2 * (x - expected[k, 0] - expected[k, 5] * w) / expected[k, 6]) ** 2
    ) * (1 + outside)
    return density * (fit + UNSEEN_COLOUR) / remoteness


@kernel
def _weigh(
    odds: Floats,
    luma: Image,
    u: Image,
    v: Image,
    silhouette: Image,
    grid: tuple[int, int, int],
    expected: Floats,
    looks: Floats,
) -> None:
    """Each subject's probability for each cell, inside a border of one empty cell."""
    left, top, stride = grid
    for row in range(odds.shape[1] - 2):
        for column in range(odds.shape[2] - 2):
            if silhouette[row * stride, column * stride]:
                x, y = left + column * stride, top + row * stride
                colour, total = colour_at(luma, u, v, x, y), 0.0
                for k in range(len(odds)):
                    odds[k, row + 1, column + 1] = _odds(expected, looks, k, x, y, colour)
                    total += odds[k, row + 1, column + 1]
                for k in range(len(odds)):
                    odds[k, row + 1, column + 1] /= total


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


@step
def _extent(counts: Floats, strays: float) -> tuple[int, int]:
    first, last, before, after = 0, len(counts) - 1, counts[0], counts[-1]
    while first < last and before <= strays:
        first += 1
        before += counts[first]
    while last > first and after <= strays:
        last -= 1
        after += counts[last]
    return first, last + 1


@kernel
def _award(odds: Floats, silhouette: Image, stride: int, profiles: Floats, parts: Floats) -> None:
    """Give each cell to one subject. A part is its left, top, right, bottom and area."""
    for row in range(odds.shape[1] - 2):
        for column in range(odds.shape[2] - 2):
            if silhouette[row * stride, column * stride]:
                winner = _favourite(odds, row, column)
                profiles[winner, 0, column] += 1
                profiles[winner, 1, row] += 1
                parts[winner, 4] += 1
                parts[winner, 5] += (column + 0.5) * stride
    for k in range(len(odds)):
        for axis in range(2):
            start, end = _extent(profiles[k, axis], STRAYS * parts[k, 4])
            parts[k, axis], parts[k, axis + 2] = start * stride, end * stride
        parts[k, 5] /= max(parts[k, 4], 1)
        parts[k, 4] *= stride * stride
