"""Blobs to tracks with steady ids."""

import itertools
import math
from typing import NamedTuple

from edge.frames import Frame, Image, Picture
from edge.geometry import Box, Track, enclose
from edge.settings.tracker import TrackerSettings
from edge.tracking import appearance
from edge.tracking.blobs import Blob, find_blobs, part_people
from edge.tracking.subject import Subject, rate

FRAGMENT_SHARE = 0.25
CLAIM = 0.25  # P
MARGIN = 0.08  # P
CRUMB = 0.15  # P
LOOK_SECONDS = 1.5  # P
FAR = 0.25  # P
APART_SECONDS = 0.2  # P
ALIKE = 0.6  # P
PASSES = 1  # P
ACTIVE = 0.05
DENSE = 0.2  # P
SCRAP = 0.2  # P
RIDE = 0.8  # P
RIDE_SECONDS = 1.5  # P
SMALL = 0.6  # P
SETTLED = 1.0  # P
EXPLAIN = 1.15  # P


class Piece(NamedTuple):
    """A blob, or one subject's part of it."""

    box: Box
    area: float
    blob: Blob
    shared: bool = False


class Tracker:
    def __init__(self, settings: TrackerSettings) -> None:
        self.settings = settings
        self._ids = itertools.count(1)
        self.clear()

    def clear(self) -> None:
        self._subjects: list[Subject] = []
        self.held: list[Box] = []
        self.moving: list[Box] = []
        self._time: float | None = None
        self._earlier: list[Frame] = []

    def update(self, mask: Image, frame: Frame) -> list[Track]:
        settings, now, picture = self.settings, frame.time, frame.picture
        elapsed = 0.0 if self._time is None else now - self._time
        self._time = now
        if not self._earlier or now - self._earlier[-1].time >= 0.13:
            self._earlier = [*self._earlier[-1:], frame]
        min_area = settings.min_area * mask.size
        blobs = find_blobs(mask, FRAGMENT_SHARE * min_area, 2 * settings.max_tracks)
        for subject in self._subjects:
            subject.predict(elapsed)
        pieces: dict[Subject, list[Piece]] = {subject: [] for subject in self._subjects}
        free = []
        self._twins = []
        for blob in blobs:
            shares = self._share(blob, picture, pieces)
            for subject, piece in shares:
                pieces[subject].append(piece)
            if not shares:
                free.append(blob)
        for subject, own in pieces.items():
            if len(own) > 1:
                free += self._shed(subject, own, elapsed)
            else:
                subject.apart_seconds = 0
        for blob in sorted(free, key=lambda blob: -blob.area):
            if blob.area < min_area:
                continue
            look = appearance.look_of(picture, mask, blob.box)
            missing = [s for s, own in pieces.items() if sum(p.area for p in own) < 0.3 * s.area]
            if found := self._recognise(blob, look, missing, now):
                pieces[found] = [Piece(blob.box, blob.area, blob)]
            elif len(self._subjects) < settings.max_tracks:
                self._subjects.append(Subject(str(next(self._ids)), blob.box, blob.area, look, now))
                self._subjects[-1].twin = blob.box in self._twins
        for subject, own in pieces.items():
            if sum(p.area for p in own) > SCRAP * subject.area * subject.confirmed:
                self._follow(subject, own, mask, frame, elapsed)
            else:
                subject.coast(elapsed)
        size = picture.size
        for s, own in pieces.items():
            if not any(p.shared for p in own):
                s.shared_seconds *= not own
            elif any(
                o is not s
                and o.area * SMALL > s.area
                and now - o.moved < 0.5
                and o.box.shared_area(s.box) > RIDE * s.box.area
                for o in pieces
            ):
                s.shared_seconds += elapsed
        self._subjects = [
            s
            for s in self._subjects
            if now - s.seen <= (settings.lost_seconds if s.confirmed else 0.15)
            and s.shared_seconds < RIDE_SECONDS
            and s.inside(size).area > (0 if s.seen == now else 0.5 * s.box.area)
        ]
        sure = [s for s in self._subjects if s.confirmed]
        self.held = [s.inside(size) for s in sure if now - s.moved < settings.hold_seconds]
        self.moving = [s.inside(size) for s in sure if s.moved == now]
        return [
            Track(s.id, s.inside(size), "object", s.seen == now, s.confirmed)
            for s in self._subjects
        ]

    def _share(self, blob: Blob, picture: Picture, pieces) -> list[tuple[Subject, Piece]]:
        near = []
        for s in self._subjects:
            x, y, w, h = s.box
            m = MARGIN * max(w, h)
            if Box(x - m, y - m, w + 2 * m, h + 2 * m).shared_area(blob.box) > CLAIM * min(
                w * h, blob.box.area
            ):
                near.append(s)
        if len(near) > 1:
            near = [s for s in near if s.confirmed or s.twin or s.seen - s.born > SETTLED] or [
                max(near, key=lambda s: s.area)
            ]
        if len(near) == 1 and near[0].confirmed:
            return [(near[0], Piece(b.box, b.area, b)) for b in part_people(blob)]
        while len(near) > 1:
            silhouette = blob.silhouette()
            parts = appearance.divide(
                picture,
                silhouette,
                blob.box,
                [s.box for s in near],
                [s.look for s in near],
                [(s.area, s.width) for s in near],
            )
            kept = [s for s, (_, area) in zip(near, parts) if area > CRUMB * min(s.area, blob.area)]
            if len(kept) == len(near):
                return [(s, Piece(box, area, blob, True)) for s, (box, area) in zip(near, parts)]
            near = kept
        return [(s, Piece(blob.box, blob.area, blob)) for s in near]

    def _shed(self, subject: Subject, own: list[Piece], elapsed: float) -> list[Blob]:
        own.sort(key=lambda p: -p.area * p.box.shared_area(subject.box) / p.box.area)
        main, *others = own
        own[:] = [main]
        body, shed, apart = main.box, [], False
        for piece in others:
            box, both = piece.box, enclose([body, piece.box])
            gap_x, gap_y = both.w - body.w - box.w, both.h - body.h - box.h
            size = max(subject.width, subject.height)
            fits = both.w < EXPLAIN * subject.width + 2 and both.h < EXPLAIN * subject.height + 2
            abreast = gap_x > -0.3 * min(body.w, box.w) and all(
                0.25 * both.h < b.w < b.h and b.h > 0.55 * both.h for b in (body, box)
            )
            apart |= abreast
            if (
                (max(gap_x, gap_y) > FAR * size and not (fits and gap_x < 0))
                or (abreast and subject.apart_seconds >= APART_SECONDS)
                or (piece.shared and not fits)
                or piece.area < DENSE * (both.w - body.w) * both.h * (0.5 if gap_x < 0 else 1)
            ):
                if not piece.shared:
                    shed.append(piece.blob)
                    if abreast:
                        self._twins.append(piece.box)
            else:
                own.append(piece)
                body = both
        subject.apart_seconds = subject.apart_seconds + elapsed if apart else 0
        if (
            any(
                blob.area > 0.4 * main.area
                and not blob.box.x < body.centre[0] < blob.box.x + blob.box.w
                for blob in shed
            )
            and not main.shared
        ):
            subject.area, subject.width, subject.height = sum(p.area for p in own), body.w, body.h
            subject.box = body
        return shed

    def _recognise(self, blob: Blob, look, missing: list[Subject], now: float) -> Subject | None:
        best, most = None, 0.0
        for s in missing:
            size = max(s.box.w, s.box.h)
            reach = size * (0.5 + 1.0 * (now - s.seen))
            distance = math.dist(s.box.centre, blob.box.centre) / reach
            if distance < 1 and 0.3 < blob.area / s.area < 3:
                like = appearance.likeness(look, s.look)
                if like > ALIKE and like - 0.2 * distance > most:
                    best, most = s, like - 0.2 * distance
        return best

    def _follow(
        self, subject: Subject, own: list[Piece], mask: Image, frame: Frame, elapsed: float
    ) -> None:
        now = frame.time
        seen = own[0].box if len(own) == 1 else enclose(p.box for p in own)
        shared = any(p.shared for p in own)
        group = enclose(p.blob.box for p in own) if shared else None
        subject.observe(seen, sum(p.area for p in own), group, now, elapsed)
        if not shared:
            weight = max(rate(elapsed, LOOK_SECONDS), 1 / subject.sightings)
            appearance.learn(subject.look, frame.picture, mask, seen, weight)
        elif not subject.confirmed and not subject.twin:
            subject.origin, subject.speed = subject.box, (0.0, 0.0)
            return
        stirred = subject.has_stirred()
        if stirred or not subject.confirmed:
            active = (
                appearance.changed_share(frame.picture.y, self._earlier[0].picture.y, mask, seen)
                > ACTIVE
            )
            subject.active_seconds += elapsed * active
            if stirred:
                subject.rest = subject.box
                if active:
                    subject.moved = now
            if (
                not subject.confirmed
                and subject.active_seconds >= self.settings.confirm_seconds
                and subject.has_travelled()
            ):
                subject.confirmed, subject.moved = True, now
