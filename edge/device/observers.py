"""The optional parts that watch the frame loop."""

from typing import TYPE_CHECKING

from edge.device.hooks import Observer

if TYPE_CHECKING:
    from edge.device.daemon import Daemon


def open_observers(daemon: "Daemon") -> list[Observer]:
    return []
