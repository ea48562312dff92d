"""HTTP/1 messages, read from a stream piece by piece and written back as they were spelt."""

import contextlib
import re
from collections import deque
from collections.abc import Callable
from http import HTTPStatus

import httptools
import msgspec
from msgspec import Struct

from promptwire.proxy.streams import Stream

MAX_HEAD_BYTES = 1024 * 1024

Fields = list[tuple[bytes, bytes]]

_PHRASES = {status.value: status.phrase for status in HTTPStatus}
_BATCH_BYTES = 64 * 1024
_BLANK_LINES = (b"\r\n\r\n", b"\n\n")
_REQUEST_LINE = re.compile(rb"(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS) [/*]")
_HTTP2_OPENING = re.compile(rb"\x00..[\x04\x07]\x00{5}", re.DOTALL)  # a SETTINGS or GOAWAY frame


class BadMessage(ConnectionError):
    """The peer sent something that is not HTTP/1."""


class SpeaksHttp2(BadMessage):
    """The server answered with an HTTP/2 frame, so it has not acted on the request."""


def is_http2(data: bytes) -> bool:
    return data.startswith(b"PRI * HTTP/2.0")


def is_request(data: bytes) -> bool:
    return _REQUEST_LINE.match(data) is not None


def _lines(fields: Fields) -> bytes:
    return b"".join([b"%s: %s\r\n" % field for field in fields]) + b"\r\n"


class Head(Struct):
    """A request's head, or with a `status` a reply's."""

    version: str
    fields: Fields
    keep_alive: bool
    method: str = ""
    target: str = ""
    status: int = 0

    def get(self, name: bytes) -> str:
        return b", ".join([value for key, value in self.fields if key.lower() == name]).decode("latin-1")

    def remove(self, *names: bytes) -> None:
        self.fields = [field for field in self.fields if field[0].lower() not in names]

    def set_host(self, host: str) -> None:
        self.remove(b"host")
        self.fields.insert(0, (b"Host", host.encode("latin-1")))

    def headers(self) -> dict[str, str]:
        return {name.decode("latin-1").lower(): value.decode("utf-8", "replace") for name, value in self.fields}

    @property
    def chunked(self) -> bool:
        return "chunked" in self.get(b"transfer-encoding").lower()

    @property
    def opens_websocket(self) -> bool:
        return self.get(b"upgrade").lower() == "websocket"

    def encode(self) -> bytes:
        if self.status:
            start = f"HTTP/{self.version} {self.status} {_PHRASES.get(self.status, '')}"
        else:
            start = f"{self.method} {self.target} HTTP/{self.version}"
        return start.encode("latin-1") + b"\r\n" + _lines(self.fields)


class Piece(Struct):
    """As much of a body as has arrived."""

    data: bytes
    trailers: Fields | None = None  # a list, most often empty, on the last piece

    @property
    def last(self) -> bool:
        return self.trailers is not None

    def encode(self, chunked: bool) -> bytes:
        if not chunked:
            return self.data
        chunk = b"%x\r\n%s\r\n" % (len(self.data), self.data) if self.data else b""
        return chunk if self.trailers is None else chunk + b"0\r\n" + _lines(self.trailers)


class Reader:
    """A client's requests. Alternate `head`, and `piece` until the last one. Both raise OSError for a bad one."""

    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self._events = RequestEvents()

    async def head(self) -> Head | None:
        """None if the peer closed between messages."""
        size = 0
        while not self._events.queue:
            if size > MAX_HEAD_BYTES:
                raise BadMessage(f"its headers are over the limit of {MAX_HEAD_BYTES >> 20} MiB")
            if not (read := await self._fill()):
                return None
            size += read
        head = self._events.queue.popleft()
        assert isinstance(head, Head)
        return head

    async def piece(self) -> Piece:
        queue = self._events.queue
        while not queue:
            if not await self._fill():
                raise ConnectionError("the connection was closed before the end of the body")
        parts: list[bytes] = []
        while queue:
            event = queue.popleft()
            if isinstance(event, list):
                return Piece(b"".join(parts), event)
            assert isinstance(event, bytes)
            parts.append(event)
        return Piece(b"".join(parts))

    async def skip_body(self) -> None:
        while not (await self.piece()).last:
            pass

    async def _fill(self) -> int:
        if self._events.error:
            raise self._events.error
        data = await self.stream.read()
        self.stream.unread(self._events.feed(data))
        return len(data)


class RequestEvents:
    """httptools' callbacks, as a queue of heads, body bytes, and the trailers that end each message."""

    def __init__(self) -> None:
        self.queue: deque[Head | bytes | Fields] = deque()
        self.error: BadMessage | None = None  # kept until what came before it has been read
        self._start = b""
        self._fields: Fields = []
        self._parser = httptools.HttpRequestParser(self)

    def feed(self, data: bytes) -> bytes:
        """Returns the bytes that belong to the protocol that a message switched to."""
        try:
            self._parser.feed_data(data)
        except httptools.HttpParserUpgrade as upgrade:
            rest = data[upgrade.args[0] :]
            head = self.queue[-2]
            if not isinstance(head, Head) or not head.get(b"upgrade").startswith("h2c"):
                return rest
            # Java's client offers h2c on a POST, whose body httptools then skips. Decline, and read it again.
            del self.queue[-1], self.queue[-1]
            head.remove(b"upgrade", b"http2-settings", b"connection")
            self._parser = httptools.HttpRequestParser(self)
            return self.feed(head.encode() + rest)
        except httptools.HttpParserError as error:
            self.error = BadMessage(f"it is not valid HTTP/1 ({error})")
        return b""

    def on_url(self, part: bytes) -> None:
        self._start += part

    def on_header(self, name: bytes, value: bytes) -> None:
        self._fields.append((name, value))

    def on_headers_complete(self) -> None:
        parser = self._parser
        head = Head(parser.get_http_version(), self._fields, parser.should_keep_alive())
        head.method, head.target = parser.get_method().decode(), self._start.decode("latin-1")
        self._start, self._fields = b"", []
        self.queue.append(head)

    def on_body(self, data: bytes) -> None:
        self.queue.append(data)

    def on_message_complete(self) -> None:
        self.queue.append(self._fields)
        self._fields = []


class ReplyWatcher:
    """Finds the head, the body and the end of one reply, in bytes that are passed on as they are."""

    def __init__(self, to_head_request: bool, on_body: Callable[[bytes], None] | None) -> None:
        self.head: Head | None = None  # the final one, after any "100 Continue"
        self.done = False
        self.on_body = on_body
        self._bodiless = to_head_request
        self._fields: Fields = []
        self._head_bytes = 0
        self._chunked = False
        self._unparsed = bytearray()
        self._parser = httptools.HttpResponseParser(self)
        # What a client would have put up with is not for us to refuse.
        self._parser.set_dangerous_leniencies(
            lenient_headers=True, lenient_optional_cr_before_lf=True, lenient_data_after_close=True
        )

    def feed(self, data: bytes) -> int:
        """How much of this is HTTP: all, unless the server switched protocols."""
        # A chunked reply can end only at a blank line, and parsing its chunks together costs far less.
        if self._chunked and len(self._unparsed) < _BATCH_BYTES and len(data) > 3 and not data.endswith(_BLANK_LINES):
            self._unparsed += data
            return len(data)
        self._catch_up()
        return self._parse(data)

    def finish(self) -> None:
        """Give `on_body` all that has been fed, and take no more."""
        self._catch_up()
        del self._parser  # it refers back to us, and each request would otherwise wait for the garbage collector

    def _catch_up(self) -> None:
        data, self._unparsed = self._unparsed, bytearray()
        with contextlib.suppress(BadMessage):  # the parser stays failed, and says so at the next piece
            self._parse(data)

    def _parse(self, data: bytes | bytearray) -> int:
        try:
            self._parser.feed_data(data)
        except httptools.HttpParserUpgrade as upgrade:
            return int(upgrade.args[0])
        except httptools.HttpParserError as error:
            if not self._head_bytes and not self.head and _HTTP2_OPENING.match(data):
                raise SpeaksHttp2("the server speaks only HTTP/2") from None
            if not self.done:
                raise BadMessage(f"the reply is not valid HTTP/1 ({error})") from None
        if not self.head:
            self._head_bytes += len(data)
            if self._head_bytes > MAX_HEAD_BYTES:
                raise BadMessage(f"the reply's headers are over the limit of {MAX_HEAD_BYTES >> 20} MiB")
        return len(data)

    def closed(self) -> None:
        """Raises ConnectionError, unless that is how this reply ends."""
        if not self.head:
            raise ConnectionError("the connection was closed with no reply")
        self._catch_up()
        if not self.done and (self._chunked or self.head.get(b"content-length")):
            raise ConnectionError("the connection was closed before the end of the reply")

    def on_header(self, name: bytes, value: bytes) -> None:
        self._fields.append((name, value))

    def on_headers_complete(self) -> None:
        status, fields, self._fields = self._parser.get_status_code(), self._fields, []
        if not self.head and (status >= 200 or status == 101):
            self.head = Head(self._parser.get_http_version(), fields, self._parser.should_keep_alive(), status=status)
            self.done = self._bodiless or status in (101, 204, 304)
            self._chunked = self.head.chunked

    def on_message_complete(self) -> None:
        self.done = self.head is not None


def own_head(status: int, content_type: str, length: int) -> Head:
    fields = [(b"Content-Type", content_type.encode()), (b"Content-Length", b"%d" % length)]
    return Head("1.1", fields, True, status=status)


def error_body(message: str) -> bytes:
    """An error of our own, in the shape that most SDKs print."""
    return msgspec.json.encode({"error": {"type": "promptwire_error", "message": f"promptwire: {message}"}})


def refusal(status: int, message: str, with_body: bool = True) -> bytes:
    body = error_body(message) if status >= 400 else b"{}"
    return own_head(status, "application/json", len(body)).encode() + (body if with_body else b"")
