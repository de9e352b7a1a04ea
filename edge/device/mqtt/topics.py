"""Where a camera's messages go."""

from edge.device.names import escaped


class Topics:
    def __init__(self, prefix: str, camera: str) -> None:
        self.root = root = f"{prefix}/{escaped(camera)}"
        self.events = f"{root}/events"
        self.availability = f"{root}/availability"
        self.camera = f"{root}/camera"
        self.motion = f"{root}/motion"
        self.health = f"{root}/health"
        self.snapshot = f"{root}/snapshot"
        self.claim = f"{root}/claim"
        self.regions = f"{root}/regions/"

    def region(self, name: str) -> str:
        return self.regions + escaped(name)
