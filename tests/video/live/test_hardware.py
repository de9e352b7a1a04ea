import sys

import cv2
import pytest

from tests.video.live import rigs, stand_ins


@pytest.mark.parametrize(
    ("modes", "mode", "size"),
    [
        (stand_ins.IMX219, (1640, 1232), (640, 480)),
        (stand_ins.IMX708, (2304, 1296), (640, 360)),
        (stand_ins.OV5647, (1296, 972), (640, 480)),
    ],
)
def test_pi_camera_sees_its_whole_view_scaled_down(modes, mode, size, build, watch):
    rig = build(rigs.PicameraRig)
    rig.modes, rig.plugged = modes, True
    assert watch("picamera").frames(1)[0].size == size
    assert rig.configuration["sensor"]["output_size"] == mode


def test_missing_picamera2_is_explained(watch, monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", None)
    assert watch("picamera").fault("picamera2 does not load")


def test_missing_gstreamer_is_explained(watch, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert watch("csi://0").fault("cannot run gst-launch-1.0")


@pytest.mark.parametrize("kind", [rigs.PicameraRig, rigs.V4l2Rig])
def test_camera_held_by_another_program_is_awaited(kind, build, watch):
    rig = build(kind)
    rig.plug()
    rig.holders = 1
    viewer = watch(rig.source)
    viewer.fault("another program")
    rig.holders = 0
    assert viewer.frames()


def test_large_usb_frames_are_asked_for_compressed(build, watch):
    rig = build(rigs.V4l2Rig)
    rig.plug()
    watch(rig.source, size=(1280, 720), rate=10).frames(1)
    assert rig.asked == {
        cv2.CAP_PROP_FOURCC: cv2.VideoWriter.fourcc(*"MJPG"),
        cv2.CAP_PROP_FRAME_WIDTH: 1280,
        cv2.CAP_PROP_FRAME_HEIGHT: 720,
        cv2.CAP_PROP_FPS: 10,
    }


def test_real_opencv_refuses_a_device_that_is_no_camera(watch, tmp_path):
    (tmp_path / "video0").touch()
    assert watch(f"/dev/..{tmp_path}/video0").fault("not a camera")
