import subprocess
import sys
from pathlib import Path

import pytest

from edge.bundle import Bundle
from edge.demo.scene import Scene
from edge.geometry import Box, Size, Track, enclose
from edge.messages import Event, Health
from edge.pipeline import Pipeline
from edge.settings.site import Site
from tests.garage import door
from tests.scenery import Person, bumped, covered, during, frame_at, frames
from tests.tracking.watching import watch

DEMO = Bundle.load(Path(__file__).parents[1] / "models/demo.edge")
WALKER = Person([(2, -15, 100), (8, 175, 100)])
LEFT = [(0, 0), (0.4, 0), (0.4, 1), (0, 1)]
RIGHT = [(0.6, 0), (1, 0), (1, 1), (0.6, 1)]
CEILING = [(0, 0), (1, 0), (1, 0.2), (0, 0.2)]


@pytest.mark.parametrize("rate", [5, 30])
def test_motion_is_reported_when_it_starts_and_again_with_its_extent(rate):
    site = Site(zones={"ceiling": CEILING, "left": LEFT, "right": RIGHT})
    start, end = watch(13, WALKER, pipeline=Pipeline(site=site), rate=rate).messages
    assert (start.phase, start.zones) == ("start", ["left"])
    assert (end.phase, end.zones) == ("end", ["left", "right"])
    assert start.seconds < 3.3
    assert start.start_frame == end.start_frame
    assert (end.start_seconds, end.end_seconds) == pytest.approx((2.3, 7.6), abs=0.3)
    assert end.seconds == pytest.approx(end.end_seconds + 3, abs=0.25)
    assert Box(*end.box).overlap(enclose([WALKER.box(2.4), WALKER.box(7.5)])) > 0.8


@pytest.mark.parametrize("rate", [5, 30])
def test_motion_lists_the_zone_that_was_left_before_the_track_was_confirmed(rate):
    site = Site(zones={"door": [(0, 0), (0.06, 0), (0.06, 1), (0, 1)]})
    assert watch(4, WALKER, pipeline=Pipeline(site=site), rate=rate).motion[0].zones == ["door"]


def test_ignored_polygon_hides_a_screen_that_shows_people():
    actor = Person([(time, 10 + 40 * (time % 4 == 0), 50) for time in range(2, 12, 2)], height=30)
    assert watch(10, actor).motion
    assert not watch(10, actor, pipeline=Pipeline(site=Site(ignore=[LEFT]))).motion


def test_motion_is_in_the_pixels_of_the_source():
    pipeline = Pipeline()
    for frame in frames(5, WALKER):
        pipeline.process(frame._replace(source_size=Size(640, 480)))
    [end] = pipeline.flush()
    assert end.box[1] + end.box[3] == pytest.approx(4 * 101, abs=10)
    assert pipeline.flush() == []


def test_nothing_is_seen_inside_an_ignored_polygon():
    pacer = Person([(2, -15, 100), (4, 45, 100), (6, -15, 100)])
    assert watch(7, pacer).motion
    seen = watch(7, pacer, pipeline=Pipeline(site=Site(ignore=[LEFT])))
    assert not seen.messages
    assert not any(seen.tracks.values())


@pytest.mark.parametrize("rate", [5, 30])
@pytest.mark.parametrize(
    ("mishap", "word"), [(during(3, 99, bumped()), "moved"), (during(3, 8, covered), "covered")]
)
def test_bumped_or_covered_camera_is_reported_and_sees_again(mishap, word, rate):
    later = Person([(16, -15, 100), (22, 175, 100)])
    seen = watch(21, mishap, later, rate=rate)
    assert not seen.health[0].ok
    assert word in seen.health[0].reason
    assert 3 <= seen.health[0].seconds < 6
    assert seen.health[-1].ok
    assert seen.confirmed() == {seen.follower(later, 17.5, 21)}
    assert seen.motion[0].start_seconds > 16


@pytest.mark.parametrize("rate", [5, 30])
def test_garage_door_that_fills_the_view_is_motion_and_no_fault(rate):
    seen = watch(12, door([(4, 0), (8, 1)]), rate=rate)
    assert not seen.health
    assert 4 <= seen.motion[0].start_seconds < 8


def detected(site=None, mishap=lambda image, time: None):
    """The messages of the demo's bundle, on a scene with one wave."""
    pipeline, scene = Pipeline(DEMO, site), Scene(seed=5, waves=1)
    [wave], messages = scene.events, []
    for number, shot in enumerate(scene.shots()):
        mishap(shot.image, (number - wave[1]) / scene.rate)
        messages += pipeline.process(frame_at(number, number / scene.rate, shot.image))
    return messages + pipeline.flush()


def events(messages):
    return [(each.label, each.zones) for each in messages if isinstance(each, Event)]


def test_label_is_reported_only_in_its_zones():
    zones = {"ceiling": CEILING, "floor": [(0, 0.5), (1, 0.5), (1, 1), (0, 1)]}
    here, elsewhere = (
        Site(zones=zones, label_zones={"wave": [name]}) for name in ("floor", "ceiling")
    )
    assert events(detected(here)) == [("wave", ["floor"])]
    assert events(detected(elsewhere)) == []


@pytest.mark.parametrize("mishap", [bumped(40, 20), covered], ids=["bumped", "covered"])
def test_camera_that_is_upset_as_an_event_begins_gives_health_and_no_event(mishap):
    messages = detected(mishap=during(0, 999, mishap))
    assert [each.ok for each in messages if isinstance(each, Health)][:1] == [False]
    assert events(messages) == []


def run_with_break(change):
    """The walker's ids, and the phases of motion, when frames after 4.5 s are changed."""
    pipeline, ids, phases = Pipeline(), set(), []
    for frame in frames(7, WALKER):
        if frame := change(frame) if frame.time > 4.5 else frame:
            phases += [message.phase for message in pipeline.process(frame)]
            ids |= {track.id for track in pipeline.tracks if track.confirmed}
    return len(ids), phases


def test_short_gap_is_bridged():
    assert run_with_break(lambda frame: frame.time > 5.5 and frame) == (1, ["start"])


@pytest.mark.parametrize("jump", [60, -60])
def test_long_or_backward_gap_ends_tracks_and_motion(jump):
    outcome = run_with_break(lambda frame: frame._replace(time=frame.time + jump))
    assert outcome == (2, ["start", "end", "start"])


def test_stream_that_returns_at_another_size_carries_on():
    pipeline = Pipeline(site=Site(ignore=[CEILING], regions={"door": Box(0.5, 0, 0.25, 0.5)}))
    watch(5, WALKER, pipeline=pipeline)
    seen = watch(5, WALKER, pipeline=pipeline, size=Size(200, 140))
    seen.follower(WALKER, 3.5, 5)
    assert pipeline.tracks[-1] == Track("door", Box(100, 0, 50, 70), "region")


def test_given_boxes_replace_the_tracker():
    pipeline = Pipeline(boxes={1: {"ann": Box(40, 20, 60, 100)}})
    tracks = []
    for frame in frames(0.2):
        assert pipeline.process(frame._replace(source_size=Size(320, 240))) == []
        tracks.append(pipeline.tracks)
    assert tracks == [[], [Track("ann", Box(20, 10, 30, 50))], []]


def test_new_site_applies_at_once_and_keeps_the_tracks():
    pipeline, ids = Pipeline(), set()
    for frame in frames(7, WALKER):
        if frame.time == 4:
            assert pipeline.swap(None, Site(zones={"right": RIGHT})) == []
        pipeline.process(frame)
        ids |= {track.id for track in pipeline.tracks if track.confirmed}
    assert len(ids) == 1
    assert [end.zones for end in pipeline.flush()] == [["right"]]


def test_motion_alone_loads_no_detector():
    program = (
        "import sys, edge.pipeline; edge.pipeline.Pipeline(); print('onnxruntime' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
