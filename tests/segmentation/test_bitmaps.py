"""Work on bitmaps and windows, against OpenCV's on bytes."""

import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from edge import Segmenter
from edge.geometry import Size
from edge.segmentation import bitmaps
from edge.segmentation.mixture import Mixture
from edge.segmentation.outlines import Tables, measure
from edge.segmentation.runs import AREA, PART, SET
from edge.segmentation.sight import Sight
from edge.settings.segmenter import PAPER


@st.composite
def masks(draw):
    shape, density = (draw(st.integers(1, 100)), draw(st.integers(1, 100))), draw(st.floats(0, 1))
    return (np.random.default_rng(draw(st.integers(0, 99))).random(shape) < density**3).astype("u1")


def packed(mask):
    bitmap = bitmaps.blank(Size(*mask.shape[::-1]))
    rows = np.packbits(mask, axis=1, bitorder="little")
    bitmap.view(np.uint8)[:, : rows.shape[1]] = rows
    return bitmap


@given(masks())
def test_closing_is_opencvs(mask):
    bitmap, width = packed(mask), mask.shape[1]
    bitmaps.close(bitmap, bitmaps.scratch_for(bitmap), width)
    closed = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((7, 7)))
    assert np.array_equal(bitmaps.to_mask(bitmap, width), closed)


@given(masks())
def test_blobs_are_opencvs(mask):
    size = Size(*mask.shape[::-1])
    tables = Tables.blank(size)
    total = measure(
        packed(mask), Mixture.blank(size, 3).gaussians, Sight.blank(size), tables, size[0]
    )
    runs = tables.runs[:total]
    areas = runs[(runs[:, PART] == np.arange(total)) & (runs[:, SET] == 1), AREA]
    stats = cv2.connectedComponentsWithStats(mask, connectivity=4)[2]
    assert sorted(areas) == sorted(stats[1:, cv2.CC_STAT_AREA])


@given(masks(), st.sampled_from([1, 3, 5]), st.floats(0, 1))
def test_window_sums_are_opencvs(mask, window, share):
    threshold = int(share * 181 * window**2)
    segmenter = Segmenter(replace(PAPER, window=window, window_threshold=threshold))
    segmenter.apply(np.zeros_like(mask))
    sums = cv2.boxFilter(
        mask * 181.0, -1, (window,) * 2, None, (-1, -1), False, cv2.BORDER_CONSTANT
    )
    assert np.array_equal(segmenter.apply(mask * 255) > 0, sums > threshold)


def test_boxes_are_clipped_to_the_picture():
    size = Size(70, 20)
    bitmap, wanted = bitmaps.blank(size), np.zeros((20, 70), np.uint8)
    bitmaps.draw_boxes(bitmap, [(-9, -9, 12, 12), (60.5, 15, 99, 99), (-50, 5, 9, 9)], size)
    wanted[:4, :4] = wanted[15:, 60:] = 1
    assert np.array_equal(bitmap, packed(wanted))
