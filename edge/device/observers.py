"""The optional parts that watch the frame loop."""

from typing import TYPE_CHECKING

from edge.device.hooks import Observer
from edge.device.recording.service import RecordingService

if TYPE_CHECKING:
    from edge.device.daemon import Daemon


def open_observers(daemon: "Daemon") -> list[Observer]:
    config, observers = daemon.config, list[Observer]()
    # First the one that can fail, while there is nothing to close.
    if config.status:
        from edge.device.status.page import StatusPage

        observers.append(StatusPage(daemon, config.status))
    if config.evidence.snapshots or config.evidence.clips or config.evidence.publish_snapshots:
        from edge.device.evidence.keeper import Keeper

        observers.append(Keeper(daemon))
    return [*observers, RecordingService(daemon)]
