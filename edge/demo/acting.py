"""What the figure does, frame by frame. No two takes of an action are alike."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from edge.demo import room
from edge.demo.canvas import WIDTH
from edge.demo.figure import Person, Pose

STRIDE = 1.25
OFFSTAGE = 0.6


class Moment(NamedTuple):
    person: Person
    pose: Pose
    openings: dict[str, float]
    """Of each drawer, from 0 to 1."""


class Happening(NamedTuple):
    label: str
    start_frame: int
    end_frame: int
    drawer: str | None = None


class Actor:
    """Each action adds to `moments`, and to `happenings` if it is worth a label."""

    def __init__(self, random: np.random.Generator, rate: float) -> None:
        self._random, self._rate = random, rate
        self._person = Person.drawn_by(random, 1)
        self._pose = Pose(-OFFSTAGE - 0.5j)
        self._openings = dict.fromkeys(room.DRAWERS, 0.0)
        self.moments: list[Moment] = []
        self.happenings: list[Happening] = []

    def wait(self, seconds: float) -> None:
        self._move(self._pose, seconds)

    def stroll(self) -> None:
        here = self._pose.place.real
        spots = [x for x in self._random.uniform(1.1, 2.9, 20) if abs(x - here) > 0.6]
        self._walk(complex(spots[0], self._random.uniform(-0.65, -0.35)))
        self.wait(self._about(0.3))

    def leave(self) -> None:
        """Whoever comes in next is someone else."""
        x = -OFFSTAGE if self._pose.place.real < WIDTH / 2 else WIDTH + OFFSTAGE
        self._walk(complex(x, -0.55))
        self._person = Person.drawn_by(self._random, self._person.number + 1)

    def wave(self) -> None:
        self.stroll()
        rest, first, side = self._pose, len(self.moments), self._random.choice([-1, 1])
        height, swing, beat = self._random.uniform(1.7, 1.85), self._about(0.17), self._about(0.22)

        def reach(x: float, y: float, seconds: float) -> None:
            hand = complex(side * x, y)
            raised = rest._replace(right_hand=hand) if side > 0 else rest._replace(left_hand=hand)
            self._move(raised._replace(lean=-0.04 * side), seconds)

        reach(0.6, 1.3, beat)
        for turn in range(self._random.integers(4, 7)):
            out = swing * (-1) ** (turn + 1)
            reach(0.45 + out, height - out / 2, beat)
        reach(0.6, 1.3, beat)
        self._move(rest, beat)
        self._note("wave", first)
        self.wait(self._about(0.4))

    def fall(self) -> None:
        self.stroll()
        rest, first, way = self._pose, len(self.moments), self._random.choice([-1, 1])

        def pose(lean: float, hip: complex, hand: complex, foot: complex) -> Pose:
            points = [hip, hand - 0.12 + 0.04j, hand, foot - 0.12, foot]
            mirrored = [complex(way * point.real, point.imag) for point in points]
            return Pose(rest.place, way, way * lean, *mirrored)  # type: ignore[arg-type]

        stumbling = pose(self._about(0.5), 0.05 + 0.72j, 0.7 + self._about(1.1) * 1j, 0.05j - 0.1)
        lying = pose(1.5, 0.1 + 0.14j, self._about(0.95) + 0.06j, 0.07j - self._about(0.6))
        self._move(stumbling, self._about(0.4))
        self._move(lying, self._about(0.5))
        self.wait(0.2)
        self._note("fall", first)
        self.wait(self._about(1.0))
        self._move(pose(1.1, 0.45j, 0.5 + 0.08j, 0.06j - 0.35), self._about(0.7))
        self._move(rest, self._about(0.8))

    def use_drawer(self, name: str) -> None:
        """Opens it if it is closed, and closes it if it is open."""
        self._walk(complex(room.CHEST_X - self._random.uniform(0.25, 0.35), -0.3))
        rest, before = self._pose, self._openings[name]
        after = 0.0 if before else self._random.uniform(0.8, 1)

        def holding(opening: float) -> Pose:
            hand = (complex(*room.handle(name, opening)) - rest.place) / self._person.scale
            stoop = max(0.0, 1.1 - hand.imag)
            hip = complex(0.05 + 0.15 * (opening < 0.5) * stoop, 0.88 - 0.35 * stoop)
            lean = 0.25 + stoop - 0.15 * opening
            return rest._replace(
                facing=1, lean=lean, hip=hip, right_hand=hand, left_hand=hip + 0.15 - 0.1j
            )

        self._move(holding(before), self._about(0.5))
        start, first = self._pose, len(self.moments)
        for share in self._eased(self._about(1.0)):
            self._openings = self._openings | {name: before * (1 - share) + after * share}
            self._show(start.towards(holding(after), share))
        self._note("close" if before else "open", first, name)
        self._move(rest, self._about(0.5))
        self.wait(self._about(0.5))

    def _walk(self, goal: complex) -> None:
        start = self._pose.place
        distance, way = abs(goal - start), math.copysign(1, (goal - start).real)
        if distance < 0.15:
            return
        frames = math.ceil(distance / self._about(1.3) * self._rate)
        for share in np.linspace(0, 1, frames + 1)[1:]:
            place, phase = start + share * (goal - start), 2 * math.pi * share * distance / STRIDE
            swing, lift = way * math.sin(phase), 0.1 * math.cos(phase)
            striding = Pose(
                place,
                facing=way,
                lean=0.05 * way,
                hip=(0.9 - 0.04 * swing**2) * 1j,
                left_hand=0.22 * swing + 0.8j,
                right_hand=-0.22 * swing + 0.8j,
                left_foot=complex(-0.3 * swing, 0.05 + max(0, -lift)),
                right_foot=complex(0.3 * swing, 0.05 + max(0, lift)),
            )
            under_way = min(1, min(share, 1 - share) * distance / 0.25)
            self._show(Pose(place).towards(striding, under_way))

    def _move(self, goal: Pose, seconds: float) -> None:
        start = self._pose
        for share in self._eased(seconds):
            self._show(start.towards(goal, share))

    def _eased(self, seconds: float) -> Iterator[float]:
        frames = max(1, round(seconds * self._rate))
        return ((1 - math.cos(math.pi * (step + 1) / frames)) / 2 for step in range(frames))

    def _about(self, value: float) -> float:
        return value * self._random.uniform(0.8, 1.2)

    def _show(self, pose: Pose) -> None:
        self._pose = pose
        self.moments.append(Moment(self._person, pose, self._openings))

    def _note(self, label: str, first: int, drawer: str | None = None) -> None:
        self.happenings.append(Happening(label, first, len(self.moments) - 1, drawer))
