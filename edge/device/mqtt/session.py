"""What is said over one link: the claim, the retained topics, and the log from the cursor on."""

import logging
import time
from collections import deque
from collections.abc import Iterator

import msgspec

from edge.device.config import Config, MqttSettings
from edge.device.log import Line
from edge.device.mqtt import home_assistant
from edge.device.mqtt.claim import Claim, rival
from edge.device.mqtt.link import Ack, Heard, Link, LinkError
from edge.device.mqtt.topics import Topics
from edge.device.outbox import Outbox
from edge.device.standing import Standing

logger = logging.getLogger(__name__)

# Messages sent and not yet acknowledged. Nothing else is queued, so this bounds the memory.
WINDOW = 10
ACK_SECONDS = 30.0
CLAIM_SECONDS = 1.5


class TopicRefusedError(LinkError):
    """The log can still be sent, over a new link: some brokers hang up after any refusal."""

    def __init__(self, topic: str, cause: str) -> None:
        super().__init__(cause)
        self.topic = topic


class Session:
    def __init__(
        self,
        link: Link,
        config: Config,
        settings: MqttSettings,
        outbox: Outbox,
        standing: Standing,
        claim: Claim,
        refused: set[str],
    ) -> None:
        self._link, self._config, self._settings = link, config, settings
        self._outbox, self._standing, self._claim = outbox, standing, claim
        self._topics = Topics(settings.prefix, config.camera.name)
        self._discovery = home_assistant.topic(settings.discovery_prefix, self._topics)
        self._birth = f"{settings.discovery_prefix}/status"
        self._on_broker: dict[str, bytes] = {}
        self._announced: tuple[list[str], list[str]] | None = None
        self._unacknowledged: dict[int, str] = {}
        self._in_flight: deque[tuple[int, int]] = deque()
        self._refused = refused
        self._lines: Iterator[Line] = iter(())
        self._read_to = outbox.sent
        self._answered = time.monotonic()
        self._claim_echoed = self._topics.claim in refused

    @property
    def settled(self) -> bool:
        """The broker has everything that can be sent."""
        return not self._unacknowledged and self._outbox.sent >= self._outbox.released

    def open(self) -> None:
        """Learn what the broker holds, and make sure that the name is free."""
        topics = self._topics
        watched = [topics.availability, topics.claim, topics.regions + "+"]
        if self._settings.home_assistant:
            watched += [self._birth, self._discovery]
        if not self._config.evidence.publish_snapshots:
            watched.append(topics.snapshot)
        self._link.subscribe(watched)
        self._publish(topics.claim, msgspec.json.encode(self._claim))
        # Retained messages come before the echo. `online` is a rival's, or left by a power cut.
        deadline = time.monotonic() + CLAIM_SECONDS
        while time.monotonic() < deadline and (
            not self._claim_echoed
            or (
                self._on_broker.get(topics.availability) == b"online"
                and not self._claim.established
            )
        ):
            self.listen(deadline - time.monotonic())
        self._claim.established = True
        self._on_broker.pop(topics.availability, None)

    def send(self) -> None:
        labels, regions = self._standing.labels, list(self._standing.regions)
        if self._settings.home_assistant and self._announced != (labels, regions):
            self._announce(labels, regions)
        if len(self._unacknowledged) <= WINDOW:
            self._send_states()
        while len(self._in_flight) < WINDOW and (line := self._next_line()):
            self._send_line(line)

    def send_snapshot(self, jpeg: bytes) -> None:
        self._publish(self._topics.snapshot, jpeg, retain=True)

    def listen(self, timeout: float) -> None:
        news = self._link.receive(timeout)
        if isinstance(news, Ack):
            self._acknowledged(news)
        elif isinstance(news, Heard):
            self._heard(news)
        elif self._unacknowledged and time.monotonic() - self._answered > ACK_SECONDS:
            raise LinkError(f"{self._settings.shown} no longer acknowledges messages")

    def leave(self) -> None:
        self._publish(self._topics.availability, b"offline", retain=True)
        self._on_broker[self._topics.availability] = b"offline"

    def _next_line(self) -> Line | None:
        line = next(self._lines, None)
        if line is None and self._read_to < (released := self._outbox.released):
            self._lines, self._read_to = self._outbox.read(self._read_to, released), released
            line = next(self._lines, None)
        if line is None and not self._in_flight:
            self._outbox.sent = self._read_to  # Past any lines that are no longer there.
        return line

    def _send_line(self, line: Line) -> None:
        text = line.text.rstrip()
        try:
            msgspec.json.decode(text, type=dict[str, msgspec.Raw])
        except (ValueError, RecursionError):
            logger.warning("line %d of the event log is damaged, and is not sent", line.number)
            return
        # A repeat may already have been acted on.
        repeat = line.number < self._outbox.offered
        if repeat or self._outbox.waited(line.number) > self._settings.late_seconds:
            text = text[:-1] + b',"late":true}'
        self._outbox.offered = max(self._outbox.offered, line.number + 1)
        self._in_flight.append((self._publish(self._topics.events, text), line.number))

    def _send_states(self) -> None:
        topics, standing = self._topics, self._standing
        # An empty payload clears what an earlier bundle or config left on the broker.
        wanted = {topic: b"" for topic in self._on_broker if topic != self._discovery}
        wanted |= {topics.region(name): state.encode() for name, state in standing.regions.items()}
        wanted[topics.motion] = b"ON" if standing.moving else b"OFF"
        wanted[topics.camera] = b"online" if standing.seeing else b"offline"
        wanted[topics.health] = standing.summary
        wanted[topics.availability] = b"online"
        if self._outbox.released < self._outbox.end:
            return  # A state waits until the message that tells of it is in the log.
        for topic, payload in wanted.items():
            if self._on_broker.get(topic, b"") != payload:
                self._on_broker[topic] = payload
                self._publish(topic, payload, retain=True)

    def _announce(self, labels: list[str], regions: list[str]) -> None:
        self._announced = labels, regions
        self._on_broker[self._discovery] = payload = home_assistant.announcement(
            self._config.camera.name,
            self._topics,
            labels,
            regions,
            snapshots=self._config.evidence.publish_snapshots,
            previous=self._on_broker.get(self._discovery, b""),
        )
        self._publish(self._discovery, payload, retain=True)

    def _publish(self, topic: str, payload: bytes, *, retain: bool = False) -> int:
        if topic in self._refused:
            return 0
        if not self._unacknowledged:
            self._answered = time.monotonic()
        ticket = self._link.publish(topic, payload, retain=retain)
        self._unacknowledged[ticket] = topic
        return ticket

    def _acknowledged(self, ack: Ack) -> None:
        self._answered = time.monotonic()
        topic = self._unacknowledged.pop(ack.ticket, "")
        if ack.refusal:
            cause = f"{self._settings.shown} refuses {topic} ({ack.refusal}); check its access list"
            raise (
                LinkError(cause)
                if topic == self._topics.events
                else TopicRefusedError(topic, cause)
            )
        while self._in_flight and self._in_flight[0][0] not in self._unacknowledged:
            self._outbox.sent = self._in_flight.popleft()[1] + 1

    def _heard(self, heard: Heard) -> None:
        topics = self._topics
        if heard.topic == topics.claim:
            if heard.retained:
                return
            if rival(self._claim, heard.payload, self._config.camera.name):
                self._publish(topics.claim, msgspec.json.encode(self._claim))
            else:
                self._claim_echoed = True
        elif heard.topic == self._birth:
            if heard.payload == b"online":
                self._announced = None
        elif heard.retained:
            self._on_broker.setdefault(heard.topic, heard.payload)
        elif heard.topic == topics.availability and heard.payload == b"offline":
            # The will of an earlier run can come long after this one has connected.
            self._on_broker[heard.topic] = heard.payload
