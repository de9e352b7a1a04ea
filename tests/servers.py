"""Real servers on loopback, for tests and for the fault, soak and benchmark scripts."""

import getpass
import json
import shlex
import shutil
import socket
import subprocess
import time
import uuid
from contextlib import suppress
from pathlib import Path

import paho.mqtt.client as mqtt


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=90):
    """The first true value of `condition()`. The wait is long, for loaded machines."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.02)
    return value


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Broker:
    """Mosquitto. It keeps its port, sessions and retained messages over `stop` and `start`."""

    def __init__(self, folder, settings="allow_anonymous true"):
        self.port = free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self.log = folder / f"mosquitto-{self.port}.log"
        self.process = None
        self._config = folder / f"mosquitto-{self.port}.conf"
        self.configure(settings)

    def configure(self, settings):
        self._config.write_text(
            f"user {getpass.getuser()}\n"
            f"log_dest file {self.log}\n"
            "persistence true\n"
            f"persistence_file {self._config.with_suffix('.db')}\n"
            "max_queued_messages 0\n"
            "set_tcp_nodelay true\n"
            f"listener {self.port} 127.0.0.1\n{settings}\n"
        )

    def start(self):
        # Debian puts it where only root's PATH looks.
        program = shutil.which("mosquitto") or "/usr/sbin/mosquitto"
        self.process = subprocess.Popen([program, "-c", self._config])
        wait_for(lambda: self.process.poll() is not None or listening(self.port))
        assert self.process.poll() is None, self.log.read_text()
        return self

    def stop(self):
        if self.process:
            self.process.terminate()
            self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()


class Subscriber:
    """Keeps all it hears. Its session lasts, so it misses nothing while it reconnects."""

    def __init__(self, broker, topic="#", prepare=lambda client: None):
        self.heard = []
        self.client = mqtt.Client(
            mqtt.CallbackAPIVersion.VERSION2, uuid.uuid4().hex, clean_session=False
        )
        subscribed = []
        self._mark, self._marks = f"mark/{uuid.uuid4().hex}", set()
        topics = [(topic, 1)] if topic == "#" else [(topic, 1), (self._mark, 1)]
        self.client.message_callback_add("mark/+", lambda *args: self._marks.add(args[2].payload))
        self.client.on_connect = lambda client, *_: client.subscribe(topics)
        self.client.on_subscribe = lambda *_: subscribed.append(True)
        self.client.on_message = lambda _client, _data, message: self.heard.append(message)
        self.client.reconnect_delay_set(0.1, 0.1)
        prepare(self.client)
        self.client.connect("127.0.0.1", broker.port)
        self.client.loop_start()
        wait_for(lambda: subscribed)

    def catch_up(self):
        """Wait until all that the broker already has for it has been heard."""
        mark = uuid.uuid4().hex
        wait_for(self.client.is_connected)
        self.client.publish(self._mark, mark, qos=1)
        wait_for(lambda: mark.encode() in self._marks)

    def payloads(self, topic):
        return [message.payload for message in list(self.heard) if message.topic == topic]

    def last(self, topic):
        return (self.payloads(topic) or [None])[-1]

    def messages(self, topic):
        return [json.loads(payload) for payload in self.payloads(topic)]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.disconnect()
        self.client.loop_stop()


class SmallDisk:
    """A real file system that can fill up or turn read-only. Its namespace needs no root."""

    def __init__(self, folder, megabytes=4):
        folder.mkdir()
        self._folder = shlex.quote(str(folder))
        self._shell = subprocess.Popen(
            ["unshare", "--map-root-user", "--mount", "sh"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        mounted = self._mount(f"-t tmpfs -o size={megabytes}m tmpfs")
        assert mounted, "this test needs user namespaces, which `unshare -Urm true` tries"
        self.path = Path(f"/proc/{self._shell.pid}/root{folder}")

    def fill(self):
        with suppress(OSError), (self.path / "ballast").open("ab", buffering=0) as ballast:
            while True:
                ballast.write(bytes(65_536))

    def free(self):
        (self.path / "ballast").unlink(missing_ok=True)

    def set_read_only(self, read_only):
        wait_for(lambda: self._mount(f"-o remount,bind,{'ro' if read_only else 'rw'}"))

    def _mount(self, options):
        print(f"mount {options} {self._folder}; echo $?", file=self._shell.stdin, flush=True)
        return self._shell.stdout.readline() == "0\n"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._shell.communicate()
