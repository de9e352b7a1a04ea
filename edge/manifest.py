"""Everything a bundle's scores depend on, apart from the ONNX graphs. See docs/bundle.md."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from edge.geometry import Box
from edge.settings.detector import GRID, ORIENTATIONS, FeatureSettings, SearchSettings, Share
from edge.settings.vision import Vision

FORMAT = 1
MOST_LABELS = 100
MOST_REGIONS = 100
MOST_STEPS = 4096

Kind = Literal["object", "region"]
Steps = Annotated[int, Meta(ge=1, le=MOST_STEPS)]
Chain = Annotated[list[Annotated[int, Meta(ge=0)]], Meta(min_length=1, max_length=64)]


class Hmm(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A bi-diagonal HMM whose last state leads to the end state."""

    stay: list[Share]
    """The diagonal, a(i, i). The rest of each row goes to the next state."""
    branches: Annotated[list[Chain], Meta(min_length=1, max_length=8)]
    """For each viewpoint, the detector (a column of the graph's output) of each state."""
    shortest: Steps
    longest: Steps
    neutral: Annotated[float, Meta(gt=0, le=1)]
    """The output that speaks neither for a state nor against it."""
    damping: Annotated[float, Meta(ge=0, le=MOST_STEPS)]
    """Steps added to a length before it divides the log likelihood, so that whole events win."""

    def __post_init__(self) -> None:
        if any(len(branch) != len(self.stay) for branch in self.branches):
            raise ValueError("a branch does not have one detector for each state")
        if self.damping > self.longest:
            raise ValueError("damping is above the longest length")


class Label(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    kind: Kind
    """The tracks it is scored on."""
    examples: int
    hmm: Hmm
    threshold: Share = 0.5
    slope: Annotated[float, Meta(gt=0)] = 1.0
    bias: float = 0.0
    """score = sigmoid(slope × fit + bias), where fit is the log likelihood of a step."""
    companions: list[str] = []
    """Labels that may happen on the same track at the same time."""
    repeats: bool = False
    """Whether examples follow one another with no pause."""


class Look(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How one region looked at rest after each label of a pair, in the cells that tell."""

    region: str
    pair: tuple[str, str]
    cells: list[Annotated[int, Meta(ge=0, lt=GRID**2)]]
    weights: list[float]
    gradients: tuple[bytes, bytes]
    """Those cells' HOG features."""

    def __post_init__(self) -> None:
        sizes = {len(self.weights), *(len(side) / ORIENTATIONS for side in self.gradients)}
        if sizes != {len(self.cells)}:
            raise ValueError("a look does not have a weight and features for each cell")


class Manifest(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    format: int
    vision: Vision
    features: FeatureSettings
    search: SearchSettings
    labels: Annotated[list[Label], Meta(min_length=1, max_length=MOST_LABELS)]
    regions: Annotated[dict[str, Box], Meta(max_length=MOST_REGIONS)] = {}
    """In fractions of the frame."""
    looks: Annotated[list[Look], Meta(max_length=2 * MOST_REGIONS)] = []
    trained_on: list[str] = []
    """Fingerprints of the training videos."""
    checksums: dict[Kind, str] = {}
    """The SHA-256 of each graph."""

    def __post_init__(self) -> None:
        if len({label.name for label in self.labels}) < len(self.labels):
            raise ValueError("two labels have one name")

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Labels that undo each other."""
        return sorted({look.pair for look in self.looks})
