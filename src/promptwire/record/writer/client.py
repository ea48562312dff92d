"""The proxy's end of the writer. Nothing here blocks the event loop or raises into it."""

import asyncio
import contextlib
import json
import socket
import subprocess
import sys
from collections import deque
from collections.abc import Callable

import msgspec

from promptwire.record.helper_process import start_helper
from promptwire.record.writer.messages import FromWriter, Job, Problem, Sync, Synced, ToWriter, Unpacker, pack

MAX_BACKLOG_BYTES = 256 * 1024 * 1024
# A message waits this long, so that the writer does not want a core just when the reply's first byte does.
_HOLD_SECONDS = 0.01
_CATCH_UP_SECONDS = 5
_WORKER = "promptwire.record.writer.worker"


def _start(job: Job) -> tuple["subprocess.Popen[bytes]", socket.socket]:
    ours, theirs = socket.socketpair()
    with contextlib.suppress(OSError):
        ours.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4 * 1024 * 1024)
    with theirs:
        if sys.platform == "win32":
            process = start_helper(_WORKER)
            handle = theirs.share(process.pid).hex()
        else:
            handle = str(theirs.fileno())
            process = start_helper(_WORKER, pass_fds=[theirs.fileno()])
    assert process.stdin
    with contextlib.suppress(OSError), process.stdin:
        process.stdin.write(json.dumps([handle, msgspec.to_builtins(job)]).encode())
    return process, ours


class Writer(asyncio.Protocol):
    _transport: asyncio.Transport

    def __init__(self, job: Job, report: Callable[[str], None]) -> None:
        self.process, self._socket = _start(job)
        self.state = Synced(None, 0)
        self._report = report
        self._outbox: list[ToWriter] = []
        self._timer: asyncio.TimerHandle | None = None
        self._unpacker: Unpacker[FromWriter] = Unpacker(msgspec.msgpack.Decoder(FromWriter))
        self._syncs: deque[asyncio.Future[None]] = deque()
        self._gone = False
        self._overdue: asyncio.Future[None] | None = None

    async def connect(self) -> None:
        self._transport, _ = await asyncio.get_running_loop().create_connection(lambda: self, sock=self._socket)

    def refusal(self) -> str:
        """Why nothing more can be handed over now, if so."""
        if self._gone:
            return "the recording process has stopped"
        if self._transport.get_write_buffer_size() > MAX_BACKLOG_BYTES:
            return f"the store is more than {MAX_BACKLOG_BYTES >> 20} MiB behind"
        return ""

    def post(self, message: ToWriter, at_once: bool = False) -> None:
        self._outbox.append(message)
        if at_once:
            self._send()
        elif not self._timer:
            self._timer = asyncio.get_running_loop().call_later(_HOLD_SECONDS, self._send)

    def sync(self, last: bool = False) -> "asyncio.Future[None]":
        """Done when all that was posted is stored, or never will be."""
        done = asyncio.get_running_loop().create_future()
        if self._gone:
            done.set_result(None)
        else:
            self._syncs.append(done)
            self.post(Sync(last), at_once=True)
        return done

    async def catch_up(self) -> None:
        """Wait for the store, unless it is failing or has been slow."""
        if not self.state.failing and (not self._overdue or self._overdue.done()):
            done = self.sync()
            await asyncio.wait([done], timeout=_CATCH_UP_SECONDS)
            self._overdue = self._overdue if done.done() else done

    async def close(self) -> None:
        await self.sync(last=True)
        self._gone = True
        self._transport.close()

    def data_received(self, data: bytes) -> None:
        for message in self._unpacker.feed(data):
            if isinstance(message, Problem):
                self._report(message.text)
            else:
                self.state = message
                self._release()

    def connection_lost(self, error: Exception | None) -> None:
        if not self._gone:
            self._gone = True
            self._report("the recording process stopped, and what it had not yet stored was not recorded")
        while self._syncs:
            self._release()

    def _release(self) -> None:
        if not (waiting := self._syncs.popleft()).done():
            waiting.set_result(None)

    def _send(self) -> None:
        if self._timer:
            self._timer.cancel()
        data = bytearray()
        for message in self._outbox:
            pack(message, data)
        self._outbox, self._timer = [], None
        if not self._transport.is_closing():
            self._transport.write(data)
