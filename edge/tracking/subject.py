"""One followed object: where it is, how big it is when all in view, and whether it moves."""

import math
from typing import NamedTuple

from edge.frames import Frame
from edge.geometry import Box, Size, enclose
from edge.tracking.appearance import Floats

# How far back each running average reaches.
SPEED_SECONDS = 0.5
SHAPE_SECONDS = 0.3
SHRINK_SECONDS = 0.7
# A hidden subject slows down over this time.
COAST_SECONDS = 3.0
# A bend or a fall changes a body's shape but keeps its area, while an obstacle takes area away.
# So between these shares of its usual area, a subject's box goes from as seen to as remembered.
WHOLE_SHARE = 0.9
HIDDEN_SHARE = 0.55
# How much a box in a shared blob is trusted to tell the speed.
SHARED_TRUST = 0.5
# In shares of a subject's size: a side's shift that is movement, and a centre's that is travel.
JITTER = 0.03
STEADY_SECONDS = 0.3
STIR = 0.15
TRAVEL = 0.4


class Sighting(NamedTuple):
    """What is visible of a subject in one frame."""

    box: Box
    area: float
    group: Box | None
    """The bounds of the blobs, if any of them is shared with another subject."""
    middle: float | None = None


def weight_of(elapsed: float, seconds: float) -> float:
    """The weight of a new sample in an average over the last `seconds`."""
    return 1 - math.exp(-elapsed / seconds)


class Subject:
    def __init__(self, name: str, box: Box, area: float, look: Floats, frame: Frame) -> None:
        now = frame.time
        self.id, self.box, self.look = name, box, look
        self.width, self.height, self.area = box.w, box.h, area
        """As remembered from when nothing hid it."""
        self.born = self.seen = self.moved = self.studied = now
        self.confirmed = False
        self.companion = False
        """Whether it was parted from the side of a confirmed subject."""
        self.steps = 0
        self.parted_seconds = self.carried_seconds = 0.0
        self.origin = self.rest = box
        self.rest_luma = frame.picture.y
        self.core = 0.5
        self._speed = (0.0, 0.0)
        self._sightings = 0

    def predict(self, elapsed: float) -> None:
        (x, y, w, h), (across, down) = self.box, self._speed
        self.box = Box(x + across * elapsed, y + down * elapsed, w, h)

    def coast(self, elapsed: float) -> None:
        kept = 1 - weight_of(elapsed, COAST_SECONDS)
        self._speed = self._speed[0] * kept, self._speed[1] * kept

    def correct(self, sighting: Sighting, view: Size, now: float, elapsed: float) -> None:
        expected, (seen, area, group, middle) = self.box, sighting
        missing = (WHOLE_SHARE - area / self.area) / (WHOLE_SHARE - HIDDEN_SHARE)
        hidden = min(missing, 1) if missing > 0 and self.confirmed else 0
        self.box = self._completed(seen, hidden, group, view) if hidden else seen
        self._learn_speed(expected, max(now - self.seen, 1e-3), SHARED_TRUST if group else 1)
        self.box, self.seen = _steadied(self.box, expected, elapsed), now
        self.core = 0.5 if middle is None else (middle - self.box.x) / self.box.w
        if not group:
            quick = weight_of(elapsed, SHAPE_SECONDS) if self.confirmed else 1
            slow = weight_of(elapsed, SHRINK_SECONDS) if self.confirmed else 1
            weight = quick + hidden * (slow - quick)
            self.width += weight * (seen.w - self.width)
            self.height += weight * (seen.h - self.height)
            self.area += (quick if area > self.area else slow) * (area - self.area)

    def become(self, box: Box, area: float) -> None:
        """Forget the size of a group that has parted."""
        self.box, self.width, self.height, self.area = box, box.w, box.h, area

    def stay(self) -> None:
        """Discount the way it seems to have come."""
        self.origin, self._speed = self.box, (0.0, 0.0)

    def has_stirred(self) -> bool:
        (x, y, w, h), (x0, y0, w0, h0) = self.box, self.rest
        shift = max(abs(x - x0), abs(y - y0), abs(x + w - x0 - w0), abs(y + h - y0 - h0))
        return shift > 2 and shift > STIR * math.sqrt(w * h)

    def has_travelled(self) -> bool:
        return math.dist(self.box.centre, self.origin.centre) > TRAVEL * math.sqrt(self.area)

    def is_part_of(self, other: "Subject") -> bool:
        """Whether the two are the upper and the lower part of one body, by place and speed."""
        mine, theirs = self.box, other.box
        both = enclose([mine, theirs])
        return (
            mine.w + theirs.w - both.w > 0.6 * min(mine.w, theirs.w)
            and -0.1 * both.h < both.h - mine.h - theirs.h < 0.3 * both.h
            and 1.5 * both.w < both.h < 5 * both.w
            and min(mine.h / mine.w, theirs.h / theirs.w) < 2
            and math.dist(self._speed, other._speed) < 0.5 * math.hypot(*self._speed)
        )

    def _completed(self, seen: Box, hidden: float, group: Box | None, view: Size) -> Box:
        """The box around what is seen and what is thought to be hidden."""
        sides = []
        for axis, usual in enumerate((self.width, self.height)):
            start, length = seen[axis], seen[axis + 2]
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

    def _learn_speed(self, expected: Box, elapsed: float, trust: float) -> None:
        self._sightings += 1
        gain = trust * max(weight_of(elapsed, SPEED_SECONDS), 1 / self._sightings) / elapsed
        (x, y, w, h), (x0, y0, w0, h0) = self.box, expected
        # A top or bottom that moves alone is a change of pose.
        down = sorted((y - y0, y + h - y0 - h0, 0))[1]
        across = x - x0 + (w - w0) / 2
        self._speed = self._speed[0] + gain * across, self._speed[1] + gain * down


def _steadied(box: Box, expected: Box, elapsed: float) -> Box:
    """Damps a side that is within the mask's jitter of where it was expected; others go at once."""
    (x, y, w, h), (x0, y0, w0, h0) = box, expected
    jitter, kept = JITTER * max(w, h), 1 - weight_of(elapsed, STEADY_SECONDS)
    left, top, right, bottom = [
        miss * kept * (1 - abs(miss) / jitter) if -jitter < miss < jitter else 0
        for miss in (x0 - x, y0 - y, x0 + w0 - x - w, y0 + h0 - y - h)
    ]
    return Box(x + left, y + top, max(w + right - left, 1), max(h + bottom - top, 1))
