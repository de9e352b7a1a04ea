"""A garage door that fills the view, and the files that train a bundle on it."""

import cv2
import numpy as np

from edge.video.writer import VideoWriter
from tests.scenery import SIZE, Person, along, film, texture

RATE = 15
DOOR = (8, 6, 144, 108)


def door(path, daylight=0.5):
    """`path` is (time, share open). The further it is open, the brighter the garage."""
    x, y, w, h = DOOR
    panels, outside = texture((w, h), (120, 115, 110), 3, seed=11), texture((w, h), 170, 45, 12, 7)
    panels[::12] = panels[1::12] = 60
    panels[:, 18::36] = 80

    def paint(image, time):
        (share,) = along(path, time)
        raised = round(share * 0.95 * h)
        cv2.convertScaleAbs(image, image, 1 + daylight * share)
        lit = cv2.convertScaleAbs(panels[raised:], alpha=1 + daylight * share)
        image[y : y + h, x : x + w] = np.vstack([lit, outside[h - raised :]])

    return paint


def save(path, frames, rate=RATE):
    with VideoWriter(path, rate) as writer:
        for time, image in frames:
            writer.write(image, time)
    return path


def lesson(folder, cycles=5, seconds=2.0, sloppiness=0, rate=RATE):
    """Writes garage.mp4, labels.csv and regions.csv. Labels are up to `sloppiness` frames off."""
    random, path, rows = (
        np.random.default_rng(0),
        [(0, 0)],
        ["video,label,start_frame,end_frame,track"],
    )
    for turn in range(2 * cycles):
        start = path[-1][0] + random.uniform(2, 3)
        end = start + seconds * random.uniform(0.85, 1.15)
        path += [(start, turn % 2), (end, 1 - turn % 2)]
        first, last = np.rint([start * rate, end * rate]) + random.integers(
            -sloppiness, sloppiness + 1, 2
        )
        rows.append(f"garage.mp4,{['open', 'close'][turn % 2]},{first:.0f},{last:.0f},door")
    length = path[-1][0] + 6
    walker = Person([(length - 5, -20, 115), (length - 1, SIZE.width + 20, 115)], height=80)
    save(folder / "garage.mp4", film(length, door(path), walker, rate=rate), rate)
    (folder / "regions.csv").write_text("track,x,y,w,h\ndoor," + ",".join(map(str, DOOR)))
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder / "labels.csv"
