"""Raspberry Pi camera modules, through picamera2."""

import threading
import time
from concurrent import futures
from contextlib import closing
from typing import Any

import av
import numpy as np

from edge.frames import Image
from edge.settings.camera import CameraSettings
from edge.video.live import connection
from edge.video.live.connection import CameraError, Connection, Shot

# In the dark the camera may slow to this rate, for a longer exposure.
NIGHT_RATE = 15.0
BUFFERS = 4


def connect(settings: CameraSettings, stop: threading.Event) -> Connection:
    try:
        from picamera2 import Picamera2
    except (ImportError, ValueError) as error:  # ValueError: built against another numpy.
        raise CameraError(f"picamera2 does not load ({error}); run scripts/install") from None
    try:
        if settings.number >= len(Picamera2.global_camera_info()):
            raise CameraError("no such camera; power off and check its ribbon cable")
        with closing(Picamera2(settings.number)) as camera:
            camera.configure(_configuration(camera, settings))
            camera.start()
            try:
                yield from _shots(camera, stop)
            finally:
                # Closing queues behind a capture that still waits, and so would never end.
                camera.cancel_all_and_flush()
    except (RuntimeError, OSError) as error:
        raise CameraError(f"is another program using it? picamera2 says: {error}") from None


def _configuration(camera: Any, settings: CameraSettings) -> dict[str, Any]:
    """The smallest sensor mode that sees the whole view, scaled down by the ISP.

    Left to itself, libcamera meets a small size with a mode that crops.
    """
    modes = [mode for mode in camera.sensor_modes if "crop_limits" in mode]
    if not modes:
        raise CameraError("this is a USB camera; name it as /dev/video0")
    widest = max(_area(mode["crop_limits"]) for mode in modes)
    # Binned modes give up a few rows at the edges.
    whole = [mode for mode in modes if _area(mode["crop_limits"]) > 0.98 * widest]
    width = settings.size[0] if settings.size else connection.USUAL_WIDTH
    mode = min(whole, key=lambda mode: (mode["size"][0] < width, _area(mode["size"]), -mode["fps"]))
    height = 2 * round(width * mode["size"][1] / mode["size"][0] / 2)
    rate = min(settings.rate or connection.USUAL_RATE, mode["fps"])
    return dict(
        camera.create_video_configuration(
            main={"format": "YUV420", "size": settings.size or (width, height)},
            sensor={"output_size": mode["size"], "bit_depth": mode["bit_depth"]},
            controls={"FrameDurationLimits": (int(1e6 / rate), int(1e6 / min(rate, NIGHT_RATE)))},
            buffer_count=BUFFERS,
        )
    )


def _area(rectangle: tuple[int, ...]) -> int:
    return rectangle[-2] * rectangle[-1]


def _shots(camera: Any, stop: threading.Event) -> Connection:
    width, height = camera.camera_configuration()["main"]["size"]
    started = False
    while True:
        job = camera.capture_arrays(["main"], wait=False)
        deadline = time.monotonic() + connection.patience(started)
        while True:
            try:
                (padded,), metadata = camera.wait(job, timeout=connection.POLL_SECONDS)
                break
            except futures.TimeoutError:
                if stop.is_set() or time.monotonic() > deadline:
                    raise connection.silence(started) from None
        started = True
        yield Shot(_unpadded(padded, width, height), metadata["SensorTimestamp"] / 1e9)


def _unpadded(padded: Image, width: int, height: int) -> av.VideoFrame:
    """Rows of luma are padded to the stride, and rows of chroma to half of it."""
    luma = padded[:height, :width]
    chroma = padded[height:].reshape(height, -1)[:, : width // 2]
    packed = np.concatenate([luma.ravel(), chroma.ravel()]).reshape(-1, width)
    return av.VideoFrame.from_ndarray(packed, "yuv420p")
