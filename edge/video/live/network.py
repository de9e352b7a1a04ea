"""RTSP and HTTP MJPEG cameras, through FFmpeg."""

import errno
import math
import os
import ssl
import threading
import time
from urllib.parse import urlsplit

import av
from av.container import InputContainer

from edge.settings.camera import CameraSettings
from edge.video.file import ANY_TAGS, MOST_PIXELS
from edge.video.live import connection
from edge.video.live.connection import CameraError, Connection, Shot

MOST_BEHIND_SECONDS = 3.0
_OPTIONS = {
    # Over UDP, Wi-Fi loses packets, and the smears that follow look like motion.
    "rtsp_transport": "tcp",
    "allowed_media_types": "video",
    # Whatever a camera answers, it cannot have a file of this device read.
    "protocol_whitelist": "tcp,tls,rtp,http,https",
    # One frame says enough; the default holds back seconds of video to guess its rate.
    "fpsprobesize": "0",
    "probesize": "32",
    "max_pixels": str(MOST_PIXELS),
}


def connect(settings: CameraSettings, stop: threading.Event) -> Connection:
    scheme, rest = urlsplit(settings.source).scheme, settings.source.partition("://")[2]
    started, heard = False, time.monotonic()
    try:
        with av.open(
            f"{scheme}://{rest}",
            format="rtsp" if settings.kind == "rtsp" else "mpjpeg",
            options=_OPTIONS | _trust(scheme),
            timeout=(connection.FIRST_FRAME_SECONDS, connection.STALL_SECONDS),
            **ANY_TAGS,
        ) as container:
            # MJPEG has no timestamps: FFmpeg makes them up, at 25 a second.
            for shot in _decode(container, stamped=settings.kind == "rtsp"):
                started, heard = True, time.monotonic()
                yield shot
    except av.FFmpegError as error:
        # FFmpeg reports a timeout under several names.
        silent = time.monotonic() - heard >= connection.patience(started)
        # Its own text quotes the address, password and all.
        fault = connection.silence(started) if silent else _explain(error, started, scheme)
        raise fault from None


def _trust(scheme: str) -> dict[str, str]:
    """FFmpeg's wheel does not know where this system keeps the certificates it trusts."""
    if not scheme.endswith("s"):
        return {}
    return {"tls_verify": "1", "ca_file": ssl.get_default_verify_paths().cafile or os.devnull}


def _decode(container: InputContainer, stamped: bool) -> Connection:
    if not container.streams.video:
        raise CameraError("the stream holds no video")
    stream = container.streams.video[0]
    if stream.codec_context is None:
        raise CameraError("its codec is unknown; set the camera to H.264, H.265 or MJPEG")
    # Threads that each take a frame would hold as many back.
    stream.codec_context.thread_type = "SLICE"
    stream.codec_context.options = {"max_pixels": str(MOST_PIXELS)}
    backlog = Backlog()
    for packet in container.demux(stream):
        if stamped and packet.pts is not None:
            stamp = float(packet.pts * packet.time_base)
            if packet.is_keyframe:
                backlog.measure(stamp, time.monotonic())
            elif backlog.skipping:
                yield Shot(None, stamp)
                continue
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            continue  # A damaged frame is no reason to hang up.
        for pixels in frames:
            assert isinstance(pixels, av.VideoFrame)
            yield Shot(pixels, pixels.time if stamped else None)


class Backlog:
    """Bounds the delay when decoding itself is too slow, by decoding only key frames a while."""

    def __init__(self) -> None:
        self.skipping = False
        self._least_lag = self._lag = math.inf

    def measure(self, stamp: float, now: float) -> None:
        lag = now - stamp
        # When skipping gains nothing, no video is waiting: the camera's clock is slow, or jumped.
        if lag < self._least_lag or (self.skipping and lag >= self._lag):
            self._least_lag = lag
        self.skipping, self._lag = lag - self._least_lag > MOST_BEHIND_SECONDS, lag


def _explain(error: av.FFmpegError, started: bool, scheme: str) -> CameraError:
    if isinstance(error, av.InvalidDataError) and not started:
        return CameraError("what answers there is not an RTSP or MJPEG stream")
    if isinstance(error, av.HTTPUnauthorizedError | av.HTTPForbiddenError):
        return CameraError("the camera refused the user name or password")
    if isinstance(error, av.HTTPNotFoundError):
        return CameraError("the camera has no stream at that path")
    if isinstance(error, ConnectionRefusedError):
        return CameraError("nothing listens at that address and port")
    if error.errno == errno.EIO and scheme.endswith("s") and not started:
        return CameraError("TLS failed; does this device trust the camera's certificate?")
    doing = "the stream broke" if started else "cannot open the stream"
    return CameraError(f"{doing} ({error.strerror})")
