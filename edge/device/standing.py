"""How things stand now, as opposed to what has happened."""

from collections.abc import Iterable

from edge.messages import Health, Message, Motion, State


class Standing:
    """Other threads read it, so its lists and dicts are replaced and never changed."""

    def __init__(self) -> None:
        self.labels: list[str] = []
        self.regions: dict[str, str] = {}
        self.faults: dict[str, str] = {}
        """Why each part that does not work does not."""
        self.moving = False
        self.started = False
        """Whether a first frame has come."""
        self.summary = b""
        """The latest health message about the whole daemon."""

    @property
    def seeing(self) -> bool:
        return self.started and "camera" not in self.faults

    def expect(self, labels: list[str], regions: Iterable[str]) -> None:
        """A new detector starts with no knowledge of the regions."""
        self.labels, self.regions = labels, dict.fromkeys(regions, "unknown")

    def note(self, message: Message) -> None:
        if isinstance(message, Motion):
            self.moving = message.phase == "start"
        elif isinstance(message, State):
            self.regions = self.regions | {message.track: message.state}
        elif isinstance(message, Health):
            others = {part: why for part, why in self.faults.items() if part != message.part}
            self.faults = others if message.ok else others | {message.part: message.reason}
