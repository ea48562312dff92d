"""The library's receipts and checkpoints."""

import math
from collections.abc import Iterable
from contextlib import suppress

import msgspec

from promptwire.model.history import Record
from promptwire.model.outline import text_key
from promptwire.model.receipt import Checkpoint, Note, Receipt
from promptwire.model.request import Request
from promptwire.store.database import Database
from promptwire.store.frames import Damaged, pack, unpack
from promptwire.store.recent import Recent

_NEAREST = 64  # receipts to look for inside longer blocks; one that is a whole block is found at any distance


class Notes:
    """The caller holds the database's lock."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._recent: Recent[Note] = Recent(16 << 20)

    def add(self, run: int, notes: Iterable[Note]) -> None:
        with self._database.writing():
            for note in notes:
                self._database.insert(
                    "INSERT INTO notes (run, kind, time, text_key, note) VALUES (?, ?, ?, ?, ?)",
                    run,
                    "receipt" if isinstance(note, Receipt) else "checkpoint",
                    note.time,
                    text_key(note.text.strip()),
                    pack(msgspec.msgpack.encode(note)),
                )

    def has_receipts(self, run: int) -> bool:
        return bool(self._database.value("SELECT 1 FROM notes WHERE run = ? AND kind = 'receipt' LIMIT 1", run))

    def checkpoints(self, run: int) -> list[Checkpoint]:
        rows = self._database.rows("SELECT id FROM notes WHERE run = ? AND kind = 'checkpoint' ORDER BY time, id", run)
        return [note for (note_id,) in rows if isinstance(note := self._read(note_id), Checkpoint)]

    def receipts(self, record: Record, request: Request) -> dict[int, Receipt]:
        """By id, newest first. One made after the request counts only if none came before: it is someone else's."""
        texts = [block.text for block in request.blocks if block.role not in ("assistant", "tools")]
        return self._held(record.run, texts, record.time) or self._held(record.run, texts, math.inf)

    def _held(self, run: int, texts: list[str], until: float) -> dict[int, Receipt]:
        query = "SELECT time, id FROM notes WHERE run = ? AND {} AND time <= ? ORDER BY time DESC, id DESC LIMIT ?"
        found = set(self._database.rows(query.format("kind = 'receipt'"), run, until, _NEAREST))
        for text in {*texts[:4], *texts[-4:]}:
            found.update(self._database.rows(query.format("text_key = ?"), run, text_key(text.strip()), until, 8))
        notes = {note_id: self._read(note_id) for _, note_id in sorted(found, reverse=True)}
        whole = "\n\n".join(texts)
        return {at: note for at, note in notes.items() if isinstance(note, Receipt) and note.text.strip() in whole}

    def _read(self, note_id: int) -> Note | None:
        if (note := self._recent.get(note_id)) is None:
            with suppress(Damaged, msgspec.DecodeError):
                data = unpack(self._database.value("SELECT note FROM notes WHERE id = ?", note_id))
                note = msgspec.msgpack.decode(data, type=Note)
                self._recent.put(note_id, note, len(data) * 2)
        return note
