import time

import pytest

from edge.errors import EdgeError
from edge.video.writer import VideoWriter
from tests.video.live.rigs import card


@pytest.fixture
def video(tmp_path):
    with VideoWriter(tmp_path / "card.mkv", 25) as writer:
        for number in range(25):
            writer.write(card((64, 48)), number / 25)
    return tmp_path / "card.mkv"


@pytest.mark.parametrize("speed", [0, 10])
def test_file_loses_no_frame_to_a_slow_reader_and_then_ends(video, watch, speed):
    viewer = watch(video, speed=speed)
    time.sleep(0.2)
    with pytest.raises(EOFError):
        viewer.frames(26)
    assert [capture.number for capture in viewer.seen] == list(range(25))
    assert viewer.seen[-1].time == pytest.approx(0.96)
    assert (viewer.feed.dropped, viewer.feed.fault) == (0, None)


def test_file_plays_no_faster_than_its_own_speed(video, watch):
    began = time.monotonic()
    watch(video).frames(25)
    assert time.monotonic() - began >= 0.95


def test_missing_file_is_refused_at_once(tmp_path, watch):
    with pytest.raises(EdgeError, match="no such video"):
        watch(tmp_path / "absent.mp4")
