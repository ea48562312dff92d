"""Serves the page on loopback, to whoever holds its address."""

import json
import secrets
import socketserver
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import parse_qsl

import msgspec

from promptwire.model.errors import PromptwireError
from promptwire.viewer.assets import assets, policy
from promptwire.viewer.live import Live

_LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": policy("'self'", "'self'", "'self'") + "; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def _encoded(value: object) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:  # a lone surrogate, which JSON can only spell out
        return json.dumps(msgspec.to_builtins(value)).encode()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 60
    server: "Server"

    def log_message(self, format: str, *values: Any) -> None:
        """Quiet: every path holds the token."""

    def _send(self, status: HTTPStatus, content_type: str, body: bytes, **headers: str) -> None:
        self.send_response(status)
        described = {"Content-Type": f"{content_type}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in {**described, **_HEADERS, **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def _refuse(self, status: HTTPStatus, reason: str) -> None:
        self._send(status, "text/plain", f"{reason}\n".encode(), Connection="close")

    def _is_local(self) -> bool:
        """A foreign name that resolves to loopback fails on Host, and another site's script on Origin.

        The port is free to differ, as it does through an SSH tunnel.
        """
        host = self.headers.get("Host", "")
        name, _, port = host.rpartition(":")
        is_loopback = (name if port.isdigit() else host).lower() in _LOOPBACK_NAMES
        return is_loopback and self.headers.get("Origin", f"http://{host}") == f"http://{host}"

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        token, slash, name = path.removeprefix("/").partition("/")
        question = name.removeprefix("api/")
        if not self._is_local():
            self._refuse(HTTPStatus.FORBIDDEN, "This server answers only its own page, on this computer.")
        elif not secrets.compare_digest(token.encode(), self.server.token.encode()):
            self._refuse(HTTPStatus.FORBIDDEN, "Open the whole address that `promptwire view` printed.")
        elif not slash:
            self._send(HTTPStatus.FOUND, "text/plain", b"", Location=f"/{token}/")
        elif (name := name or "index.html") in assets():
            self._send(HTTPStatus.OK, _TYPES[name.rpartition(".")[2]], assets()[name].encode())
        elif name != question and self.server.live.knows(question):
            self._send(HTTPStatus.OK, "application/json", _encoded(self._answer(question, dict(parse_qsl(query)))))
        else:
            self._refuse(HTTPStatus.NOT_FOUND, "There is no such page.")

    def _answer(self, name: str, query: dict[str, str]) -> object:
        """A request that was pruned, or a sentence that is empty, is an answer for the page to show."""
        try:
            return self.server.live.answer(name, query)
        except PromptwireError as error:
            return {"problem": error.problem, "fix": error.fix}


class Server(socketserver.ThreadingTCPServer):
    """The token is the first part of every path. A cookie would be sent to every other port on this host as well."""

    daemon_threads = True
    allow_reuse_address = sys.platform != "win32"  # there, it would let another program take the port
    request_queue_size = 64

    def __init__(self, live: Live, port: int = 0) -> None:
        self.live = live
        self.token = secrets.token_urlsafe(24)
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except (OSError, OverflowError) as error:
            reason = error.strerror if isinstance(error, OSError) else "ports go from 1 to 65535"
            raise PromptwireError(
                f"cannot listen on port {port}: {reason}", "leave out --port for a free one"
            ) from None
        self.url = f"http://127.0.0.1:{self.server_address[1]}/{self.token}/"

    def handle_error(self, request: Any, client_address: Any) -> None:
        # A browser hangs up whenever its user moves on.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)
