from collections import Counter

import numpy as np

from edge.demo.scene import Scene
from edge.tables.boxes import read_boxes
from edge.tables.regions import read_regions
from edge.training.labels import read_labels


def test_a_scene_holds_what_was_asked_for():
    labels = Counter(event.label for event in Scene(waves=3, falls=2, drawers=4).events)
    assert labels == {"wave": 3, "fall": 2, "open": 4, "close": 4}


def test_the_seed_decides_every_pixel():
    def pixels(seed):
        return [shot.image.tobytes() for shot in Scene(seed, strolls=1, size=(64, 36)).shots()]

    assert pixels(1) == pixels(1) != pixels(2)


def test_takes_differ_in_length():
    lengths = [wave.end_frame - wave.start_frame for wave in Scene(waves=20).events]
    assert max(lengths) > 1.3 * min(lengths)


def test_a_drawer_stands_where_its_last_event_left_it():
    scene = Scene(drawers=3)
    for label, first, last, drawer in scene.events:
        assert scene.state(drawer, first - 1) != scene.state(drawer, last) == label


def test_the_written_files_describe_the_video(tmp_path):
    scene = Scene(falls=1, drawers=1)
    files = scene.write(tmp_path / "room.mp4", box_ids=True)

    examples = {example.label: example for example in read_labels(files.labels).examples}
    fall, boxes = examples["fall"], read_boxes(files.boxes).for_video(files.video)
    standing, lying = (boxes[frame][fall.track] for frame in (fall.start_frame, fall.end_frame))
    assert standing.h > 2 * standing.w
    assert lying.w > 2 * lying.h
    assert np.allclose(fall.point, standing.centre, atol=standing.h / 3)
    assert examples["open"].track in read_regions(files.regions).for_video(files.video)
