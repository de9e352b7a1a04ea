"""Labels whose poses have an order, and those whose poses go round."""

from types import SimpleNamespace

import numpy as np
import pytest

from edge.detection.features import Layout
from edge.detection.scorer import Scorer
from edge.settings.detector import FeatureSettings
from edge.training.learner import Columns, Lesson
from edge.training.order import has_order
from edge.training.softmax import SoftmaxRoots

LAYOUT = Layout(FeatureSettings())
POSES = np.random.default_rng(0).integers(0, 200, (5, *LAYOUT.shape))


def shown(poses, seed):
    noise = np.random.default_rng(seed).integers(0, 50, (len(poses), *LAYOUT.shape))
    return (POSES[poses] + noise).astype(np.uint8)


@pytest.mark.parametrize(("cycles", "ordered"), [(1, True), (3, False)])
def test_poses_that_repeat_from_any_phase_have_no_order(cycles, ordered):
    examples = []
    for seed in range(8):
        poses = (np.arange(30) * 5 * cycles // 30 + (0 if ordered else seed)) % 5
        take = SimpleNamespace(features=shown(poses, seed).__getitem__)
        examples.append(SimpleNamespace(take=take, rows=np.arange(30), kind="object"))
    assert has_order(examples, LAYOUT) is ordered


def test_every_state_of_a_cyclic_label_accepts_each_of_its_poses():
    columns = Columns(LAYOUT, 1, 4, False, 1, np.zeros((1, 1), bool), cyclic=(0,))
    poses = np.arange(5).repeat(20)
    gamma = np.eye(5, 4, dtype=np.float32)[poses]
    detectors = SoftmaxRoots(columns, Lesson(shown(poses, 0), gamma, 1 - gamma.sum(axis=1)), None)
    unseen = shown(np.arange(5), 1)
    outputs = Scorer(detectors.graph()).score(list(unseen))
    assert outputs == pytest.approx(detectors.outputs(unseen), rel=1e-3)
    assert outputs[:4].min() > detectors.neutral > outputs[4].max()
