"""Recorded requests: adding, listing and opening them."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Self

from msgspec.structs import replace

from promptwire.model.errors import PromptwireError
from promptwire.model.history import AgentKind, Record
from promptwire.model.receipt import Checkpoint, Note, Receipt
from promptwire.model.request import Exchange, Reply, Request
from promptwire.model.workspace import Snapshot
from promptwire.store.chains import Chains
from promptwire.store.database import Database, StoreError
from promptwire.store.frames import Damaged, pack, unpack
from promptwire.store.notes import Notes
from promptwire.store.recent import Recent
from promptwire.store.rows import LINK_COLUMNS, RECORD_COLUMNS, Links, storable, to_record, to_row
from promptwire.store.snapshots import Snapshots
from promptwire.wire import held
from promptwire.wire.abridged import FEWEST_MESSAGES, Abridger
from promptwire.wire.registry import parse_reply, parse_request
from promptwire.wire.removals import with_removals

_NEAR = 5_000
_SEARCHED = "question || ' ' || model || ' ' || agent || ' ' || ifnull(harness, '') || ' ' || user"
_RECORD_SOMETHING = "record some with `promptwire run -- COMMAND`, or read them in with `promptwire import FILE`"


class DamagedRecord(PromptwireError):
    """One request or snapshot cannot be read. The rest of the store can."""


class Store:
    """A `model.history.History`. Threads may share one, and processes may write to the same folder at once."""

    def __init__(self, folder: str, database: Database) -> None:
        self.folder = folder
        self.database = database
        self.chains = Chains(database)
        self.snapshots = Snapshots(database)
        self.notes = Notes(database)
        self._requests: Recent[Request] = Recent(24 << 20)
        self._parsed: Recent[Abridger | tuple[Exchange, Request]] = Recent(4)  # by conversation
        self._snapshots: Recent[Snapshot] = Recent(4)
        self._with_disk = True
        self._listed = "requests"

    @classmethod
    def open(cls, folder: str, create: bool = False) -> Self:
        """Without `create`, a store that is not there reads as empty, and nothing is written."""
        return cls(str(folder), Database(str(folder), create))

    def for_export(self) -> Self:
        """The same store, in which a file that is kept by its checksum has no text."""
        store = type(self)(self.folder, self.database)
        store._with_disk = False
        return store

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Listing

    def _select(self, tail: str, *values: object) -> list[Record]:
        query = f"SELECT {RECORD_COLUMNS} FROM {self._listed} {tail}"
        return self.database.rows(query, *map(storable, values), make=to_record)

    def programs(self) -> set[str]:
        """The harnesses whose requests were recorded or imported, with "" for any other program."""
        query = "SELECT DISTINCT coalesce(harness, '') FROM requests WHERE kind = 'main' AND imported < 2"
        return {name for (name,) in self.database.rows(query)}

    def only_transcripts_of(self, programs: set[str]) -> None:
        """From now on, lists what came from a transcript only if it is of the one program that the store holds."""
        if programs:
            own = next(iter(programs)) if len(programs) == 1 else ""
            self._listed = f"(SELECT * FROM requests WHERE imported < 2 OR harness = '{own.replace(chr(39), '')}')"

    def recorded_between(self, harness: str, start: float, end: float) -> list[Record]:
        return self._select("WHERE imported < 2 AND harness = ? AND time BETWEEN ? AND ?", harness, start, end)

    def records(
        self, *, conversation: str | None = None, run: int | None = None, since: float | None = None
    ) -> list[Record]:
        return self.page(None, conversation=conversation, run=run, since=since)[::-1]

    def run_around(self, record: Record) -> list[Record]:
        low, high = record.id - _NEAR, record.id + _NEAR
        first = self._select("WHERE run = ? AND id <= ? ORDER BY id LIMIT 1", record.run, low)
        return first + self.page(None, run=record.run, after=low, before=high)[::-1]

    def page(
        self,
        limit: int | None = 100,
        *,
        before: int | None = None,
        after: int | None = None,
        search: str = "",
        conversation: str | None = None,
        run: int | None = None,
        since: float | None = None,
        kind: AgentKind | None = None,
    ) -> list[Record]:
        """Newest first, between two ids. Each word of `search` must be in the question, model, agent or user."""
        wanted: list[tuple[str, object]] = [("id < ?", before), ("id > ?", after), ("time >= ?", since)]
        wanted += [("conversation = ?", conversation), ("run = ?", run), ("kind = ?", kind)]
        for word in search.split()[:32]:
            wanted.append((f"instr({'lower' if word.isascii() else 'casefold'}({_SEARCHED}), ?)", word.casefold()))
        given = [(test, value) for test, value in wanted if value is not None]
        where = " AND ".join(test for test, _ in given) or "1"
        values = [value for _, value in given]
        return self._select(f"WHERE {where} ORDER BY id DESC LIMIT ?", *values, -1 if limit is None else limit)

    def count(self, up_to: int | None = None) -> int:
        if up_to is None:
            return int(self.database.value("SELECT count(*) FROM requests"))
        return int(self.database.value("SELECT count(*) FROM requests WHERE id <= ?", up_to))

    def version(self) -> int:
        """Changes whenever another connection has written."""
        return int(self.database.value("PRAGMA data_version"))

    def id_after(self, request_id: int) -> int | None:
        found: int | None = self.database.value("SELECT min(id) FROM requests WHERE id > ?", request_id)
        return found

    def last_id(self) -> int:
        """The highest id ever given, or 0."""
        return int(self.database.value("SELECT seq FROM sqlite_sequence WHERE name = 'requests'") or 0)

    def record(self, request_id: int | None = None) -> Record:
        if request_id is None:
            found = self.page(1, kind="main") or self.page(1)
            if found and found[0].via == "transcript":  # an older conversation may have been read later
                found = self._select("WHERE kind = ? ORDER BY time DESC, id DESC LIMIT 1", found[0].kind)
        else:
            found = self._select("WHERE id = ?", request_id)
        if found:
            return found[0]
        if request_id is None or not self.page(1):
            raise PromptwireError("no requests are recorded for this project", _RECORD_SOMETHING)
        state = "was pruned, or still awaits its reply" if 0 < request_id <= self.last_id() else "does not exist"
        raise PromptwireError(f"request {request_id} {state}", "see `promptwire log` for the ids")

    # Opening

    def exchange(self, request_id: int) -> Exchange:
        try:
            with self.database.lock:
                return self.chains.exchange(request_id)
        except Damaged:
            self.record(request_id)
            raise DamagedRecord(
                f"request {request_id} is damaged in {self.database.path}", "choose another from `promptwire log`"
            ) from None

    def first_with_each_snapshot(self, before: int) -> list[Record]:
        firsts = "SELECT min(id) FROM requests WHERE id < ? GROUP BY snapshot"
        return self._select(f"WHERE id IN ({firsts}) ORDER BY id DESC", before)

    def outline(self, request_id: int) -> Sequence[int] | None:
        """`model.outline` of the request as it was parsed when recorded. None unless it was whole in itself."""
        with self.database.lock, suppress(Damaged):
            return self.chains.outline(request_id) or None
        return None

    def request(self, request_id: int) -> Request:
        with self.database.lock:
            if (request := self._requests.get(request_id)) is None:
                exchange = self.exchange(request_id)
                request = with_removals(self._parse(request_id, exchange), exchange)
                request = held.rebuild(request, self._earlier(request.continues, request_id))
                size = sum(len(block.text) for block in request.blocks) if request.continues else len(exchange.body)
                self._requests.put(request_id, request, size + 150 * len(request.blocks))
            return request

    def _parse(self, request_id: int, exchange: Exchange) -> Request:
        """A report opens every turn of a conversation, and most of each is the turn before."""
        conversation = hash(self.record(request_id).conversation)
        if (known := self._parsed.get(conversation)) and (recorded := self.outline(request_id)):
            abridger = known if isinstance(known, Abridger) else Abridger(*known)
            self._parsed.put(conversation, abridger, 1)
            if request := abridger.parse(exchange, recorded):
                return request
        request = parse_request(exchange)
        if len(request.blocks) >= FEWEST_MESSAGES and not any(block.losses for block in request.blocks):
            self._parsed.put(conversation, (exchange, request), 1)
        return request

    def _earlier(self, continues: str, before: int) -> Iterator[tuple[Request, Reply | None]]:
        while continues and (record := self.named(continues, before)):
            try:
                exchange = self.exchange(record.id)
            except DamagedRecord:
                return
            rebuilt = self._requests.get(record.id)
            request = replace(rebuilt, continues="") if rebuilt else parse_request(exchange)
            yield request, parse_reply(exchange)
            continues, before = request.continues, record.id

    def reply(self, request_id: int) -> Reply | None:
        return parse_reply(self.exchange(request_id))

    def snapshot(self, snapshot_id: int) -> Snapshot:
        with self.database.lock:
            if (snapshot := self._snapshots.get(snapshot_id)) is None:
                try:
                    snapshot = self.snapshots.read(snapshot_id, self._with_disk)
                except Damaged:
                    raise DamagedRecord(
                        f"the files of this request are missing or damaged in {self.database.path}",
                        "`promptwire show` still prints it; record it again to explain it",
                    ) from None
                self._snapshots.put(snapshot_id, snapshot, 1)
            return snapshot

    def receipts(self, request_id: int) -> Sequence[Receipt]:
        record = self.record(request_id)
        with self.database.lock:
            if not self.has_receipts(record.run):
                return ()
            return list(self.notes.receipts(record, self.request(request_id)).values())

    def has_receipts(self, run: int) -> bool:
        return self.notes.has_receipts(run)

    def checkpoints(self, run: int | None = None) -> Sequence[Checkpoint]:
        with self.database.lock:
            return self.notes.checkpoints(run or self.database.value("SELECT max(id) FROM runs") or 0)

    # Links between requests

    def links(self, request_id: int) -> Links:
        rows = self.database.rows(f"SELECT {LINK_COLUMNS} FROM requests WHERE id = ?", request_id)
        return Links(*rows[0]) if rows else Links()

    def has_fingerprint(self, fingerprint: bytes) -> bool:
        return bool(self.database.value("SELECT 1 FROM requests WHERE fingerprint = ?", fingerprint))

    def last_of_session(self, session: str) -> Record | None:
        found = self._select("WHERE session = ? AND kind = 'main' ORDER BY id DESC LIMIT 1", session)
        return found[0] if found else None

    def named(self, name: str, before: int | None = None) -> Record | None:
        """The last request that another can continue by this name."""
        tail = "WHERE {} = ? AND id < ? ORDER BY id DESC LIMIT 1"
        before = before or self.last_id() + 1
        found = self._select(tail.format("name"), name, before) + self._select(tail.format("other_name"), name, before)
        return max(found, key=lambda record: record.id, default=None)

    # Writing

    def begin_run(self) -> int:
        return self.database.insert("INSERT INTO runs (time) VALUES (?)", time.time())

    def drop_run(self, run: int) -> None:
        self.database.rows("DELETE FROM runs WHERE id = ?", run)

    def reserve_id(self) -> int:
        with self.database.writing():
            request_id = self.last_id() + 1
            self.database.rows("DELETE FROM sqlite_sequence WHERE name = 'requests'")
            self.database.insert("INSERT INTO sqlite_sequence VALUES ('requests', ?)", request_id)
        return request_id

    def add(
        self, record: Record, links: Links, exchange: Exchange, outline: Sequence[int], like: int | None
    ) -> Record | None:
        """The record with its id, and a new conversation if it had none. None if its fingerprint is known.

        Its id is the next, unless it has one from `reserve_id`. `like` is a request with much the same bytes.
        """
        request_id = 0
        with self.database.lock:
            try:
                with self.database.writing():
                    if links.fingerprint and self.has_fingerprint(links.fingerprint):
                        return None
                    request_id = record.id or self.last_id() + 1
                    record = replace(record, id=request_id, conversation=record.conversation or f"c{request_id}")
                    row = to_row(record, links)
                    marks = ", ".join("?" * len(row))
                    self.database.insert(
                        f"INSERT INTO requests ({RECORD_COLUMNS}, {LINK_COLUMNS}) VALUES ({marks})", *row
                    )
                    self.chains.add(request_id, exchange, outline, like if like and like < request_id else None)
            except BaseException:
                self.chains.forget(request_id)  # the id will go to another request
                raise
        return record

    def recast(self, conversation: str, kind: AgentKind, agent: str) -> None:
        """Correct who was speaking, when a later request shows it."""
        self.database.rows("UPDATE requests SET kind = ?, agent = ? WHERE conversation = ?", kind, agent, conversation)

    def add_notes(self, run: int, notes: Iterable[Note]) -> None:
        self.notes.add(run, notes)

    # Derived values, which can always be worked out again. They may rest on the disk, so an export has no part in them.

    def recall(self, name: str) -> bytes | None:
        if self._with_disk:
            with suppress(Damaged):
                return unpack(self.database.value("SELECT value FROM derived WHERE name = ?", name))
        return None

    def remember(self, name: str, value: bytes) -> None:
        if self._with_disk:
            with suppress(StoreError), self.database.writing(wait=0.2):
                self.database.insert("INSERT OR REPLACE INTO derived VALUES (?, ?)", name, pack(value))
