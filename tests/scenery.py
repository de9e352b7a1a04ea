"""Small, fast test video: a room, and effects painted over it in the order given.

    walker = Person([(2, -20, 100), (8, 180, 100)])
    for time, bgr in film(10, walker, during(4, 10, light(0.6))): ...

An effect is any function of (image, time) that changes the BGR image in place. Places are pixels
of the default 160x120 picture, and times are seconds, so a scene is the same at any rate.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from edge.frames import Frame, Picture
from edge.geometry import Box, Size

SIZE = Size(160, 120)


def texture(size, colour, contrast, seed, grain=6):
    shape = (size[1] // grain + 2, size[0] // grain + 2, 1)
    rng = np.random.default_rng(seed)
    coarse = rng.normal(0, contrast, shape) + rng.normal(0, contrast / 4, (*shape[:2], 3))
    return (cv2.resize(coarse, tuple(size)) + colour).clip(0, 255).astype(np.uint8)


def room(size=SIZE, seed=0):
    """A pale wall with pictures on it, above a darker floor."""
    height = size[1]
    image = texture(size, (165, 170, 160), 5, seed)
    image[height // 2 :] = texture(size, (110, 120, 130), 6, seed + 1)[height // 2 :]
    rng = np.random.default_rng(seed)
    for _ in range(12):
        x, y, w, h = (rng.uniform((0, 0, 0.04, 0.04), (0.9, 0.8, 0.12, 0.15)) * (*size, *size)).T
        colour = rng.integers(95, 165) + rng.integers(-15, 15, 3)
        cv2.rectangle(image, (int(x), int(y), int(w), int(h)), colour.tolist(), cv2.FILLED)
    return image


def film(seconds, *effects, rate=15, size=SIZE, noise=2.0, seed=0):
    """Gives (time, BGR image) for each frame. `noise` is the sensor's σ, in levels."""
    backdrop, sensor = room(size, seed), grain(noise, seed)
    for number in range(round(seconds * rate)):
        image, time = backdrop.copy(), number / rate
        for effect in (*effects, sensor):
            effect(image, time)
        yield time, image


def frames(seconds, *effects, **options):
    """The same film, as the pipeline takes it."""
    for number, (time, image) in enumerate(film(seconds, *effects, **options)):
        yield frame_at(number, time, image)


def frame_at(number, time, image):
    picture = Picture.from_bgr(image)
    return Frame(number, time, picture, picture.size)


def during(start, end, effect):
    return lambda image, time: effect(image, time) if start <= time < end else None


def along(path, time):
    """The values at `time` on a path of (time, *values), which rests at both ends."""
    times, *columns = zip(*path, strict=True)
    return [float(np.interp(time, times, column)) for column in columns]


@dataclass
class Person:
    path: list
    """(time, x, y) of the point between the feet."""
    height: float = 50
    shirt: tuple = (40, 40, 190)
    trousers: tuple = (90, 45, 25)
    lean: tuple = ((0, 0),)
    """(time, degrees from upright): 90 lies on the floor, with the head to the right."""

    def __call__(self, image, time):
        x, y = along(self.path, time)
        angle = math.radians(along(self.lean, time)[0])
        up = np.array([math.sin(angle), -math.cos(angle)])
        forward = np.array([-up[1], up[0]])
        walking = along(self.path, time + 0.05) != [x, y]
        stride = 0.14 * math.sin(x / self.height * 9) if walking else 0.05

        def limb(start, end, width, colour):
            ends = [(x, y) + (a * forward + b * up) * self.height for a, b in (start, end)]
            points = [tuple(np.rint(point).astype(int).tolist()) for point in ends]
            cv2.line(image, *points, colour, max(1, round(width * self.height)))

        limb((-stride, 0.05), (-0.03, 0.48), 0.11, self.trousers)
        limb((stride, 0.05), (0.03, 0.48), 0.11, self.trousers)
        limb((0, 0.55), (0, 0.73), 0.24, self.shirt)
        limb((0, 0.76), (stride, 0.5), 0.06, tuple(0.6 * level for level in self.shirt))
        limb((0, 0.9), (0, 0.92), 0.15, (70, 105, 160))

    def mask(self, time, size=SIZE):
        image = np.zeros((size[1], size[0], 3), np.uint8)
        self(image, time)
        return image.any(axis=2).astype(np.uint8) * 255

    def box(self, time, size=SIZE):
        return Box(*cv2.boundingRect(self.mask(time, size)))


def thing(path, size=(30, 20), colour=(30, 150, 200)):
    """A patterned block, such as a car, a chair or a pole. `path` moves its top left corner."""
    pattern = texture(size, colour, 14, seed=7, grain=4)

    def paint(image, time):
        x, y = along(path, time)
        shift = np.array([[1, 0, round(x)], [0, 1, round(y)]], float)
        options = {"flags": cv2.INTER_NEAREST, "borderMode": cv2.BORDER_TRANSPARENT}
        cv2.warpAffine(pattern, shift, image.shape[1::-1], image, **options)

    return paint


def light(gain):
    """A lamp: everything is `gain` times as bright."""
    return lambda image, time: cv2.convertScaleAbs(image, image, gain)


def hunting_exposure(depth=0.2, period=3.0):
    def paint(image, time):
        cv2.convertScaleAbs(image, image, 1 + depth * math.sin(2 * math.pi * time / period))

    return paint


def infrared(image, time):
    """Grey, with other brightnesses than the eye gives the same colours."""
    cv2.transform(image, np.array([[0.1, 0.15, 0.6, 25]] * 3), image)


def cloud(start, seconds=8.0, depth=0.35):
    """A soft shadow that crosses from left to right."""

    def paint(image, time):
        if start <= time < start + seconds:
            across = np.linspace(0, 1, image.shape[1]) + 1 - 3 * (time - start) / seconds
            gain = 1 - depth * np.exp(-((across / 0.35) ** 2))
            image[:] = image * gain[:, None].astype(np.float32)

    return paint


def grain(sigma, seed=0):
    """Sensor noise."""
    rng, bank = np.random.default_rng(seed), {}

    def paint(image, time):
        if image.size not in bank:
            bank[image.size] = np.rint(rng.normal(0, sigma, 4 * image.size)).astype(np.int16)
        start = rng.integers(3 * image.size)
        noise = bank[image.size][start : start + image.size].reshape(image.shape)
        cv2.add(image, noise, image, dtype=cv2.CV_8U)

    return paint


def key_frame_pulse(period=2.0):
    """The picture softens between key frames, and each one snaps it back."""

    def paint(image, time):
        soft = 0.6 * (time % period) / period
        cv2.addWeighted(image, 1 - soft, cv2.blur(image, (3, 3)), soft, 4 * soft, image)

    return paint


def rain(drops=25, seed=0):
    rng = np.random.default_rng(seed)

    def paint(image, time):
        wet = image.copy()
        for x, y in rng.integers(0, image.shape[1::-1], (drops, 2)).tolist():
            cv2.line(wet, (x, y), (x + 2, y + 9), (225, 225, 225))
        cv2.addWeighted(image, 0.5, wet, 0.5, 0, image)

    return paint


def snow(flakes=30, seed=0):
    rng = np.random.default_rng(seed)
    starts = rng.uniform(0, 1000, (flakes, 2))
    speeds = rng.uniform((-8, 20), (8, 50), (flakes, 2))

    def paint(image, time):
        for x, y in ((starts + speeds * time) % image.shape[1::-1]).astype(int).tolist():
            cv2.circle(image, (x, y), 1, (240, 240, 240), cv2.FILLED)

    return paint


def insect(start, seconds=3.0, seed=0):
    """A bright blur, too close to be in focus, that darts about."""
    rng = np.random.default_rng(seed)
    path = [(time, *rng.uniform(0.1, 0.9, 2)) for time in start + np.arange(0, seconds + 1, 0.2)]

    def paint(image, time):
        if start <= time < start + seconds:
            x, y = np.multiply(along(path, time), image.shape[1::-1]).astype(int).tolist()
            glow = np.zeros_like(image)
            cv2.circle(glow, (x, y), image.shape[0] // 14, (90, 90, 90), cv2.FILLED)
            cv2.add(image, cv2.GaussianBlur(glow, (0, 0), image.shape[0] / 40), image)

    return paint


def foliage(x=115, y=5, w=40, h=35):
    leaves = texture((w + 8, h), (50, 120, 60), 28, seed=3, grain=3)

    def paint(image, time):
        sway = round(4 + 2.4 * math.sin(5 * time) + 1.4 * math.sin(1.7 * time))
        image[y : y + h, x : x + w] = leaves[:, sway : sway + w]

    return paint


def water(x=0, y=102, w=60, h=18):
    ripples = texture((w, h + 40), (150, 110, 70), 16, seed=4, grain=2)

    def paint(image, time):
        drift = int(time * 12) % 40
        image[y : y + h, x : x + w] = ripples[drift : drift + h]

    return paint


def screen(x=60, y=12, w=24, h=16):
    """A monitor that flickers."""

    def paint(image, time):
        image[y : y + h, x : x + w] = np.add((190, 150, 120), 35 * math.sin(23 * time))

    return paint


def clock(image, time):
    text = f"{int(time) // 60 % 60:02}:{int(time) % 60:02}"
    cv2.putText(image, text, (2, 10), cv2.FONT_HERSHEY_PLAIN, 0.7, (255, 255, 255))


def bumped(across=14, down=9):
    """The camera points somewhere else."""

    def paint(image, time):
        image[:] = np.roll(image, (down, across), (0, 1))

    return paint


def covered(image, time):
    image[:] = 18
