"""What the proxy and the writer tell each other. Each message is MessagePack, after its length."""

from collections.abc import Iterator
from typing import Generic, TypeVar

import msgspec
from msgspec import Struct

from promptwire.proxy.copies import Copy, Tagged


class Job(Struct, frozen=True):
    cwd: str
    environment: dict[str, str]
    store: str | None
    harness: str | None
    overrides: bool  # the harness holds whatever a request shows
    folder: str  # this run's private folder, which the writer removes when it ends
    live: bool  # problems are shown as they happen, so passing ones are worth telling
    command: tuple[str, ...] = ()  # what `run` starts; empty for `proxy`
    share: float = 1
    max_bytes: int | None = None


class Sync(Tagged):
    """Answered with `Synced` once all that came before it is stored."""

    last: bool = False


class Synced(Tagged):
    run: int | None
    recorded: int
    notes: int = 0
    failing: bool = False  # the store is refusing what it is given


class Problem(Tagged):
    text: str


ToWriter = Copy | Sync
FromWriter = Synced | Problem

Message = TypeVar("Message")
_encoder = msgspec.msgpack.Encoder()


def pack(message: ToWriter | FromWriter, buffer: bytearray) -> None:
    start = len(buffer)
    _encoder.encode_into(message, buffer, start + 4)
    buffer[start : start + 4] = (len(buffer) - start - 4).to_bytes(4)


class Unpacker(Generic[Message]):
    def __init__(self, decoder: "msgspec.msgpack.Decoder[Message]") -> None:
        self._decoder = decoder
        self._buffer = bytearray()

    def feed(self, data: bytes | memoryview) -> Iterator[Message]:
        buffer = self._buffer
        buffer += data
        while len(buffer) >= (end := 4 + int.from_bytes(buffer[:4])):
            with memoryview(buffer)[4:end] as packed:
                message = self._decoder.decode(packed)
            del buffer[:end]
            yield message
