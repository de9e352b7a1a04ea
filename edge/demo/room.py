"""A living room with a chest of two drawers."""

import numpy as np

from edge.demo.canvas import ABOVE, BELOW, WIDTH, Canvas, colour
from edge.geometry import Box

DRAWERS = {"top": 0.72, "bottom": 0.22}
"""The height of each one's lower edge."""
CHEST_X, DRAWER_WIDTH, DRAWER_HEIGHT = 3.9, 0.72, 0.3
TRAVEL = np.array([-0.11, -0.17])
"""How far an open drawer has come out."""
WOOD = "b9814f"


def handle(name: str, opening: float) -> np.ndarray:
    return _front(name, opening).mean(axis=0)


def region(canvas: Canvas, name: str) -> Box:
    return canvas.box_around([*_front(name, 0), *_front(name, 1)], 0.02)


def draw_room(canvas: Canvas) -> None:
    """Everything that never moves."""
    _wall_and_floor(canvas)
    _window(canvas, 0.75, 0.8)
    _painting(canvas, 2.45, 1.2)
    _plant(canvas, 0.35, -0.1)
    _chest(canvas)


def draw_drawer(canvas: Canvas, name: str, opening: float) -> None:
    back, front = _front(name, 0), _front(name, opening)
    if opening > 0:
        canvas.polygon([back[1], back[2], front[2], front[1]], colour("e3c496", 0.85))
        canvas.polygon([back[3], back[2], front[2], front[3]], colour("3d2a1c"))
        for index, cloth in enumerate(["e8e4da", "5b8fb9", "d96c5f"]):
            left, right = (np.array([0.05 + 0.22 * index + side, 0]) for side in (0, 0.18))
            far = back[3] + 0.2 * opening * TRAVEL
            canvas.polygon(
                [far + left, far + right, front[3] + right, front[3] + left], colour(cloth)
            )
    canvas.polygon(front, colour(WOOD, 0.7))
    canvas.polygon(front + 0.015 * np.sign(front.mean(axis=0) - front), colour(WOOD, 1.15))
    middle = handle(name, opening)
    canvas.limb(middle - (0.1, 0), middle + np.array([0.1, 0]), 0.016, colour("38302b"))


def _front(name: str, opening: float) -> np.ndarray:
    """Anticlockwise from the lower left."""
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (DRAWER_WIDTH, DRAWER_HEIGHT)
    return corners + (CHEST_X, DRAWERS[name]) + opening * TRAVEL


def _wall_and_floor(canvas: Canvas) -> None:
    for y in np.linspace(0, ABOVE, 24):
        canvas.rectangle(0, y, WIDTH, 0.1, colour("d5ddd6", 1 - 0.04 * y))
    for index, y in enumerate(np.linspace(0, -BELOW, 8)):
        canvas.rectangle(0, y, WIDTH, -0.13, colour("cdb08a", 1 - 0.04 * (index * 2 % 3)))
        canvas.limb((0, y), (WIDTH, y), 0.001, colour("b59872"))
    canvas.rectangle(0, 0, WIDTH, 0.1, colour("f1efe8"))
    for shrink, wool in [(1, "b8b2a7"), (0.9, "e2dccf"), (0.7, "cfc7b8")]:
        canvas.ellipse((2.2, -0.47), 1.3 * shrink, 0.27 * shrink, colour(wool))


def _window(canvas: Canvas, x: float, y: float) -> None:
    canvas.rectangle(x - 0.05, y - 0.05, 1.2, 1.15, colour("f6f4ee"))
    canvas.rectangle(x, y, 1.1, 1.05, colour("b4d8ec"))
    canvas.ellipse((x + 0.82, y + 0.8), 0.1, 0.1, colour("fbefc0"))
    canvas.polygon([(x, y), (x + 0.9, y), (x + 0.3, y + 0.36), (x, y + 0.2)], colour("a3c49b"))
    canvas.polygon([(x + 0.3, y), (x + 1.1, y), (x + 1.1, y + 0.3)], colour("8db587"))
    canvas.rectangle(x + 0.535, y, 0.03, 1.05, colour("f6f4ee"))
    canvas.rectangle(x, y + 0.55, 1.1, 0.03, colour("f6f4ee"))
    canvas.rectangle(x - 0.1, y - 0.09, 1.3, 0.04, colour("e6e2d8"))


def _painting(canvas: Canvas, x: float, y: float) -> None:
    canvas.rectangle(x, y, 0.7, 0.52, colour("7b6a58"))
    canvas.rectangle(x + 0.03, y + 0.03, 0.64, 0.46, colour("f3ecdc"))
    canvas.ellipse((x + 0.26, y + 0.29), 0.13, 0.13, colour("e2a867"))
    canvas.rectangle(x + 0.31, y + 0.1, 0.25, 0.2, colour("7fa3ad"))


def _plant(canvas: Canvas, x: float, y: float) -> None:
    for index, lean in enumerate([-0.26, 0.25, -0.13, 0.14, 0.0]):
        tip = np.array([x + lean, y + 1.0 - abs(lean)])
        canvas.limb((x, y + 0.25), tip, 0.008, colour("4d7a52"))
        canvas.ellipse(tip, 0.065, 0.15, colour("5d9463", 0.85 + 0.07 * index))
    pot = [(x - 0.11, y), (x + 0.11, y), (x + 0.15, y + 0.3), (x - 0.15, y + 0.3)]
    canvas.polygon(pot, colour("c47a5a"))


def _chest(canvas: Canvas) -> None:
    left, right, low, high = CHEST_X - 0.06, CHEST_X + DRAWER_WIDTH + 0.06, -0.02, 1.1
    for x in (left + 0.04, right - 0.09, right + 0.03):
        canvas.rectangle(x, low - (0.12 if x < right else -0.04), 0.05, 0.2, colour(WOOD, 0.55))
    corners = np.array([(right, low), (right, high), (left, high)])
    behind = corners - TRAVEL
    canvas.polygon([*corners[:2], *behind[1::-1]], colour(WOOD, 0.72))
    canvas.polygon([*corners[1:], *behind[:0:-1]], colour(WOOD, 1.22))
    canvas.rectangle(left, low, right - left, high - low, colour(WOOD, 0.95))
    x = right - 0.2
    canvas.ellipse((x, 1.28), 0.07, 0.1, colour("5f8791"))
    canvas.rectangle(x - 0.01, 1.36, 0.02, 0.1, colour("38302b"))
    shade = [(x - 0.17, 1.44), (x + 0.17, 1.44), (x + 0.1, 1.68), (x - 0.1, 1.68)]
    canvas.polygon(shade, colour("faf0d2"))
