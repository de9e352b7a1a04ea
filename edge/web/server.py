"""Serving one page from a thread."""

import mimetypes
import threading
from pathlib import Path
from urllib.parse import urlencode

from cheroot import wsgi
from flask import Flask, Response
from werkzeug.exceptions import HTTPException

from edge.errors import EdgeError
from edge.web.guard import guard, is_loopback

MOST_REQUEST_BYTES = 16_000_000
MOST_HEADER_BYTES = 64_000
THREADS = 6

# The Windows registry may call these plain text, which a browser will not run.
mimetypes.add_type("text/javascript", ".js")
mimetypes.add_type("text/css", ".css")


def page_app(folder: Path) -> Flask:
    """Serves the folder's index.html at `/`, its other files by name, and `/edge.css`.

    Scripts and styles must be files: inline ones are blocked. An EdgeError in a route becomes a
    400 with its text.
    """
    app = Flask(__name__, static_folder=folder, static_url_path="")
    app.config["MAX_CONTENT_LENGTH"] = MOST_REQUEST_BYTES
    theme = Path(__file__).with_name("edge.css").read_bytes()
    app.add_url_rule("/", "index", lambda: app.send_static_file("index.html"))
    app.add_url_rule("/edge.css", "theme", lambda: Response(theme, mimetype="text/css"))
    app.register_error_handler(EdgeError, lambda error: _plain(str(error), 400))
    app.register_error_handler(HTTPException, lambda error: _plain(error.description, error.code))
    return app


class Server:
    """Listens from when it is built until `close`. Port 0 picks a free one."""

    def __init__(
        self, app: Flask, host: str = "127.0.0.1", port: int = 0, token: str | None = None
    ) -> None:
        if not token and not is_loopback(host):
            raise EdgeError(f"a page on {host} is open to the network, so it needs a token")
        guard(app, host, token)
        self._server = wsgi.Server((host, port), app, THREADS, request_queue_size=64)
        self._server.max_request_header_size = MOST_HEADER_BYTES
        self._server.max_request_body_size = MOST_REQUEST_BYTES
        try:
            self._server.prepare()
        except OSError as error:
            cause = "the port is taken, or the address is not this machine's"
            raise EdgeError(f"cannot serve a page on {host}, port {port}: {cause}") from error
        self.port: int = self._server.bind_addr[1]
        query = f"?{urlencode({'token': token})}" if token else ""
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self.port}/{query}"
        """Holds the token: show it to the user, but do not log it."""
        self._thread = threading.Thread(target=self._server.serve, name="web", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._server.stop()
        self._thread.join()

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _plain(text: str, status: int) -> Response:
    return Response(text, status, mimetype="text/plain")
