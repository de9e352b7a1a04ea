"""The one way in for messages: each is stamped, logged and noted here, from any thread."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable

from edge.device import systemd
from edge.device.clock import FrameClock, utc
from edge.device.config import Config
from edge.device.outbox import Outbox
from edge.device.recovery import unfinished_motion
from edge.device.standing import Standing
from edge.device.vitals import Meter
from edge.messages import Health, Message, Vitals, encode

logger = logging.getLogger(__name__)

# A part that keeps failing in ever new words is not worth wearing out the card for.
MOST_REASONS = 20


class Journal:
    def __init__(self, config: Config, on_message: Callable[[Message], object] | None) -> None:
        self.camera = config.camera.name
        self.bundle: str | None = None
        self.dropped = 0
        self.clock, self.meter, self.standing = FrameClock(), Meter(), Standing()
        self.recent: deque[Message] = deque(maxlen=50)
        self.outbox = Outbox(config.state_dir, config.log, self.report, sending=bool(config.mqtt))
        self._on_message = on_message
        self._reasons: dict[str, set[str]] = {}
        self._lock = threading.RLock()

    def __enter__(self) -> "Journal":
        self.record(unfinished_motion(self.outbox.folder))
        self.outbox.thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.outbox.close()

    def stamp(self, messages: list[Message]) -> list[Message]:
        for message in messages:
            message.camera, message.bundle = self.camera, self.bundle
            self.clock.stamp(message)
        return messages

    def record(self, messages: list[Message]) -> None:
        if not messages:
            return
        with self._lock:
            self.outbox.add(messages)
            for message in messages:
                self.standing.note(message)
                self.recent.append(message)
                if isinstance(message, Health):
                    level = logging.INFO if message.ok else logging.WARNING
                    logger.log(level, "%s: %s", message.part, message.reason)
                    systemd.notify(STATUS=self.summarise().reason)
                if self._on_message:
                    self._on_message(message)
        self.wake_sender()

    def report(self, part: str, ok: bool, reason: str) -> None:
        """Say how a part is. Only news is recorded."""
        with self._lock:
            if ok:
                if self._reasons.pop(part, None):
                    self.announce(part, reason)
                return
            told = self._reasons.setdefault(part, set())
            if reason not in told and len(told) < MOST_REASONS:
                told.add(reason)
                self.record([self._health(part, False, reason)])

    def announce(self, part: str, reason: str) -> None:
        """Record good news, whether or not the part had failed."""
        with self._lock:
            self._reasons.pop(part, None)
            self.record([self._health(part, True, reason)])

    def summarise(self) -> Health:
        """The health of the whole, which is published but not logged."""
        with self._lock:
            faults = [f"{part}: {why}" for part, why in self.standing.faults.items()]
            summary = self._health("daemon", not faults, "; ".join(faults) or "running")
            self.standing.summary = encode(summary)
        self.wake_sender()
        return summary

    def vitals(self) -> Vitals:
        outbox = self.outbox
        backlog = outbox.end - outbox.sent if outbox.sending else 0
        return self.meter.read(self.dropped, backlog, outbox.unwritten)

    def wake_sender(self) -> None:
        if wake := self.outbox.on_release:
            wake()

    def _health(self, part: str, ok: bool, reason: str) -> Health:
        return Health(
            frame=self.clock.frame,
            seconds=self.clock.seconds,
            camera=self.camera,
            time=utc(time.time()),
            bundle=self.bundle,
            part=part,
            ok=ok,
            reason=reason,
            vitals=self.vitals(),
        )
