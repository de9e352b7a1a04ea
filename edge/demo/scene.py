"""Seeded video of someone who walks about, waves, falls and uses drawers, with its true labels."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from edge.demo import room
from edge.demo.acting import Actor, Happening, Moment
from edge.demo.canvas import Canvas
from edge.demo.figure import draw_figure
from edge.frames import Image
from edge.geometry import Box
from edge.progress import progress
from edge.tables import boxes, regions
from edge.tables.table import write_rows
from edge.video.writer import VideoWriter

ACTIONS_A_VISIT = 5
EMPTY_SECONDS = 2.0
NOISE_LEVELS = 5


class Shot(NamedTuple):
    image: Image
    box: Box | None
    """Around the figure, while it is in view."""
    chest: tuple[int, int]


class Files(NamedTuple):
    video: Path
    labels: Path
    boxes: Path
    regions: Path


class Scene:
    """The room is empty at both ends. `drawers` counts an opening with its closing as one."""

    def __init__(
        self,
        seed: int = 0,
        *,
        waves: int = 0,
        falls: int = 0,
        drawers: int = 0,
        strolls: int = 0,
        size: tuple[int, int] = (320, 180),
        rate: float = 15,
    ) -> None:
        self.rate, self._seed = rate, seed
        turns = [name for name, _ in zip(cycle(room.DRAWERS), range(drawers))]
        actions = ["wave"] * waves + ["fall"] * falls + ["stroll"] * strolls + 2 * turns
        actor = _perform(actions, np.random.default_rng(seed), rate)
        self.moments: list[Moment] = actor.moments
        self.events: list[Happening] = actor.happenings
        self._room = Canvas(np.zeros((size[1], size[0], 3), np.uint8))
        room.draw_room(self._room)
        self.regions = {name: room.region(self._room, name) for name in room.DRAWERS}

    def state(self, drawer: str, frame: int) -> str:
        """The label that led to where the drawer stands, as in a `state` message."""
        return "open" if self.moments[frame].openings[drawer] > 0.4 else "close"

    def shots(self) -> Iterator[Shot]:
        random, (height, width, _) = np.random.default_rng(self._seed), self._room.image.shape
        # Each frame's sensor noise is another window on one sheet: far quicker than drawing it.
        noise = random.integers(0, NOISE_LEVELS, (2 * height, width, 3), np.uint8)
        openings, backdrop = None, self._room
        for moment in self.moments:
            if moment.openings != openings:
                openings, backdrop = moment.openings, Canvas(self._room.image.copy())
                for name in reversed(room.DRAWERS):
                    room.draw_drawer(backdrop, name, openings[name])
            canvas = Canvas(backdrop.image.copy())
            joints = draw_figure(canvas, moment.person, moment.pose)
            box, top = canvas.box_around(joints, 0.11), random.integers(height)
            cv2.add(canvas.image, noise[top : top + height], canvas.image)
            x, y = map(round, canvas.pixels(joints[0]))
            yield Shot(canvas.image, box if box.w > 2 else None, (x, y))

    def write(self, video: str | PathLike[str], *, box_ids: bool = False) -> Files:
        """Writes NAME.mp4, NAME.csv, NAME.boxes.csv and NAME.regions.csv.

        Labels point at the figure, or with `box_ids` name its track in the boxes.
        """
        path = Path(video)
        files = Files(path, *map(path.with_suffix, [".csv", ".boxes.csv", ".regions.csv"]))
        box_rows, chests = [], []
        with VideoWriter(path, self.rate) as writer:
            shots = progress(self.shots(), f"Drawing {path.name}", len(self.moments))
            for frame, shot in enumerate(shots):
                writer.write(shot.image, frame / self.rate)
                chests.append(shot.chest)
                if shot.box:
                    box_rows.append((path.name, frame, self._track(frame), *shot.box))
        label_rows = [
            (path.name, label, first, last, drawer, None, None)
            if drawer
            else (path.name, label, first, last, self._track(first) * box_ids, *chests[first])
            for label, first, last, drawer in self.events
        ]
        columns = ["video", "label", "start_frame", "end_frame", "track", "x", "y"]
        write_rows(files.labels, columns, label_rows or [(path.name, *[None] * 6)])
        write_rows(files.boxes, boxes.COLUMNS, box_rows)
        region_rows = [(name, *box) for name, box in self.regions.items()]
        write_rows(files.regions, regions.COLUMNS, region_rows)
        return files

    def _track(self, frame: int) -> str:
        return str(self.moments[frame].person.number)


def _perform(actions: Sequence[str], random: np.random.Generator, rate: float) -> Actor:
    actor = Actor(random, rate)
    actor.wait(EMPTY_SECONDS)
    for done, action in enumerate(random.permutation(actions), 1):
        if action in room.DRAWERS:
            actor.use_drawer(str(action))
        else:
            {"wave": actor.wave, "fall": actor.fall, "stroll": actor.stroll}[action]()
        if done % ACTIONS_A_VISIT == 0 or done == len(actions):
            actor.leave()
            actor.wait(EMPTY_SECONDS)
    return actor
