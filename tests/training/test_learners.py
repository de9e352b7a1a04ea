"""Both kinds of detector, behind the one interface that the EM loop knows."""

import numpy as np
import pytest
from scipy.optimize import minimize

from edge.detection.features import FINE_GRID, Layout
from edge.detection.scorer import Scorer
from edge.training.learner import Columns, Lesson
from edge.training.parts import COST, PARTS, PLACES, SIDE, PartModels, weighted_svm
from edge.training.recipe import PAPER, Recipe
from edge.training.softmax import SoftmaxRoots

LABELS, STATES, EACH = 2, 2, 20


def taught(learner, recipe, branches):
    """Each state is a random pattern under noise. Gives the detectors and unseen samples."""
    layout, random = Layout(recipe.features), np.random.default_rng(0)
    columns = Columns(layout, LABELS, STATES, True, branches, ~np.eye(LABELS, dtype=bool))
    patterns = random.integers(0, 120, (LABELS * STATES + 1, 1, layout.length))
    kinds = np.arange(len(patterns)).repeat(EACH)
    seen, unseen = (
        patterns[kinds] + random.integers(0, 120, (2, len(kinds), *layout.shape))
    ).astype(np.uint8)
    quiet = kinds == LABELS * STATES
    gamma = (np.equal.outer(kinds, np.arange(columns.total)) & ~quiet[:, None]).astype(np.float32)
    return (
        learner(columns, Lesson(seen, gamma, quiet.astype(np.float32)), None),
        columns,
        unseen,
        kinds,
    )


@pytest.fixture(scope="module")
def parts():
    return taught(PartModels, PAPER, 1)


@pytest.fixture(scope="module")
def roots():
    return taught(SoftmaxRoots, Recipe(), 2)


@pytest.fixture(params=["roots", "parts"])
def learned(request):
    return request.getfixturevalue(request.param)


def test_each_state_prefers_its_own_unseen_samples(learned):
    detectors, _, samples, kinds = learned
    outputs = detectors.outputs(samples)
    assert outputs.min() > 0 and outputs.max() <= 1
    for state in range(LABELS * STATES):
        assert outputs[kinds == state, state].min() > outputs[kinds != state, state].max()


def test_onnx_runtime_gives_the_trainers_outputs(learned):
    detectors, _, samples, _ = learned
    # Blends of two states fall between the clipping limits, where a mistake would show.
    samples = np.concatenate([samples, samples // 2 + np.roll(samples, EACH, axis=0) // 2])
    expected = detectors.outputs(samples)
    assert len(np.unique(expected)) > 100
    assert Scorer(detectors.graph()).score(list(samples)) == pytest.approx(expected, rel=1e-3)


def test_the_second_branch_is_the_firsts_mirror_image(roots):
    detectors, columns, samples, _ = roots
    plain, mirrored = (
        detectors.outputs(s) for s in (samples, samples[..., columns.layout.mirror()])
    )
    assert np.roll(mirrored, LABELS * STATES, axis=1) == pytest.approx(plain, rel=1e-3)


def test_a_part_model_scores_as_its_definition_says(parts):
    """The best over levels and mirroring of the root, and each part's best place less its cost."""
    model, columns, samples, _ = parts
    layout, sample, state = columns.layout, samples[3] / 255, 1
    scores = []
    for pose in [*sample, *sample[:, layout.mirror()]]:
        score, fine = (
            model._roots[state] @ pose[: layout.root_length] + model._bias[state],
            layout.fine(pose),
        )
        for part in range(PARTS):
            (top, left), options = model._anchors[state, part], []
            for y, x in np.ndindex(PLACES, PLACES):
                response = model._parts[state, part] @ fine[:, y : y + SIDE, x : x + SIDE].ravel()
                move = y - top, x - left, (y - top) ** 2, (x - left) ** 2
                options.append(response - model._deformation[state, part] @ move)
            score += max(options)
        scores.append(score)
    assert fine.shape[1:] == (FINE_GRID, FINE_GRID) and model._parts.any()
    expected = (max(scores) - model._lowest[state]) / model._range[state]
    assert model.outputs(samples[3:4])[0, state] == pytest.approx(expected, rel=1e-3)


def test_the_svm_minimises_the_weighted_hinge_loss():
    random = np.random.default_rng(0)
    positive, gamma = np.arange(400) < 200, random.uniform(0, 1, 400)
    vectors = random.normal(0, 1, (400, 2)) + np.outer(positive, (2, 1))
    gamma[vectors[:, 1] > 0.5] *= 0.05

    def loss(model):
        margins = np.where(positive, 1, -1) * (vectors @ model[:2] + model[2])
        return model[:2] @ model[:2] / 2 + COST * gamma @ np.maximum(0, 1 - margins)

    best = minimize(loss, np.zeros(3), method="Nelder-Mead").fun
    assert loss(np.append(*weighted_svm(vectors, positive, gamma))) == pytest.approx(best, rel=0.01)
    assert loss(np.append(*weighted_svm(vectors, positive, np.ones(400)))) > 1.03 * best
