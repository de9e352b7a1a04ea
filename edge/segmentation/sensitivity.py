"""The settings in the kernels' units, scaled to how bright and how noisy the picture is."""

from typing import NamedTuple

from edge.segmentation.evidence import Weighing
from edge.segmentation.mixture import ONE, VARIANCE_BITS, Shape
from edge.segmentation.planes import NEUTRAL
from edge.settings.segmenter import WIDEST_SIGMA, SegmenterSettings

WELL_LIT = 160.0
"""The brightness from which levels count as the settings give them. Contrast shrinks below it."""
DIMMEST = 0.3
NEW_EDGE, SOFT_OUTLINE = 18, 25
"""Levels of a well-lit picture; see `Weighing` and `Sensitivity`."""


class Sensitivity(NamedTuple):
    sigma: float
    """The least σ."""
    shape: Shape
    weighing: Weighing
    soft_outline: int
    """The mean new step across a blob's outline, summed over channels, under which it is light."""

    @classmethod
    def of(
        cls, settings: SegmenterSettings, brightness: float = WELL_LIT, noise: float = 0.0
    ) -> "Sensitivity":
        contrast = min(max(brightness / WELL_LIT, DIMMEST), 1.0)
        sigma = min(max(settings.min_sigma * contrast, 0.8 * noise), WIDEST_SIGMA)
        sigmas = sigma, max(settings.first_sigma * contrast, sigma), max(settings.max_sigma, sigma)
        shape = Shape(
            round(settings.match_sigmas**2 * 512),
            round(settings.background_share * ONE),
            *(round(each**2 * (1 << VARIANCE_BITS)) for each in sigmas),
        )
        weighing = Weighing(
            settings.refine,
            NEUTRAL if settings.colour == "yuv" else 0,
            round(settings.shadow_weight * 128),
            round(NEW_EDGE * contrast),
            settings.window // 2,
            settings.window_threshold,
        )
        return cls(sigma, shape, weighing, round(SOFT_OUTLINE * contrast))
