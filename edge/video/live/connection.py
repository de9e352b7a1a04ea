"""What every kind of camera promises the feed."""

from collections.abc import Generator
from typing import NamedTuple

import av

from edge.errors import EdgeError

FIRST_FRAME_SECONDS = 45.0
"""A camera may take this long to warm up before it is opened again."""
STALL_SECONDS = 5.0
"""After its first frame, a camera that is silent for this long is opened again."""
POLL_SECONDS = 0.2
"""How often a waiting reader looks whether it should stop."""
USUAL_WIDTH = 640
USUAL_RATE = 30.0


class Shot(NamedTuple):
    pixels: av.VideoFrame | None
    """None for a frame that was passed over to catch up."""
    stamp: float | None
    """Seconds by the camera's own clock, if it has one."""


Connection = Generator[Shot, None, None]
"""Opens the camera when first asked, and lets go of it when closed. Faults are `CameraError`."""


class CameraError(EdgeError):
    """Why a camera gives no frames. The text holds no secret."""


def silence(started: bool) -> CameraError:
    waiting = "waiting for the first frame; the camera is starting, or does not answer"
    return CameraError("frames stopped coming" if started else waiting)


def patience(started: bool) -> float:
    return STALL_SECONDS if started else FIRST_FRAME_SECONDS
