"""The daemon's settings. docs/config.md is made from the classes and docstrings here."""

import re
from itertools import pairwise
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta

from edge.geometry import Box
from edge.manifest import MOST_REGIONS
from edge.settings.camera import CameraSettings
from edge.settings.site import Polygon, Site


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """A part of the config file. A `Path` in it is taken from the file's folder."""


class LogSettings(Section, frozen=True, kw_only=True):
    keep_days: Annotated[int, Meta(ge=1, le=36_500)] = 365
    """Days of messages to keep. Those the broker has yet to get are kept longer."""
    max_megabytes: Annotated[float, Meta(ge=0.01, le=1e6)] = 200.0
    """The most the log may hold. Past it the oldest messages go, even if they are unsent."""


class MqttSettings(Section, frozen=True, kw_only=True):
    url: str
    """`mqtt://host:1883`, or `mqtts://host:8883` for TLS."""
    username: str | None = None
    """The account on the broker."""
    password_file: Path | None = None
    """A file that holds the account's password."""
    password_credential: str | None = None
    """The name of a systemd credential that holds the password, in place of `password_file`."""
    ca_file: Path | None = None
    """The authority that signed the broker's certificate, if the system does not know it."""
    cert_file: Path | None = None
    """This camera's certificate, for a broker that asks for one."""
    key_file: Path | None = None
    """That certificate's key, unless `cert_file` holds it too."""
    prefix: Annotated[str, Meta(min_length=1, max_length=200)] = "edge"
    """Topics start with this and the camera's name."""
    late_seconds: Annotated[float, Meta(ge=0.1, le=86_400)] = 5.0
    """A message that has waited longer than this for the broker is marked `late`."""
    home_assistant: bool = True
    """Announce the camera to Home Assistant."""
    discovery_prefix: Annotated[str, Meta(min_length=1, max_length=200)] = "homeassistant"
    """Where Home Assistant listens for announcements."""

    def __post_init__(self) -> None:
        try:
            address = urlsplit(self.url)
            whole = address.hostname and address.port != 0 and address.hostname.encode("idna")
        except ValueError:
            whole = False
        if not whole or address.scheme not in ("mqtt", "mqtts") or any(self._after_host):
            raise ValueError(
                "url: expected mqtt://host:1883 or mqtts://host:8883; in a password, write "
                "/ as %2F, # as %23 and ? as %3F, or use password_file"
            )
        passwords = [address.password, self.password_file, self.password_credential]
        if sum(map(bool, passwords)) > 1:
            raise ValueError("give only one of password_file, password_credential and the url's")
        if any(passwords) and not (self.username or address.username):
            raise ValueError("a password needs a username")
        if address.scheme == "mqtt" and (self.ca_file or self.cert_file or self.key_file):
            raise ValueError("certificates are used only with TLS: start the url with mqtts://")
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs cert_file")
        for name in ("prefix", "discovery_prefix"):
            prefix = getattr(self, name)
            if re.search(r"[+#]|^\$|/$", prefix) or not prefix.isprintable():
                raise ValueError(f"{name}: cannot hold + or #, start with $ or end with /")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.shown!r})"

    @property
    def shown(self) -> str:
        """The url without its account."""
        address = urlsplit(self.url)
        return f"{address.scheme}://{address.netloc.rpartition('@')[2]}"

    @property
    def _after_host(self) -> tuple[str, str, str]:
        address = urlsplit(self.url)
        return address.path.strip("/"), address.query, address.fragment


class EvidenceSettings(Section, frozen=True, kw_only=True):
    snapshots: bool = False
    """Save a picture of each event in `state_dir/evidence`."""
    clips: bool = False
    """Save a video of each event there. This encodes every frame, also while nothing happens."""
    publish_snapshots: bool = False
    """Send a picture of each event to the broker."""
    motion: bool = False
    """Do the same for motion, as is done anyway while no bundle runs."""
    lead_seconds: Annotated[float, Meta(ge=0, le=60)] = 8.0
    """How long before its event a clip starts. The trainer learns the background from this."""
    max_megabytes: Annotated[float, Meta(ge=1, le=1e6)] = 500.0
    """The most that snapshots and clips may take. Past it the oldest go."""


class StatusSettings(Section, frozen=True, kw_only=True):
    port: Annotated[int, Meta(ge=1, le=65_535)] = 8080
    """Each camera on a device needs its own."""
    host: str = "127.0.0.1"
    """The address to listen on. Any but loopback, such as `0.0.0.0`, needs a token."""
    token: Annotated[str, Meta(min_length=16, max_length=200)] | None = None
    """A secret of 16 characters or more. The page is then at `http://HOST:PORT/?token=TOKEN`."""

    def __post_init__(self) -> None:
        if not self.token and self.host not in ("127.0.0.1", "::1", "localhost"):
            raise ValueError(f"a page on {self.host} is open to the network, so it needs a token")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.host!r}, {self.port})"


class Config(Site, frozen=True, kw_only=True):
    camera: CameraSettings
    """Where frames come from."""
    bundle: Path | None = None
    """The file that `edge train` made. Without one, only motion is reported."""
    state_dir: Path = Path("state")
    """Holds the event log and all else that the daemon writes. Each camera needs its own."""
    threads: Annotated[int, Meta(ge=1, le=64)] | None = None
    """The most cores to slice a frame over. All of them, up to four, if left out."""
    health_seconds: Annotated[float, Meta(ge=0.1, le=86_400)] = 60.0
    """How often the daemon publishes its frame rate, memory and backlog."""
    log: LogSettings = LogSettings()
    """The event log, in `state_dir/events`."""
    mqtt: MqttSettings | None = None
    """The broker to send messages to. Without this section they are only logged."""
    evidence: EvidenceSettings = EvidenceSettings()
    """Pictures of events. None is saved or sent unless asked for here."""
    status: StatusSettings | None = None
    """A page that shows the live picture and scores. Without this section no port is opened."""

    def __post_init__(self) -> None:
        for number, polygon in enumerate(self.ignore, 1):
            _check_polygon(f"ignore: polygon {number}", polygon)
        for name, polygon in self.zones.items():
            _check_polygon(f"zones: `{name}`", polygon)
        _check_regions(self.regions or {})
        for label, score in self.min_scores.items():
            if not 0 <= score <= 1:
                raise ValueError(f"min_scores: `{label}` must be from 0 to 1")
        for label, zones in self.label_zones.items():
            if not zones or not self.zones.keys() >= set(zones):
                known = ", ".join(self.zones) or "none"
                raise ValueError(f"label_zones: `{label}` must list some of the zones ({known})")

    @property
    def site(self) -> Site:
        return Site(**{name: getattr(self, name) for name in Site.__struct_fields__})


def _check_polygon(place: str, corners: Polygon) -> None:
    if not all(0 <= value <= 1 for corner in corners for value in corner):
        raise ValueError(f"{place} leaves the frame; give fractions from 0 to 1, not pixels")
    spokes = [(x - corners[0][0], y - corners[0][1]) for x, y in corners]
    if all(abs(a * d - b * c) < 1e-9 for (a, b), (c, d) in pairwise(spokes)):
        raise ValueError(f"{place} encloses nothing; give three corners or more, not on one line")


def _check_regions(regions: dict[str, Box]) -> None:
    if len(regions) > MOST_REGIONS:
        raise ValueError(f"regions: more than {MOST_REGIONS}")
    for name, box in regions.items():
        if not (0 < box.w <= 2 and 0 < box.h <= 2 and box.shared_area(Box(0, 0, 1, 1))):
            cause = "is empty or outside the frame; give [x, y, w, h] in fractions, not pixels"
            raise ValueError(f"regions: `{name}` {cause}")
