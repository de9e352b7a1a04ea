import av
import numpy as np
import pytest

from edge.settings.analysis import Analysis
from edge.video.capture import Capture
from edge.video.file import VideoFile
from edge.video.sampling import Sampler
from tests.video.encoding import H264, encode, ffmpeg, with_rotation_flag

HEVC = "-c:v libx265 -preset ultrafast -x265-params log-level=none:qp=4"
KINDS = {
    "ten-bit.mov": f"{HEVC} -pix_fmt yuv420p10le",
    "ten-bit-full.mov": f"{HEVC} -vf scale=out_range=full -color_range pc -pix_fmt yuv420p10le",
    "full-range.mp4": "-crf 4 -pix_fmt yuvj420p",
    "flagged-full.mkv": "-c:v ffv1 -vf scale=out_range=full -color_range pc",
    "mjpeg-422.avi": "-c:v mjpeg -q:v 1 -pix_fmt yuvj422p",
    "nv12.avi": "-c:v rawvideo -pix_fmt nv12",
    "png.mov": "-c:v png",
    "444.mp4": "-crf 4 -pix_fmt yuv444p",
    "bgr.avi": "-c:v rawvideo -pix_fmt bgr24",
    "packed.avi": "-c:v rawvideo -pix_fmt yuyv422",
    "large.mp4": "-crf 4 -s 480x320 -sws_flags neighbor",
    "odd.mkv": "-c:v ffv1 -s 289x193 -sws_flags neighbor",
}


def first_frame(path):
    return next(Sampler(Analysis(width=96, height=64)).frames(VideoFile(path)))


def assert_alike(planes, others):
    """Most pixels, to two levels: codecs and scalers differ at edges."""
    for plane, other in zip(planes, others, strict=True):
        assert plane.shape == other.shape and plane.flags.c_contiguous
        assert np.percentile(np.abs(plane - other.astype(int)), 75) <= 2


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    path = tmp_path_factory.mktemp("plain") / "bars.mp4"
    return encode(path, f"{H264} -crf 4 -frames:v 2", "smptebars")


@pytest.mark.parametrize("name", KINDS)
def test_picture_is_the_same_however_it_was_stored(tmp_path, plain, name):
    ffmpeg("-i", plain, *KINDS[name].split(), tmp_path / name)
    assert_alike(first_frame(tmp_path / name).picture, first_frame(plain).picture)


@pytest.mark.parametrize("codec", ["ffv1", "rawvideo"])
def test_grey_video_keeps_its_brightness_and_has_no_colour(tmp_path, plain, codec):
    ffmpeg("-i", plain, "-c:v", codec, "-pix_fmt", "gray", tmp_path / "grey.avi")
    y, u, _ = first_frame(plain).picture
    assert_alike(first_frame(tmp_path / "grey.avi").picture, [y, *[np.full_like(u, 128)] * 2])


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_rotation_flag_turns_the_picture_as_a_player_does(tmp_path, plain, degrees):
    with_rotation_flag(plain, degrees, tmp_path / "phone.mp4")
    ffmpeg("-i", tmp_path / "phone.mp4", "-crf", 4, tmp_path / "played.mp4")
    turned, played = first_frame(tmp_path / "phone.mp4"), first_frame(tmp_path / "played.mp4")
    assert turned.source_size == played.source_size == ((96, 64) if degrees == 180 else (64, 96))
    assert_alike(turned.picture, played.picture)


def taken(times, rate=15):
    sampler, pixels = Sampler(Analysis(rate)), av.VideoFrame(2, 2, "yuv420p")
    return [
        frame.number for frame in sampler.frames(Capture(*at, pixels) for at in enumerate(times))
    ]


@pytest.mark.parametrize("source", [5, 15, 24, 25, 29.97, 60, 120])
def test_any_source_is_brought_down_to_the_analysis_rate(source):
    numbers = taken(np.arange(0, 60, 1 / source))
    assert len(numbers) == pytest.approx(60 * min(source, 15), abs=1)
    assert np.ptp(np.diff(numbers)) <= 1


def test_jitter_costs_no_frame():
    times = np.arange(300) / 15 + np.random.default_rng(0).uniform(-0.008, 0.008, 300)
    assert taken(times) == list(range(300))


@pytest.mark.parametrize("jump", [-100, 100])
def test_beat_starts_again_after_a_jump(jump):
    times = np.arange(10) / 30
    assert taken([*times, *(times + jump)]) == list(range(0, 20, 2))


@pytest.mark.parametrize(
    ("source", "analysed"),
    [
        ((1920, 1080), (640, 360)),
        ((1080, 1920), (360, 640)),
        ((321, 241), (320, 240)),
        ((1, 1), (2, 2)),
    ],
)
def test_size_is_capped_even_and_in_the_sources_shape(source, analysed):
    pixels = av.VideoFrame.from_ndarray(np.zeros((*source[::-1], 3), np.uint8), "bgr24")
    frame = Sampler(Analysis()).take(Capture(0, 0, pixels))
    assert (frame.picture.size, frame.source_size) == (analysed, source)
