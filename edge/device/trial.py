"""Running a pipeline on a few made-up frames before it is trusted with real ones."""

import difflib

import numpy as np

from edge.bundle import Bundle
from edge.errors import EdgeError
from edge.frames import Frame, Picture
from edge.pipeline import Pipeline
from edge.settings.site import Site


def try_out(bundle: Bundle | None, site: Site) -> None:
    """Raises if the bundle cannot run here. Also compiles the kernels, which can take minutes."""
    if bundle:
        _check_labels(bundle, site)
    pipeline = Pipeline(bundle, site)
    for number in range(45):
        picture, time = _picture(number), number / min(pipeline.vision.analysis.rate, 10)
        pipeline.process(Frame(number, time, picture, picture.size))
    pipeline.flush()


def _check_labels(bundle: Bundle, site: Site) -> None:
    labels = [label.name for label in bundle.manifest.labels]
    for key, named in (("min_scores", site.min_scores), ("label_zones", site.label_zones)):
        if unknown := [label for label in named if label not in labels]:
            nearest = difflib.get_close_matches(unknown[0], labels, 1, 0)[0]
            cause = f"has no label `{unknown[0]}`, which {key} names; the nearest is `{nearest}`"
            raise EdgeError(f"{bundle.name}: {cause}")


def _picture(number: int) -> Picture:
    """A patterned wall, two things that meet, and a dimmed lamp: each takes kernels of its own."""
    bgr = np.full((96, 128, 3), 150, np.uint8)
    bgr[::8] = bgr[:, ::8] = 110
    if 20 <= number < 40:
        left = 4 * (number - 20)
        bgr[30:70, left : left + 20] = (30, 40, 200)
        bgr[34:74, 108 - left : 128 - left] = (200, 60, 20)
    return Picture.from_bgr(bgr if number < 42 else bgr - bgr // 3)
