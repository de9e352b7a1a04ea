import numpy as np
import pytest

from edge.geometry import Box
from edge.render.tracks import colour_of
from edge.video.file import VideoFile
from edge.video.writer import VideoWriter
from tests.scenery import Person, film

WALKER = Person([(1, -15, 100), (5, 175, 100)])


@pytest.fixture
def video(tmp_path):
    with VideoWriter(tmp_path / "walk.mp4", 30) as writer:
        for time, image in film(5, WALKER, rate=30):
            writer.write(image, time)
    return tmp_path / "walk.mp4"


def test_track_prints_a_row_for_every_frame_and_draws_it(edge_command, video, tmp_path):
    done = edge_command("track", video, "--render", tmp_path / "out.mp4")
    assert (done.returncode, done.stderr) == (0, "")
    rows = np.loadtxt(done.stdout.splitlines(), delimiter=",")
    [name] = set(rows[:, 1])
    boxes = {int(frame) - 1: Box(x - 1, y - 1, w, h) for frame, _, x, y, w, h in rows[:, :6]}
    assert all(boxes[frame].overlap(WALKER.box(frame / 30)) > 0.6 for frame in range(50, 130))

    images = [capture.bgr() for capture in VideoFile(tmp_path / "out.mp4")]
    x, y, w, h = boxes[90].rounded()
    assert len(images) == 150
    assert images[90][y + h - 1, x + w // 2].tolist() == pytest.approx(
        colour_of(f"{name:.0f}"), abs=50
    )


def test_track_will_not_draw_over_the_video_it_reads(edge_command, video):
    before = video.read_bytes()
    done = edge_command("track", video, "--render", video)
    assert done.returncode == 1
    assert "walk.mp4: this file is being read" in done.stderr
    assert video.read_bytes() == before


def test_track_names_a_missing_video(edge_command, tmp_path):
    done = edge_command("track", "gone.mp4", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (1, "edge: gone.mp4: no such video\n")
