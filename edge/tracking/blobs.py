"""A mask's connected pieces."""

import heapq
from typing import NamedTuple

import cv2
import numpy as np

from edge.frames import Image
from edge.geometry import Box
from edge.kernels import kernel


class Blob(NamedTuple):
    box: Box
    area: float
    outline: np.ndarray

    def silhouette(self) -> Image:
        """The blob alone, in an image of its box."""
        x, y, w, h = self.box.rounded()
        image = np.zeros((h, w), np.uint8)
        cv2.drawContours(image, [self.outline], 0, (255,), cv2.FILLED, offset=(-x, -y))
        return image


def find_blobs(mask: Image, min_area: float, most: int) -> list[Blob]:
    """The largest blobs, largest first."""
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    blobs = map(_blob, heapq.nlargest(most, outlines, key=cv2.contourArea))
    return [blob for blob in blobs if blob.area >= min_area]


def _blob(outline: np.ndarray) -> Blob:
    box = Box(*cv2.boundingRect(outline))
    # The outline runs through the centres of the outer pixels, and so leaves out half of each.
    return Blob(box, cv2.contourArea(outline) + box.w + box.h - 1, outline)


NOTCH = 0.12  # P
WAIST = 0.75  # P
TALL = 0.55  # P


def part_people(blob: Blob) -> list[Blob]:
    """The blob, or its two halves if it has the outline of two people side by side."""
    x, y, w, h = blob.box.rounded()
    if not (0.4 * h < w < 1.5 * h and blob.area > 0.25 * h * h):
        return [blob]
    silhouette = blob.silhouette()
    cut = _gap_between_heads(silhouette, np.zeros((4, w), np.int32))
    if not cut:
        return [blob]
    silhouette[:, cut] = 0
    outlines, _ = cv2.findContours(
        silhouette, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=(x, y)
    )
    return [_blob(outline) for outline in heapq.nlargest(2, outlines, key=cv2.contourArea)]


@kernel
def _gap_between_heads(silhouette: Image, scratch: np.ndarray) -> int:
    h, w = silhouette.shape
    filled, rise = scratch[0], scratch[1]
    for y in range(h):
        for x in range(w):
            if silhouette[y, x]:
                filled[x] += 1
                rise[x] = max(rise[x], h - y)
    cut, least = 0, 1.0
    for x in range(h // 6, w - h // 6):
        left = right = x
        for other in range(x):
            if filled[other] > filled[left]:
                left = other
        for other in range(x, w):
            if filled[other] > filled[right]:
                right = other
        body = min(filled[left], filled[right])
        waist = filled[x] / body
        if (
            body > TALL * h
            and right - left > 0.2 * h
            and min(rise[left], rise[right]) - rise[x] > NOTCH * h
            and waist < min(least, WAIST)
        ):
            cut, least = x, waist
    return cut
