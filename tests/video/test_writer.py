import numpy as np
import pytest

from edge.errors import EdgeError
from edge.video.file import VideoFile
from edge.video.writer import VideoWriter
from tests.servers import SmallDisk

ORANGE = np.full((48, 64, 3), (30, 120, 220), np.uint8)


def write(path, images, times, **options):
    with VideoWriter(path, 25, **options) as writer:
        for image, time in zip(images, times, strict=True):
            writer.write(image, time)
    return list(VideoFile(path))


def test_masks_come_back_bit_for_bit_at_an_odd_size(tmp_path):
    masks = np.random.default_rng(0).integers(0, 2, (5, 33, 47), np.uint8) * 255
    captures = write(tmp_path / "masks.mkv", masks, np.arange(5) / 25, lossless=True)
    assert np.array_equal([each.pixels.to_ndarray(format="gray") for each in captures], masks)


@pytest.mark.parametrize("name", ["a.mp4", "a.MKV", "a.mov"])
def test_colours_and_uneven_times_are_kept(tmp_path, name):
    times = [0, 0.04, 0.5, 0.52, 2]
    captures = write(tmp_path / name, [ORANGE] * 5, times)
    assert [capture.time for capture in captures] == pytest.approx(times)
    assert np.abs(captures[-1].bgr() - ORANGE.astype(int)).max() <= 4


def test_odd_size_is_padded_for_h264(tmp_path):
    assert write(tmp_path / "a.mp4", [ORANGE[1:, 1:]], [0])[0].size == (64, 48)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_time_that_stands_still_or_goes_back_loses_no_frame(tmp_path, name):
    times = [capture.time for capture in write(tmp_path / name, [ORANGE] * 5, [0, 0, 1, 0.5, 2])]
    assert len(times) == 5 and (np.diff(times) > 0).all()


def test_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "a.mp4").write_text("old")
    with pytest.raises(KeyboardInterrupt), VideoWriter(tmp_path / "a.mp4", 25) as writer:
        writer.write(ORANGE, 0)
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_full_disk_is_named_with_the_file(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (40, 256, 256), np.uint8)
    with SmallDisk(tmp_path / "disk", megabytes=1) as disk:
        with pytest.raises(EdgeError, match=r"/a.mkv: cannot write the video \(No space"):
            write(disk.path / "a.mkv", noise, np.arange(40) / 25, lossless=True)
        assert not list(disk.path.iterdir())


@pytest.mark.parametrize(
    ("name", "cause"), [("a.gif", "must end in .mp4"), ("absent/a.mp4", "there is no folder")]
)
def test_bad_name_is_refused_before_any_work(tmp_path, name, cause):
    with pytest.raises(EdgeError, match=cause):
        VideoWriter(tmp_path / name, 25)
