"""Passes requests to real servers and their replies back, each piece as it comes."""

import asyncio
import contextlib
import re
import ssl

from promptwire.proxy.backend import is_model_call, may_be_model_call
from promptwire.proxy.dialer import Dialer, describe
from promptwire.proxy.http import Head, Reader, ReplyWatcher, SpeaksHttp2, refusal
from promptwire.proxy.origins import Origin
from promptwire.proxy.streams import Stream, hang_up_of, splice, stop
from promptwire.proxy.tap import Call, SocketCall, Tap, opening
from promptwire.wire.registry import USER_HEADER

# When a server fails or answers before the request is whole, the rest of it gets this long to arrive for the record.
_LATE_BODY_SECONDS = 5
# Some clients hang up at a stream's last event. The bytes that close it get this long, so that it is not marked broken.
_LAST_BYTES_SECONDS = 0.1
# An HTTP/2 server shows itself within a round trip. This much of a body is kept, to be sent to it again.
_RESENDABLE_BYTES = 16 * 1024 * 1024


class Relay:
    """Each client connection has one to the server, which lives as long as it would have without us."""

    def __init__(self, dialer: Dialer, tap: Tap) -> None:
        self.tap = tap
        self._dialer = dialer
        self._server: Stream | None = None
        self._origin: Origin | None = None
        self._tunnelled = False

    async def reach(self, origin: Origin) -> Stream:
        self.close()
        self._server = await self._dialer.open(origin, tunnel=True)
        self._origin, self._tunnelled = origin, True
        return self._server

    async def serve(self, origin: Origin, head: Head, requests: Reader) -> bool:
        if self._server and (origin != self._origin or not self._server.idle):
            self.close()
        return await _Turn(self, origin, head, requests).run()

    async def connect(self, origin: Origin, head: Head) -> Stream:
        """The server's stream, with the request's head written to it."""
        if not self._server:
            # Proxies that take whole URLs do not pass an upgrade on.
            self._tunnelled = head.opens_websocket and not origin.secure
            self._server, self._origin = await self._dialer.open(origin, self._tunnelled), origin
        if not self._tunnelled and (proxy := self._dialer.forwarder(origin)):
            head.target = f"http://{origin}{head.target}"
            head.fields += proxy.authorization
        self._server.write(head.encode())
        return self._server

    async def connect_by_http2(self, origin: Origin) -> Stream:
        from promptwire.proxy.http2 import Http2Server

        self.close()
        self._server = Http2Server(await self._dialer.open(origin, tunnel=True))
        return self._server

    def close(self) -> None:
        if self._server:
            self._server.close()
        self._server = None


class _Turn:
    """One request and its reply. Both directions run at once, since a server may answer before it has read all."""

    def __init__(self, relay: Relay, origin: Origin, head: Head, requests: Reader) -> None:
        self._relay, self._origin, self._head, self._requests = relay, origin, head, requests
        self._client = requests.stream
        self._opening = opening(origin, head)
        self._to_model = is_model_call(head)
        self._call = (
            Call(relay.tap, self._opening, self._to_model, self._client.ports) if may_be_model_call(head) else None
        )
        if not self._to_model:
            relay.tap.saw(origin, "no-model-call")
        elif head.opens_websocket:
            relay.tap.saw(origin, "socket")
        self._reply = ReplyWatcher(head.method == "HEAD", self._call.reply_piece if self._call else None)
        self._server: Stream | None = None
        self._unsent: list[bytes] | None = []  # body that came while we were connecting
        self._body: list[bytes] | None = None if origin.secure else []  # while it may have to be sent again
        self._body_bytes = 0
        self._dialled = asyncio.Event()
        self._uploaded = asyncio.Event()
        head.remove(b"proxy-connection", b"proxy-authorization")
        if not re.search(rf"SignedHeaders=[^,]*{USER_HEADER}", head.get(b"authorization")):
            head.remove(USER_HEADER.encode())

    async def run(self) -> bool:
        download, upload = asyncio.create_task(self._download()), asyncio.create_task(self._upload())
        failure = "promptwire stopped before the reply ended"
        try:
            await asyncio.wait((download, upload), return_when=asyncio.FIRST_COMPLETED)
            if not download.done() and self._reply.head:
                await asyncio.wait([download], timeout=_LAST_BYTES_SECONDS)
            if not download.done():
                failure = "the client hung up"
                return False
            self._stop_holding()
            whole = self._uploaded.is_set()
            if not whole:
                await self._await_late_body()
            await stop(upload)
            try:
                reply = download.result()
            except OSError as error:
                failure = self._fail(error)
                return False
            failure = ""
            if reply.status == 101:
                await self._switch_protocols(reply)
                return False
            return whole and self._head.keep_alive and reply.keep_alive
        finally:
            download.cancel()
            self._reply.finish()
            if self._call:
                self._call.end(self._reply.head, failure)
            await stop(download, upload)

    async def _upload(self) -> None:
        """Ends when the client hangs up."""
        chunked = self._head.chunked
        try:
            while True:
                piece = await self._requests.piece()
                data = piece.encode(chunked)
                if self._unsent is not None:
                    self._unsent.append(data)
                elif self._server:
                    self._server.write(data)
                if self._body is not None:
                    self._body.append(data)
                    self._body_bytes += len(data)
                    if self._body_bytes > _RESENDABLE_BYTES:
                        self._body = None
                if self._call:
                    self._call.request_piece(piece)
                if piece.last:
                    break
                # A model call is kept whole anyway, so a server that does not read cannot keep it from the record.
                if not self._call or self._call.too_large:
                    await self._dialled.wait()
                    if self._server:
                        await self._server.drain()
        except OSError:
            return
        finally:
            self._uploaded.set()
        await hang_up_of(self._client)

    def _stop_holding(self) -> None:
        if self._server and self._unsent:
            self._server.write(b"".join(self._unsent))
        self._unsent = None
        self._dialled.set()

    async def _download(self) -> Head:
        try:
            return await self._pass_reply(await self._relay.connect(self._origin, self._head))
        except SpeaksHttp2:
            if self._body is None:
                raise
        # A client that would have spoken HTTP/2 to this server speaks HTTP/1 to a proxy.
        self._reply.finish()
        self._reply = ReplyWatcher(self._head.method == "HEAD", self._reply.on_body)
        self._server, self._unsent, self._body = None, [self._head.encode(), *self._body], None
        return await self._pass_reply(await self._relay.connect_by_http2(self._origin))

    async def _pass_reply(self, server: Stream) -> Head:
        self._server = server
        self._stop_holding()
        reply, client = self._reply, self._client

        def pass_on(data: bytes) -> bool:
            size = reply.feed(data)
            if not reply.done:
                return client.write(data)
            server.unread(data[size:])
            # Handed over before the last byte is, so that no reply the agent has seen is lost if we are killed.
            if self._call and self._uploaded.is_set():
                self._call.end(reply.head)
            client.write(data[:size])
            return True

        while await server.follow(pass_on):
            if reply.done:
                break
            await client.drain()
        else:
            reply.closed()
        assert reply.head
        return reply.head

    async def _await_late_body(self) -> None:
        if not self._head.get(b"expect"):
            waiting = asyncio.create_task(self._uploaded.wait())
            await asyncio.wait([waiting], timeout=_LATE_BODY_SECONDS)
            await stop(waiting)

    def _fail(self, error: OSError) -> str:
        """Break the client's connection as the server broke ours."""
        failure = f"{self._origin}: {describe(error)}"
        if self._to_model:
            self._relay.tap.report(f"a model call failed at {failure}")
        if isinstance(error, ssl.SSLError) and not self._server:
            # The client's own handshake is over, so this is the only way left to tell it why.
            self._client.write(refusal(502, failure))
        else:
            self._client.close(reset=not self._server or isinstance(error, ConnectionResetError))
        return failure

    async def _switch_protocols(self, reply: Head) -> None:
        assert self._server
        if not self._to_model:
            await splice(self._client, self._server)
            return
        call = SocketCall(self._relay.tap, self._opening, reply.get(b"sec-websocket-extensions"))
        with contextlib.closing(call):
            await splice(self._client, self._server, call.data)
