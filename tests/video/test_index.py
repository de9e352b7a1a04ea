import numpy as np
import pytest

from edge.video.file import VideoFile
from edge.video.index import FrameIndex
from tests.video.encoding import H264, encode, ffmpeg

KINDS = {
    "plain.mp4": H264,
    "open-gop.mkv": f"{H264} -x264-params open-gop=1:b-adapt=0",
    "refresh.mp4": "-c:v libx264 -g 12 -bf 0 -intra-refresh 1",
    "uneven.mp4": f"{H264} -vf select=mod(n\\,7)*mod(n\\,5) -fps_mode vfr",
    "stream.ts": H264,
    "raw.h264": H264,
    "reordered.avi": H264,
    "mjpeg.avi": "-c:v mjpeg",
    "hevc.mov": "-c:v libx265 -g 12 -pix_fmt yuv420p10le -x265-params log-level=none",
    "vp9.webm": "-c:v libvpx-vp9 -g 12 -cpu-used 8",
}


def assert_every_frame_is_found(path):
    video = VideoFile(path)
    captures, index = list(video), FrameIndex(video)
    assert len(index) == len(captures)
    for number in [*range(0, len(captures), 5), len(captures) - 1, 11, 12, 13]:
        found = next(c for c in index.captures_from(number) if c.number == number)
        assert np.array_equal(found.bgr(), captures[number].bgr()), number
    return index, captures


@pytest.mark.parametrize("name", KINDS)
def test_a_frame_is_the_one_that_reading_from_the_start_gives(tmp_path, name):
    index, captures = assert_every_frame_is_found(encode(tmp_path / name, KINDS[name]))
    if name != "reordered.avi":
        assert np.allclose(index.times, [capture.time for capture in captures])


def test_frames_that_an_edit_list_hides_are_not_counted(tmp_path):
    ffmpeg("-ss", 0.7, "-i", encode(tmp_path / "a.mp4"), "-c", "copy", tmp_path / "trimmed.mp4")
    assert_every_frame_is_found(tmp_path / "trimmed.mp4")


def test_timestamps_may_start_again(tmp_path):
    halves = [encode(tmp_path / f"{name}.ts", source=name) for name in ("testsrc", "testsrc2")]
    (tmp_path / "joined.ts").write_bytes(b"".join(half.read_bytes() for half in halves))
    assert_every_frame_is_found(tmp_path / "joined.ts")
