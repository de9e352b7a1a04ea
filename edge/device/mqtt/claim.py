"""Deciding which of two daemons keeps a camera name that both were given.

Each publishes a claim when it connects. The stronger answers the weaker, which then leaves.
"""

import socket
import uuid

import msgspec

from edge.device.mqtt.link import LinkError


class Claim(msgspec.Struct, order=True):
    established: bool = False
    """It has already published under the name."""
    token: str = msgspec.field(default_factory=lambda: uuid.uuid4().hex[:16])
    host: str = msgspec.field(default_factory=socket.gethostname)


class NameTakenError(LinkError):
    pass


def rival(own: Claim, payload: bytes, camera: str) -> bool:
    """Whether this is a weaker claim, which needs an answer. A stronger one raises."""
    try:
        other = msgspec.json.decode(payload, type=Claim)
    except (ValueError, RecursionError):
        return False
    if other.token != own.token and other > own:
        raise NameTakenError(
            f"a daemon on {other.host[:64]} already uses the camera name `{camera}` on this "
            "broker; change camera.name or mqtt.prefix"
        )
    return other.token != own.token
