"""The text cells of SQLite databases, each read as a file named `DATABASE#TABLE.COLUMN[rowid=N]`."""

import os
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import TYPE_CHECKING
from urllib.parse import quote

from msgspec import Struct

from promptwire.model.files import File
from promptwire.sources.project import DATABASES

if TYPE_CHECKING:
    import sqlite3

MAX_ROWS = 20_000  # of a table; the newest are read
MAX_DATABASE_CHARS = 16 << 20
_LOCK_WAIT_SECONDS = 0.5
_CELL_PATH = re.compile(rf"(?is)(.+?(?:{'|'.join(map(re.escape, DATABASES))}))#.+\]")
# Dates, names and ids are no prompt text.
_WORDS = re.compile(r"[^\W\d]{2}\W{0,2}\s\W?[^\W\d]|[\u0e00-\u0eff\u3040-\u9fff]{4}")


class Table(Struct, frozen=True):
    cells: list[File]
    rows: int


class Contents(Struct):
    tables: list[Table] = []
    cells: dict[str, File] = {}  # of every table, by path
    omissions: list[str] = []


def database_of(path: str) -> str | None:
    """The database, if this is the path of a cell."""
    return found[1] if path.endswith("]") and (found := _CELL_PATH.fullmatch(path)) else None


def read_only(path: str) -> "sqlite3.Connection":
    """Never writes, and leaves no side file."""
    import sqlite3
    from pathlib import Path

    # With no log or journal nobody is writing, and `immutable` keeps SQLite from making a log of its own.
    busy = any(os.path.exists(os.path.realpath(path) + ending) for ending in ("-wal", "-journal"))
    address = f"{Path(path).as_uri()}?{'mode=ro' if busy else 'immutable=1'}"
    return sqlite3.connect(address, timeout=_LOCK_WAIT_SECONDS, uri=True)


def read_database(path: str) -> Contents:
    """A file that is no SQLite database has no tables."""
    import sqlite3

    contents = Contents()
    with suppress(OSError):
        if not os.path.isfile(path):
            return contents
        modified = os.path.getmtime(path)
        try:
            with closing(read_only(path)) as connection:
                connection.text_factory = lambda data: data.decode("utf-8", "replace")
                _read_tables(connection, path, modified, contents)
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", 0) != sqlite3.SQLITE_NOTADB:
                contents.omissions.append(f"the database {path} was not read: {error}")
    return contents


def _read_tables(connection: "sqlite3.Connection", path: str, modified: float, contents: Contents) -> None:
    listed = connection.execute("SELECT name, rootpage FROM sqlite_master WHERE type = 'table'").fetchall()
    # A virtual table has no page. It may need an extension, and its own tables hold copies.
    internal = ("sqlite_", *(f"{name}_" for name, page in listed if not page))
    names = [name for name, page in listed if page and not name.startswith(internal)]
    count = "SELECT count(*) FROM (SELECT 1 FROM {} LIMIT ?)"
    sizes = {name: connection.execute(count.format(_quoted(name)), [MAX_ROWS + 1]).fetchone()[0] for name in names}
    room = MAX_DATABASE_CHARS
    for name in sorted(names, key=sizes.__getitem__):  # prompts are in the small tables, and logs in the large
        contents.tables.append(table := Table([], sizes[name]))
        if table.rows > MAX_ROWS:
            contents.omissions.append(f"only the last {MAX_ROWS:,} rows of {path}#{name} were read")
        for place, text in _cells(connection, name):
            if (room := room - len(text)) < 0:
                contents.omissions.append(f"only {MAX_DATABASE_CHARS >> 20} MiB of the text in {path} were read")
                return
            table.cells.append(File(f"{path}#{place}", text.encode(), modified, channel="database"))
            contents.cells[table.cells[-1].path] = table.cells[-1]


def _cells(connection: "sqlite3.Connection", table: str) -> Iterator[tuple[str, str]]:
    import sqlite3

    keys = ["rowid"]
    try:
        connection.execute(f"SELECT rowid FROM {_quoted(table)} LIMIT 0")
    except sqlite3.OperationalError:  # WITHOUT ROWID
        keys = [name for (name,) in connection.execute("SELECT name FROM pragma_table_info(?) WHERE pk", [table])]
    order = ", ".join(map(_quoted, keys))
    rows = connection.execute(f"SELECT {order}, * FROM {_quoted(table)} ORDER BY 1 DESC LIMIT ?", [MAX_ROWS])
    columns = [column[0] for column in rows.description[len(keys) :]]
    for row in rows:
        for column, value in zip(columns, row[len(keys) :], strict=True):
            if isinstance(value, str) and _WORDS.search(value):
                where = ",".join(f"{key}={part}" for key, part in zip(keys, row, strict=False))
                yield re.sub(r"[/\\\x00-\x1f]", lambda odd: quote(odd[0], ""), f"{table}.{column}[{where}]"), value


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
