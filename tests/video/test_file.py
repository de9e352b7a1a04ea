import os

import numpy as np
import pytest

from edge.errors import EdgeError
from edge.video import file
from edge.video.file import VideoFile
from tests.video.encoding import H264, encode, ffmpeg

SOUND = "-f lavfi -i sine=d=6"
KINDS = {
    "plain.mp4": f"{H264} -movflags faststart",
    "plain.mkv": H264,
    "longer-sound.mp4": f"{SOUND} {H264} -movflags faststart",
    "longer-sound.mkv": f"{SOUND} {H264}",
    "mjpeg.avi": "-c:v mjpeg",
    "raw.avi": "-c:v rawvideo -pix_fmt bgr24",
}
UNMEASURED = {
    "late-start.mkv": f"{H264} -output_ts_offset 100",
    "stream.ts": H264,
    "raw.h264": H264,
    "latin-title.avi": "-metadata " + os.fsdecode(b"title=K\xfcche"),
    "12:30 #1 %d.mp4": H264,
}


@pytest.mark.parametrize("name", KINDS | UNMEASURED)
def test_every_frame_comes_in_order_and_timed_from_the_first(tmp_path, monkeypatch, name):
    encode(tmp_path / name, (KINDS | UNMEASURED)[name])
    monkeypatch.chdir(tmp_path)
    video = VideoFile(name)
    assert (video.rate, video.size) == (25, (96, 64))
    assert np.allclose([capture[:2] for capture in video], [(n, n / 25) for n in range(75)])


@pytest.mark.parametrize("name", KINDS)
def test_cut_file_is_not_taken_for_a_short_one(tmp_path, name):
    whole = encode(tmp_path / name, KINDS[name].replace("d=6", "d=3")).read_bytes()
    (tmp_path / name).write_bytes(whole[: len(whole) // 2])
    with pytest.raises(EdgeError, match=rf"{name}: .*cut short after frame \d+"):
        list(VideoFile(tmp_path / name))


def test_avi_written_before_its_length_was_known_is_whole(tmp_path):
    with (tmp_path / "piped.avi").open("wb") as piped:
        ffmpeg("-i", encode(tmp_path / "a.mp4"), "-f", "avi", "-", stdout=piped)
    video = VideoFile(tmp_path / "piped.avi")
    assert (video.length, len(list(video))) == (0, 75)


def test_variable_rate_keeps_the_true_times(tmp_path):
    video = encode(tmp_path / "a.mp4", f"{H264} -vf select=not(between(n\\,9\\,49)) -vsync vfr")
    kept = [number / 25 for number in range(75) if not 9 <= number <= 49]
    assert [capture.time for capture in VideoFile(video)] == pytest.approx(kept)


def test_what_is_no_video_is_refused_with_the_cause(tmp_path, monkeypatch):
    plain, mjpeg = encode(tmp_path / "a.mp4"), encode(tmp_path / "a.avi", "-c:v mjpeg")
    (tmp_path / "no-index.mp4").write_bytes(plain.read_bytes()[:3000])
    (tmp_path / "unknown.avi").write_bytes(mjpeg.read_bytes().replace(b"MJPG", b"ZZZZ"))
    (tmp_path / "notes.txt").write_text("Some words.\n" * 2000)
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "folder").mkdir()
    ffmpeg(*SOUND.split(), tmp_path / "sound.wav")
    monkeypatch.setattr(file, "MOST_PIXELS", 96 * 64 - 1)
    for name, cause in {
        "absent.mp4": "no such video",
        "folder": "is a folder",
        "empty.mp4": "not a video, or cut short",
        "no-index.mp4": "not a video, or cut short",
        "notes.txt": "holds no video",
        "sound.wav": "holds no video",
        "unknown.avi": "its codec is unknown",
        "a.mp4": "frames are larger than",
    }.items():
        with pytest.raises(EdgeError, match=f"{name}: {cause}[^\n]*$"):
            VideoFile(tmp_path / name)
