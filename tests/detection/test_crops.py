import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from edge.detection.cells import MARGIN
from edge.detection.crops import Pyramid
from edge.geometry import Box
from tests.scenery import texture

IMAGE = np.ascontiguousarray(texture((322, 242), 120, 30, seed=1, grain=24)[..., 0])
PLACES, SIDES = st.floats(-400, 400), st.floats(1, 250)


@given(PLACES, PLACES, SIDES, SIDES)
def test_a_crop_is_the_window_wherever_it_lies(x, y, w, h):
    first = 0.5 - MARGIN
    to_image = np.array(
        [[w / 48, 0, x + first * w / 48 - 0.5], [0, h / 48, y + first * h / 48 - 0.5]]
    )
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    expected = cv2.warpAffine(
        IMAGE, to_image, (54, 54), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
    crop = Pyramid(IMAGE, 0).crop(Box(x, y, w, h), 8)
    assert cv2.absdiff(crop, expected).mean() <= (1 if w * h < 2 * 48**2 else 3)
