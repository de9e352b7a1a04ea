"""All that the EM loop knows of a detector (FBW §2.2)."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from edge.detection.features import Layout

Floats = NDArray[np.float32]


class Columns(NamedTuple):
    """The order of a graph's outputs: by branch, then label, then state."""

    layout: Layout
    labels: int
    states: int
    mirrored: bool
    """Whether a pose and its mirror image mean the same."""
    branches: int
    """With two, the second is the first's mirror image. With one, each frame takes the better."""
    rivals: NDArray[np.bool_]
    """Labels × labels: which never happen on one track at once."""
    cyclic: tuple[int, ...] = ()
    """The labels whose poses come in no order. All their states share all their roots."""

    @property
    def total(self) -> int:
        return self.branches * self.labels * self.states

    @property
    def label_of(self) -> NDArray[np.intp]:
        return np.arange(self.total) // self.states % self.labels

    def of(self, label: int, branch: int) -> NDArray[np.intp]:
        return (branch * self.labels + label) * self.states + np.arange(self.states)


class Lesson(NamedTuple):
    """Weighted samples."""

    features: NDArray[np.uint8]
    gamma: Floats
    """Samples × columns: how far each is a sample of each state."""
    background: Floats
    """How many frames of "no event" each stands for."""

    def only(self, samples: NDArray[np.bool_]) -> "Lesson":
        return Lesson(self.features[samples], self.gamma[samples], self.background[samples])


class Detectors(Protocol):
    neutral: float
    """The output that speaks neither for a state nor against it."""

    def __init__(self, columns: Columns, lesson: Lesson, start: "Detectors | None") -> None:
        """Equation 1, for every state. `start` is the last round's."""

    def outputs(self, features: NDArray[np.uint8]) -> Floats:
        """b(O) in (0, 1]: samples × columns."""

    def graph(self) -> bytes:
        """`outputs`, in ONNX."""
