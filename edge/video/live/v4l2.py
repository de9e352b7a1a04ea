"""USB and other Video4Linux cameras.

Through OpenCV, whose read has a timeout: FFmpeg's waits in the kernel for ever on a stalled camera.
"""

import os
import threading
import time

import av
import cv2
import numpy as np

from edge.settings.camera import CameraSettings
from edge.video.live import connection
from edge.video.live.connection import CameraError, Connection, Shot

USUAL_SIZE = (connection.USUAL_WIDTH, 480)


def connect(settings: CameraSettings, stop: threading.Event) -> Connection:
    _check_access(settings.source)
    camera = cv2.VideoCapture(settings.source, cv2.CAP_V4L2)
    try:
        if not camera.isOpened():
            raise CameraError("it is not a camera, or another program is using it")
        width, height = settings.size or USUAL_SIZE
        if width * height > USUAL_SIZE[0] * USUAL_SIZE[1]:
            # Larger frames do not fit through USB 2 uncompressed.
            camera.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        camera.set(cv2.CAP_PROP_FRAME_WIDTH, width)
        camera.set(cv2.CAP_PROP_FRAME_HEIGHT, height)
        camera.set(cv2.CAP_PROP_FPS, settings.rate or connection.USUAL_RATE)
        started, deadline = False, time.monotonic() + connection.FIRST_FRAME_SECONDS
        while not stop.is_set():
            read, bgr = camera.read()
            if read:
                started = True
                yield Shot(_planar(bgr), camera.get(cv2.CAP_PROP_POS_MSEC) / 1000)
                deadline = time.monotonic() + connection.STALL_SECONDS
                continue
            # One failure may be a damaged JPEG.
            _check_access(settings.source)
            if time.monotonic() > deadline:
                raise connection.silence(started)
            stop.wait(connection.POLL_SECONDS)
    finally:
        camera.release()


def _check_access(path: str) -> None:
    """OpenCV does not say why a device will not open."""
    try:
        os.close(os.open(path, os.O_RDWR | os.O_NONBLOCK))
    except FileNotFoundError:
        raise CameraError("no such camera; is it plugged in?") from None
    except PermissionError:
        raise CameraError("not allowed; add this user to the group video") from None
    except OSError as error:
        raise CameraError(f"cannot open it ({error.strerror})") from None


def _planar(bgr: np.ndarray) -> av.VideoFrame:
    even = bgr[: bgr.shape[0] // 2 * 2, : bgr.shape[1] // 2 * 2]
    packed = np.asarray(cv2.cvtColor(even, cv2.COLOR_BGR2YUV_I420), np.uint8)
    return av.VideoFrame.from_ndarray(packed, "yuv420p")
