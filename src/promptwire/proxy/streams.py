"""Byte streams with back-pressure, and the joining of two of them."""

import asyncio
import contextlib
import os
import socket
import struct
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from typing import Any, cast

# Reading stops once this much is waiting, so that a slow peer slows the other end and costs us no memory.
BUFFER_BYTES = 1024 * 1024

Taker = Callable[[bytes], bool]  # returns whether it has had enough


class Stream(ABC):
    ports: tuple[int, int] | None = None  # the client's and ours, where the client is on this machine

    @abstractmethod
    async def follow(self, take: Taker) -> bool:
        """Give `take` each piece as it arrives, until it has had enough (True) or the stream ends (False).

        This is the hot path: no task is woken for a piece. Raises OSError if the connection broke. Safe to cancel.
        """

    async def read(self) -> bytes:
        """Whatever has arrived; empty at the end."""

        pieces: list[bytes] = []

        def keep(data: bytes) -> bool:
            pieces.append(data)
            return True

        try:
            await self.follow(keep)
        except asyncio.CancelledError:
            self.unread(b"".join(pieces))
            raise
        return b"".join(pieces)

    @abstractmethod
    def unread(self, data: bytes) -> None: ...

    @abstractmethod
    def write(self, data: bytes) -> bool:
        """True if the peer is behind or gone, and it is time to `drain`. Never fails."""

    @abstractmethod
    async def drain(self) -> bool:
        """False if the peer is gone."""

    @abstractmethod
    def end(self) -> None:
        """Write no more, and go on reading."""

    @abstractmethod
    def close(self, reset: bool = False) -> None: ...

    @property
    @abstractmethod
    def idle(self) -> bool:
        """Still open, with nothing unread: fit for another request."""


class Socket(Stream, asyncio.Protocol):
    transport: asyncio.Transport

    def __init__(self, on_open: Callable[["Socket"], None] | None = None) -> None:
        self._on_open = on_open
        self._arrived: deque[bytes] = deque()
        self._waiting_bytes = 0
        self._paused = self._ended = False
        self._error: OSError | None = None
        self._follower: tuple[Taker, asyncio.Future[bool]] | None = None
        self._behind = False
        self._writable = asyncio.Event()
        self._writable.set()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        if self._on_open:
            theirs, ours = transport.get_extra_info("peername"), transport.get_extra_info("sockname")
            if isinstance(theirs, tuple) and isinstance(ours, tuple) and theirs[0] == ours[0]:
                self.ports = theirs[1], ours[1]
            self._on_open(self)

    def data_received(self, data: bytes) -> None:
        if self._follower and not self._follower[1].done():
            take, done = self._follower
            try:
                if take(data):
                    done.set_result(True)
            except Exception as error:
                done.set_exception(error)
            return
        self._arrived.append(data)
        self._waiting_bytes += len(data)
        if self._waiting_bytes > BUFFER_BYTES and not self._paused:
            self._paused = True
            self.transport.pause_reading()

    def eof_received(self) -> bool:
        self._ended = True
        if self._follower and not self._follower[1].done():
            self._follower[1].set_result(False)
        return True

    def connection_lost(self, error: Exception | None) -> None:
        if error and not self._ended:
            self._error = error if isinstance(error, OSError) else ConnectionError(str(error))
        self.eof_received()
        self.resume_writing()

    def pause_writing(self) -> None:
        self._behind = True
        self._writable.clear()

    def resume_writing(self) -> None:
        self._behind = False
        self._writable.set()

    async def follow(self, take: Taker) -> bool:
        while self._arrived:
            data = self._arrived.popleft()
            self._waiting_bytes -= len(data)
            if take(data):
                return True
        if not self._ended:
            if self._paused and not self.transport.is_closing():
                self._paused = False
                self.transport.resume_reading()
            self._follower = take, asyncio.get_running_loop().create_future()
            try:
                if await self._follower[1]:
                    return True
            finally:
                self._follower = None
        if self._error:
            raise self._error
        return False

    def unread(self, data: bytes) -> None:
        if data:
            self._arrived.appendleft(data)
            self._waiting_bytes += len(data)

    def write(self, data: bytes) -> bool:
        if self.transport.is_closing():
            return True
        self.transport.write(data)
        return self._behind

    async def drain(self) -> bool:
        await self._writable.wait()
        return not self.transport.is_closing()

    def end(self) -> None:
        if not self.transport.is_closing():
            with contextlib.suppress(OSError):
                self.transport.write_eof()

    def close(self, reset: bool = False) -> None:
        if reset and not self.transport.is_closing():
            no_linger = struct.pack("HH" if os.name == "nt" else "ii", 1, 0)
            with contextlib.suppress(OSError):
                self.transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, no_linger)
            self.transport.abort()
        else:
            self.transport.close()

    @property
    def idle(self) -> bool:
        return not self._ended and not self._arrived


async def read_exactly(stream: Stream, size: int) -> bytes:
    data = b""
    while len(data) < size:
        if not (more := await stream.read()):
            raise ConnectionError("the connection was closed")
        data += more
    stream.unread(data[size:])
    return data[:size]


async def hang_up_of(stream: Stream) -> None:
    """Returns when the peer has gone. Whatever it sent meanwhile is left to be read."""
    early = b""
    try:
        while data := await stream.read():
            early += data
            if len(early) > BUFFER_BYTES:
                await asyncio.Event().wait()
    except OSError:
        pass
    finally:
        stream.unread(early)


async def stop(*tasks: asyncio.Task[Any]) -> None:
    if running := [task for task in tasks if task.cancel()]:
        await asyncio.wait(running)


async def splice(client: Stream, server: Stream, watch: Callable[[bool, bytes], None] | None = None) -> None:
    """Pass bytes both ways until both ends are done. `watch` is told whether each piece came from the client."""

    async def pump(source: Stream, sink: Stream) -> None:
        def pass_on(data: bytes) -> bool:
            if watch:
                watch(source is client, data)
            return sink.write(data)

        try:
            while await source.follow(pass_on):
                if not await sink.drain():
                    source.close(reset=True)
                    return
        except OSError:
            sink.close(reset=True)
        else:
            sink.end()

    await asyncio.gather(pump(client, server), pump(server, client))
