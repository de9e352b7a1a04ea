"""The thread that keeps a session with the broker open."""

import threading
import time
from collections import deque

from edge.device.config import Config, MqttSettings
from edge.device.hooks import Report
from edge.device.mqtt.claim import Claim, NameTakenError
from edge.device.mqtt.link import Link, LinkError, credentials
from edge.device.mqtt.session import Session, TopicRefusedError
from edge.device.mqtt.topics import Topics
from edge.device.outbox import Outbox
from edge.device.standing import Standing

RETRY_SECONDS = (0.25, 0.5, 1.0, 2.0)
NAME_RETRY_SECONDS = 30.0
# How long a stop waits for the backlog. What is left goes out after the next start.
PARTING_SECONDS = 5.0


class Publisher:
    def __init__(
        self,
        config: Config,
        settings: MqttSettings,
        outbox: Outbox,
        standing: Standing,
        report: Report,
    ) -> None:
        credentials(settings)  # A missing file is a fault of the config, so say so at once.
        self._config, self._settings = config, settings
        self._outbox, self._standing, self._report = outbox, standing, report
        self._claim = Claim()
        self._refused: set[str] = set()
        self._snapshots: deque[bytes] = deque(maxlen=1)
        self._link: Link | None = None
        self._failures = 0
        self._closing = threading.Event()
        self._deadline = float("inf")
        self.thread = threading.Thread(target=self._work, name="mqtt", daemon=True)

    def wake(self) -> None:
        if link := self._link:
            link.wake()

    def publish_snapshot(self, jpeg: bytes) -> None:
        self._snapshots.append(jpeg)
        self.wake()

    def close(self) -> None:
        self._deadline = time.monotonic() + PARTING_SECONDS
        self._closing.set()
        self.wake()
        self.thread.join(PARTING_SECONDS + 2)

    def _work(self) -> None:
        while True:
            last_try = self._closing.is_set()
            try:
                self._connect()
                return
            except TopicRefusedError as error:
                self._refused.add(error.topic)
                self._report("access", False, f"{error}, then reload")
            except LinkError as error:
                if time.monotonic() > self._deadline:
                    return
                self._report("mqtt", False, str(error))
                pause = RETRY_SECONDS[min(self._failures, len(RETRY_SECONDS) - 1)]
                self._failures += 1
                if last_try:
                    return
                self._closing.wait(
                    NAME_RETRY_SECONDS if isinstance(error, NameTakenError) else pause
                )

    def _connect(self) -> None:
        will = Topics(self._settings.prefix, self._config.camera.name).availability
        link = Link(self._settings, f"edge-{self._claim.token}", will)
        try:
            if time.monotonic() < self._deadline:
                self._link = link
                parts = self._config, self._settings, self._outbox, self._standing
                self._serve(Session(link, *parts, self._claim, self._refused))
        except NameTakenError:
            link.close()  # The will would speak for the other daemon.
            raise
        except OSError as error:
            raise LinkError(f"{self._outbox.folder}: cannot be read ({error.strerror})") from error
        finally:
            self._link = None
            link.abandon()

    def _serve(self, session: Session) -> None:
        session.open()
        sent_before = self._outbox.sent
        while time.monotonic() < self._deadline:
            closing = self._closing.is_set()
            session.send()
            # A broker that lets us in and then refuses the messages has not recovered.
            if session.settled or self._outbox.sent > sent_before:
                self._failures = 0
                self._report("mqtt", True, f"connected to {self._settings.shown}")
            if session.settled and self._snapshots:
                session.send_snapshot(self._snapshots.popleft())
            if closing and session.settled and self._outbox.released == self._outbox.end:
                break
            session.listen(1.0)
        else:
            return
        session.leave()
        while not session.settled and time.monotonic() < self._deadline:
            session.listen(0.1)
        if self._link:
            self._link.close()
