"""TLS over any stream.

asyncio's own cannot start from bytes that were already read, and we must read a client's first bytes to learn
whether it speaks TLS at all.
"""

import contextlib
import re
import ssl
from typing import Self

from promptwire.proxy.streams import Stream, Taker, read_exactly

_RECORD_BYTES = 16 * 1024
_ALPN_WITH_H2 = re.compile(rb"\x00\x10\x00.\x00.(?:\x08grpc-exp)?\x02h2", re.DOTALL)


def is_hello(data: bytes) -> bool:
    return data.startswith(b"\x16")


async def insists_on_http2(client: Stream) -> bool:
    """Whether the client's hello offers HTTP/2 alone, as gRPC does. The hello is left to be read."""
    header = await read_exactly(client, 5)
    hello = await read_exactly(client, int.from_bytes(header[3:]))
    client.unread(header + hello)
    return b"\x08http/1.1" not in hello and _ALPN_WITH_H2.search(hello) is not None


class Tls(Stream):
    def __init__(self, inner: Stream, context: ssl.SSLContext, server_name: str | None = None) -> None:
        """With a `server_name`, we are the client."""
        self._inner, self.ports = inner, inner.ports
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._session = context.wrap_bio(self._incoming, self._outgoing, server_name is None, server_name)
        self._plain = b""
        self._ended = False

    async def shake_hands(self) -> Self:
        while True:
            try:
                self._session.do_handshake()
                return self
            except ssl.SSLWantReadError:
                pass
            finally:
                self._send()
            if not (data := await self._inner.read()):
                raise ConnectionError("the connection was closed during the TLS handshake")
            self._incoming.write(data)

    async def follow(self, take: Taker) -> bool:
        enough = False

        def decrypt(data: bytes) -> bool:
            nonlocal enough
            self._incoming.write(data)
            if plain := self._decrypt():
                enough = take(plain)
            return enough or self._ended

        if not decrypt(b"") and not await self._inner.follow(decrypt):
            self._ended = True
        return enough

    def unread(self, data: bytes) -> None:
        self._plain = data + self._plain

    def write(self, data: bytes) -> bool:
        with contextlib.suppress(ssl.SSLError):
            self._session.write(data)
        return self._inner.write(self._outgoing.read())

    async def drain(self) -> bool:
        return await self._inner.drain()

    def end(self) -> None:
        # TLS before 1.3 has no half-closed state.
        self.close()

    def close(self, reset: bool = False) -> None:
        if not reset:
            with contextlib.suppress(ssl.SSLError):
                self._session.unwrap()
            self._send()
        self._inner.close(reset)

    @property
    def idle(self) -> bool:
        return not self._ended and not self._plain and self._inner.idle

    def _decrypt(self) -> bytes:
        pieces, self._plain = [self._plain], b""
        try:
            while self._incoming.pending and not self._ended:
                pieces.append(self._session.read(_RECORD_BYTES))
                self._ended = not pieces[-1]
        except ssl.SSLWantReadError:
            pass
        except ssl.SSLZeroReturnError:
            self._ended = True
        self._send()
        return b"".join(pieces)

    def _send(self) -> None:
        if self._outgoing.pending:
            self._inner.write(self._outgoing.read())
