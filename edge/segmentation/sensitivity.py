"""The settings in the kernels' units, scaled to how bright and how noisy the picture is."""

from typing import NamedTuple

from edge.segmentation.evidence import STRONGEST, Weighing
from edge.segmentation.mixture import FARTHEST, ONE, VARIANCE_BITS, Shape
from edge.segmentation.planes import NEUTRAL
from edge.settings.segmenter import WIDEST_SIGMA, SegmenterSettings

WELL_LIT = 160.0
"""The brightness from which levels count as the settings give them. Contrast shrinks below it."""
DIMMEST = 0.3
NIGHT = 0.5
"""The contrast under which a grey picture is night video."""
MID_GREY, DARK_SHARE = 100, 0.45
"""Like a sensor's noise, the least variance grows with luma: at black, that share of grey's."""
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
        cls,
        settings: SegmenterSettings,
        brightness: float = WELL_LIT,
        noise: float = 0.0,
        grey: bool = False,
    ) -> "Sensitivity":
        contrast = min(max(brightness / WELL_LIT, DIMMEST), 1.0)
        faintest, dark_share = settings.min_sigma * contrast, DARK_SHARE if settings.refine else 1
        sigma = min(max(faintest, 0.8 * noise), WIDEST_SIGMA)
        shape = Shape(
            reach=round(settings.match_sigmas**2 * 512),
            background_share=round(settings.background_share * ONE),
            min_variance=_variance(min(max(faintest * dark_share**0.5, 0.8 * noise), sigma)),
            shot_noise=min(round(_variance(faintest) * (1 - dark_share) * 512 / MID_GREY), ONE),
            first_variance=_variance(max(settings.first_sigma * contrast, sigma)),
            max_variance=_variance(max(settings.max_sigma, sigma)),
        )
        night = grey and contrast < NIGHT
        strongest = STRONGEST * (1.5 if night else 1) if settings.refine else FARTHEST
        weighing = Weighing(
            settings.refine,
            NEUTRAL if settings.colour == "yuv" else 0,
            round(settings.shadow_weight * 128),
            round(NEW_EDGE * contrast),
            round(sigma),
            settings.window // 2,
            settings.window_threshold,
            int(settings.window_threshold / strongest) + 1,
            night,
        )
        return cls(sigma, shape, weighing, round(SOFT_OUTLINE * contrast))


def _variance(sigma: float) -> int:
    return round(sigma**2 * (1 << VARIANCE_BITS))
