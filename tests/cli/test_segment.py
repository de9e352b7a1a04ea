import os
import subprocess
import sys

import av
import cv2
import numpy as np
import pytest

from edge import Segmenter
from edge.geometry import Size
from edge.settings.segmenter import PRESETS
from edge.video.file import VideoFile
from edge.video.writer import VideoWriter
from tests.scenery import Person, film, room
from tests.video.encoding import ffmpeg

WALKER = Person([(0.5, -15, 100), (4.5, 175, 100)])


@pytest.fixture
def video(tmp_path):
    with VideoWriter(tmp_path / "walk.mkv", 15) as writer:
        for time, image in film(4, WALKER):
            writer.write(image, time)
    return tmp_path / "walk.mkv"


def masks_in(path):
    with av.open(str(path)) as container:
        return np.array([frame.to_ndarray(format="gray") for frame in container.decode(video=0)])


@pytest.mark.parametrize("preset", PRESETS)
def test_segment_writes_the_masks_that_apply_gives(edge_command, video, tmp_path, preset):
    odd, masks = tmp_path / "odd size: ü.mkv", tmp_path / "masks.mkv"
    ffmpeg("-i", video, "-vf", "scale=163:121", "-c:v", "ffv1", odd)
    done = edge_command("segment", odd, "-o", masks, "--preset", preset)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    segmenter = Segmenter(PRESETS[preset])
    wanted = np.array([segmenter.apply(each.bgr(), each.time) for each in VideoFile(odd)])
    assert wanted.shape == (60, 121, 163) and wanted.any()
    assert np.array_equal(masks_in(masks), wanted)


def test_segment_draws_the_objects_and_saves_the_background(edge_command, video, tmp_path):
    drawn, background = tmp_path / "drawn.mp4", tmp_path / "room.png"
    done = edge_command("segment", video, "--render", drawn, "--background", background)
    assert (done.returncode, done.stderr) == (0, "")
    assert np.abs(cv2.imread(str(background)).astype(int) - room(Size(160, 120))).mean() < 3
    before, after = ([each.bgr() for each in VideoFile(path)] for path in (video, drawn))
    greener, person = after[37][..., 1].astype(int) - before[37][..., 1], WALKER.mask(37 / 15) > 0
    assert len(after) == 60
    assert np.median(greener[person]) > 30
    assert abs(np.median(greener[~person])) < 4


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_segment_shows_a_terminal_its_progress(video, tmp_path):
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "edge", "segment", video, "-o", tmp_path / "masks.mkv"]
    subprocess.run(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}, check=True)
    shown = os.read(screen, 10_000)
    os.close(screen)
    os.close(terminal)
    assert b"Segmenting" in shown


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("absent.mp4 -o old.mkv", "absent.mp4: no such video"),
        ("cut.mkv -o old.mkv", "cut.mkv: cut short after frame"),
        ("walk.mkv", "nothing to write"),
        ("walk.mkv -o walk.mkv", "walk.mkv: this file is being read"),
        ("walk.mkv --render ./walk.mkv", "walk.mkv: this file is being read"),
        ("walk.mkv -o old.mkv --render old.mkv", "need a file each"),
        ("walk.mkv -o nowhere/masks.mkv", "there is no folder nowhere"),
        ("walk.mkv -o masks.mp4", "masks.mp4: the name must end in .mkv"),
        ("walk.mkv -o old.mkv --render drawn.gif", "drawn.gif: the name must end in .mp4"),
        ("walk.mkv --background room.txt", "room.txt: the name must end in .png"),
        ("walk.mkv -o old.mkv --preset best", "choose default or paper"),
    ],
)
def test_segment_refuses_in_one_line_and_changes_no_file(edge_command, video, arguments, words):
    folder, whole = video.parent, video.read_bytes()
    (folder / "cut.mkv").write_bytes(whole[: len(whole) // 2])
    (folder / "old.mkv").write_text("earlier masks")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    done = edge_command("segment", *arguments.split(), cwd=folder)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1 and words in line
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
@pytest.mark.parametrize(("option", "name"), [("-o", "old.mkv"), ("--background", "old.png")])
def test_output_that_cannot_be_written_is_named_and_the_old_one_kept(
    edge_command, video, option, name
):
    import resource

    def full_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    old = video.with_name(name)
    old.write_text("earlier")
    done = edge_command("segment", video, option, old, preexec_fn=full_disk)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1 and line.startswith(f"edge: {old}: ")
    assert old.read_text() == "earlier"
    assert len(list(video.parent.iterdir())) == 2
