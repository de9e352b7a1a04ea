"""`edge detect` and `edge.detect`, with the demo's bundle."""

import json
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

import edge
from edge.demo.scene import Scene
from edge.messages import Event
from edge.video.file import VideoFile

BUNDLE = Path(__file__).parents[2] / "models" / "demo.edge"
SCENE = Scene(5, waves=1, falls=1, drawers=1)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return SCENE.write(tmp_path_factory.mktemp("scene") / "plain.mp4")


def events(video, **options):
    return [m for m in edge.detect(video, BUNDLE, **options) if isinstance(m, Event)]


def assert_right(found):
    assert [each.label for each in found] == [each.label for each in SCENE.events]
    times = np.array([(each.start_seconds, each.end_seconds) for each in found])
    assert times == pytest.approx(np.array([each[1:3] for each in SCENE.events]) / 15, abs=0.4)


def test_the_command_prints_what_the_api_yields_and_draws_it(files, edge_command, tmp_path):
    done = edge_command("detect", files.video, "--bundle", BUNDLE, "--render", tmp_path / "o.mp4")
    printed = [m for m in map(json.loads, done.stdout.splitlines()) if m["type"] == "event"]
    found = events(files.video)
    assert_right(found)
    assert [(m["label"], m["frame"], m["score"], m["video"]) for m in printed] == [
        (each.label, each.frame, each.score, str(files.video)) for each in found
    ]
    drawn, plain = (list(VideoFile(video)) for video in (tmp_path / "o.mp4", files.video))
    number, x, y, w, _ = next(each for each in found if each.label == "fall").boxes[5]
    assert len(drawn) == len(plain)
    assert cv2.absdiff(drawn[number].bgr(), plain[number].bgr())[y, x : x + w].mean() > 20


def test_given_boxes_name_the_tracks(files):
    found = events(files.video, boxes=files.boxes)
    assert_right(found)
    assert {each.track for each in found if each.label in ("wave", "fall")} == {"1"}


def test_a_least_score_replaces_the_thresholds(files):
    assert events(files.video, min_score=1) == []
    assert len(events(files.video, min_score=0)) > len(SCENE.events)


def refilm(path, *, size=(320, 180), pixels="yuv420p", codec="libx264", turns=0, times=None):
    images = [shot.image for shot in SCENE.shots()]
    with av.open(str(path), "w") as container:
        options = {"preset": "ultrafast", "crf": "18"}
        stream = container.add_stream(codec, 15, options)
        encoder = stream.codec_context
        encoder.width, encoder.height = size[:: -1 if turns % 2 else 1]
        encoder.pix_fmt, encoder.time_base = pixels, Fraction(1, 1000)
        for time in np.arange(len(images)) / 15 if times is None else times:
            image = np.rot90(
                cv2.resize(images[min(round(time * 15), len(images) - 1)], size), -turns
            )
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "bgr24")
            frame.pts, frame.time_base = round(time * 1000), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    if turns:
        flag_a_quarter_turn(path)
    return path


def flag_a_quarter_turn(path):
    """As a phone does: in the matrix of the track's header."""
    data = bytearray(path.read_bytes())
    matrix = data.rindex(b"tkhd") + 44
    data[matrix : matrix + 20] = np.array([0, -65536, 0, 65536, 0], ">i4").tobytes()
    path.write_bytes(data)


SECONDS = len(SCENE.moments) / 15
UNEVEN = np.cumsum(np.random.default_rng(0).choice([1, 1, 2, 3], 2000)) / 30
STREAMS = {
    "grey": {"pixels": "gray"},
    "odd size": {"size": (427, 241), "pixels": "yuv444p"},
    "large": {"size": (960, 540)},
    "rotation flag": {"turns": 1},
    "variable rate": {"times": [0, *UNEVEN[UNEVEN < SECONDS]]},
    "30 a second": {"times": np.arange(0, SECONDS, 1 / 30)},
    "10 a second": {"times": np.arange(0, SECONDS, 1 / 10)},
    "10-bit HEVC": {"codec": "libx265", "pixels": "yuv420p10le"},
}


@pytest.mark.parametrize("stream", STREAMS)
def test_another_stream_of_the_camera_gives_the_same_events_at_the_same_times(tmp_path, stream):
    assert_right(events(refilm(tmp_path / "other.mp4", **STREAMS[stream])))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gone.mp4", "--bundle", BUNDLE], "gone.mp4: no such video"),
        (["cut.mp4", "--bundle", BUNDLE], "cut.mp4: not a video, or cut short"),
        (["plain.mp4", "--bundle", "cut.edge"], "cut.edge: not a bundle, or damaged"),
        (["plain.mp4", "--bundle", BUNDLE, "--render", "plain.mp4"], "is being read"),
    ],
)
def test_bad_input_gets_one_line(files, edge_command, arguments, cause):
    for name, whole in [("cut.mp4", files.video), ("cut.edge", BUNDLE)]:
        (files.video.parent / name).write_bytes(whole.read_bytes()[:20_000])
    done = edge_command("detect", *arguments, cwd=files.video.parent)
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr and len(done.stderr.splitlines()) == 1
