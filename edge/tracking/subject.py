"""One followed object: where it is, and how big it is when all of it is in view."""

import math
from typing import NamedTuple

from edge.frames import Frame
from edge.geometry import Box, Size, enclose
from edge.tracking.blobs import Floats
from edge.tracking.movement import Movement

# How far back each running average reaches.
SPEED_SECONDS = 0.5
SHAPE_SECONDS = 0.3
SHRINK_SECONDS = 0.7
SHARED_SECONDS = 4.0
# A hidden subject slows down over this time.
COAST_SECONDS = 3.0
# A bend or a fall changes a body's shape but keeps its area, while an obstacle takes area away.
# So between these shares of its usual area, a subject's box goes from as seen to as remembered.
WHOLE_SHARE = 0.9
HIDDEN_SHARE = 0.55
# How much a box in a shared blob is trusted to tell the speed.
SHARED_TRUST = 0.5
# Below this certainty, a subject's part of a blob corrects its box only over this time.
CERTAIN = 0.3
GUESS_SECONDS = 0.3
# How far a mask's edge wavers, as a share of the box's longer side.
JITTER = 0.03


class Sighting(NamedTuple):
    """What is visible of a subject in one frame."""

    box: Box
    area: float
    group: Box | None = None
    """The bounds of the blob, if it is shared with another subject."""
    core_x: float | None = None
    """In a shared blob, the middle of the pixels that have the subject's own colours."""
    certainty: float = 1.0
    """From 0, if the colours of all its pixels could as well be another's, to 1."""


def weight_of(elapsed: float, seconds: float) -> float:
    """The weight of a new sample in an average over the last `seconds`."""
    return 1 - math.exp(-elapsed / seconds)


class Subject:
    def __init__(self, name: str, first: Sighting, look: Floats, frame: Frame) -> None:
        self.id, self.look = name, look
        self.become(first.box, first.area)
        self.movement = Movement(first.box, frame)
        self.born = self.seen = self.studied = frame.time
        self.confirmed = False
        self.companion = False
        """Whether it was parted from the side of a confirmed subject."""
        self.cover: Subject | None = None
        """The subject that hides it."""
        self.core = 0.5
        """Where the bulk of it lies, from 0 at the box's left to 1 at its right."""
        self.parted_seconds = self.carried_seconds = 0.0
        """How long it has looked like two objects, and like a part of another."""
        self.speed = (0.0, 0.0)
        self._sightings = 0

    def become(self, box: Box, area: float) -> None:
        """Take this as the whole subject, whatever size was remembered."""
        self.box, self.width, self.height, self.area = box, box.w, box.h, area

    def predict(self, elapsed: float) -> None:
        (x, y, w, h), (across, down) = self.box, self.speed
        self.box = Box(x + across * elapsed, y + down * elapsed, w, h)

    def coast(self, elapsed: float, others: list["Subject"]) -> None:
        """Go on unseen. Whoever has gone behind another and not come out is still there."""
        if self.confirmed and self.cover not in others:
            self.cover = next(filter(self.is_behind, others), None)
        if self.cover:
            (x, y, w, h), (left, _, width, _) = self.box, self.cover.box
            self.box = Box(min(max(x, left), left + width - w), y, w, h)
        kept = 1 - weight_of(elapsed, COAST_SECONDS)
        self.speed = self.speed[0] * kept, self.speed[1] * kept

    def correct(self, sighting: Sighting, frame: Frame, elapsed: float) -> None:
        """Move the predicted box to what was seen."""
        box, area, group, core_x, certainty = sighting
        missing = (WHOLE_SHARE - area / self.area) / (WHOLE_SHARE - HIDDEN_SHARE)
        hidden = min(missing, 1) if missing > 0 and self.confirmed else 0
        if hidden:
            box = self._completed(box, hidden, group, frame.picture.size)
        sure = min(certainty / CERTAIN, 1)
        if group and sure < 1:
            box = self._carried_on(box, group, max(sure, weight_of(elapsed, GUESS_SECONDS)))
        self._learn_speed(box, max(frame.time - self.seen, 1e-3), SHARED_TRUST if group else 1)
        self._learn_size(sighting, hidden, elapsed)
        self.box = _steadied(box, self.box, 1 - weight_of(elapsed, SHAPE_SECONDS))
        self.seen, self.cover, self.core = frame.time, None, 0.5
        if core_x is not None:
            self.core += sure * (core_x - self.box.centre[0]) / self.box.w

    def is_half_of(self, other: "Subject") -> bool:
        """Whether the two are the top and bottom of one body: stacked, squat and in step."""
        mine, theirs = self.box, other.box
        both = enclose([mine, theirs])
        return (
            mine.w + theirs.w - both.w > 0.6 * min(mine.w, theirs.w)
            and -0.1 * both.h < both.h - mine.h - theirs.h < 0.3 * both.h
            and 1.5 * both.w < both.h < 5 * both.w
            and min(mine.h / mine.w, theirs.h / theirs.w) < 2
            and math.dist(self.speed, other.speed) < 0.5 * math.hypot(*self.speed)
        )

    def is_carried_by(self, other: "Subject") -> bool:
        """Whether it lies inside the box of a much larger subject that is on the move."""
        return (
            self.area < 0.6 * other.area
            and self.seen - other.movement.last < 0.5
            and other.box.shared_area(self.box) > 0.8 * self.box.area
        )

    def is_behind(self, other: "Subject") -> bool:
        """Whether it is mostly covered by a subject that has been seen since."""
        return (
            other.confirmed
            and other.seen > self.seen
            and other.box.shared_area(self.box) > 0.6 * self.box.area
        )

    def _completed(self, seen: Box, hidden: float, group: Box | None, view: Size) -> Box:
        """The box around what is seen and what is thought hidden, nearest to the prediction."""
        sides = []
        for axis, usual in enumerate((self.width, self.height)):
            start, length = seen[axis], seen[axis + 2]
            usual = min(usual, group[axis + 2]) if group else usual
            extra = hidden * max(usual - length, 0)
            wanted = self.box.centre[axis] - (length + extra) / 2
            if start <= 0 or start + length >= view[axis]:
                # What is missing is out of the picture.
                wanted = -math.inf if start <= 0 else math.inf
            elif group and group[axis + 2] >= length + extra:
                last = group[axis] + group[axis + 2] - length - extra
                wanted = min(max(wanted, group[axis]), last)
            sides.append((min(max(wanted, start - extra), start), length + extra))
        (x, w), (y, h) = sides
        return Box(x, y, w, h)

    def _carried_on(self, box: Box, group: Box, weight: float) -> Box:
        """Mostly the prediction, or people dressed alike would bounce off each other, not cross."""
        x = self.box.x + weight * (box.x - self.box.x)
        w = min(self.box.w + weight * (box.w - self.box.w), group.w)
        return Box(min(max(x, group.x), group.x + group.w - w), box.y, w, box.h)

    def _learn_size(self, sighting: Sighting, hidden: float, elapsed: float) -> None:
        (_, _, w, h), area = sighting.box, sighting.area
        if sighting.group:
            # Its part may take in some of a neighbour, so it may only get narrower.
            w, for_sides = min(w, self.width), weight_of(elapsed, SHARED_SECONDS)
            for_area = for_sides
        elif self.confirmed:
            quick, slow = weight_of(elapsed, SHAPE_SECONDS), weight_of(elapsed, SHRINK_SECONDS)
            for_sides = quick + hidden * (slow - quick)
            for_area = quick if area > self.area else slow
        else:
            for_sides = for_area = 1
        self.width += for_sides * (w - self.width)
        self.height += for_sides * (h - self.height)
        self.area += for_area * (area - self.area)

    def _learn_speed(self, box: Box, elapsed: float, trust: float) -> None:
        self._sightings += 1
        gain = trust * max(weight_of(elapsed, SPEED_SECONDS), 1 / self._sightings) / elapsed
        (x, y, w, h), (x0, y0, w0, h0) = box, self.box
        # A top or bottom that moves alone is a change of pose.
        down = sorted((y - y0, y + h - y0 - h0, 0))[1]
        across = x - x0 + (w - w0) / 2
        self.speed = self.speed[0] + gain * across, self.speed[1] + gain * down


def _steadied(box: Box, expected: Box, damping: float) -> Box:
    """Damps each side that is within the jitter of where it was expected. The others go at once."""
    (x, y, w, h), (x0, y0, w0, h0) = box, expected
    jitter = JITTER * max(w, h)
    left, top, right, bottom = [
        miss * damping * (1 - abs(miss) / jitter) if -jitter < miss < jitter else 0
        for miss in (x0 - x, y0 - y, x0 + w0 - x - w, y0 + h0 - y - h)
    ]
    return Box(x + left, y + top, max(w + right - left, 1), max(h + bottom - top, 1))
