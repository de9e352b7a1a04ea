import subprocess
import sys

import pytest

from edge.geometry import Box, Size, Track, enclose
from edge.pipeline import Pipeline
from edge.settings.site import Site
from tests.scenery import Person, bumped, covered, during, frames
from tests.tracking.watching import watch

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
    assert (end.start_seconds, end.end_seconds) == pytest.approx((2.9, 7.7), abs=0.4)
    assert end.seconds == pytest.approx(end.end_seconds + 3, abs=0.25)
    assert Box(*end.box).overlap(enclose([WALKER.box(2.9), WALKER.box(7.5)])) > 0.8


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


def test_given_boxes_replace_the_segmenter_and_tracker():
    pipeline = Pipeline(boxes={1: {"ann": Box(40, 20, 60, 100)}})
    tracks = []
    for frame in frames(0.2):
        assert pipeline.process(frame._replace(source_size=Size(320, 240))) == []
        tracks.append(pipeline.tracks)
    assert tracks == [[], [Track("ann", Box(20, 10, 30, 50))], []]
    assert pipeline.mask is None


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
