import shutil

import numpy as np
import pytest

from edge.video.file import VideoFile
from edge.video.live.reel import KEY_SECONDS, Reel, Take
from tests import scenery


def test_file_starts_in_the_past_and_keeps_true_times(tmp_path):
    frames = [frame for frame in scenery.frames(12, rate=10) if not 8 < frame.time < 9.5]
    reel, path = Reel(10, 6, 10**7), tmp_path / "take.mp4"
    for frame in frames:
        reel.add(frame)
        if frame.time == 10:
            reel.cut(Take(path, 5.0, 0))
    reel.cut(None)
    captures, wanted = list(VideoFile(path)), [frame for frame in frames if frame.time >= 4]
    assert [each.time for each in captures] == pytest.approx([each.time - 4 for each in wanted])
    assert np.abs(captures[-1].bgr().astype(int) - wanted[-1].picture.bgr()).mean() < 4


def test_file_plays_up_to_a_power_cut(tmp_path):
    reel, frames = Reel(10, 0, 10**7), scenery.frames(7, rate=10)
    reel.add(next(frames))
    reel.cut(Take(tmp_path / "take.mp4", 0, 0))
    for frame in frames:
        reel.add(frame)
    shutil.copy(tmp_path / "take.mp4", tmp_path / "cut.mp4")
    assert list(VideoFile(tmp_path / "cut.mp4"))[-1].time >= 6.9 - KEY_SECONDS


def test_noisy_video_is_held_under_the_byte_cap():
    reel = Reel(10, 60, 150_000)
    for frame in scenery.frames(6, rate=10, noise=25):
        reel.add(frame)
        assert 0 < reel.held_bytes <= 150_000


def test_new_size_ends_the_file_whole(tmp_path):
    reel = Reel(10, 5, 10**7)
    for frame in scenery.frames(1, rate=10):
        reel.add(frame)
    reel.cut(Take(tmp_path / "take.mp4", 0, 0))
    reel.add(next(scenery.frames(1, size=(200, 100)))._replace(time=1.0))
    assert reel.take is None
    assert len(list(VideoFile(tmp_path / "take.mp4"))) == 10
