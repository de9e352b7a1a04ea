"""A picture as bytes to send."""

import cv2

from edge.frames import Image

QUALITY = 85


def jpeg(image: Image) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1].tobytes()
