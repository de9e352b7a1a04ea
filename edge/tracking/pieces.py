"""Which blobs, and which parts of blobs, make up each subject."""

from typing import NamedTuple

from edge.frames import Picture
from edge.geometry import Box, enclose
from edge.tracking.blobs import Blob
from edge.tracking.division import divide
from edge.tracking.subject import Sighting, Subject

# A subject claims a blob if their boxes share this much of the smaller,
CLAIM = 0.15
# once its own has grown by this share of its longer side.
MARGIN = 0.08
# A part under this share of both the subject and the blob is a stray.
CRUMB = 0.1
# An unconfirmed subject this old is clutter, which keeps its pixels when someone passes.
CLUTTER_SECONDS = 1.0
# A fragment belongs to a body within this share of the body's longer side,
NEAR = 0.2
# if it fills this share of the width that it adds.
DENSE = 0.3
# A body may seem this much larger than it is remembered.
SLACK = 1.15
# Two pieces that look like two objects for this long are parted.
PARTING_SECONDS = 0.2
# Two that lie corner to corner do, if each fills this share of its box and is not much the smaller,
SOLID = 0.6
ALIKE_IN_SIZE = 0.25
# and their boxes fill under this share of the box around both.
SPARSE = 0.75
# When a piece of this share of its size leaves, a subject was a group, and forgets its size.
COMPARABLE = 0.4
# Beside a subject so much larger, a small one cannot be made out, and counts as hidden.
TINY = 0.15


class Piece(NamedTuple):
    """A blob, or one subject's part of it."""

    seen: Sighting
    blob: Blob


class Stray(NamedTuple):
    """A blob that belongs to no subject yet."""

    blob: Blob
    companion: bool = False


def allot(
    blobs: list[Blob], subjects: list[Subject], picture: Picture, elapsed: float
) -> tuple[dict[Subject, Sighting], list[Stray]]:
    """What is visible of each subject near its predicted box, and the blobs left over."""
    reaches = [(subject, _grown(subject.box)) for subject in subjects]
    pieces: dict[Subject, list[Piece]] = {}
    strays = []
    for blob in blobs:
        shares = _share(blob, _claimants(blob.box, reaches), picture)
        for subject, piece in shares:
            pieces.setdefault(subject, []).append(piece)
        if not shares:
            strays.append(Stray(blob))
    sightings = {}
    for subject, own in pieces.items():
        if len(own) == 1:
            subject.parted_seconds, sightings[subject] = 0, own[0].seen
        else:
            sightings[subject] = _assemble(subject, own, strays, elapsed)
    return sightings, strays


def _grown(box: Box) -> Box:
    x, y, w, h = box
    margin = MARGIN * max(w, h)
    return Box(x - margin, y - margin, w + 2 * margin, h + 2 * margin)


def _claimants(blob: Box, reaches: list[tuple[Subject, Box]]) -> list[Subject]:
    left, right = blob.x, blob.x + blob.w
    return [
        subject
        for subject, reach in reaches
        # This runs for every pair, and the first test spares most of them the second.
        if left - reach.w < reach.x < right
        and reach.shared_area(blob) > CLAIM * min(subject.box.area, blob.area)
    ]


def _whole(blob: Blob) -> Piece:
    return Piece(Sighting(blob.tight, blob.area), blob)


def _share(blob: Blob, claimants: list[Subject], picture: Picture) -> list[tuple[Subject, Piece]]:
    """Divide the blob, and again without any claimant that got only a crumb."""
    if len(claimants) > 1:
        claimants = _rightful(claimants, blob)
    if len(claimants) == 1 and claimants[0].confirmed:
        return [(claimants[0], _whole(half)) for half in blob.halves()]
    while len(claimants) > 1:
        shares = [
            (subject, Piece(part, blob))
            for subject, part in zip(claimants, divide(blob, claimants, picture), strict=True)
            if part.area > CRUMB * min(subject.area, blob.area)
        ]
        if len(shares) == len(claimants):
            return shares
        claimants = [subject for subject, _ in shares]
    return [(subject, _whole(blob)) for subject in claimants]


def _rightful(claimants: list[Subject], blob: Blob) -> list[Subject]:
    """Leaves out the young and the tiny, which mostly prove to be fragments of another."""
    largest = max(claimants, key=lambda subject: subject.area)
    least = TINY * min(largest.area, blob.area)
    rightful = [
        subject
        for subject in claimants
        if ((subject.confirmed or subject.companion) and subject.area > least)
        or _is_clutter(subject)
    ]
    return rightful or [largest]


def _is_clutter(subject: Subject) -> bool:
    """Clutter stays in place. What goes along with a blob is a part of that body."""
    old = subject.seen - subject.born > CLUTTER_SECONDS
    return old and not subject.confirmed and subject.movement.is_in_place(subject.box)


def _assemble(
    subject: Subject, pieces: list[Piece], strays: list[Stray], elapsed: float
) -> Sighting:
    """Join the pieces that make one body, and add the others to `strays`."""

    def expected_area(piece: Piece) -> float:
        return piece.seen.area * piece.seen.box.shared_area(subject.box) / piece.seen.box.area

    (main, _), *others = sorted(pieces, key=expected_area, reverse=True)
    body, looks_double, was_group = main, False, False
    for seen, blob in others:
        double = _abreast(body.box, seen.box) or _askew(body, seen)
        looks_double |= double
        parting = double and subject.parted_seconds >= PARTING_SECONDS
        # An outline that looks like two people for a moment may be one who stoops.
        stooping = double and not seen.group and _grown(body.box).shared_area(seen.box)
        if not parting and (stooping or _belongs(seen, body.box, subject)):
            body = _joined(body, seen)
        elif not seen.group:
            strays.append(Stray(blob, companion=double and subject.confirmed))
            beside = not seen.box.x < body.box.centre[0] < seen.box.x + seen.box.w
            was_group |= beside and seen.area > COMPARABLE * main.area
    subject.parted_seconds = subject.parted_seconds + elapsed if looks_double else 0
    if was_group and not body.group:
        subject.become(body.box, body.area)
    return body


def _joined(one: Sighting, other: Sighting) -> Sighting:
    shared = one.group or other.group
    group = enclose([one.group or one.box, other.group or other.box]) if shared else None
    return Sighting(
        enclose([one.box, other.box]),
        one.area + other.area,
        group,
        None,
        min(one.certainty, other.certainty),
    )


def _abreast(one: Box, other: Box) -> bool:
    """Whether the boxes could be two people who stand side by side."""
    both = enclose([one, other])
    apart = both.w - one.w - other.w > -0.3 * min(one.w, other.w)
    return apart and all(0.2 * both.h < b.w < b.h and b.h > 0.55 * both.h for b in (one, other))


def _askew(one: Sighting, other: Sighting) -> bool:
    """Whether the pieces could be two vehicles, one ahead of the other and in another lane."""
    return (
        min(one.area, other.area) > ALIKE_IN_SIZE * max(one.area, other.area)
        and abs(one.box.centre[0] - other.box.centre[0]) > max(one.box.w, other.box.w) / 2
        and all(piece.area > SOLID * piece.box.area for piece in (one, other))
        and one.box.area + other.box.area < SPARSE * enclose([one.box, other.box]).area
    )


def _belongs(piece: Sighting, body: Box, subject: Subject) -> bool:
    both = enclose([body, piece.box])
    gap_x, gap_y = both.w - body.w - piece.box.w, both.h - body.h - piece.box.h
    fits = both.w < SLACK * subject.width + 2 and both.h < SLACK * subject.height + 2
    stacked = gap_x < 0
    near = max(gap_x, gap_y) <= NEAR * max(subject.width, subject.height) or (fits and stacked)
    dense = piece.area >= DENSE * (both.w - body.w) * both.h * (0.5 if stacked else 1)
    return near and dense and (fits or not piece.group)
