"""Telling labels that pass through their poses once from those that go round and round."""

import numpy as np

from edge.detection.features import Layout
from edge.training.placing import Placed

PHASES = 15
"""Frames of each example that are compared."""
MOST_EXAMPLES = 40
LEAST_ORDER = 0.38
"""Walking and hopping measure about 0.2, a wave from rest to rest 0.5, and a fall 1."""


def has_order(examples: list[Placed], layout: Layout) -> bool:
    """Whether a pose tells how far the event has got, as in a fall and unlike in running."""
    return _order_of(examples[:MOST_EXAMPLES], layout) >= LEAST_ORDER


def _order_of(examples: list[Placed], layout: Layout) -> float:
    """The correlation of each frame's time with that of the likest frame in another example."""
    phases = np.linspace(0, 1, PHASES)
    frames = np.stack([_frames(example, phases) for example in examples])
    # Shapes settle during a track's first second, which would tell the time in a clip.
    layout.root(frames)[:, :, layout.bins["motion"].stop :] = 0
    frames = (frames - frames.mean(axis=1, keepdims=True)).reshape(-1, layout.length)
    frames /= np.linalg.norm(frames, axis=1, keepdims=True) + 1
    likeness = frames @ frames.T
    if examples[0].kind == "object":
        likeness = np.maximum(likeness, frames @ frames[:, layout.mirror()].T)
    owners, times = np.arange(len(examples)).repeat(PHASES), np.tile(phases - 0.5, len(examples))
    likeness[np.equal.outer(owners, owners)] = -np.inf
    return float(times @ times[likeness.argmax(axis=1)] / (times @ times))


def _frames(example: Placed, phases: np.ndarray) -> np.ndarray:
    rows = example.rows[np.rint(phases * (len(example.rows) - 1)).astype(int)]
    return example.take.features(rows)[:, 0].astype(np.float32)
