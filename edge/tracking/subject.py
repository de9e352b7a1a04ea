"""One followed object: where it is, how big it is when whole, and whether it moves."""

import math

from edge.geometry import Box, Size
from edge.tracking.appearance import Floats

SPEED_SECONDS = 0.3  # P
SHAPE_SECONDS = 0.3  # P
AREA_SECONDS = 1.0  # P
WHOLE_SHARE = 0.9  # P
HIDDEN_SHARE = 0.65  # P
COAST_SECONDS = 3.0  # P
SHARED_SPEED = 0.5  # P
GROW = 0.3  # P
STEP_SHARE = 0.15
TRAVEL = 0.4  # P


def rate(elapsed: float, seconds: float) -> float:
    """The weight of a new sample in an average over the last `seconds`."""
    return 1 - math.exp(-elapsed / seconds)


class Subject:
    def __init__(self, name: str, box: Box, area: float, look: Floats, now: float) -> None:
        self.id, self.box, self.area, self.look = name, box, area, look
        self.width, self.height = box.w, box.h
        self.speed = (0.0, 0.0)
        self.born = self.seen = self.moved = now
        self.origin = self.rest = box
        self.active_seconds = 0.0
        self.apart_seconds = 0.0
        self.shared_seconds = 0.0
        self.sightings = 1
        self.confirmed = False

    def predict(self, elapsed: float) -> None:
        x, y, w, h = self.box
        self.box = Box(x + self.speed[0] * elapsed, y + self.speed[1] * elapsed, w, h)

    def coast(self, elapsed: float) -> None:
        keep = 1 - rate(elapsed, COAST_SECONDS)
        self.speed = self.speed[0] * keep, self.speed[1] * keep

    def observe(
        self, seen: Box, area: float, group: Box | None, now: float, elapsed: float
    ) -> None:
        """Correct the prediction. `group` bounds the blobs that were shared with others."""
        visible = area / self.area
        hidden = min(max((WHOLE_SHARE - visible) / (WHOLE_SHARE - HIDDEN_SHARE), 0), 1)
        hidden *= self.confirmed
        expected = self.box
        w = seen.w + hidden * max(self.width - seen.w, 0)
        h = seen.h + hidden * max(self.height - seen.h, 0)
        x = _place(expected.centre[0] - w / 2, w, seen.x, seen.w)
        y = _place(expected.centre[1] - h / 2, h, seen.y, seen.h)
        if group and group.w >= w:
            x = min(max(x, group.x), group.x + group.w - w)
        if group and group.h >= h:
            y = min(max(y, group.y), group.y + group.h - h)
        self.box = Box(x, y, w, h)

        self.sightings += 1
        gap = max(now - self.seen, 1e-3)
        gain = max(rate(gap, SPEED_SECONDS), 1 / (self.sightings - 1)) / gap
        if group:
            gain *= SHARED_SPEED
        self.speed = (
            self.speed[0] + gain * (self.box.centre[0] - expected.centre[0]),
            self.speed[1] + gain * _shift(expected.y, expected.h, y, h),
        )
        self.seen = now
        if not group:
            quick = rate(elapsed, SHAPE_SECONDS) if self.confirmed else 1.0
            self.width += quick * (w - self.width)
            self.height += quick * (h - self.height)
            slow = rate(elapsed, AREA_SECONDS)
            self.area += (quick if area > self.area or not self.confirmed else slow) * (
                area - self.area
            )
            if hidden:
                self.width += slow * (seen.w - self.width)
                self.height += slow * (seen.h - self.height)

    def has_stirred(self) -> bool:
        (x, y, w, h), (x0, y0, w0, h0) = self.box, self.rest
        shift = max(abs(x - x0), abs(y - y0), abs(x + w - x0 - w0), abs(y + h - y0 - h0))
        return shift > max(2, STEP_SHARE * math.sqrt(w * h))

    def has_travelled(self) -> bool:
        return math.dist(self.box.centre, self.origin.centre) > TRAVEL * math.sqrt(self.area)

    def inside(self, size: Size) -> Box:
        x, y, w, h = self.box
        left, top = max(x, 0), max(y, 0)
        return Box(
            left, top, max(min(x + w, size.width) - left, 0), max(min(y + h, size.height) - top, 0)
        )


def _place(wanted: float, length: float, start: float, covered: float) -> float:
    """The start nearest to `wanted` of a stretch that contains the one that was seen."""
    return min(max(wanted, start + covered - length), start)


def _shift(start: float, length: float, new_start: float, new_length: float) -> float:
    """How far a stretch moved as a whole. One end moving alone is a change of shape."""
    first, second = new_start - start, new_start + new_length - start - length
    return sorted((first, second, 0.0))[1]
