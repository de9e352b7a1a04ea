"""Drawing a mask over a picture."""

import cv2
import numpy as np

from edge.frames import Image

GREEN = (80, 220, 100)
OPACITY = 0.35
_TINT = np.array([*GREEN, 0]) * OPACITY


def draw_mask(image: Image, mask: Image) -> None:
    """Tint and outline the objects in a BGR image. The mask may be of any size."""
    fitted = cv2.resize(mask, image.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    tinted = cv2.add(cv2.convertScaleAbs(image, alpha=1 - OPACITY), _TINT)
    cv2.copyTo(tinted, fitted, image)
    outlines, _ = cv2.findContours(fitted, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    cv2.drawContours(image, outlines, -1, GREEN)
