"""A mask's connected pieces."""

import heapq
from typing import NamedTuple

import cv2
import numpy as np

from edge.frames import Image
from edge.geometry import Box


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
    blobs = []
    for outline in heapq.nlargest(most, outlines, key=cv2.contourArea):
        box = Box(*cv2.boundingRect(outline))
        # The outline runs through the centres of the outer pixels, and so leaves out half of each.
        area = cv2.contourArea(outline) + box.w + box.h - 1
        if area >= min_area:
            blobs.append(Blob(box, area, outline))
    return blobs
