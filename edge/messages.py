"""What edge reports: the same objects in Python, `edge detect`, the event log and MQTT."""

import uuid
from typing import Literal

import msgspec


class Message(msgspec.Struct, kw_only=True, omit_defaults=True, tag_field="type"):
    id: str = msgspec.field(default_factory=lambda: uuid.uuid4().hex)
    frame: int
    """The frame at which the message was decided."""
    seconds: float
    """That frame's timestamp."""
    video: str | None = None
    camera: str | None = None
    time: str | None = None
    """UTC, in ISO 8601."""
    bundle: str | None = None
    late: bool = False


class Span(Message, kw_only=True):
    """A message about a stretch of time. Both ends belong to it."""

    start_frame: int
    end_frame: int
    start_seconds: float
    end_seconds: float
    start_time: str | None = None
    end_time: str | None = None
    zones: list[str]
    snapshot: str | None = None
    """Where its picture is being saved, from the daemon's `state_dir`."""
    clip: str | None = None
    """Likewise its video, which is finished a few seconds later."""


class Event(Span, kw_only=True, tag="event"):
    label: str
    score: float
    track: str
    boxes: list[tuple[int, int, int, int, int]]
    """Frame, x, y, w, h."""


class Motion(Span, kw_only=True, tag="motion"):
    """Sent when motion starts, and again when it ends with its whole extent."""

    phase: Literal["start", "end"]
    box: tuple[int, int, int, int]
    interrupted: bool = False
    """The daemon died during this motion, so the end is only the last that was known of it."""


class State(Message, kw_only=True, tag="state"):
    track: str
    state: str
    """The label that leads to where the region now stands, or `unknown`."""


class Vitals(msgspec.Struct, kw_only=True):
    """How a daemon is doing. Rates and times are averages over the last few seconds."""

    uptime_seconds: int
    frames: int
    """Analysed since the start."""
    frame_rate: float
    dropped: int
    """Frames that came too fast to be analysed, since the start."""
    stage_ms: dict[str, float]
    resident_mb: float
    private_mb: float
    open_files: int
    temperature: float | None
    """Of the processor, in °C."""
    backlog: int
    """Messages that the broker has yet to get."""
    unwritten: int
    """Messages that the log has yet to get."""


class Health(Message, kw_only=True, tag="health"):
    part: str
    """What the report is about, such as `view`."""
    ok: bool
    reason: str
    vitals: Vitals | None = None


AnyMessage = Event | Motion | State | Health


def encode(message: Message) -> bytes:
    return msgspec.json.encode(message)
