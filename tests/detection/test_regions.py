"""Events and states of a region, through the whole pipeline."""

import cv2
import numpy as np
import pytest

import edge
from edge.messages import Event, Health, State
from edge.pipeline import Pipeline
from tests import garage
from tests.garage import RATE, door
from tests.scenery import (
    Person,
    bumped,
    covered,
    during,
    film,
    frames,
    grain,
    infrared,
    light,
    thing,
)

CLOSED, OPEN = door([(0, 0)]), door([(0, 1)])
OPENS_AND_CLOSES = door([(4, 0), (6, 1), (12, 1), (14, 0)])


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    return edge.train(garage.lesson(tmp_path_factory.mktemp("garage")))


def watch(bundle, seconds, *effects):
    pipeline = Pipeline(bundle)
    messages = [m for frame in frames(seconds, *effects) for m in pipeline.process(frame)]
    return messages + pipeline.flush()


def events(messages):
    found = [m for m in messages if isinstance(m, Event)]
    return [(m.label, round(m.start_seconds), round(m.end_seconds)) for m in found]


def states(messages):
    return [m.state for m in messages if isinstance(m, State)]


def state_at(messages, seconds):
    return states([m for m in messages if m.seconds <= seconds])[-1]


def views(messages):
    return [m.ok for m in messages if isinstance(m, Health)]


def test_the_trainer_finds_the_pair(bundle):
    assert bundle.manifest.pairs == [("close", "open")]


@pytest.mark.parametrize("lamp", [1.0, 1.4])
def test_a_door_that_fills_the_view_and_changes_the_light_is_one_event(bundle, lamp):
    messages = watch(bundle, 18, OPENS_AND_CLOSES, during(4.3, 16, light(lamp)))
    assert events(messages) == [("open", 4, 6), ("close", 12, 14)]
    assert states(messages) == ["close", "open", "close"]
    assert views(messages) == []


@pytest.mark.parametrize(("scene", "state"), [(CLOSED, "close"), (OPEN, "open")])
def test_the_state_is_right_at_start_up_with_no_event_seen(bundle, scene, state):
    messages = watch(bundle, 1.5, scene)
    assert (states(messages), events(messages)) == ([state], [])


@pytest.mark.parametrize("first", [0, 1])
def test_a_door_stopped_halfway_is_not_closed(bundle, first):
    messages = watch(bundle, 12, door([(3, first), (4, 0.5)]))
    assert state_at(messages, 8) != "close"
    assert "close" not in states(messages)[1:]


def test_the_state_is_held_while_someone_stands_in_front(bundle):
    close_by = Person([(2, -80, 260), (3, 80, 260), (20, 80, 260), (21, 240, 260)], height=330)
    messages = watch(bundle, 24, OPEN, close_by)
    assert (states(messages), events(messages)) == (["open"], [])


def test_a_change_behind_something_is_seen_afterwards_and_no_event_is_invented(bundle):
    van = thing([(2, -200, 0), (3, -10, 0), (9, -10, 0), (10, 170, 0)], size=(180, 120))
    messages = watch(bundle, 14, door([(5, 0), (7, 1)], daylight=0), van)
    assert state_at(messages, 12) == "open"
    assert events(messages) == []


@pytest.mark.parametrize(("scene", "wrong"), [(CLOSED, "open"), (OPEN, "close")])
@pytest.mark.parametrize("gain", [0.4, 0.1, 0.02])
def test_night_gives_the_right_state_or_unknown(bundle, scene, wrong, gain):
    night = [during(3, 99, effect) for effect in (infrared, light(gain), grain(5))]
    messages = watch(bundle, 10, scene, *night)
    assert wrong not in states(messages)
    assert events(messages) == []


@pytest.mark.parametrize("mishap", [bumped(30, 18), covered], ids=["bumped", "covered"])
def test_a_bumped_or_covered_camera_makes_the_state_unknown_until_it_is_put_right(bundle, mishap):
    messages = watch(bundle, 26, OPEN, during(4, 16, mishap))
    assert states(messages) == ["open", "unknown", "open"]
    assert state_at(messages, 15) == "unknown"
    assert events(messages) == []
    assert views(messages)[0] is False


def test_a_second_station_needs_only_its_regions(bundle, tmp_path):
    def elsewhere(image, time):
        moved = np.array([[0.8, 0, 22], [0, 0.8, 9]])
        image[:] = cv2.warpAffine(image, moved, (160, 120), borderMode=cv2.BORDER_REPLICATE)

    video = garage.save(tmp_path / "b.mp4", film(18, OPENS_AND_CLOSES, elsewhere, light(0.7)))
    (tmp_path / "regions.csv").write_text("track,x,y,w,h\nside door,28,14,115,86")
    messages = list(edge.detect(video, bundle, regions=tmp_path / "regions.csv"))
    assert events(messages) == [("open", 4, 6), ("close", 12, 14)]
    assert states(messages) == ["close", "open", "close"]
    assert {m.track for m in messages if isinstance(m, Event | State)} == {"side door"}


@pytest.mark.parametrize(("seconds", "rate"), [(0.5, RATE), (60, 3)])
def test_lengths_from_half_a_second_to_a_minute_are_learned(tmp_path, seconds, rate):
    bundle = edge.train(garage.lesson(tmp_path, cycles=3, seconds=seconds, rate=rate))
    scene = film(seconds + 12, door([(5, 0), (5 + seconds, 1)]), rate=rate)
    (event,) = [
        m
        for m in edge.detect(garage.save(tmp_path / "b.mp4", scene, rate), bundle)
        if isinstance(m, Event)
    ]
    assert event.label == "open"
    assert (event.start_seconds, event.end_seconds) == pytest.approx(
        (5, 5 + seconds), abs=0.15 + 0.1 * seconds
    )


def test_labels_a_few_frames_off_do_little_harm(tmp_path):
    bundle = edge.train(garage.lesson(tmp_path, sloppiness=5))
    assert events(watch(bundle, 18, OPENS_AND_CLOSES)) == [("open", 4, 6), ("close", 12, 14)]
