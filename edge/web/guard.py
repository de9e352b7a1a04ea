"""Keeping a page to the person it is for: not to other sites, nor to others on the network."""

import hmac
import ipaddress
import socket
from urllib.parse import urlsplit

from flask import Flask, Response, abort, redirect, request
from flask.typing import ResponseReturnValue

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob: data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # Pictures of someone's home must not stay in a browser's cache on disk.
    "Cache-Control": "no-store",
}
COOKIE_SECONDS = 365 * 86_400


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


def guard(app: Flask, host: str, token: str | None) -> None:
    """The token is given once, as `?token=`, and then kept in a cookie; or as a bearer token."""

    @app.before_request
    def admit() -> ResponseReturnValue | None:
        if not _names_this_machine(request.host, host):
            abort(403, "This page is not served under that host name.")
        if _comes_from_another_site():
            abort(403, "This page answers only itself.")
        return _check_token(token) if token else None

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response


def _names_this_machine(header: str, bound: str) -> bool:
    """A site can point a name of its own at us, but the browser then sends that name."""
    try:
        name = urlsplit(f"//{header}").hostname or ""
    except ValueError:
        return False
    if is_loopback(name) or is_loopback(bound):
        return is_loopback(name)
    own = socket.gethostname().partition(".")[0].lower()
    return bool(_address(name)) or name == bound.lower() or name.partition(".")[0] == own


def _comes_from_another_site() -> bool:
    headers = request.headers
    if headers.get("Origin", f"//{request.host}").partition("//")[2] != request.host:
        return True
    follows_link = request.method == "GET" and headers.get("Sec-Fetch-Dest") == "document"
    return headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin") and not follows_link


def _check_token(token: str) -> ResponseReturnValue | None:
    def is_right(given: str | None, wanted: str = token) -> bool:
        return hmac.compare_digest((given or "").encode(), wanted.encode())

    # Browsers share cookies among a host's ports.
    cookie = f"edge-{request.environ['SERVER_PORT']}"
    if is_right(request.args.get("token")):
        if request.path != "/":
            return None
        response = redirect("/")
        response.set_cookie(cookie, token, COOKIE_SECONDS, httponly=True, samesite="Lax")
        return response
    bearer = request.headers.get("Authorization")
    if not (is_right(request.cookies.get(cookie)) or is_right(bearer, f"Bearer {token}")):
        abort(403, "Open this page by its whole address, which ends in ?token=…")
    return None


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
