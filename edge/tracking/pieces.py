"""Which blobs, and which parts of blobs, make up each subject."""

from typing import NamedTuple

from edge.frames import Picture
from edge.geometry import Box, enclose
from edge.tracking.blobs import Blob, part_people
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
# Two upright pieces side by side for this long are two people.
PARTING_SECONDS = 0.2
TINY = 0.15


class Piece(NamedTuple):
    """A blob, or one subject's part of it."""

    box: Box
    area: float
    blob: Blob
    shared: bool = False
    middle: float | None = None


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
        claimants = [
            subject
            for subject, reach in reaches
            if (shared := reach.shared_area(blob.box))
            and shared > CLAIM * min(subject.box.area, blob.box.area)
        ]
        shares = _share(blob, claimants, picture)
        for subject, piece in shares:
            pieces.setdefault(subject, []).append(piece)
        if not shares:
            strays.append(Stray(blob))
    sightings = {}
    for subject, own in pieces.items():
        if len(own) == 1:
            subject.parted_seconds = 0
            box, area, blob, shared, middle = own[0]
            sightings[subject] = Sighting(box, area, blob.box if shared else None, middle)
        else:
            sightings[subject] = _assemble(subject, own, strays, elapsed)
    return sightings, strays


def _grown(box: Box) -> Box:
    x, y, w, h = box
    margin = MARGIN * max(w, h)
    return Box(x - margin, y - margin, w + 2 * margin, h + 2 * margin)


def _share(blob: Blob, claimants: list[Subject], picture: Picture) -> list[tuple[Subject, Piece]]:
    if len(claimants) > 1:
        claimants = _rightful(claimants, blob)
    if len(claimants) == 1 and claimants[0].confirmed:
        return [(claimants[0], Piece(half.box, half.area, half)) for half in part_people(blob)]
    while len(claimants) > 1:
        parts = zip(claimants, divide(blob, claimants, picture), strict=True)
        shares = [
            (subject, Piece(box, area, blob, True, middle))
            for subject, (box, area, middle) in parts
            if area > CRUMB * min(subject.area, blob.area)
        ]
        if len(shares) == len(claimants):
            return shares
        claimants = [subject for subject, _ in shares]
    return [(subject, Piece(blob.box, blob.area, blob)) for subject in claimants]


def _rightful(claimants: list[Subject], blob: Blob) -> list[Subject]:
    """Leaves out young subjects, which mostly prove to be fragments of another."""
    largest = max(claimants, key=lambda subject: subject.area)
    least = TINY * min(largest.area, blob.area)
    return [
        s
        for s in claimants
        if ((s.confirmed or s.companion) and s.area > least)
        or (not s.confirmed and s.seen - s.born > CLUTTER_SECONDS)
    ] or [largest]


def _assemble(
    subject: Subject, pieces: list[Piece], strays: list[Stray], elapsed: float
) -> Sighting:
    """Join the pieces that make one body, and add the others to `strays`."""
    pieces.sort(key=lambda p: p.area * p.box.shared_area(subject.box) / p.box.area, reverse=True)
    main = pieces[0]
    kept, body, any_abreast, parted = [main], main.box, False, False
    for piece in pieces[1:]:
        abreast = _abreast(body, piece.box)
        any_abreast |= abreast
        if _belongs(piece, body, subject) and not (
            abreast and subject.parted_seconds >= PARTING_SECONDS
        ):
            kept.append(piece)
            body = enclose([body, piece.box])
        elif not piece.shared:
            strays.append(Stray(piece.blob, abreast and subject.confirmed))
            beside = not piece.box.x < body.centre[0] < piece.box.x + piece.box.w
            parted |= beside and piece.area > 0.4 * main.area
    subject.parted_seconds = subject.parted_seconds + elapsed if any_abreast else 0
    area = sum(piece.area for piece in kept)
    if any(piece.shared for piece in kept):
        return Sighting(body, area, enclose(piece.blob.box for piece in kept))
    if parted:
        subject.become(body, area)
    return Sighting(body, area, None)


def _abreast(one: Box, other: Box) -> bool:
    """Whether the boxes could be two people who stand side by side."""
    both = enclose([one, other])
    apart = both.w - one.w - other.w > -0.3 * min(one.w, other.w)
    return apart and all(0.25 * both.h < b.w < b.h and b.h > 0.55 * both.h for b in (one, other))


def _belongs(piece: Piece, body: Box, subject: Subject) -> bool:
    both = enclose([body, piece.box])
    gap_x, gap_y = both.w - body.w - piece.box.w, both.h - body.h - piece.box.h
    fits = both.w < SLACK * subject.width + 2 and both.h < SLACK * subject.height + 2
    stacked = gap_x < 0
    near = max(gap_x, gap_y) <= NEAR * max(subject.width, subject.height) or (fits and stacked)
    dense = piece.area >= DENSE * (both.w - body.w) * both.h * (0.5 if stacked else 1)
    return near and dense and (fits or not piece.shared)
