"""One connection to the broker.

A link is never reopened. Paho would resend its own unbounded queue, with nothing marked late.
"""

import os
import queue
import socket
import ssl
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

import paho.mqtt.client as paho
from paho.mqtt.enums import CallbackAPIVersion

from edge.device.config import MqttSettings
from edge.errors import EdgeError

KEEPALIVE_SECONDS = 15
ANSWER_SECONDS = 10.0
OLD_BROKER = "Unsupported protocol version"


class LinkError(EdgeError):
    """Why the broker cannot be used just now, and how to mend it."""


class Heard(NamedTuple):
    topic: str
    payload: bytes
    retained: bool


class Ack(NamedTuple):
    ticket: int
    refusal: str | None


class _Greeting(NamedTuple):
    refusal: str | None


class Link:
    def __init__(self, settings: MqttSettings, client_id: str, will: str | None = None) -> None:
        """If the link breaks, the broker publishes `offline` on the topic `will`."""
        self._settings = settings
        # Only MQTT 5 tells a refused message from a delivered one.
        refusal = self._connect(client_id, will, paho.MQTTv5)
        if refusal == OLD_BROKER:
            refusal = self._connect(client_id, will, paho.MQTTv311)
        if refusal:
            mend = "check mqtt.username and the password"
            raise LinkError(f"{settings.shown} refuses the connection ({refusal}); {mend}")

    def publish(self, topic: str, payload: bytes, *, retain: bool = False) -> int:
        """Gives the ticket that its `Ack` will bear."""
        return self._client.publish(topic, payload, qos=1, retain=retain).mid

    def subscribe(self, topics: list[str]) -> None:
        self._client.subscribe([(topic, 0) for topic in topics])

    def receive(self, timeout: float) -> Heard | Ack | _Greeting | None:
        """None after `timeout`, or when woken."""
        try:
            news = self._inbox.get(timeout=max(timeout, 0))
        except queue.Empty:
            return None
        if isinstance(news, LinkError):
            raise news
        return news

    def wake(self) -> None:
        if self._inbox.empty():
            self._inbox.put(None)

    def close(self) -> None:
        """Leave without the will being published."""
        self._client.disconnect()
        self._client.loop_stop()

    def abandon(self) -> None:
        """Leave at once, whatever is unsent."""
        if (channel := self._client.socket()) is not None:
            with suppress(OSError):
                socket.socket.shutdown(channel, socket.SHUT_RDWR)  # type: ignore[arg-type]
        self.close()

    def _connect(self, client_id: str, will: str | None, version: Any) -> str | None:
        address, shown = urlsplit(self._settings.url), self._settings.shown
        inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        client = paho.Client(
            CallbackAPIVersion.VERSION2, client_id, protocol=version, reconnect_on_failure=False
        )
        self._client, self._inbox = client, inbox
        lost = LinkError(f"{shown} closed the connection")
        client.on_connect = lambda _c, _d, _f, code, _p: inbox.put(_Greeting(_refusal(code)))
        client.on_publish = lambda _c, _d, mid, code, _p: inbox.put(Ack(mid, _refusal(code)))
        client.on_message = lambda _c, _d, m: inbox.put(Heard(m.topic, bytes(m.payload), m.retain))
        client.on_disconnect = lambda *_: inbox.put(lost)
        client.on_socket_open = _send_at_once
        if will:
            client.will_set(will, b"offline", qos=1, retain=True)
        username, password, context = credentials(self._settings)
        if username:
            client.username_pw_set(username, password)  # type: ignore[arg-type]
        if context:
            client.tls_set_context(context)
        try:
            port = address.port or (8883 if context else 1883)
            client.connect(str(address.hostname), port, KEEPALIVE_SECONDS)
        except ssl.SSLCertVerificationError as error:
            mend = "set mqtt.ca_file, use the name on the certificate, and check the clock"
            cause = f"its certificate is not trusted ({error.verify_message.rstrip('.')})"
            raise LinkError(f"{shown}: {cause}; {mend}") from error
        except OSError as error:
            cause = getattr(error, "reason", None) or error.strerror or "no answer"
            mend = "check that the broker runs, and mqtt.url"
            raise LinkError(f"cannot reach {shown} ({cause}); {mend}") from error
        client.loop_start()
        return self._greeting()

    def _greeting(self) -> str | None:
        try:
            greeting = self.receive(ANSWER_SECONDS)
        except LinkError:
            greeting = None
        if not isinstance(greeting, _Greeting):
            self.abandon()
            secure = self._settings.url.lower().startswith("mqtts")
            mend = "it may want mqtt.cert_file" if secure else "that port may want mqtts://"
            raise LinkError(f"{self._settings.shown} does not answer as a broker; {mend}")
        if greeting.refusal:
            self.abandon()
        return greeting.refusal


def credentials(settings: MqttSettings) -> tuple[str, bytes | None, ssl.SSLContext | None]:
    """User name, password and TLS context. Read for each link, so renewed files take effect."""
    address = urlsplit(settings.url)
    username = settings.username or unquote(address.username or "")
    password = unquote(address.password).encode() if address.password else None
    path = settings.password_file
    if name := settings.password_credential:
        if "CREDENTIALS_DIRECTORY" not in os.environ:
            raise LinkError(f"mqtt.password_credential: systemd gave no credential `{name}`")
        path = Path(os.environ["CREDENTIALS_DIRECTORY"], name)
    if path:
        try:
            with path.open("rb") as file:
                password = file.read(65_535).removeprefix(b"\xef\xbb\xbf").rstrip(b"\r\n")
        except OSError as error:
            raise LinkError(f"{path}: cannot read the password ({error.strerror})") from error
    return username, password, _tls(settings) if address.scheme == "mqtts" else None


def _tls(settings: MqttSettings) -> ssl.SSLContext:
    files = f"{settings.ca_file}"
    try:
        context = ssl.create_default_context(cafile=settings.ca_file)
        if settings.cert_file:
            files = f"{settings.cert_file}, {settings.key_file or 'with no key_file'}"
            # With no password at all, OpenSSL would ask the terminal for one.
            context.load_cert_chain(settings.cert_file, settings.key_file, password="")
    except ssl.SSLError as error:
        raise LinkError(f"{files}: not PEM, or the key is locked or does not match") from error
    except OSError as error:
        raise LinkError(f"{files}: cannot be read ({error.strerror})") from error
    return context


def _refusal(code: Any) -> str | None:
    return str(code) if code.is_failure else None


def _send_at_once(_client: Any, _data: Any, channel: Any) -> None:
    # Otherwise a second message waits up to 40 ms for the first to be acknowledged.
    channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
