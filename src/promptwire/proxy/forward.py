"""The front door of `run`: a forward proxy. It reads plain HTTP, opens TLS to model hosts, and tunnels the rest."""

import asyncio
import contextlib
import re
import ssl
from collections.abc import Callable

from promptwire.proxy import http, tls
from promptwire.proxy.authority import Authority
from promptwire.proxy.backend import Backend, refuse
from promptwire.proxy.dialer import describe
from promptwire.proxy.http import Head, Reader, refusal
from promptwire.proxy.origins import Origin
from promptwire.proxy.streams import Stream, splice, stop
from promptwire.proxy.tap import Tap

_ESTABLISHED = b"HTTP/1.1 200 Connection established\r\n\r\n"
# These keep their own roots, per repository and per host, and may share a company's host with its model.
_NO_MODEL_CLIENTS = ("git/", "cargo")


class ForwardDoor:
    def __init__(self, authority: Authority, opens: Callable[[Origin], bool], tap: Tap, offline: bool) -> None:
        self._authority = authority
        self._opens = opens
        self._tap = tap
        self._offline = offline

    async def __call__(self, client: Stream, backend: Backend) -> None:
        client.unread(first := await client.read())
        if http.is_http2(first):
            await self._pass_http2(client, backend)
            return
        requests = Reader(client)
        while head := await requests.head():
            if head.method == "CONNECT":
                await self._connect(head, client, backend)
                return
            if origin := self._take_origin(head):
                going_on = await backend.serve(origin, head, requests)
            else:
                going_on = await refuse(head, requests, 400, "this is a proxy; for a base URL, use `promptwire proxy`")
            if not going_on:
                return

    async def _pass_http2(self, client: Stream, backend: Backend) -> None:
        from promptwire.proxy.http2 import origin_asked_for

        origin = await origin_asked_for(client)
        self._tap.saw(origin, "http2")
        if server := await backend.reach(origin):
            await splice(client, server)

    def _take_origin(self, head: Head) -> Origin | None:
        """Leaves only the path in the head."""
        with contextlib.suppress(ValueError):
            if head.target.startswith("/"):
                # The stand-in can be its own base URL.
                return Origin.of(head.get(b"host")) if self._offline else None
            origin = Origin.of(head.target)
            head.target = re.sub(r"^(\w+://)?[^/?]*/?", "/", head.target)
            return origin
        return None

    async def _connect(self, head: Head, client: Stream, backend: Backend) -> None:
        try:
            origin = Origin.of(head.target)
        except ValueError:
            client.write(refusal(400, "CONNECT needs a host and a port"))
            return
        secure = Origin(origin.host, origin.port, secure=True)
        opened = not head.get(b"user-agent").startswith(_NO_MODEL_CLIENTS) and self._opens(secure)
        server, failure = None, (403, f"--offline refuses {secure}")
        # A model host is dialled later, so that a request is recorded even if the host is down.
        if not opened:
            try:
                server = await backend.reach(origin)
            except OSError as error:
                failure = (502, f"{secure}: {describe(error)}")
        # On any other port, what follows may yet be a model call in plain HTTP.
        if not (opened or server) and origin.port == 443:
            self._tap.saw(secure, "unopened")
            client.write(refusal(*failure))
            return

        client.write(_ESTABLISHED)
        first = await _first_words(client, server)
        if http.is_request(first):
            await _serve_all(client, origin, backend)
        elif opened and tls.is_hello(first) and (context := await self._context(client, secure)):
            await self._open(client, context, secure, backend)
        else:
            if http.is_http2(first):
                self._tap.saw(origin, "http2")
            elif first and not opened:
                self._tap.saw(secure, "unopened")
            if server := await backend.reach(origin) if opened else server:
                await splice(client, server)

    async def _context(self, client: Stream, origin: Origin) -> ssl.SSLContext | None:
        """None if opening this connection would break it."""
        if await tls.insists_on_http2(client):
            reason = "they use HTTP/2 alone; switch from gRPC to REST"
        else:
            try:
                return self._authority.context_for(origin)
            except OSError as error:
                reason = f"the temporary folder cannot be written ({describe(error)})"
        self._tap.report(f"calls to {origin} were not recorded: {reason}")
        return None

    async def _open(self, client: Stream, context: ssl.SSLContext, origin: Origin, backend: Backend) -> None:
        try:
            inside = await tls.Tls(client, context).shake_hands()
        except OSError as error:
            # Clients also abandon handshakes for reasons of their own; only an alert says that ours was refused.
            self._tap.saw(origin, "distrusted")
            if isinstance(error, ssl.SSLError) and "ALERT" in (error.reason or ""):
                self._tap.report(
                    f"a client refused this run's certificate for {origin}, so its call failed; "
                    "have it read SSL_CERT_FILE, or use `promptwire proxy`"
                )
            return
        try:
            await _serve_all(inside, origin, backend)
        finally:
            inside.close()


async def _serve_all(client: Stream, origin: Origin, backend: Backend) -> None:
    requests = Reader(client)
    while (head := await requests.head()) and await backend.serve(origin, head, requests):
        pass


async def _first_words(client: Stream, server: Stream | None) -> bytes:
    """What the client says first, left to be read. Empty if the server speaks first, as in SSH and mail."""

    async def peek(stream: Stream) -> bytes:
        with contextlib.suppress(OSError):
            stream.unread(data := await stream.read())
            return data
        return b""

    peeks = [asyncio.create_task(peek(stream)) for stream in (client, server) if stream]
    try:
        done, _ = await asyncio.wait(peeks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        await stop(*peeks)
    return peeks[0].result() if peeks[0] in done else b""
