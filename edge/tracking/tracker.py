"""Blobs to tracks with steady ids."""

import itertools
from dataclasses import dataclass

import cv2

from edge.frames import Frame, Image
from edge.geometry import Box, Track, enclose
from edge.settings.tracker import TrackerSettings


@dataclass
class _Subject:
    id: str
    box: Box
    rest: Box
    born: float
    seen: float
    moved: float
    confirmed: bool = False


class Tracker:
    def __init__(self, settings: TrackerSettings) -> None:
        self.settings = settings
        self._subjects: list[_Subject] = []
        self._ids = itertools.count(1)
        self.held: list[Box] = []
        self.moving: list[Box] = []

    def clear(self) -> None:
        self._subjects, self.held, self.moving = [], [], []

    def update(self, mask: Image, frame: Frame) -> list[Track]:
        settings, now = self.settings, frame.time
        contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        boxes = [Box(*cv2.boundingRect(contour)) for contour in contours]
        owned: dict[str, list[Box]] = {}
        for box in (box for box in boxes if box.area >= settings.min_area * mask.size):
            owner = max(self._subjects, key=lambda s: s.box.overlap(box), default=None)
            if owner and owner.box.overlap(box):
                owned.setdefault(owner.id, []).append(box)
            elif len(self._subjects) < settings.max_tracks:
                self._subjects.append(_Subject(str(next(self._ids)), box, box, now, now, now))
        for subject in self._subjects:
            if subject.id in owned:
                subject.box, subject.seen = enclose(owned[subject.id]), now
            if subject.box.overlap(subject.rest) < 0.7:
                subject.rest, subject.moved = subject.box, now
                subject.confirmed = now - subject.born >= settings.confirm_seconds
        self._subjects = [
            s for s in self._subjects if now - s.seen <= settings.lost_seconds * s.confirmed
        ]
        sure = [s for s in self._subjects if s.confirmed]
        self.held = [s.box for s in sure if now - s.moved < settings.hold_seconds]
        self.moving = [s.box for s in sure if s.moved == now]
        return [Track(s.id, s.box, "object", s.seen == now, s.confirmed) for s in self._subjects]
