"""A request's row: the `Record` that is listed, and the links by which later requests find it."""

from sys import intern
from typing import Any

from msgspec import Struct

from promptwire.model.history import Record
from promptwire.model.request import Usage

RECORD_COLUMNS = (
    "id, time, model, harness, conversation, agent, kind, tokens, run, snapshot, format, host, question, user, "
    "status, stand_in, imported, dated, prompt, output, cache_read, cache_write"
)
VIAS = ("proxy", "import", "transcript")  # the column `imported` holds the index
LINK_COLUMNS = "session, echo, continues, name, other_name, fingerprint"


class Links(Struct, frozen=True):
    session: str | None = None  # the harness's own id for the conversation
    echo: int | None = None  # a key of the reply, which the next turn repeats
    continues: str | None = None
    name: str | None = None  # `wire.held.names`
    other_name: str | None = None
    fingerprint: bytes | None = None  # of an imported record


def to_record(row: Any) -> Record:
    usage = None if row[18] is None else Usage(*row[18:22])
    shared = map(intern, row[4:7])  # a listing may hold 100,000 of these
    head = row[0], row[1], intern(row[2]), row[3] and intern(row[3]), *shared, *row[7:10], *map(intern, row[10:12])
    fields: Any = (*head, row[12], row[13], usage, row[14], bool(row[15]), bool(row[16]), bool(row[17]), VIAS[row[16]])
    return Record(*fields)


def to_row(record: Record, links: Links) -> list[object]:
    usage = record.usage
    counts = (usage.prompt, usage.output, usage.cache_read, usage.cache_write) if usage else (None,) * 4
    values = (
        *(
            VIAS.index(record.via) or record.imported if name == "imported" else getattr(record, name)
            for name in RECORD_COLUMNS.split(", ")[:-4]
        ),
        *counts,
        *(getattr(links, name) for name in LINK_COLUMNS.split(", ")),
    )
    return [storable(value) for value in values]


def storable(value: object) -> object:
    """JSON allows lone surrogates and numbers of any size, and SQLite allows neither."""
    if isinstance(value, str) and not value.isascii():
        return value.encode("utf-8", "replace").decode()
    return value if not isinstance(value, int) or abs(value) < 1 << 63 else 0
