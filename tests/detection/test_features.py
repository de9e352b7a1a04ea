import numpy as np
import pytest

from edge.detection.cells import MOVES
from edge.detection.features import Layout
from edge.detection.observer import Observer
from edge.frames import Frame, Picture
from edge.geometry import Box, Track
from edge.settings.detector import ORIENTATIONS, FeatureSettings
from edge.training.recipe import PAPER
from tests.scenery import frames, texture

SETTINGS, RATE = FeatureSettings(), 15
LAYOUT, WINDOW = Layout(SETTINGS), Box(24, 24, 48, 48)
PATTERN = texture((96, 96), 120, 30, seed=1)[..., 0]


def described(lumas, boxes=None, settings=SETTINGS, kind="region"):
    observer, grey = Observer(settings, RATE), np.full((48, 48), 128, np.uint8)
    for number, (luma, box) in enumerate(zip(lumas, boxes or [WINDOW] * len(lumas), strict=True)):
        picture, track = Picture(np.ascontiguousarray(luma), grey, grey), Track("1", box, kind)
        observer.advance(
            Frame(number, number / RATE, picture, picture.size),
            [track],
            (luma > 120).astype(np.uint8) * 255,
        )
    return observer.describe(track).astype(int)


def root(*arguments, **options):
    return LAYOUT.root(described(*arguments, **options)[0])


@pytest.mark.parametrize("bin_", range(ORIENTATIONS))
def test_stripes_fill_the_bin_of_their_direction(bin_):
    (y, x), angle = np.indices((96, 96)), bin_ * np.pi / ORIENTATIONS
    stripes = 128 + 90 * np.sin((x * np.cos(angle) + y * np.sin(angle)) / 2)
    assert (root([stripes.astype(np.uint8)])[:ORIENTATIONS].argmax(axis=0) == bin_).all()


def test_gradients_hardly_depend_on_contrast():
    bright, dim = (root([luma])[:ORIENTATIONS] for luma in (PATTERN, PATTERN // 2 + 10))
    assert np.abs(bright - dim).mean() < 0.25 * bright.mean()


@pytest.mark.parametrize(("move", "way"), [(0, 1), (0, -1), (1, 1), (1, -1)])
def test_motion_fills_the_bin_of_its_direction(move, way):
    lumas = [np.roll(PATTERN, np.multiply(MOVES[move], way * step), (1, 0)) for step in range(3)]
    slow = root(lumas)[ORIENTATIONS : ORIENTATIONS + 4]
    assert slow.mean(axis=(1, 2)).argmax() == 2 * move + (way < 0)


def test_a_still_picture_has_no_motion():
    assert not root([PATTERN] * 3)[LAYOUT.bins["motion"]].any()


def test_the_outline_shows_where_a_box_grew():
    boxes = [Box(38, 28, width, 40) for width in (10, 15, 20)]
    cover, gained, lost = root([PATTERN] * 3, boxes, kind="object")[LAYOUT.bins["outline"]]
    assert cover.sum() / 255 == pytest.approx(20 * 40 / 36, rel=0.01)
    assert gained[:, 4:].any() and not gained[:, :4].any() and not lost.any()


@pytest.mark.parametrize("settings", [SETTINGS, PAPER.features], ids=["default", "paper"])
def test_the_mirror_order_gives_the_mirrored_videos_features(settings):
    lumas = [np.roll(PATTERN, (step, 2 * step), (0, 1)) for step in range(3)]
    boxes = [Box(30 + step, 28, 20, 40) for step in range(3)]
    plain = described(lumas, boxes, settings, "object")
    flipped = [box._replace(x=96 - box.x - box.w) for box in boxes]
    mirrored = described([luma[:, ::-1] for luma in lumas], flipped, settings, "object")
    assert np.abs(plain[:, Layout(settings).mirror()] - mirrored).mean() < 1
    assert np.abs(plain - mirrored).mean() > 10


def test_a_still_region_is_not_described_again():
    observer, track, changes = Observer(SETTINGS, RATE), Track("1", WINDOW, "region"), []
    for frame in frames(4):
        observer.advance(frame, [track], None)
        changes.append(observer.has_changed(track))
    assert changes[0] and not any(changes[5:])
