"""The backend of `--offline`: the stand-in answers model calls, and nothing is sent anywhere."""

import contextlib
from collections.abc import Iterable

from msgspec.structs import replace
from wsproto.events import CloseConnection, Event, TextMessage
from wsproto.utilities import generate_accept_token

from promptwire.model.errors import PromptwireError
from promptwire.proxy.backend import is_model_call, may_be_model_call, refuse
from promptwire.proxy.frames import Messages, UnreadableSocket
from promptwire.proxy.http import Head, Reader, error_body, own_head, refusal
from promptwire.proxy.origins import Origin
from promptwire.proxy.standin.loops import Looping
from promptwire.proxy.standin.model import StandIn
from promptwire.proxy.streams import Stream
from promptwire.proxy.tap import MAX_BODY_BYTES, Call, SocketCall, Tap, opening
from promptwire.wire import sockets
from promptwire.wire.codings import decode_body
from promptwire.wire.registry import answer, format_for, parse_request

# Not 401 or 403, which agents take for a bad key.
_NOT_FOUND = (404, "--offline answers only model calls")


def _acceptance(upgrade: Head) -> Head:
    token = generate_accept_token(upgrade.get(b"sec-websocket-key").encode("latin-1"))
    fields = [(b"Upgrade", b"websocket"), (b"Connection", b"Upgrade"), (b"Sec-WebSocket-Accept", token)]
    # A client that offers subprotocols fails unless one is chosen.
    if offered := upgrade.get(b"sec-websocket-protocol"):
        fields.append((b"Sec-WebSocket-Protocol", offered.partition(",")[0].strip().encode("latin-1")))
    return Head("1.1", fields, False, status=101)


class Offline:
    def __init__(self, stand_in: StandIn, tap: Tap) -> None:
        self._stand_in = stand_in
        self._tap = tap

    async def reach(self, origin: Origin) -> None:
        return None

    def close(self) -> None:
        pass

    async def serve(self, origin: Origin, head: Head, requests: Reader) -> bool:
        certain = is_model_call(head)
        if certain and head.opens_websocket:
            self._tap.saw(origin, "socket")
            await requests.skip_body()
            await self._converse(origin, head, requests.stream)
            return False
        if not (certain or may_be_model_call(head)):
            self._tap.saw(origin, "no-model-call")
            return await refuse(head, requests, *_NOT_FOUND)
        if head.get(b"expect"):
            requests.stream.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        call = Call(self._tap, opening(origin, head, stand_in=True), certain, requests.stream.ports)
        try:
            while not (piece := await requests.piece()).last:
                call.request_piece(piece)
            call.request_piece(piece)
            reply = self._answer(origin, call, head)
        finally:
            call.end(None)
        # With no model to wait for, the agent could otherwise edit its files before they were in the snapshot.
        await self._tap.writer.catch_up()
        requests.stream.write(reply)
        await requests.stream.drain()
        return head.keep_alive

    async def _converse(self, origin: Origin, head: Head, client: Stream) -> None:
        handshake = opening(origin, head, stand_in=True)
        server, incoming = sockets.stand_in(handshake, self._stand_in.reply), Messages(from_client=True)
        client.write(_acceptance(head).encode())
        call = SocketCall(self._tap, handshake, "")

        async def send(events: Iterable[Event]) -> None:
            if frames := b"".join(map(incoming.connection.send, events)):
                call.data(False, frames)
                await self._tap.writer.catch_up()
                client.write(frames)
                await client.drain()

        with contextlib.closing(call), contextlib.suppress(UnreadableSocket, Looping):
            await send(map(TextMessage, server.greeting()))
            while data := await client.read():
                call.data(True, data)
                for message in incoming.feed(data):
                    if isinstance(message, str):
                        await send(map(TextMessage, server.message(message)))
                        continue
                    client.write(incoming.connection.send(message.response()))
                    if isinstance(message, CloseConnection):
                        return

    def _answer(self, origin: Origin, call: Call, head: Head) -> bytes:
        if call.too_large:
            return refusal(413, f"the body is over the limit of {MAX_BODY_BYTES >> 20} MiB")
        try:
            exchange = replace(call.exchange, body=decode_body(b"".join(call.body), head.get(b"content-encoding")))
        except PromptwireError as error:
            return refusal(400, str(error))
        if not format_for(exchange.method, exchange.path, exchange.body):
            self._tap.saw(origin, "no-model-call")
            return refusal(*_NOT_FOUND)
        try:
            content_type, chunks = answer(exchange, self._stand_in.reply(parse_request(exchange)))
            status, body = 200, b"".join(chunks)
        except Looping as loop:
            # Clients do not retry a 400.
            status, content_type, body = 400, "application/json", error_body(str(loop))
        reply = own_head(status, content_type, len(body))
        call.reply_piece(body)
        call.end(reply)
        return reply.encode() + body
