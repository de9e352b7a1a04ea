import pytest

from edge.settings.camera import CameraSettings


@pytest.mark.parametrize(
    ("source", "kind", "shown"),
    [
        ("picamera", "picamera", "picamera"),
        ("picamera://1", "picamera", "picamera://1"),
        ("csi://0", "csi", "csi://0"),
        ("/dev/v4l/by-id/usb-cam", "v4l2", "/dev/v4l/by-id/usb-cam"),
        ("/dev/shm/clip.mp4", "file", "/dev/shm/clip.mp4"),
        ("RTSP://me:se:cr%40t@cam:554/live", "rtsp", "rtsp://cam:554"),
        ("rtsp://cam/user=me_password=secret", "rtsp", "rtsp://cam"),
        ("http://cam/video.cgi?pwd=secret", "http", "http://cam"),
    ],
)
def test_source_is_recognised_and_shown_without_secrets(source, kind, shown):
    camera = CameraSettings(name="hall", source=source)
    assert (camera.kind, camera.shown) == (kind, shown)
    assert "cr" not in repr(camera)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("rtsp://me:hunter@2@cam/live", "%40"),
        ("rtsp://me:hunter#2@cam/live", "%23"),
        ("rtsp://me:hunter/2@cam/live", "%2F"),
        ("rtsp://me:hunter", "port must be a number"),
        ("rtsp:/me:hunter@cam", "two slashes"),
        ("rtps://me:hunter@cam", "must start with"),
        ("csi://hunter", "number"),
    ],
)
def test_bad_address_is_refused_without_quoting_it(source, words):
    with pytest.raises(ValueError, match=words) as refusal:
        CameraSettings(name="hall", source=source)
    assert "hunter" not in str(refusal.value)
