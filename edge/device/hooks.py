"""What the frame loop asks of the parts around it."""

from collections.abc import Callable
from typing import Protocol

from edge.frames import Frame
from edge.messages import Message
from edge.video.capture import Capture

Report = Callable[[str, bool, str], None]
"""Says, from any thread, whether a part works and why. Only changes become messages."""


class Observer(Protocol):
    def see(self, capture: Capture | None, frame: Frame | None, messages: list[Message]) -> None:
        """Called in the frame loop for each capture, so it must not wait.

        `frame` is None for a capture that was not analysed, and both are None for what a flush
        gives. `messages` are stamped but not yet logged, so fields may still be filled in.
        """

    def close(self) -> None: ...
