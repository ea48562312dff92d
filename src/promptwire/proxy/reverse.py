"""The front door of `proxy`: it stands in one server's place, for programs that take a base URL."""

import hmac
from urllib.parse import quote, urlsplit

from promptwire.model.errors import PromptwireError
from promptwire.proxy.backend import Backend, refuse
from promptwire.proxy.http import Head, Reader
from promptwire.proxy.origins import Origin
from promptwire.proxy.streams import Stream

TOKEN_VARIABLE = "PROMPTWIRE_TOKEN"
HEALTH_PATH = "/_promptwire/health"
TOKEN_HEADER = b"x-promptwire-token"


def read_upstream(url: str) -> tuple[Origin, str]:
    """The server, and the path that requests go under. Errors do not quote the URL, which may hold a key."""
    example = "write it like https://api.example.com/v1"
    try:
        parts, origin = urlsplit(url), Origin.of(url)
    except ValueError:
        raise PromptwireError("--upstream has no valid host and port", example) from None
    if parts.scheme not in ("http", "https", "ws", "wss"):
        raise PromptwireError("--upstream must begin with http:// or https://", example)
    if "@" in parts.netloc or parts.query:
        raise PromptwireError("--upstream takes no password or query", "have your program send them, as it does now")
    return origin, quote(parts.path.rstrip("/"), safe="/%:@")


class ReverseDoor:
    def __init__(self, origin: Origin, base_path: str, token: str) -> None:
        if quote(token, safe="") != token:
            raise PromptwireError("the token must fit in a URL", "use only letters, digits, - and _")
        self._origin = origin
        self._base_path = base_path
        self._token = token.encode()
        self.serving = 0  # requests that are not yet answered in full
        self.is_draining = False

    async def __call__(self, client: Stream, backend: Backend) -> None:
        requests = Reader(client)
        while (head := await requests.head()) and await self._serve(head, requests, backend):
            pass

    async def _serve(self, head: Head, requests: Reader, backend: Backend) -> bool:
        if not head.target.startswith("/"):
            return await refuse(head, requests, 400, "this is a base URL; for a proxy, use `promptwire run`")
        if head.target == HEALTH_PATH and not self.is_draining:
            return await refuse(head, requests, 200, "ready")
        if self.is_draining:
            return await refuse(head, requests, 503, "this proxy is stopping")
        if not self._admit(head):
            message = f"put the token first in the base URL's path, or in the header {TOKEN_HEADER.decode()}"
            return await refuse(head, requests, 401, message)
        # People give /v1 to us, to their program, or to both.
        if not (head.target.partition("?")[0] + "/").startswith(self._base_path + "/"):
            head.target = self._base_path + head.target
        # An AWS signature covers the Host header.
        if not head.get(b"authorization").startswith("AWS4-"):
            head.set_host(str(self._origin))
        self.serving += 1
        try:
            return await backend.serve(self._origin, head, requests)
        finally:
            self.serving -= 1

    def _admit(self, head: Head) -> bool:
        """Also takes the token out of the request."""
        if not self._token:
            return True
        offered = head.get(TOKEN_HEADER)
        head.remove(TOKEN_HEADER)
        first, _, rest = head.target[1:].partition("/")
        if hmac.compare_digest(first.encode("latin-1"), self._token):
            head.target = "/" + rest
            return True
        return hmac.compare_digest(offered.encode("latin-1"), self._token)
