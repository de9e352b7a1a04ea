"""The Unix socket through which commands talk to a running daemon: a line of JSON each way."""

import os
import socket
import socketserver
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from edge.errors import EdgeError

Verb = Callable[[dict[str, Any]], dict[str, Any]]
NAME = "control.sock"
MOST_BYTES = 65_536
WAIT_SECONDS = 30.0


def ask(state_dir: Path, verb: str, **request: Any) -> dict[str, Any] | None:
    """The daemon's answer, or None if none is running."""
    try:
        with _address(state_dir) as address, socket.socket(socket.AF_UNIX) as channel:
            channel.settimeout(WAIT_SECONDS)
            channel.connect(address)
            channel.sendall(msgspec.json.encode({**request, "verb": verb}) + b"\n")
            with channel.makefile("rb") as replies:
                answer = msgspec.json.decode(replies.readline())
    except (FileNotFoundError, NotADirectoryError, ConnectionRefusedError):
        return None
    except PermissionError:
        cause = "permission denied; join the group that owns it, then log in again"
        raise EdgeError(f"{state_dir}: {cause}") from None
    except (OSError, ValueError) as error:
        raise EdgeError(f"{state_dir / NAME}: the daemon did not answer") from error
    if "error" in answer:
        raise EdgeError(answer["error"])
    return answer


@contextmanager
def serving(state_dir: Path, verbs: dict[str, Verb]) -> Iterator[None]:
    """Answer with `verbs`, which may change meanwhile. The caller holds the folder's lock."""

    class Handler(socketserver.StreamRequestHandler):
        timeout = WAIT_SECONDS

        def handle(self) -> None:
            with suppress(OSError):
                answer = _answer(self.rfile.readline(MOST_BYTES), verbs)
                self.wfile.write(msgspec.json.encode(answer) + b"\n")

    path = state_dir / NAME
    path.unlink(missing_ok=True)
    with _address(state_dir) as address:
        server = socketserver.ThreadingUnixStreamServer(address, Handler)
    server.daemon_threads = True
    with server:
        path.chmod(0o660)
        threading.Thread(target=server.serve_forever, name="control", daemon=True).start()
        try:
            yield
        finally:
            server.socket.shutdown(socket.SHUT_RDWR)  # Wakes the thread at once.
            server.shutdown()
            with suppress(OSError):
                path.unlink()


def _answer(line: bytes, verbs: dict[str, Verb]) -> dict[str, Any]:
    try:
        request = msgspec.json.decode(line, type=dict[str, Any])
    except (ValueError, RecursionError):
        return {"error": f"a request is one JSON object on a line of under {MOST_BYTES} bytes"}
    verb = verbs.get(str(request.pop("verb", None)))
    if verb is None:
        return {"error": f"the daemon knows only these verbs: {', '.join(verbs)}"}
    try:
        return verb(request)
    except EdgeError as error:
        return {"error": str(error)}


@contextmanager
def _address(state_dir: Path) -> Iterator[str]:
    """A socket's path may have only about 100 bytes, so a long one is reached by a short cut."""
    path = str(state_dir / NAME)
    if len(os.fsencode(path)) < 100:
        yield path
        return
    folder = os.open(state_dir, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{folder}/{NAME}"
    finally:
        os.close(folder)
