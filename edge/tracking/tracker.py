"""Masks to tracks with steady ids. See docs/tracks.md."""

import itertools

from edge.frames import Frame, Image
from edge.geometry import Box, Size, Track, enclose
from edge.settings.tracker import TrackerSettings
from edge.tracking.appearance import look_of
from edge.tracking.blobs import find_blobs
from edge.tracking.clutter import Clutter
from edge.tracking.movement import Step
from edge.tracking.pieces import Stray, allot
from edge.tracking.recognition import resemblance, study
from edge.tracking.subject import Sighting, Subject
from edge.tracking.warming import warm_up

# A blob down to this share of the smallest object may still be a fragment of one.
FRAGMENT = 0.25
# A blob under this many times the smallest object may be a flake or a drop.
SPECK = 2.0
# With less than this share of its area in view, a subject is hidden.
GLIMPSE = 0.25
# An unconfirmed subject is given up after this long unseen.
BLINK_SECONDS = 0.15
# To save time, a confirmed subject's steps are at least this far apart.
STEP_SECONDS = 0.25
# An unconfirmed subject that swells this many times at once was swallowed by something else.
SWELLING = 4.0
# A subject that is hidden behind another is waited for this many times longer.
PATIENCE_BEHIND = 3
# What is carried for this long has become a part of its carrier.
CARRIED_SECONDS = 1.5


class Tracker:
    def __init__(self, settings: TrackerSettings) -> None:
        self.settings = settings
        self._ids = itertools.count(1)
        self.clear()

    def clear(self) -> None:
        """End every track. Ids are not used again."""
        self.held: list[Box] = []
        """The boxes that must not be learned as background."""
        self.steps: list[Step] = []
        """Where confirmed tracks moved in the last frame, and where they had set off."""
        self._subjects: list[Subject] = []
        self._clutter = Clutter()
        self._shape = (0, 0)
        self._time = 0.0

    def update(self, mask: Image, frame: Frame) -> list[Track]:
        if mask.shape != self._shape:
            self.clear()
            warm_up()
        elapsed, self._time, self._shape = max(frame.time - self._time, 0), frame.time, mask.shape
        self.held, self.steps = [], []
        min_area = self.settings.min_area * mask.size
        blobs = find_blobs(mask, FRAGMENT * min_area, 2 * self.settings.max_tracks)
        if not blobs and not self._subjects:
            return []
        for subject in self._subjects:
            subject.predict(elapsed)
        sightings, strays = allot(blobs, self._subjects, frame.picture, elapsed)
        self._clutter.specks = [blob.area for blob in blobs if blob.area < SPECK * min_area]
        for stray in sorted(strays, key=lambda stray: -stray.blob.area):
            if stray.blob.area >= min_area:
                self._admit(stray, sightings, mask, frame)
        for subject in self._subjects.copy():
            if _is_in_view(subject, sightings):
                self._follow(subject, sightings[subject], mask, frame, elapsed)
            elif subject.born != frame.time:
                subject.coast(elapsed, self._subjects)
        return self._report(frame)

    def _admit(
        self, stray: Stray, sightings: dict[Subject, Sighting], mask: Image, frame: Frame
    ) -> None:
        """Give the blob to a missing subject that it resembles, or else to a new one."""
        seen = Sighting(stray.blob.tight, stray.blob.area)
        look = look_of(frame.picture, mask, seen.box)
        matches = {
            subject: match
            for subject in self._subjects
            if subject.born != frame.time
            and not _is_in_view(subject, sightings)
            and (match := resemblance(subject, seen, look, frame.time))
        }
        if matches:
            sightings[max(matches, key=matches.__getitem__)] = seen
        elif len(self._subjects) < self.settings.max_tracks or self._make_room(seen.area):
            subject = Subject(str(next(self._ids)), seen, look, frame)
            subject.companion = stray.companion
            self._subjects.append(subject)

    def _make_room(self, area: float) -> bool:
        """Drop a much smaller unconfirmed subject, so that clutter cannot keep a person out."""
        lesser = [each for each in self._subjects if not each.confirmed and 2 * each.area < area]
        if lesser:
            self._subjects.remove(min(lesser, key=lambda subject: subject.area))
        return bool(lesser)

    def _follow(
        self, subject: Subject, sighting: Sighting, mask: Image, frame: Frame, elapsed: float
    ) -> None:
        if not subject.confirmed and sighting.area > SWELLING * subject.area:
            subject.movement.steps = 0
        subject.correct(sighting, frame, elapsed)
        if not sighting.group:
            subject.carried_seconds = 0
            study(subject, sighting.box, mask, frame)
        elif subject.confirmed or subject.companion:
            subject.carried_seconds += elapsed * any(map(subject.is_carried_by, self._subjects))
        else:
            # Clutter must not be confirmed, or dragged along, by someone who passes it.
            subject.movement.start_from(subject.box, frame.time)
            subject.speed = (0.0, 0.0)
            return
        movement = subject.movement
        if not subject.confirmed or frame.time - movement.last >= STEP_SECONDS:
            movement.watch(subject.box, sighting.box, mask, frame)
        wait = self.settings.confirm_seconds
        if not subject.confirmed and self._clutter.is_ruled_out(subject, wait):
            self._confirm(subject, frame)

    def _confirm(self, subject: Subject, frame: Frame) -> None:
        if other := next(filter(subject.is_half_of, self._subjects), None):
            other.become(enclose([other.box, subject.box]), other.area + subject.area)
            self._subjects.remove(subject)
        else:
            subject.confirmed, subject.movement.last = True, frame.time
            self.steps.append(Step(frame.number, frame.time, subject.box))

    def _has_ended(self, subject: Subject, view: Size) -> bool:
        if subject.carried_seconds >= CARRIED_SECONDS:
            return True
        if subject.seen == self._time:
            return False
        patience = self.settings.lost_seconds if subject.confirmed else BLINK_SECONDS
        if subject.cover:
            patience *= PATIENCE_BEHIND
        has_left = _within(subject.box, view).area < subject.box.area / 2
        return has_left or self._time - subject.seen > patience

    def _report(self, frame: Frame) -> list[Track]:
        view, now, tracks = frame.picture.size, frame.time, []
        for subject in [each for each in self._subjects if self._has_ended(each, view)]:
            self._subjects.remove(subject)
            if not subject.confirmed:
                self._clutter.add(subject)
        for subject in self._subjects:
            box, resting = _within(subject.box, view), now - subject.movement.last
            tracks.append(Track(subject.id, box, "object", subject.seen == now, subject.confirmed))
            if subject.confirmed and resting < self.settings.hold_seconds:
                self.held.append(box)
            if subject.confirmed and subject.movement.is_under_way(now):
                self.steps += subject.movement.first, Step(frame.number, now, box)
        return tracks


def _is_in_view(subject: Subject, sightings: dict[Subject, Sighting]) -> bool:
    least = GLIMPSE * subject.area if subject.confirmed else 0
    return subject in sightings and sightings[subject].area > least


def _within(box: Box, view: Size) -> Box:
    x, y, w, h = box
    if x >= 0 and y >= 0 and x + w <= view.width and y + h <= view.height:
        return box
    left, top = max(x, 0), max(y, 0)
    right, bottom = min(x + w, view.width), min(y + h, view.height)
    return Box(left, top, max(right - left, 0), max(bottom - top, 0))
