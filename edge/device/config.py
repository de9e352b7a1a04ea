"""The daemon's settings. docs/config.md is made from the classes and docstrings here."""

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

from edge.settings.camera import CameraSettings
from edge.settings.site import Site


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
    late_seconds: Annotated[float, Meta(ge=0.1, le=86_400)] = 10.0
    """A message that has waited longer than this for the broker is marked `late`."""
    home_assistant: bool = True
    """Announce the camera to Home Assistant."""
    discovery_prefix: Annotated[str, Meta(min_length=1, max_length=200)] = "homeassistant"
    """Where Home Assistant listens for announcements."""


class Config(Site, frozen=True, kw_only=True):
    camera: CameraSettings
    bundle: Path | None = None
    """The file that `edge train` made. Without one, only motion is reported."""
    state_dir: Path = Path("state")
    """Holds the event log and all else that the daemon writes. Each camera needs its own."""
    threads: Annotated[int, Meta(ge=1, le=64)] | None = None
    """The most cores to slice a frame over. All of them, up to four, if left out."""
    health_seconds: Annotated[float, Meta(ge=0.1, le=86_400)] = 60.0
    """How often the daemon publishes its frame rate, memory and backlog."""
    log: LogSettings = LogSettings()
    mqtt: MqttSettings | None = None

    @property
    def site(self) -> Site:
        return Site(**{name: getattr(self, name) for name in Site.__struct_fields__})
