import numpy as np
import pytest

from edge.geometry import Box
from edge.pipeline import Pipeline
from edge.render.tracks import colour_of
from edge.video.file import VideoFile
from edge.video.sampling import Sampler
from edge.video.writer import VideoWriter
from tests.scenery import Person, film
from tests.video.encoding import ffmpeg, with_rotation_flag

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


STORED = {
    "grey": "-vf format=gray -c:v ffv1 out.mkv",
    "odd size": "-vf scale=243:181 -c:v ffv1 out.mkv",
    "variable rate": "-vf select='lt(mod(n,11),6)' -vsync vfr out.mp4",
    "10-bit HEVC": "-c:v libx265 -x265-params log-level=none -pix_fmt yuv420p10le out.mp4",
    "on its side": "-vf transpose=cclock out.mp4",
}


def motion_in(video):
    """The start and end in seconds, and the box in fractions of the picture."""
    file, pipeline = VideoFile(video), Pipeline()
    for frame in Sampler(pipeline.vision.analysis).frames(file):
        pipeline.process(frame)
    [end] = pipeline.flush()
    return (end.start_seconds, end.end_seconds), np.divide(end.box, [*file.size] * 2)


@pytest.mark.parametrize("name", STORED)
def test_motion_is_the_same_however_the_video_is_stored(video, tmp_path, name):
    *options, output = STORED[name].split()
    ffmpeg("-i", video, *options, tmp_path / output)
    stored = tmp_path / output
    if name == "on its side":
        stored = with_rotation_flag(stored, 90, tmp_path / "phone.mp4")
    (times, box), (plain_times, plain_box) = motion_in(stored), motion_in(video)
    assert times == pytest.approx(plain_times, abs=0.25)
    assert box == pytest.approx(plain_box, abs=0.06)


def test_track_names_a_file_that_is_no_video(edge_command, tmp_path):
    (tmp_path / "notes.mp4").write_text("milk, eggs")
    done = edge_command("track", "notes.mp4", "--render", "out.mp4", cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "notes.mp4" in done.stderr
    assert not (tmp_path / "out.mp4").exists()


def test_track_will_not_draw_over_the_video_it_reads(edge_command, video):
    before = video.read_bytes()
    done = edge_command("track", video, "--render", video)
    assert done.returncode == 1
    assert "walk.mp4: this file is being read" in done.stderr
    assert video.read_bytes() == before


def test_track_names_a_missing_video(edge_command, tmp_path):
    done = edge_command("track", "gone.mp4", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (1, "edge: gone.mp4: no such video\n")
