"""Turns one direction of a WebSocket back into messages, undoing masks, fragments and compression."""

from collections.abc import Iterator

from wsproto.connection import Connection, ConnectionState, ConnectionType
from wsproto.events import BytesMessage, CloseConnection, Event, Ping, TextMessage
from wsproto.extensions import Extension, PerMessageDeflate

MAX_MESSAGE_BYTES = 64 * 1024 * 1024
# Deflate expands at most about a thousandfold, so the limit is checked before much more than this can pile up.
_STEP_BYTES = 16 * 1024


class UnreadableSocket(Exception):
    pass


def _extensions(agreed: str) -> list[Extension]:
    if not agreed.strip():
        return []
    if "," in agreed or not agreed.strip().startswith(PerMessageDeflate.name):
        raise UnreadableSocket("it uses an unknown extension")
    deflate = PerMessageDeflate()
    try:
        deflate.finalize(agreed.replace('"', ""))
    except ValueError:
        raise UnreadableSocket("its compression settings are not supported") from None
    return [deflate]


class Messages:
    def __init__(self, from_client: bool, extensions: str = "") -> None:
        side = ConnectionType.SERVER if from_client else ConnectionType.CLIENT
        self.connection = Connection(side, _extensions(extensions))
        self._parts: list[str] = []
        self._size = 0
        self._closed = False

    def feed(self, data: bytes) -> Iterator[str | Ping | CloseConnection]:
        """Whole text messages, and the control frames that want an answer. Raises UnreadableSocket."""
        for start in range(0, len(data), _STEP_BYTES):
            if not self._closed:
                self.connection.receive_data(data[start : start + _STEP_BYTES])
                for event in self.connection.events():
                    yield from self._take(event)

    def _take(self, event: Event) -> Iterator[str | Ping | CloseConnection]:
        if isinstance(event, CloseConnection):
            self._closed = True
            # wsproto reports a frame that it cannot parse as a close that the peer never sent.
            if self.connection.state is ConnectionState.OPEN:
                raise UnreadableSocket(f"a frame is malformed ({event.reason})")
        if isinstance(event, Ping | CloseConnection):
            yield event
        elif isinstance(event, TextMessage | BytesMessage):
            self._size += len(event.data)
            if self._size > MAX_MESSAGE_BYTES:
                raise UnreadableSocket(f"a message is over the limit of {MAX_MESSAGE_BYTES >> 20} MiB")
            if isinstance(event, TextMessage):
                self._parts.append(event.data)
            if event.message_finished:
                text, self._parts, self._size = "".join(self._parts), [], 0
                if text:
                    yield text
