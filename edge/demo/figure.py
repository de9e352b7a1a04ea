"""A jointed figure. Points of a pose are complex numbers: x + yj, in metres."""

from typing import NamedTuple

import numpy as np

from edge.demo.canvas import Canvas, colour

TORSO, ARM, LEG = 0.52, 0.62, 0.86


class Pose(NamedTuple):
    place: complex
    """On the floor. The other points are relative to it."""
    facing: float = 0.0
    """From -1, to the left, through 0, at the camera, to 1."""
    lean: float = 0.0
    """Radians to the right."""
    hip: complex = 0.9j
    left_hand: complex = -0.22 + 0.76j
    """Left as the camera sees it."""
    right_hand: complex = 0.22 + 0.76j
    left_foot: complex = -0.1 + 0.05j
    right_foot: complex = 0.1 + 0.05j

    def towards(self, other: "Pose", share: float) -> "Pose":
        return Pose._make(a + (b - a) * share for a, b in zip(self, other, strict=True))


class Person(NamedTuple):
    number: int
    scale: float
    shirt: str
    trousers: str
    skin: str
    hair: str

    @classmethod
    def drawn_by(cls, random: np.random.Generator, number: int) -> "Person":
        return cls(
            number,
            random.uniform(0.92, 1.04),
            random.choice(["c8453c", "2f6fb0", "d98a1f", "2c8a6e", "7d4fa3"]),
            random.choice(["27354d", "3b3b42", "34506b"]),
            random.choice(["e0a47c", "b8794e", "7d4e32"]),
            random.choice(["2a211c", "5a3820", "8a5a2b"]),
        )


def draw_figure(canvas: Canvas, person: Person, pose: Pose) -> np.ndarray:
    """Returns the joints; the first is the middle of the chest."""
    joints: list[tuple[float, float]] = []

    def limb(start: complex, end: complex, radius: float, web: str, light: float = 1) -> None:
        ends = [pose.place + person.scale * point for point in (start, end)]
        joints.extend((point.real, point.imag) for point in ends)
        canvas.limb(joints[-2], joints[-1], radius * person.scale, colour(web, light))

    up, right = 1j * np.exp(-1j * pose.lean), np.exp(-1j * pose.lean)
    neck, front_on = pose.hip + TORSO * up, 1 - abs(pose.facing)

    def leg(side: int, foot: complex, light: float) -> None:
        top = pose.hip + side * 0.075 * front_on * right
        knee, ankle = _bend(top, foot, LEG, pose.facing + 0.3 * side * front_on)
        limb(top, knee, 0.075, person.trousers, light)
        limb(knee, ankle, 0.06, person.trousers, light)
        limb(ankle, ankle + (0.11 * pose.facing + 0.03 * side) * right, 0.048, "2b2623")

    def arm(side: int, hand: complex, light: float) -> None:
        shoulder = neck + side * 0.16 * front_on * right - 0.05 * up
        raised = np.clip(((hand - shoulder) / up).real * 4 + 1, -1, 1)
        elbow, wrist = _bend(shoulder, hand, ARM, -pose.facing - side * front_on * raised)
        limb(elbow, wrist, 0.04, person.skin, light)
        limb(wrist, wrist, 0.052, person.skin, light)
        limb(shoulder, elbow, 0.053, person.shirt, 0.9 * light)

    arm(-1, pose.left_hand, 0.85)
    leg(-1, pose.left_foot, 0.8)
    leg(1, pose.right_foot, 1)
    limb(neck, neck + 0.1 * up, 0.045, person.skin, 0.9)
    limb(pose.hip + 0.09 * up, neck - 0.12 * up, 0.125 + 0.035 * front_on, person.shirt)
    chest = np.mean(joints[-2:], axis=0)
    head = neck + 0.18 * up
    limb(head, head + 0.025 * up - 0.02 * pose.facing * right, 0.112, person.hair)
    face = head + 0.025 * pose.facing * right - 0.025 * up
    limb(face, face, 0.095, person.skin)
    for side in (-1, 1):
        eye = face + (0.055 * pose.facing + 0.038 * side * front_on) * right + 0.015 * up
        limb(eye, eye, 0.007, "2a211c")
    arm(1, pose.right_hand, 1)
    return np.array([chest, *joints])


def _bend(root: complex, aim: complex, length: float, way: float) -> tuple[complex, complex]:
    """The middle joint and end of a limb that reaches for `aim`, bent to its left if way > 0."""
    reach = min(abs(aim - root), length)
    direction = np.exp(1j * np.angle(aim - root))
    aside = np.sqrt(length**2 - reach**2) / 2
    return root + direction * (reach / 2 + 1j * way * aside), root + direction * reach
