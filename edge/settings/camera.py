"""Where a camera's frames come from. This belongs to a config, not to a bundle."""

import re
from typing import Annotated, Literal
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta

Kind = Literal["picamera", "csi", "v4l2", "rtsp", "http", "file"]
Side = Annotated[int, Meta(ge=16, le=4096, multiple_of=2)]

_SCHEMES: dict[str, Kind] = {
    "picamera": "picamera",
    "csi": "csi",
    "rtsp": "rtsp",
    "rtsps": "rtsp",
    "http": "http",
    "https": "http",
}


class CameraSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    name: Annotated[str, Meta(min_length=1, max_length=64)]
    """Names the camera in messages, topics and Home Assistant. Each camera needs its own."""
    source: Annotated[str, Meta(min_length=1, max_length=2000)]
    """`picamera`, `/dev/video0`, `csi://0`, an `rtsp://` or `http://` address, or a video file."""
    size: tuple[Side, Side] | None = None
    """Width and height to ask of a Pi, USB or CSI camera. By default it is 640 wide."""
    rate: Annotated[float, Meta(ge=1, le=120)] | None = None
    """Frames a second to ask of a Pi, USB or CSI camera. By default 30."""
    rotate: Literal[0, 90, 180, 270] = 0
    """Degrees clockwise that set the picture upright."""
    speed: Annotated[float, Meta(ge=0)] = 1.0
    """How many times faster than life a video file plays. 0 is as fast as it can be analysed."""

    def __post_init__(self) -> None:
        scheme, is_address, rest = self.source.partition("://")
        if not is_address:
            if re.match(r"(rtsp|http)s?:", self.source, re.IGNORECASE):
                raise ValueError("source: an address needs two slashes, as in rtsp://host/stream")
        elif scheme.lower() not in _SCHEMES:
            raise ValueError(f"source: an address must start with {'://, '.join(_SCHEMES)}://")
        elif self.kind in ("rtsp", "http"):
            _check_address(rest)
        elif not re.fullmatch("[0-9]{1,2}", rest):
            raise ValueError(f"source: give the camera's number, as in {self.kind}://0")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.shown!r})"

    @property
    def kind(self) -> Kind:
        scheme, is_address, _ = self.source.partition("://")
        if is_address or scheme.lower() == "picamera":
            return _SCHEMES[scheme.lower()]
        on_device = self.source.startswith("/dev/") and not self.source.startswith("/dev/shm/")
        return "v4l2" if on_device else "file"

    @property
    def is_file(self) -> bool:
        return self.kind == "file"

    @property
    def number(self) -> int:
        """Which of a board's cameras is meant."""
        return int(self.source.partition("://")[2] or 0)

    @property
    def shown(self) -> str:
        """The source without secrets, which cameras also take in the path and the query."""
        if self.kind not in ("rtsp", "http"):
            return self.source
        address = urlsplit(self.source)
        return f"{address.scheme}://{address.netloc.rpartition('@')[2]}"


def _check_address(rest: str) -> None:
    """No message may quote the address: what looks like its host may be half a password."""
    if re.search(r"[@/?#\[\]\s]", rest.rpartition("@")[0]):
        raise ValueError(
            "source: in a user name or password, write @ as %40, # as %23, / as %2F, ? as %3F, "
            "[ as %5B, ] as %5D, % as %25 and a space as %20"
        )
    try:
        address = urlsplit(f"//{rest}")
        whole = address.hostname and address.port != 0
    except ValueError:
        whole = False
    if not whole:
        raise ValueError(
            "source: the address needs a host, and any port must be a number; "
            "a # in a password is written %23"
        )
