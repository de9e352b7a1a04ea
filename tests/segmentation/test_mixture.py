"""The fixed-point mixture, against the paper's equations in floating point."""

import numpy as np
import pytest
from msgspec.structs import replace

from edge import Segmenter
from edge.geometry import Size
from edge.segmentation.lanes import LANES
from edge.segmentation.mixture import MEAN_BITS, ONE, VARIANCE_BITS, Mixture
from edge.settings.segmenter import PAPER
from tests import scenery
from tests.scenery import Person, during, thing
from tests.segmentation.oracle import Oracle, is_shadow

SLOW = replace(PAPER, steady_boost=1.0)
"""α is 0.002 throughout."""


def state(segmenter):
    """μ, σ and ω of a frame that is whole vectors wide, as the oracle has them."""
    size, (gaussians, weights, _) = segmenter._scene.size, segmenter._scene.mixture
    fields = gaussians.reshape(len(gaussians), size.height, -1, 4, LANES).transpose(1, 2, 4, 0, 3)
    fields = fields.reshape(size.height, size.width, -1, 4)
    weights = weights.reshape(size.height, -1, len(gaussians), LANES).transpose(0, 1, 3, 2)
    mu, variance = fields[..., :3] / 2**MEAN_BITS, fields[..., 3] / 2**VARIANCE_BITS
    return mu, np.sqrt(variance), weights.reshape(variance.shape) / ONE


def taught(levels, settings=SLOW):
    segmenter = Segmenter(settings)
    for level in [*levels, levels[-1]]:  # A frame is learned while the next is compared.
        segmenter.apply(np.full((1, LANES, 3), level, np.uint8))
    return (each[0, 0] for each in state(segmenter))


@pytest.mark.parametrize("gaussians", [2, 3, 5])
def test_paper_preset_gives_the_masks_and_the_model_of_the_equations(gaussians):
    effects = [
        scenery.foliage(x=20, w=20, h=20),
        thing([(2, -30, 40), (3, 10, 40)], size=(20, 15)),
        during(6, 8, scenery.light(0.75)),
        Person([(5, -15, 60), (9, 80, 60)], height=40),
    ]
    (_, first), *film = scenery.film(10, *effects, rate=25, size=Size(64, 64))
    segmenter, oracle = Segmenter(replace(PAPER, gaussians=gaussians)), Oracle(first, gaussians)
    assert not segmenter.apply(first, 0.0).any()
    ours = np.array([segmenter.apply(image, time) > 0 for time, image in film])
    theirs = np.array([oracle.apply(image) for _, image in film])
    assert 0.03 < theirs.mean() < 0.5
    assert (ours & theirs).sum() / (ours | theirs).sum() > 0.97
    segmenter.apply(first, 10.0)
    for found, wanted, tolerance in zip(
        state(segmenter), (oracle.mu, oracle.sigma, oracle.omega), (0.1, 0.1, 0.005), strict=True
    ):
        assert np.quantile(np.abs(found - wanted)[:, :, 0], 0.9) < tolerance


def test_shadow_rule_is_the_papers_for_any_colour():
    rng = np.random.default_rng(0)
    background = rng.integers(120, 240, (64, 64, 3))
    gain, tint = rng.uniform(0.4, 0.8, (64, 64, 1)), rng.normal(0, 12, (64, 64, 3))
    frame = (background * gain + tint).clip(0, 255).round()
    segmenter = Segmenter(replace(PAPER, window=1, window_threshold=0))
    segmenter.apply(background.astype(np.uint8))
    shadow = is_shadow(frame, background)
    assert 0.2 < shadow.mean() < 0.8
    assert np.mean((segmenter.apply(frame.astype(np.uint8)) == 0) == shadow) > 0.995


@pytest.mark.parametrize("step", [-1, 1])
def test_mean_does_not_stall_one_level_from_the_colour(step):
    mu, _, _ = taught([100] + [100 + step] * 1500)
    assert mu[0] == pytest.approx(100 + step * (1 - 0.998**1500), abs=0.03)


def test_variance_does_not_stall():
    _, sigma, _ = taught([100] + [99, 101] * 1500)
    assert sigma[0] ** 2 == pytest.approx(3 + 97 * 0.998**3000, abs=0.25)


def test_weights_do_not_stall():
    _, _, omega = taught([50] + [200] * 3500)
    assert omega == pytest.approx([1 - 0.998**3500, 0.998**3500, 0], abs=0.0005)


def test_weights_settle_at_how_often_each_colour_comes():
    mu, _, omega = taught([50, 50, 50, 200] * 800)
    assert mu[:2, 0] == pytest.approx([50, 200], abs=0.1)
    assert omega[:2] == pytest.approx([0.75, 0.25], abs=0.01)


def test_a_steady_pixel_learns_ten_times_as_fast():
    mu, _, _ = taught([100] + [104] * 65, PAPER)
    assert mu[0] == pytest.approx(104 - 4 * 0.998**15 * 0.98**50, abs=0.05)


def test_sigma_stops_at_its_cap():
    _, sigma, _ = taught([100] + [88, 112] * 500)
    assert sigma[0] == 10


def test_three_gaussians_take_32_bytes_a_pixel():
    assert sum(array.nbytes for array in Mixture.blank(Size(640, 360), 3)) <= 32 * 640 * 360
