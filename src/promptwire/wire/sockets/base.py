"""What the socket protocols share."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from msgspec.structs import replace

from promptwire.model.request import Exchange, Reply, Request
from promptwire.wire import streams
from promptwire.wire.registry import SOCKET
from promptwire.wire.values import Json, as_text, count, load, mapping, string

Responder = Callable[[Request], Reply]
CLOSED_EARLY = "the socket closed before the response ended"


class Follower(ABC):
    def __init__(self, handshake: Exchange) -> None:
        self.handshake = replace(handshake, method=SOCKET)

    def message(self, from_client: bool, text: str | bytes, time: float) -> list[Exchange]:
        """Take one whole text message, and give the exchanges that it ends."""
        event = mapping(load(text))
        kind = string(event.get("type"))
        if from_client:
            self.from_client(kind, event, text.encode("utf-8", "replace") if isinstance(text, str) else text, time)
            return []
        return self.from_server(kind, event, time)

    @abstractmethod
    def from_client(self, kind: str, event: Json, data: bytes, time: float) -> None: ...

    @abstractmethod
    def from_server(self, kind: str, event: Json, time: float) -> list[Exchange]: ...

    @abstractmethod
    def close(self) -> list[Exchange]:
        """The exchanges that were still open."""

    def exchange(self, time: float, body: bytes, events: list[Json], failure: str = "") -> Exchange:
        refused = bool(events) and events[0].get("type") == "error"
        reply_type, chunks = streams.as_sse(events)
        return replace(
            self.handshake,
            time=time,
            body=body,
            status=(count(events[0].get("status")) or 400) if refused else 200 if events else 0,
            reply_type=reply_type,
            reply_body=b"".join(chunks),
            failure=failure,
        )


class StandIn(ABC):
    def __init__(self, handshake: Exchange, respond: Responder) -> None:
        self.handshake = replace(handshake, method=SOCKET)
        self.respond = respond

    def greeting(self) -> list[str]:
        """The messages to send as soon as the socket is open."""
        return []

    def message(self, text: str | bytes) -> list[str]:
        """The messages that answer one of the client's."""
        event = mapping(load(text))
        return [as_text(answer) for answer in self.answer(string(event.get("type")), event)]

    @abstractmethod
    def answer(self, kind: str, event: Json) -> list[Json]: ...
