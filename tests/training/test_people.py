"""Learning events of people, on the tracker's tracks, from times alone."""

import numpy as np
import pytest

import edge
from edge.demo.scene import Scene
from edge.messages import Event
from tests.garage import RATE, save
from tests.scenery import Person, film, thing

BLUE = (170, 60, 30)


def bows_at(times):
    return [(time + step, lean) for time in times for step, lean in [(0, 0), (0.6, 50), (1.2, 0)]]


def pacer(seconds):
    """Walks to and fro on the right, and does nothing worth a label."""
    turns = [(2 + 1.7 * turn, (110, 145)[turn % 2], 75) for turn in range(int(seconds / 1.7))]
    return Person([(1, 180, 75), *turns], shirt=BLUE)


def write_labels(folder, rows):
    lines = [f"a.mp4,{label},{start * RATE:.0f},{end * RATE:.0f}" for label, start, end in rows]
    (folder / "labels.csv").write_text("\n".join(["video,label,start_frame,end_frame", *lines]))
    return folder / "labels.csv"


def events(video, bundle):
    return [message for message in edge.detect(video, bundle) if isinstance(message, Event)]


def test_the_trainer_works_out_who_is_meant_and_reports_a_label_with_nobody(tmp_path, caplog):
    times = np.arange(5, 25, 4)
    bower = Person([(2, -20, 105), (3.5, 35, 105)], lean=bows_at(times))
    save(tmp_path / "a.mp4", film(26, pacer(26), bower))
    rows = [("bow", 0, 0.8), *(("bow", time, time + 1.2) for time in times)]
    bundle = edge.train(write_labels(tmp_path, rows))
    assert "labels.csv, line 2: left out" in caplog.text

    other = Person([(2, -20, 110), (4, 50, 110)], height=56, shirt=(30, 140, 40), lean=bows_at([7]))
    (event,) = events(save(tmp_path / "b.mp4", film(12, pacer(12), other, seed=1)), bundle)
    assert (event.start_seconds, event.end_seconds) == pytest.approx((7, 8.2), abs=0.3)
    assert all(x < 80 for _, x, *_ in event.boxes)


def test_a_sleeper_who_was_background_is_seen_getting_up(tmp_path):
    times = np.arange(8, 38, 6)
    lean = [
        (t + step, angle) for t in times for step, angle in [(-4, 0), (-2, 90), (0, 90), (1.5, 0)]
    ]
    path = [
        (1, -20, 100),
        *((t + step, x, 100) for t in times for step, x in [(-4.5, 60), (1.7, 60), (2, 56)]),
    ]
    save(tmp_path / "a.mp4", film(38, Person(sorted(path), lean=lean)))
    bundle = edge.train(write_labels(tmp_path, [("rise", time, time + 1.5) for time in times]))

    sleeper = Person([(22, 60, 100), (25, 190, 100)], lean=[(20, 90), (21.5, 0)])
    blanket = thing([(0, 55, 94)], size=(35, 13))
    (event,) = events(save(tmp_path / "b.mp4", film(27, sleeper, blanket)), bundle)
    assert (event.start_seconds, event.end_seconds) == pytest.approx((20, 21.5), abs=0.5)


def test_clips_that_begin_after_their_subject_walked_in_teach_a_label(tmp_path, caplog):
    scene = Scene(waves=5, drawers=1)
    frames = [(number / RATE, shot.image) for number, shot in enumerate(scene.shots())]
    for label, first, last, drawer in scene.events:
        folder, lead_in = (tmp_path / "none", 38) if drawer else (tmp_path / label, 8)
        folder.mkdir(exist_ok=True)
        save(folder / f"{first}.mp4", frames[first - lead_in : last + 8])
    bundle = edge.train(tmp_path)
    assert "left out" not in caplog.text

    second = Scene(1, waves=1, strolls=1)
    (event,), (wave,) = events(second.write(tmp_path / "b.mp4").video, bundle), second.events
    assert event.start_frame < (wave.start_frame + wave.end_frame) / 2 < event.end_frame
