"""Puts what the proxy handed over back together as exchanges."""

from collections.abc import Callable

from msgspec.structs import replace

from promptwire.model.errors import PromptwireError
from promptwire.model.request import Exchange
from promptwire.proxy.copies import Answered, Asked, SocketClosed, SocketData, SocketOpened
from promptwire.proxy.frames import Messages, UnreadableSocket
from promptwire.record.writer.keeper import Keeper, reason_for
from promptwire.wire import sockets
from promptwire.wire.codings import decode_body
from promptwire.wire.registry import format_for


class _Socket:
    def __init__(self, opened: SocketOpened, keep: Callable[[Exchange], None]) -> None:
        self.host = opened.handshake.host
        self._extensions = opened.extensions
        self._follower = sockets.follower(opened.handshake)
        self._directions: dict[bool, Messages] = {}
        self._keep = keep

    def take(self, data: SocketData) -> None:
        if data.from_client not in self._directions:
            self._directions[data.from_client] = Messages(data.from_client, self._extensions)
        for message in self._directions[data.from_client].feed(data.data):
            if isinstance(message, str):
                for exchange in self._follower.message(data.from_client, message, data.time):
                    self._keep(exchange)

    def close(self) -> None:
        for exchange in self._follower.close():
            self._keep(exchange)


class Calls:
    def __init__(self, keeper: Keeper, report: Callable[[str], None]) -> None:
        self._keeper = keeper
        self._report = report
        self._asked: dict[int, Exchange] = {}
        self._sockets: dict[int, _Socket] = {}

    def take(self, message: Asked | Answered | SocketOpened | SocketData | SocketClosed) -> None:
        match message:
            case Asked():
                self._ask(message)
            case Answered() if message.call in self._asked:
                self._keeper.add(_with_reply(self._asked.pop(message.call), message), message.call)
            case SocketOpened():
                self._sockets[message.call] = _Socket(message, self._keeper.add)
            case SocketData() if message.call in self._sockets:
                self._follow(message)
            case SocketClosed() if message.call in self._sockets:
                self._sockets.pop(message.call).close()

    def close(self) -> None:
        """The proxy was killed, if anything is still open."""
        for call in list(self._asked):
            self.take(Answered(call, 0, {}, b"", "promptwire stopped before the reply ended"))
        for call in list(self._sockets):
            self.take(SocketClosed(call))

    def _follow(self, data: SocketData) -> None:
        socket = self._sockets[data.call]
        try:
            socket.take(data)
        except Exception as error:
            reason = error if isinstance(error, UnreadableSocket) else reason_for(error)
            self._report(f"the rest of a WebSocket to {socket.host} was not recorded: {reason}")
            self.take(SocketClosed(data.call))

    def _ask(self, asked: Asked) -> None:
        call, exchange, coded = asked.call, asked.exchange, b"".join(asked.body)
        try:
            body = decode_body(coded, exchange.headers.get("content-encoding", ""))
        except PromptwireError as error:
            if format_for(exchange.method, exchange.path):
                self._report(f"a request to {exchange.host} was not recorded: {error.problem}")
            return
        if format_for(exchange.method, exchange.path, body):
            self._asked[call] = replace(exchange, body=body)
            self._keeper.receive(call, self._asked[call], asked.ports)


def _with_reply(exchange: Exchange, reply: Answered) -> Exchange:
    try:
        body, failure = decode_body(reply.body, reply.headers.get("content-encoding", "")), reply.failure
    except PromptwireError as error:
        body, failure = b"", reply.failure or f"the reply was not kept: {error.problem}"
    content_type = reply.headers.get("content-type", "")
    return replace(exchange, status=reply.status, reply_type=content_type, reply_body=body, failure=failure)
