"""What every source promises."""

import time

import numpy as np
import pytest

from edge.video.live.feed import WAITING_FRAMES
from edge.video.writer import VideoWriter
from tests.servers import wait_for
from tests.video.live import rigs
from tests.video.live.rigs import BLUE, GREEN, GREY, RED

CAMERAS = [rigs.RtspRig, rigs.HttpRig, rigs.PicameraRig, rigs.V4l2Rig, rigs.CsiRig]


class FileRig(rigs.Rig):
    def wire(self, folder, _):
        self.source = folder / "card.mp4"
        with VideoWriter(self.source, rigs.RATE) as writer:
            for number in range(100):
                writer.write(rigs.card((160, 120)), number / rigs.RATE)


@pytest.fixture(params=CAMERAS)
def rig(request, build):
    rig = build(request.param)
    rig.plug()
    return rig


@pytest.mark.parametrize("rig", [*CAMERAS, FileRig], indirect=True)
def test_picture_comes_upright_in_true_colours_and_on_the_clock(rig, watch):
    began, viewer = time.monotonic(), watch(rig.source, rotate=90)
    capture = viewer.frames(5)[-1]
    width, height = capture.size
    quarters = capture.bgr()[height // 4 :: height // 2, width // 4 :: width // 2]
    assert width < height
    assert np.abs(quarters - np.array([[BLUE, RED], [GREY, GREEN]])).max() < 16
    assert began < viewer.feed.clock(capture.time) < time.monotonic() + 1


@pytest.mark.parametrize("kind", CAMERAS)
def test_camera_absent_at_start_or_unplugged_is_explained_and_awaited(kind, build, watch):
    rig = build(kind)
    viewer = watch(rig.source)
    assert viewer.fault(rig.absent).startswith(viewer.feed.settings.shown)
    rig.plug()
    viewer.frames()
    rig.unplug()
    viewer.fault(rig.absent)
    rig.plug()
    viewer.frames()


def test_camera_slow_to_give_its_first_frame_is_waited_for(rig, watch):
    rig.sensor.stalled = True
    viewer = watch(rig.source)
    viewer.fault("waiting for the first frame")
    rig.sensor.stalled = False
    viewer.frames()


def test_stall_is_reported_and_leaves_a_gap_of_its_true_length(rig, watch):
    viewer = watch(rig.source)
    viewer.frames()
    rig.sensor.stalled = True
    viewer.fault("frames stopped coming")
    wait_for(lambda: viewer.connections > 1)
    rig.sensor.stalled = False
    viewer.frames(WAITING_FRAMES + 3)
    assert np.diff([capture.time for capture in viewer.seen]).max() > 0.6


def test_repeated_frame_is_reported_and_the_camera_opened_again(rig, watch):
    viewer = watch(rig.source)
    viewer.frames()
    rig.sensor.frozen, before = True, viewer.connections
    viewer.fault("frozen")
    viewer.until(lambda: viewer.connections > before)
    rig.sensor.frozen = False
    viewer.frames()


@pytest.mark.parametrize("rig", [rigs.RtspRig, rigs.HttpRig], indirect=True)
@pytest.mark.parametrize("dark", [True, False])
def test_still_scene_is_not_taken_for_a_frozen_one(rig, watch, dark):
    rig.sensor.dark = dark
    viewer = watch(rig.source)
    start = viewer.frames()[-1].time
    viewer.until(lambda: "frozen" in str(viewer.feed.fault) or viewer.seen[-1].time > start + 1.3)
    assert "frozen" not in str(viewer.feed.fault)


@pytest.mark.parametrize("rig", [rigs.RtspRig, rigs.HttpRig, rigs.V4l2Rig], indirect=True)
def test_stream_carries_on_at_another_size_and_rate(rig, watch):
    viewer = watch(rig.source)
    viewer.frames()
    rig.sensor.size, rig.sensor.period = (256, 144), 0.1
    viewer.until(lambda: viewer.seen[-1].size == (256, 144))
    first, *_, last = viewer.frames(6)
    assert last.time - first.time > 0.3


@pytest.mark.parametrize("rig", [rigs.PicameraRig, rigs.V4l2Rig], indirect=True)
@pytest.mark.parametrize("error", [-3600.0, 3600.0])
def test_jump_in_the_cameras_clock_does_not_show(rig, watch, error):
    viewer = watch(rig.source)
    before = viewer.frames()[-1]
    rig.sensor.clock_error = error
    assert viewer.frames(WAITING_FRAMES + 3)[-1].time - before.time < 60


def test_slow_reader_loses_the_oldest_frames_and_closing_frees_the_camera(rig, watch):
    viewer = watch(rig.source)
    last = viewer.frames()[-1]
    before = viewer.feed.dropped
    wait_for(lambda: viewer.feed.dropped >= before + 5)
    assert viewer.feed.read(0).number > last.number + 5
    viewer.feed.close()
    wait_for(lambda: not rig.holders)
