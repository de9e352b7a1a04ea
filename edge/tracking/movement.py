"""Telling a subject's movement from a box that only flickers, fades or spreads.

A step is a shift of the box under which something in focus has changed. A ghost's box shifts as it
fades, but its picture does not change; light, a cloud's shadow and an insect at the lens change it
softly. Steps are counted by distance, not time, so that slow movement counts as much as fast.
"""

import math
from typing import NamedTuple

from edge.frames import Frame, Image
from edge.geometry import Box
from edge.kernels import kernel, step
from edge.tracking.appearance import stride_for

# In shares of the subject's size: the shift of a side that is a step, and of the centre, travel.
STEP = 0.15
TRAVEL = 0.4
STEPS_TO_TRAVEL = 2
# A step counts towards travel if less than this share of the box lies inside the last one.
OLD_GROUND = 0.95
# Its limits in shares of the picture's size: a speck trembles, and a door has little room.
TRAVEL_LIMITS = 0.05, 0.15
# Faster than this, in its own sizes a second, is a vehicle or an insect. A vehicle keeps on
# for longer, and its distance is this share of its path.
DARTING = 5.0
STRAIGHT = 0.9
# A change is sharp if in two pixels it falls by this many levels and this share of its peak.
SHARP_LEVELS = 10
SHARP_FALL = 0.45
# A step needs this share of the subject to have changed so.
SHARP_CELLS = 0.02
# In video-range luma.
BLACK = 16.0
# After a rest this long, motion has ended, and a subject sets off anew.
PAUSE_SECONDS = 3.0


class Step(NamedTuple):
    number: int
    time: float
    box: Box


class Movement:
    def __init__(self, box: Box, frame: Frame) -> None:
        self.last = frame.time
        """The time of the last step."""
        self.first = Step(frame.number, frame.time, box)
        """Where it set off from, when it last did."""
        self.steps = 0
        """Those that count towards travel."""
        self._rest, self._rest_luma = box, frame.picture.y
        self.start_from(box, frame.time)

    def watch(self, box: Box, seen: Box, mask: Image, frame: Frame) -> None:
        """`seen` is the part of the box that the mask shows."""
        (x, y, w, h), (x0, y0, w0, h0) = box, self._rest
        shift = max(abs(x - x0), abs(y - y0), abs(x + w - x0 - w0), abs(y + h - y0 - h0))
        if shift <= 2 or shift <= STEP * math.sqrt(w * h):
            return
        luma = frame.picture.y
        sharp = _sharp_share(luma, self._rest_luma, mask, seen.rounded(), stride_for(seen))
        if sharp > SHARP_CELLS:
            if frame.time - self.last > PAUSE_SECONDS:
                self.first = Step(frame.number, frame.time, self._rest)
            self.last = frame.time
            # A box that only shrinks may be a patch of water, as the wall beside it is learned.
            self.steps += box.shared_area(self._rest) < OLD_GROUND * box.area
        else:
            self.steps = max(self.steps - 1, 0)
        self._path += math.dist(box.centre, self._rest.centre)
        self._rest, self._rest_luma = box, luma

    def is_under_way(self, now: float) -> bool:
        """Whether it has just taken a step, and not its first: new light alone can make one."""
        return self.last == now and self.first.time < now

    def is_in_place(self, box: Box) -> bool:
        """Whether the box is still where it last rested."""
        return box.shared_area(self._rest) > box.area / 2

    def start_from(self, box: Box, now: float) -> None:
        self._origin, self._began, self._path = box, now, 0.0
        self.steps = 0

    def has_travelled(self, area: float, seconds: float, now: float) -> bool:
        """Whether it has gone somewhere as an object would, for at least `seconds`."""
        age, size = now - self._began, math.sqrt(area)
        distance = math.dist(self._rest.centre, self._origin.centre)
        if self._path > DARTING * size * age and (
            age < 2 * seconds or distance < STRAIGHT * self._path
        ):
            return False
        least, most = (share * math.sqrt(self._rest_luma.size) for share in TRAVEL_LIMITS)
        enough = min(max(TRAVEL * size, least), most)
        return age >= seconds and self.steps >= STEPS_TO_TRAVEL and distance > enough


@step
def _gain(luma: Image, earlier: Image) -> float:
    """How much brighter the whole picture has become."""
    now = before = 1.0
    stride = max(1, min(luma.shape) // 16)
    for y in range(0, luma.shape[0], stride):
        for x in range(0, luma.shape[1], stride):
            now += abs(luma[y, x] - BLACK)
            before += abs(earlier[y, x] - BLACK)
    return now / before


@step
def _change(luma: Image, earlier: Image, gain: float, x: int, y: int) -> float:
    return luma[y, x] - BLACK - gain * (earlier[y, x] - BLACK)


@step
def _fall_squared(luma: Image, earlier: Image, gain: float, x: int, y: int) -> float:
    left, right = max(x - 1, 0), min(x + 1, luma.shape[1] - 1)
    above, below = max(y - 1, 0), min(y + 1, luma.shape[0] - 1)
    across = _change(luma, earlier, gain, right, y) - _change(luma, earlier, gain, left, y)
    down = _change(luma, earlier, gain, x, below) - _change(luma, earlier, gain, x, above)
    return across * across + down * down


@kernel
def _sharp_share(luma: Image, earlier: Image, mask: Image, box: tuple, stride: int) -> float:
    left, top, w, h = box
    gain, peak, cells, sharp = _gain(luma, earlier), 0.0, 0, 0
    for y in range(top, top + h, stride):
        for x in range(left, left + w, stride):
            if mask[y, x]:
                cells += 1
                peak = max(peak, abs(_change(luma, earlier, gain, x, y)))
    steep = max(SHARP_LEVELS, SHARP_FALL * peak)
    for y in range(top, top + h, stride):
        for x in range(left, left + w, stride):
            if mask[y, x] and _fall_squared(luma, earlier, gain, x, y) > steep * steep:
                sharp += 1
    # Edges are lines, so their share of a body falls as the body, and with it the stride, grows.
    return sharp * stride / 2 / max(cells, 1)
