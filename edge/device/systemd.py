"""Telling systemd how the service is, by the protocol of sd_notify(3)."""

import os
import socket
import time
from contextlib import suppress


def notify(**fields: object) -> None:
    """Does nothing outside a service."""
    address = os.environ.get("NOTIFY_SOCKET")
    if not address:
        return
    text = "\n".join(f"{name}={' '.join(str(value).split())}" for name, value in fields.items())
    with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
        channel.setblocking(False)
        channel.sendto(text.encode(), "\0" + address[1:] if address[0] == "@" else address)


class Watchdog:
    def __init__(self) -> None:
        self._period = int(os.environ.get("WATCHDOG_USEC", 0)) / 1e6 / 4
        self._due = 0.0

    def feed(self) -> None:
        if self._period and (now := time.monotonic()) >= self._due:
            self._due = now + self._period
            notify(WATCHDOG=1)
