"""How a bundle is trained. The presets run the same code with other settings."""

import msgspec

from edge.errors import EdgeError
from edge.settings.detector import FeatureSettings, SearchSettings
from edge.settings.segmenter import PAPER as PAPER_SEGMENTER
from edge.settings.segmenter import SegmenterSettings


class Recipe(msgspec.Struct, frozen=True):
    segmenter: SegmenterSettings = SegmenterSettings()
    features: FeatureSettings = FeatureSettings()
    search: SearchSettings = SearchSettings()
    states: int = 5
    rounds: int = 1
    """Of EM, each with a fresh search for hard negatives."""
    svm: bool = False
    """A latent SVM for each state, in place of one softmax over them all."""
    variations: bool = True
    """Also learn from shifted, rescaled and darkened views of each frame."""
    branches: bool = True
    """Objects get a second HMM branch for the mirrored viewpoint."""
    shared_roots: bool = True
    """Each state of a cyclic label, such as running, has several roots."""
    durations: bool = True
    """Each state lasts about as long as in the examples, not a geometric time."""
    lengths: tuple[int, int] | None = None
    """The shortest and longest interval, in steps. Learned for each label if not given."""
    held_out_thresholds: bool = True


PAPER = Recipe(
    segmenter=PAPER_SEGMENTER,
    features=FeatureSettings(
        scales=(0.87, 1.0, 1.15), motion=False, silhouette=False, outline=False, fine=True
    ),
    search=SearchSettings(
        stride=10,
        wait_seconds=50 / 15,
        volume_overlap=0.5**1.5,
        one_per_happening=False,
        unseen_share=0.0,
    ),
    rounds=3,
    svm=True,
    variations=False,
    branches=False,
    shared_roots=False,
    durations=False,
    lengths=(10, 50),
    held_out_thresholds=False,
)


def recipe_named(preset: str) -> Recipe:
    if preset not in ("default", "paper"):
        raise EdgeError(f"there is no preset {preset}; choose default or paper")
    return PAPER if preset == "paper" else Recipe()
