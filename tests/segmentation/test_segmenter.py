"""What `edge.Segmenter` takes, gives and refuses."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge import Segmenter
from edge.errors import EdgeError
from edge.frames import Picture
from edge.geometry import Size
from edge.settings.segmenter import PAPER, PRESETS, SegmenterSettings
from tests import scenery
from tests.scenery import Person, during
from tests.segmentation.watching import between, found, stray, walker, watch

presets = pytest.mark.parametrize("settings", PRESETS.values(), ids=PRESETS)
BLACK = np.zeros((40, 40, 3), np.uint8)


def masks(film, settings=PRESETS["default"], **options):
    segmenter = Segmenter(settings, **options)
    return np.array([segmenter.apply(image, time) for time, image in film])


@presets
def test_masks_are_the_same_to_the_bit_for_any_number_of_threads(settings):
    effects = [
        scenery.foliage(w=300, h=200),
        Person([(0, 100, 400), (3, 500, 400)], height=330),
        during(1.5, 3, scenery.light(0.7)),
    ]
    film = list(scenery.film(3, *effects, size=Size(650, 418), noise=4))
    alone = masks(film, settings)
    assert alone[-1].any()
    for threads in (2, 3, 5):
        assert np.array_equal(masks(film, settings, threads=threads), alone)


@pytest.mark.parametrize("gaussians", [2, 3, 4, 5])
def test_two_to_five_gaussians_learn_foliage_and_find_a_walker(gaussians):
    person, settings = walker(15), SegmenterSettings(gaussians=gaussians)
    seen = between(15.7, 18.3, watch(19, scenery.foliage(), person, settings=settings))
    assert found(person, seen) > 0.9
    assert stray(seen, person).mean() < 0.005


@presets
@pytest.mark.parametrize(
    "convert",
    [
        Picture.from_bgr,
        lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2GRAY),
        lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)[..., None],
        np.asfortranarray,
        lambda image: np.frombuffer(image.tobytes(), np.uint8).reshape(image.shape),
    ],
    ids=["YUV", "grey", "one channel", "strided", "read-only"],
)
def test_every_kind_of_frame_gives_the_mask_that_bgr_does(convert, settings):
    person, options = walker(1, shirt=(20, 20, 60), trousers=(40, 20, 10)), {"size": Size(170, 120)}
    plain, other = (
        np.array(
            [each.mask for each in watch(4, person, settings=settings, convert=way, **options)]
        )
        for way in (np.asarray, convert)
    )
    assert set(np.unique(other)) == {0, 255}
    assert (plain & other).sum() / (plain | other).sum() > 0.85


@pytest.mark.parametrize("size", [(161, 121), (33, 65), (31, 97), (63, 34), (129, 33)])
def test_an_object_in_any_corner_of_an_odd_size_is_marked_where_it_is(size):
    for down, across in [(1, 1), (1, -1), (-1, 1), (-1, -1)]:
        image, segmenter = scenery.room(Size(*size)), Segmenter()
        for _ in range(5):
            segmenter.apply(image)
        image[::down, ::across][:12, :12] = (0, 0, 255)
        mask = segmenter.apply(image)[::down, ::across]
        assert mask.shape == size[::-1]
        assert mask[1:11, 1:11].all()
        assert not mask[13:].any() and not mask[:, 13:].any()


@presets
@given(width=st.integers(1, 70), height=st.integers(1, 70), seed=st.integers(0, 9))
def test_any_size_of_any_content_gives_a_mask_of_that_size(settings, width, height, seed):
    rng, segmenter = np.random.default_rng(seed), Segmenter(settings)
    for number, brightest in enumerate([255, 255, 0, 0, 40, 255, 255, 255, 255]):
        image = rng.integers(
            brightest // 2 * (seed % 3), brightest + 1, (height, width, 3), np.uint8
        )
        mask = segmenter.apply(image, number / 2, [(-5, 3, 500, 20)])
        assert (mask.shape, mask.dtype) == ((height, width), np.uint8)
    assert segmenter.background().shape == (height, width, 3)


def test_a_new_size_starts_afresh():
    segmenter = Segmenter()
    segmenter.apply(scenery.room())
    assert not segmenter.apply(scenery.room(Size(90, 200), seed=1)).any()
    assert segmenter.background().shape == (200, 90, 3)


@pytest.mark.parametrize(
    "clock",
    [
        lambda t: None,
        lambda t: 7.0,
        lambda t: t + 1.8e9,
        lambda t: t % 1,
        lambda t: t + 1e4 * (t > 2),
    ],
    ids=["none", "stuck", "epoch", "going back", "leaping"],
)
def test_a_walker_is_found_whatever_the_clock_does(clock):
    person = walker(1)
    film = [(clock(time), image) for time, image in scenery.film(3, person)]
    assert np.mean(masks(film)[-1][person.mask(44 / 15) > 0] > 0) > 0.9


def test_frames_are_not_changed_and_masks_are_the_callers_to_keep():
    film = list(scenery.film(2, walker(0.5)))
    copies, kept = [image.copy() for _, image in film], masks(film)
    assert all(np.array_equal(image, copy) for (_, image), copy in zip(film, copies, strict=True))
    assert not kept[0].any() and kept[-1].any()


@presets
def test_background_is_the_room_without_its_people(settings):
    segmenter = Segmenter(settings)
    for time, image in scenery.film(3, walker(1)):
        segmenter.apply(image, time)
    assert np.abs(segmenter.background().astype(int) - scenery.room()).mean() < 2


def test_paper_preset_starts_with_an_empty_mask():
    assert not Segmenter(PAPER).apply(scenery.room()).any()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([None], "a frame must be .* got NoneType"),
        (["video.mp4"], "got str"),
        ([BLACK.astype(np.float32)], "got float32"),
        ([np.zeros((40, 40, 4), np.uint8)], r"shape \(40, 40, 4\)"),
        ([BLACK[None]], r"shape \(1, 40, 40, 3\)"),
        ([BLACK[:0]], r"shape \(0, 40, 3\)"),
        ([BLACK[0, 0]], r"shape \(3,\)"),
        ([np.zeros((1, 40_000), np.uint8)], "at most 16384 pixels"),
        ([Picture(*BLACK.transpose(2, 0, 1))], "half the size"),
        ([BLACK, float("nan")], "number of seconds"),
        ([BLACK, "12:00"], "number of seconds"),
        ([BLACK, 1.0, (1, 2, 3, 4)], "x, y, w, h"),
        ([BLACK, 1.0, [(1, 2, 3)]], "x, y, w, h"),
        ([BLACK, 1.0, [(1, 2, float("inf"), 4)]], "x, y, w, h"),
    ],
)
def test_bad_input_is_refused_in_one_line_and_loses_nothing(arguments, words):
    segmenter = Segmenter()
    segmenter.apply(scenery.room())
    with pytest.raises(EdgeError, match=words) as refusal:
        segmenter.apply(*arguments)
    assert "\n" not in str(refusal.value)
    assert np.abs(segmenter.background().astype(int) - scenery.room()).max() < 5


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Segmenter(threads=0), "threads"),
        (lambda: Segmenter(SegmenterSettings(gaussians=9)), "gaussians"),
        (lambda: Segmenter(SegmenterSettings(max_sigma=100)), "max_sigma"),
        (lambda: Segmenter().background(), "before the first frame"),
    ],
)
def test_bad_settings_and_calls_are_refused(make, words):
    with pytest.raises(EdgeError, match=words):
        make()
