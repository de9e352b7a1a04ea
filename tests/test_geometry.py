import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.geometry import Box, enclose

corners, sides = st.integers(0, 20), st.integers(0, 20)
boxes = st.builds(Box, corners, corners, sides, sides)


def pixels(box):
    image = np.zeros((40, 40), bool)
    image[box.y : box.y + box.h, box.x : box.x + box.w] = True
    return image


@given(boxes, boxes)
def test_areas_are_counts_of_pixels(one, other):
    both, either = (pixels(one) & pixels(other)).sum(), (pixels(one) | pixels(other)).sum()
    assert (one.area, one.shared_area(other)) == (pixels(one).sum(), both)
    assert one.overlap(other) == pytest.approx(both / max(either, 1))


def test_enclosing_box_touches_the_outermost_edges():
    assert enclose(iter([Box(5, 1, 2, 2), Box(-1, 4, 3, 6), Box(0, 2, 1, 1)])) == (-1, 1, 8, 9)


def test_box_scales_along_each_axis_and_rounds_to_pixels():
    box = Box(10, 20, 5, 8).scaled(0.33, 2)
    assert box.centre == pytest.approx((4.125, 48))
    assert box.rounded() == (3, 40, 2, 16)
