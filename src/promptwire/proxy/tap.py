"""The copy that is taken of each model call, and the account of all that was not recorded."""

import contextlib
import itertools
import time
from collections import Counter
from collections.abc import Callable
from typing import Literal

from promptwire.model.request import Exchange
from promptwire.proxy.copies import Answered, Asked, Sink, SocketClosed, SocketData, SocketOpened
from promptwire.proxy.http import Head, Piece
from promptwire.proxy.origins import Origin

MAX_BODY_BYTES = 64 * 1024 * 1024
_MAX_KEPT = 200  # of distinct problems, and of hosts

# What became of traffic that was not recorded.
Handling = Literal["unopened", "distrusted", "no-model-call", "socket", "http2"]


class Tap:
    writer: Sink  # set before the server starts

    def __init__(self, on_problem: Callable[[str], None] | None) -> None:
        self.problems: Counter[str] = Counter()
        self.hosts: dict[str, Handling] = {}
        self.saw_model_calls = False
        self.recording = True
        self.calls = itertools.count(1)
        self._on_problem = on_problem

    async def close(self) -> None:
        """Finishes the record. Whatever passes from now on is not copied."""
        if self.recording:
            self.recording = False
            await self.writer.close()

    def report(self, problem: str) -> None:
        known = problem in self.problems
        if known or len(self.problems) < _MAX_KEPT:
            self.problems[problem] += 1
        if self._on_problem and not known:
            with contextlib.suppress(OSError):  # nobody is reading any more
                self._on_problem(problem)

    def saw(self, origin: Origin, handling: Handling) -> None:
        if len(self.hosts) < _MAX_KEPT:
            self.hosts[str(origin)] = handling


def opening(origin: Origin, head: Head, stand_in: bool = False) -> Exchange:
    """An exchange as it stands before its body."""
    return Exchange(time.time(), head.method, str(origin), head.target, head.headers(), b"", stand_in=stand_in)


class Call:
    """One request and its reply. Unless it is `certain` to be a model call, the writer judges by its body."""

    def __init__(self, tap: Tap, exchange: Exchange, certain: bool, ports: tuple[int, int] | None) -> None:
        self._ports = ports
        tap.saw_model_calls |= certain
        self._certain = certain
        self.exchange = exchange
        self.body: list[bytes] = []
        self.too_large = False
        self._tap = tap
        self._number = 0  # 0 until the writer has the request, and again once it has the reply
        self._whole = False  # or given up
        self._reply: list[bytes] = []
        self._request_bytes = self._reply_bytes = 0

    def request_piece(self, piece: Piece) -> None:
        if self._whole:
            return
        self.body.append(piece.data)
        self._request_bytes += len(piece.data)
        if self._request_bytes > MAX_BODY_BYTES:
            self.too_large = True
            self.body.clear()
            self._give_up(f"its body is over the limit of {MAX_BODY_BYTES >> 20} MiB")
        elif piece.last and not self._tap.recording:
            self._whole = True
        elif piece.last and (reason := self._tap.writer.refusal()):
            self._give_up(reason)
        elif piece.last:
            self._whole, self._number = True, next(self._tap.calls)
            self._tap.writer.post(Asked(self._number, self.exchange, self.body, self._ports))

    def reply_piece(self, data: bytes) -> None:
        self._reply_bytes += len(data)
        if self._reply_bytes <= MAX_BODY_BYTES:
            self._reply.append(data)

    def end(self, reply: Head | None, failure: str = "") -> None:
        """Only the first call counts."""
        if not self._whole:
            self._give_up(f"it was never sent whole ({failure or 'the server answered early'})")
        if self._number and self._tap.recording:
            if self._reply_bytes > MAX_BODY_BYTES and self._certain:
                failure = f"only the first {MAX_BODY_BYTES >> 20} MiB of the reply were kept"
                self._tap.report(f"{self.exchange.host}: {failure}")
            status, headers = (reply.status, reply.headers()) if reply else (0, {})
            self._tap.writer.post(Answered(self._number, status, headers, b"".join(self._reply), failure), at_once=True)
        self._number, self.body, self._reply = 0, [], []

    def _give_up(self, reason: str) -> None:
        self._whole = True
        if self._certain:
            self._tap.report(f"a request to {self.exchange.host} was not recorded: {reason}")


class SocketCall:
    """One WebSocket, which may carry many responses."""

    def __init__(self, tap: Tap, handshake: Exchange, extensions: str) -> None:
        self._tap = tap
        self._host = handshake.host
        self._number = next(tap.calls) if tap.recording else 0
        if self._number:
            tap.writer.post(SocketOpened(self._number, handshake, extensions))

    def data(self, from_client: bool, data: bytes) -> None:
        if not self._tap.recording:
            return
        if self._number and (reason := self._tap.writer.refusal()):
            self._tap.report(f"the rest of a WebSocket to {self._host} was not recorded: {reason}")
            self.close()
        if self._number:
            self._tap.writer.post(SocketData(self._number, time.time(), from_client, data))

    def close(self) -> None:
        if self._number:
            self._tap.writer.post(SocketClosed(self._number), at_once=True)
        self._number = 0
