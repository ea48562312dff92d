"""What stands behind the front doors: real servers, or the stand-in."""

from collections.abc import Callable
from typing import Protocol

from promptwire.proxy.http import Head, Reader, refusal
from promptwire.proxy.origins import Origin
from promptwire.proxy.streams import Stream
from promptwire.wire.registry import SOCKET, format_for


class Backend(Protocol):
    """Serves one client connection."""

    async def serve(self, origin: Origin, head: Head, requests: Reader) -> bool:
        """Answer the request whose head was just read. False if the connection can carry no other."""

    async def reach(self, origin: Origin) -> Stream | None:
        """The far end of a tunnel, which `close` closes. None if nothing may leave. Raises OSError."""

    def close(self) -> None: ...


BackendFactory = Callable[[], Backend]


def is_model_call(head: Head) -> bool:
    return format_for(SOCKET if head.opens_websocket else head.method, head.target) is not None


def may_be_model_call(head: Head) -> bool:
    """Whether its body is worth a look, though its path is not one that we know."""
    kind = head.get(b"content-type").lower()
    return head.method == "POST" and not kind.startswith(("multipart/", "audio/", "image/", "application/x-git"))


async def refuse(head: Head, requests: Reader, status: int, message: str) -> bool:
    """Answer with an error of our own. The body is read first, or the client would see a reset and not the reason."""
    waits = bool(head.get(b"expect"))
    if not waits:
        await requests.skip_body()
    requests.stream.write(refusal(status, message, with_body=head.method != "HEAD"))
    return head.keep_alive and not waits
