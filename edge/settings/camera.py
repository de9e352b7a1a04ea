"""Where a daemon's frames come from."""

from typing import Annotated

import msgspec
from msgspec import Meta


class CameraSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    name: Annotated[str, Meta(min_length=1, max_length=64)]
    """Names the camera in messages, topics and Home Assistant. Each camera needs its own."""
    source: Annotated[str, Meta(min_length=1)]
    """`picamera`, `/dev/video0`, `rtsp://…`, `http://…`, `csi://0`, or a video file."""
    speed: Annotated[float, Meta(ge=0)] = 1.0
    """How many times faster than life a video file plays. 0 is as fast as it can be analysed."""

    @property
    def is_file(self) -> bool:
        source = self.source
        return not ("://" in source or source.startswith("/dev/") or source == "picamera")
