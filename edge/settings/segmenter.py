"""How frames become masks. Symbols are those of the GMM paper; see docs/masks.md."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from edge.errors import EdgeError

WIDEST_SIGMA = 45.0
Share = Annotated[float, Meta(ge=0, le=1)]
Sigma = Annotated[float, Meta(ge=1, le=WIDEST_SIGMA)]


class SegmenterSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Colour distances are Euclidean, in 8-bit levels."""

    gaussians: Annotated[int, Meta(ge=2, le=5)] = 3
    """K. More can describe a busier background, at 10 bytes a pixel each."""
    colour: Literal["yuv", "rgb"] = "yuv"
    """Where distances are measured. In "yuv", chroma counts twice."""
    memory_seconds: Annotated[float, Meta(ge=0.1, le=600)] = 8.0
    """A frame's duration over this is α. More learns the background more slowly."""
    background_share: Share = 0.7
    """T. More lets rarer colours count as background."""
    match_sigmas: Annotated[float, Meta(ge=1, le=5)] = 3.0
    """d. More lets a colour stray further from a Gaussian and still match it."""
    min_sigma: Sigma = 6.0
    """More ignores fainter changes where the picture is steady."""
    first_sigma: Sigma = 12.0
    """σ0, of a new Gaussian."""
    max_sigma: Sigma = 16.0
    """The cap on σ. More tolerates wilder backgrounds, and misses more in front of them."""
    steady_boost: Annotated[float, Meta(ge=1, le=100)] = 1.0
    """s. A pixel that keeps matching one Gaussian learns this many times faster."""
    window: Literal[1, 3, 5] = 5
    """The side of W, in pixels. More gives smoother masks and loses thinner things."""
    window_threshold: Annotated[int, Meta(ge=0, le=12_000)] = 300
    """M min. More needs more evidence in the window."""
    shadow_weight: Share = 0.25
    """What is left of the evidence of a pixel that looks like shadow."""
    refine: bool = True
    """Follow the light, protect objects from being learned, judge blobs and watch the view."""


def checked(settings: SegmenterSettings) -> SegmenterSettings:
    """msgspec checks ranges only when it decodes, and the kernels' arithmetic relies on them."""
    try:
        return msgspec.convert(msgspec.structs.asdict(settings), SegmenterSettings)
    except msgspec.ValidationError as error:
        raise EdgeError(f"segmenter settings: {error}") from None


PAPER = SegmenterSettings(
    colour="rgb",
    memory_seconds=20.0,
    match_sigmas=2.5,
    min_sigma=1.0,
    first_sigma=10.0,
    max_sigma=10.0,
    steady_boost=10.0,
    window=3,
    window_threshold=180,
    shadow_weight=0.0,
    refine=False,
)
"""The paper's constants; its α of 0.002 a frame is taken at 25 frames a second."""

PRESETS = {"default": SegmenterSettings(), "paper": PAPER}
