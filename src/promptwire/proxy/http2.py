"""HTTP/2 without TLS, which local servers such as gRPC's speak. A proxy variable changes how clients ask for it."""

import asyncio

from h2 import events
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.exceptions import H2Error

from promptwire.proxy.http import MAX_HEAD_BYTES, BadMessage, Fields, Head, Piece, RequestEvents
from promptwire.proxy.origins import Origin
from promptwire.proxy.streams import BUFFER_BYTES, Stream, Taker

_STREAM = 1
_HTTP1_ONLY = (b"host", b"connection", b"keep-alive", b"transfer-encoding", b"upgrade", b"expect")


async def origin_asked_for(client: Stream) -> Origin:
    """That of the first request of a client that speaks HTTP/2 to its proxy. All is left to be read."""
    connection, received = H2Connection(H2Configuration(client_side=False, validate_inbound_headers=False)), b""
    try:
        while len(received) < MAX_HEAD_BYTES and (data := await client.read()):
            received += data
            for event in connection.receive_data(data):
                if isinstance(event, events.RequestReceived):
                    client.unread(received)
                    return Origin.of(dict(event.headers).get(b":authority", b"").decode())
    except (H2Error, ValueError):
        pass
    raise ConnectionError("it is not valid HTTP/2")


class Http2Server(Stream):
    """Takes one request and gives its reply, both as HTTP/1, while the server at `inner` speaks HTTP/2."""

    def __init__(self, inner: Stream) -> None:
        self._inner = inner
        self._connection = H2Connection()
        self._connection.initiate_connection()
        self._request = RequestEvents()
        self._unsent = bytearray()  # body that the server has given no room for yet
        self._whole = self._ended = False  # the request: all here, and all sent
        self._chunked = self._bodiless = self._answered = False
        self._has_room = asyncio.Event()
        self._trailers: Fields = []

    def write(self, data: bytes) -> bool:
        self._request.feed(data)
        while self._request.queue:
            match self._request.queue.popleft():
                case Head() as head:
                    self._send_head(head)
                case bytes() as body:
                    self._unsent += body
                case _:
                    self._whole = True
        self._send_body()
        return not self._has_room.is_set()

    async def follow(self, take: Taker) -> bool:
        def translate(data: bytes) -> bool:
            try:
                reply = b"".join(map(self._as_http1, self._connection.receive_data(data)))
            except (H2Error, ValueError) as error:
                raise BadMessage(f"the reply is not valid HTTP/2 ({type(error).__name__})") from None
            self._send_body()
            return bool(reply) and take(reply)

        return await self._inner.follow(translate)

    def unread(self, data: bytes) -> None:
        """Nothing follows the one reply."""

    async def drain(self) -> bool:
        await self._has_room.wait()
        return await self._inner.drain()

    def end(self) -> None:
        self._inner.end()

    def close(self, reset: bool = False) -> None:
        self._inner.close(reset)

    @property
    def idle(self) -> bool:
        return False

    def _send_head(self, head: Head) -> None:
        self._bodiless = head.method == "HEAD"
        start = {":method": head.method, ":scheme": "http", ":authority": head.get(b"host"), ":path": head.target}
        head.remove(*_HTTP1_ONLY)
        fields = [(name.encode(), value.encode("latin-1")) for name, value in start.items()]
        self._connection.send_headers(_STREAM, fields + head.fields)

    def _send_body(self) -> None:
        connection = self._connection
        while self._unsent and not self._ended and (room := connection.local_flow_control_window(_STREAM)) > 0:
            size = min(room, connection.max_outbound_frame_size)
            connection.send_data(_STREAM, bytes(self._unsent[:size]))
            del self._unsent[:size]
        if self._whole and not self._unsent and not self._ended:
            self._ended = True
            connection.end_stream(_STREAM)
        self._inner.write(connection.data_to_send())
        if self._ended:
            self._unsent.clear()
        (self._has_room.set if len(self._unsent) < BUFFER_BYTES else self._has_room.clear)()

    def _as_http1(self, event: events.Event) -> bytes:
        match event:
            case events.ResponseReceived():
                return self._reply_head(list(event.headers))
            case events.DataReceived():
                self._connection.acknowledge_received_data(event.flow_controlled_length, _STREAM)
                return Piece(event.data).encode(self._chunked)
            case events.TrailersReceived():
                self._trailers = list(event.headers)
            case events.StreamEnded():
                self._ended = self._answered = True
                return Piece(b"", self._trailers).encode(self._chunked)
            case events.StreamReset() if not self._answered:
                raise ConnectionResetError("the server reset the stream")
        return b""

    def _reply_head(self, fields: Fields) -> bytes:
        status = int(fields[0][1])
        head = Head("1.1", fields[1:], True, status=status)
        self._chunked = not (self._bodiless or status in (204, 304) or head.get(b"content-length"))
        if self._chunked:
            head.fields.append((b"transfer-encoding", b"chunked"))
        return head.encode()
