"""Exchanges, each kept as its difference from an earlier one, which is usually the turn before.

A chain is one whole exchange and all that rest on it. It has at most `CHAIN_LENGTH` members, which bounds both the
work of opening a request and the number that one damaged record can take with it.
"""

from array import array
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

import msgspec

from promptwire.model.request import Exchange
from promptwire.store.database import Database
from promptwire.store.frames import Damaged, pack, unpack
from promptwire.store.recent import Recent

CHAIN_LENGTH = 128
_WHOLE_LEVEL = 5  # a chain's first frame is most of its size, and is rare enough to be worth the time

Column = Literal["exchange", "outline"]
_decode = msgspec.msgpack.Decoder(Exchange).decode


def _may_rest_on(request_id: int, base: object) -> bool:
    """A base is always earlier, so no damage can make a loop, and no reader depends on a chain's length."""
    return base is None or (isinstance(base, int) and base < request_id)


class Chains:
    """The caller holds the database's lock."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._recent: dict[Column, Recent[bytes]] = {"exchange": Recent(16 << 20), "outline": Recent(8 << 20)}
        self._decoded: tuple[bytes, Exchange] | None = None

    def exchange(self, request_id: int) -> Exchange:
        """A report asks for the same one several times in a row, and each decoding copies its body."""
        data = self._read("exchange", request_id)
        if self._decoded is None or self._decoded[0] is not data:
            try:
                self._decoded = data, _decode(data)
            except msgspec.DecodeError as error:
                raise Damaged from error
        return self._decoded[1]

    def outline(self, request_id: int) -> Sequence[int]:
        return array("q", self._read("outline", request_id))

    def add(self, request_id: int, exchange: Exchange, outline: Sequence[int], base: int | None) -> None:
        self._write(request_id, msgspec.msgpack.encode(exchange), array("q", outline).tobytes(), base)

    def forget(self, request_id: int) -> None:
        for recent in self._recent.values():
            recent.drop(request_id)

    def remove(self, doomed: set[int]) -> None:
        """Delete these, and store again those that rested on them."""
        rows = self._database.rows("SELECT id, chain, base FROM bodies ORDER BY chain, id")
        heirs: dict[int, int] = {}  # for each chain, its latest member that stays
        for request_id, chain, base in rows:
            if request_id in doomed:
                continue
            if base in doomed:
                with suppress(Damaged):
                    exchange, outline = self._read("exchange", request_id), self._read("outline", request_id)
                    self._write(request_id, exchange, outline, heirs.get(chain), chain)
            heirs[chain] = request_id
        for request_id in doomed:
            self._database.rows("DELETE FROM bodies WHERE id = ?", request_id)
            self.forget(request_id)

    def _write(self, request_id: int, exchange: bytes, outline: bytes, base: int | None, chain: int = 0) -> None:
        chain, frames = chain or self._open_chain(base), None
        if base and chain:
            with suppress(Damaged):
                frames = pack(outline, self._read("outline", base)), pack(exchange, self._read("exchange", base))
        self.forget(base or 0)  # the next turn will rest on this one
        if not frames:
            base, frames = None, (pack(outline), pack(exchange, level=_WHOLE_LEVEL))
        self._database.insert(
            "INSERT OR REPLACE INTO bodies VALUES (?, ?, ?, ?, ?)", request_id, chain or request_id, base, *frames
        )
        self._keep("exchange", request_id, exchange)
        self._keep("outline", request_id, outline)

    def _open_chain(self, member: int | None) -> int:
        """The member's chain, if it has room."""
        ((chain, size),) = self._database.rows(
            "SELECT chain, count(*) FROM bodies WHERE chain = (SELECT chain FROM bodies WHERE id = ?)", member
        )
        return int(chain) if 0 < size < CHAIN_LENGTH else 0

    def _read(self, column: Column, request_id: int) -> bytes:
        try:
            return self._unwind(column, request_id)
        except Damaged:
            # A `prune` in another process may have replaced a link between two of the reads.
            return self._unwind(column, request_id)

    def _unwind(self, column: Column, request_id: int) -> bytes:
        frames: list[tuple[int, bytes]] = []
        link, data = request_id, None
        while link is not None and (data := self._recent[column].get(link)) is None:
            rows = self._database.rows(f"SELECT base, CAST({column} AS BLOB) FROM bodies WHERE id = ?", link)
            if not rows or not _may_rest_on(link, rows[0][0]):
                raise Damaged
            frames.append((link, rows[0][1]))
            link = rows[0][0]
        data = data or b""
        for member, frame in reversed(frames):
            data = unpack(frame, data)
            self._keep(column, member, data)
        return data

    def _keep(self, column: Column, request_id: int, data: bytes) -> None:
        self._recent[column].put(request_id, data, len(data) + 200)
