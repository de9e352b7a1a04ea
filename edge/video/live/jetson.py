"""Jetson CSI cameras, through a GStreamer child process: OpenCV's wheel has no GStreamer."""

import os
import select
import signal
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from io import FileIO

import av
import numpy as np

from edge.frames import Image
from edge.settings.camera import CameraSettings
from edge.video.live import connection
from edge.video.live.connection import CameraError, Connection, Shot

USUAL_SIZE = (connection.USUAL_WIDTH, 360)


def connect(settings: CameraSettings, stop: threading.Event) -> Connection:
    width, height = settings.size or USUAL_SIZE
    width -= width % 8  # GStreamer pads the rows of any other width.
    # Argus chatters on standard output, so the frames get a pipe of their own.
    ours, theirs = os.pipe()
    with FileIO(ours) as pipe, tempfile.TemporaryFile() as complaints:
        try:
            child = subprocess.Popen(
                _command(settings, width, height, theirs),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=complaints,
                pass_fds=[theirs],
            )
        except OSError as error:
            raise CameraError(f"cannot run gst-launch-1.0 ({error.strerror})") from None
        finally:
            os.close(theirs)
        try:
            packed, started = np.empty((height * 3 // 2, width), np.uint8), False
            while _fill(packed, pipe, started, stop):
                started = True
                yield Shot(av.VideoFrame.from_ndarray(packed.copy(), "yuv420p"), None)
        finally:
            pipe.close()
            _end(child)
        complaints.seek(0)
        said = complaints.read(300).decode(errors="replace").strip().partition("\n")[0]
        raise CameraError(f"GStreamer stopped: {said or 'it gave no reason'}")


def _command(settings: CameraSettings, width: int, height: int, pipe: int) -> list[str]:
    rate = round(settings.rate or connection.USUAL_RATE)
    elements = (
        f"nvarguscamerasrc sensor-id={settings.number}",
        f"video/x-raw(memory:NVMM),framerate={rate}/1",
        "nvvidconv",
        f"video/x-raw,format=I420,width={width},height={height}",
        f"fdsink fd={pipe} sync=false",
    )
    return ["gst-launch-1.0", "--quiet", *" ! ".join(elements).split()]


def _fill(packed: Image, pipe: FileIO, started: bool, stop: threading.Event) -> bool:
    """Read one whole frame. False when the pipe has closed."""
    missing, deadline = packed.data.cast("B"), time.monotonic() + connection.patience(started)
    while missing:
        if select.select([pipe], [], [], connection.POLL_SECONDS)[0]:
            if not (count := pipe.readinto(missing)):
                return False
            missing = missing[count:]
        elif stop.is_set() or time.monotonic() > deadline:
            raise connection.silence(started)
    return True


def _end(child: subprocess.Popen[bytes]) -> None:
    # An interrupt lets it give the sensor back; after a kill Argus may hold on to it.
    child.send_signal(signal.SIGINT)
    with suppress(subprocess.TimeoutExpired):
        child.wait(1.5)
    child.kill()
    child.wait()
