"""The tables of docs/events.md: F1 of each recipe, with few examples, at night and elsewhere.

SCENES holds hallway/, office/ and desk/, each with train.mp4, test.mp4, their labels, and boxes or
regions. FALLS holds clips and a labels.csv with subjects; each subject is tested on a bundle
trained without them.
"""

import argparse
import csv
import logging
import tempfile
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
from msgspec.structs import replace

import edge
from edge.messages import Event, State
from edge.training.matching import Interval, tally
from edge.training.recipe import PAPER, Recipe
from edge.training.trainer import train_and_validate
from edge.video.file import VideoFile
from edge.video.writer import VideoWriter

DEFAULT = Recipe()
ROOTS = replace(PAPER, features=replace(PAPER.features, fine=False))
RECIPES = {
    "default": DEFAULT,
    "no motion": replace(DEFAULT, features=replace(DEFAULT.features, motion=False)),
    "no silhouette": replace(DEFAULT, features=replace(DEFAULT.features, silhouette=False)),
    "no outline": replace(DEFAULT, features=replace(DEFAULT.features, outline=False)),
    "no durations": replace(DEFAULT, durations=False),
    "no branches": replace(DEFAULT, branches=False),
    "no varied views": replace(DEFAULT, variations=False),
    "no held-out thresholds": replace(DEFAULT, held_out_thresholds=False),
    "paper": PAPER,
    "paper, no parts": ROOTS,
    "paper, no parts, held-out thresholds": replace(ROOTS, held_out_thresholds=True),
}
RUNS = [("hallway", "boxes"), ("hallway", "tracker"), ("office", "regions"), ("desk", "regions")]
STATION = np.array([[0.88, 0, 26], [0, 0.88, 9]])
"""The second station's view: smaller, and shifted."""


def read(path):
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))
    return [row | {"video": path.parent / row["video"]} if "video" in row else row for row in rows]


def write(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def f1(messages, rows):
    found = [
        Interval(Path(m.video), m.label, m.start_frame, m.end_frame, m.track, m.score)
        for m in messages
        if isinstance(m, Event)
    ]
    truth = [
        Interval(r["video"], r["label"], int(r["start_frame"]), int(r["end_frame"]), r.get("track"))
        for r in rows
        if r["label"]
    ]
    return tally(found, truth).f1


def state_shares(messages, rests, rate):
    """Of the frames at rest, after each rest's first two seconds: right, unknown and wrong."""
    verdicts = Counter()
    for rest in rests:
        states = [m for m in messages if isinstance(m, State) and m.track == rest["track"]]
        for frame in range(int(rest["start_frame"]) + round(2 * rate), int(rest["end_frame"]) + 1):
            state = ["unknown", *(m.state for m in states if m.frame <= frame)][-1]
            verdicts[state if state == "unknown" else rest["state"].startswith(state)] += 1
    return [verdicts[key] / verdicts.total() for key in (True, "unknown", False)]


def refilm(video, out, change):
    source = VideoFile(video)
    if not out.exists():
        with VideoWriter(out, source.rate) as writer:
            for capture in source:
                writer.write(change(capture.bgr()), capture.time)
    return out


def night(image):
    """Grey, at 35% of the contrast, with noise of 5 levels."""
    grey = cv2.transform(image, np.array([[0.05, 0.1, 0.2, 12]]))
    return cv2.add(grey, cv2.randn(np.zeros(grey.shape, np.int16), 0, 5), dtype=cv2.CV_8U)


def elsewhere(image):
    moved = cv2.warpAffine(image, STATION, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    return (moved * np.linspace(0.55, 1.0, image.shape[1])[:, None]).astype(np.uint8)


def moved_region(row):
    (x, y), scale = STATION @ (float(row["x"]), float(row["y"]), 1), STATION[0, 0]
    return row | {"x": x, "y": y, "w": scale * float(row["w"]), "h": scale * float(row["h"])}


def first_examples(rows, count):
    seen = Counter()
    for row in rows:
        seen[row["label"]] += 1
        yield row if seen[row["label"]] <= count or not row["label"] else row | {"label": "ignore"}


class Bench:
    def __init__(self, scenes, falls, scratch):
        self.scenes, self.falls, self.scratch = scenes, falls, scratch

    def rows(self, scene, tracks, split):
        rows = read(self.scenes / scene / f"{split}.csv")
        return [row | {"track": None} for row in rows] if tracks == "tracker" else rows

    def train(self, rows, recipe, boxes=None, regions=None):
        labels = write(self.scratch / "labels.csv", rows)
        return train_and_validate(labels, boxes, regions, [], recipe).bundle

    def scene_f1(self, scene, tracks, recipe, examples):
        folder, given = self.scenes / scene, tracks == "boxes"
        bundle = self.train(
            list(first_examples(self.rows(scene, tracks, "train"), examples)),
            recipe,
            folder / "train.boxes.csv" if given else None,
            folder / "regions.csv" if tracks == "regions" else None,
        )
        boxes = folder / "test.boxes.csv" if given else None
        messages = edge.detect(folder / "test.mp4", bundle, boxes=boxes)
        return f1(messages, self.rows(scene, tracks, "test"))

    def falls_f1(self, recipe, examples):
        rows, messages = read(self.falls / "labels.csv"), []
        fallers = sorted({row["subject"] for row in rows if row["label"]})
        subjects = fallers + sorted({row["subject"] for row in rows} - set(fallers))
        for fold in range(len(fallers)):
            tested = subjects[fold :: len(fallers)]
            others = [row for row in rows if row["subject"] not in tested]
            np.random.default_rng(0).shuffle(others)
            bundle = self.train(list(first_examples(others, examples)), recipe)
            for video in {row["video"] for row in rows if row["subject"] in tested}:
                messages += edge.detect(video, bundle)
        return f1(messages, rows)

    def every_f1(self, recipe=DEFAULT, examples=np.inf):
        yield from (self.scene_f1(scene, tracks, recipe, examples) for scene, tracks in RUNS)
        yield self.falls_f1(recipe, examples)

    def other_light(self, change, *, train_there=False):
        """F1 of the three scenes, and then the office's states."""
        for scene, tracks in RUNS[1:]:
            folder, rows = self.scenes / scene, self.rows(scene, tracks, "train")
            stem = self.scratch / f"{scene}-{change.__name__}"
            if train_there:
                video = refilm(folder / "train.mp4", Path(f"{stem}-train.mp4"), change)
                rows += [row | {"video": video} for row in rows]
            regions = folder / "regions.csv" if tracks == "regions" else None
            bundle = self.train(rows, DEFAULT, regions=regions)
            if regions and change is elsewhere:
                regions = write(Path(f"{stem}.csv"), list(map(moved_region, read(regions))))
            video = refilm(folder / "test.mp4", Path(f"{stem}-test.mp4"), change)
            messages = list(edge.detect(video, bundle, regions=regions))
            yield f1(messages, [row | {"video": video} for row in self.rows(scene, tracks, "test")])
            if scene == "office":
                rests = read(folder / "test.states.csv")
                shares = state_shares(messages, rests, VideoFile(video).rate)
        yield from shares


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path)
    parser.add_argument("falls", type=Path)
    parser.add_argument("rows", nargs="*", help="only the rows so named")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.scenes.absolute(), arguments.falls.absolute(), Path(scratch))
        recipes = {name: bench.every_f1(recipe) for name, recipe in RECIPES.items()}
        recipes |= {f"{count} examples": bench.every_f1(examples=count) for count in (3, 5, 10)}
        lights = {
            "night, trained by day": bench.other_light(night),
            "night, trained on both": bench.other_light(night, train_there=True),
            "second station": bench.other_light(elsewhere),
        }
        tables = {
            "hallway, boxes | hallway | office | desk | falls": recipes,
            "hallway | office | desk | states right | unknown | wrong": lights,
        }
        for heading, table in tables.items():
            print(f"\n| | {heading} |")
            for name, figures in table.items():
                if name in (arguments.rows or table):
                    print(f"| {name} | {' | '.join(f'{f:.2f}' for f in figures)} |", flush=True)


if __name__ == "__main__":
    main()
