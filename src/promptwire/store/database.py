"""The SQLite file: opening it, bringing it up to date, and saying in words what went wrong with it."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from promptwire.model.errors import PromptwireError
from promptwire.store.migrations import MIGRATIONS

FILE_NAME = "store.sqlite3"
LOCK_WAIT_SECONDS = 10.0

_ELSEWHERE = "or set PROMPTWIRE_STORE to another folder"
_DAMAGED = ("is damaged", f"move it away to start afresh, {_ELSEWHERE}")
_READ_ONLY = ("cannot be written", f"check its permissions, {_ELSEWHERE}")
_FAULTS = {
    sqlite3.SQLITE_BUSY: ("is locked by another program", "close that program and try again"),
    sqlite3.SQLITE_FULL: ("is on a full disk", f"free some space, {_ELSEWHERE}"),
    sqlite3.SQLITE_IOERR: ("met a disk error", f"check the disk and its free space, {_ELSEWHERE}"),
    sqlite3.SQLITE_CANTOPEN: ("cannot be opened", f"check its permissions, {_ELSEWHERE}"),
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_PERM: _READ_ONLY,
}


class StoreError(PromptwireError):
    """The store as a whole cannot be used just now."""


def _code(error: sqlite3.Error) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def _inode(path: str) -> int | None:
    with suppress(OSError, ValueError):
        return os.stat(path).st_ino
    return None


class Database:
    """One connection, which threads may share. A store that is not there reads as an empty one."""

    def __init__(self, folder: str, create: bool) -> None:
        self.path = os.path.join(folder, FILE_NAME)
        self.lock = threading.RLock()
        if create:
            self._create(folder)
        self._inode = _inode(self.path)
        self.exists = self._inode is not None
        with self._explained():
            self._connection = self._open() if self.exists else self._connect(":memory:")
            self._connection.create_function("casefold", 1, str.casefold, deterministic=True)
            try:
                self._migrate()
            except BaseException:
                self._connection.close()
                raise

    def _create(self, folder: str) -> None:
        try:
            os.makedirs(folder, 0o700, exist_ok=True)
            # SQLite gives its side files the mode of this one. An existing file is not opened: closing it would
            # release the locks of this process's other connections.
            with suppress(FileExistsError):
                os.close(os.open(self.path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        except OSError as error:
            raise StoreError(f"cannot make a store in {folder}: {error.strerror}", _READ_ONLY[1]) from error

    def _connect(self, target: str, options: str = "") -> sqlite3.Connection:
        if options:
            from pathlib import Path

            target = f"{Path(target).absolute().as_uri()}?{options}"
        return sqlite3.connect(
            target, timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=bool(options)
        )

    def _open(self) -> sqlite3.Connection:
        if os.path.exists(self.path + "-wal"):
            # A writable connection folds the log into the file as it closes, which must not happen to a newer store.
            probe = self._connect(self.path, "mode=ro")
            try:
                self._pending(probe)
            finally:
                probe.close()
        elif not os.access(os.path.dirname(self.path), os.W_OK):
            return self._connect(self.path, "immutable=1")
        return self._connect(self.path)

    def _pending(self, connection: sqlite3.Connection) -> list[str]:
        tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
        if tables and "migrations" not in tables:
            raise StoreError(f"{self.path} is not a promptwire store", _DAMAGED[1])
        applied = {name for (name,) in connection.execute("SELECT name FROM migrations")} if tables else set()
        if applied - MIGRATIONS.keys():
            raise StoreError(
                f"the store {self.path} was written by a newer promptwire", f"upgrade promptwire, {_ELSEWHERE}"
            )
        return [name for name in MIGRATIONS if name not in applied]

    def _migrate(self) -> None:
        pending = self._pending(self._connection)
        # With a write-ahead log this is safe against a killed process; only a power cut can lose the last commits.
        self._connection.execute("PRAGMA synchronous = NORMAL")
        if not pending:
            return
        # Most rows are a kilobyte or so, and larger pages would be left half empty.
        self._connection.execute("PRAGMA page_size = 1024")
        self._use_log()
        with self.writing():
            for name in self._pending(self._connection):  # again, since another process may have been first
                for statement in MIGRATIONS[name]:
                    self._connection.execute(statement)
                self._connection.execute("INSERT INTO migrations VALUES (?)", (name,))

    def _use_log(self) -> None:
        # SQLite does not wait for the lock that this takes.
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        while True:
            try:
                self._connection.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def _explain(self, error: sqlite3.Error) -> StoreError:
        state, fix = _FAULTS.get(_code(error), _DAMAGED)
        return StoreError(f"the store {self.path} {state} ({error})", fix)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise self._explain(error) from error

    def rows(self, query: str, *values: object, make: Callable[[Any], Any] | None = None) -> list[Any]:
        try:
            with self.lock:
                cursor = self._connection.execute(query, values)
                return list(map(make, cursor)) if make else cursor.fetchall()
        except sqlite3.Error as error:
            raise self._explain(error) from error

    def value(self, query: str, *values: object) -> Any:
        rows = self.rows(query, *values)
        return rows[0][0] if rows else None

    def insert(self, query: str, *values: object) -> int:
        with self.lock, self._explained():
            return self._connection.execute(query, values).lastrowid or 0

    @contextmanager
    def writing(self, wait: float | None = None) -> Iterator[None]:
        """All or nothing, and one writer at a time. It may be nested."""
        with self.lock, self._explained():
            if self._connection.in_transaction:
                yield
                return
            if wait:
                self._connection.execute(f"PRAGMA busy_timeout = {int(wait * 1000)}")
            try:
                self._connection.execute("BEGIN IMMEDIATE")
                yield
                self._connection.execute("COMMIT")
            finally:
                self._connection.rollback()
                if wait:
                    self._connection.execute(f"PRAGMA busy_timeout = {int(LOCK_WAIT_SECONDS * 1000)}")

    def is_gone(self) -> bool:
        """Whether the file was deleted or moved away. SQLite would go on writing to it, where nobody can read."""
        return _inode(self.path) != self._inode

    def used_bytes(self) -> int:
        pages = self.value("PRAGMA page_count") - self.value("PRAGMA freelist_count")
        return int(pages * self.value("PRAGMA page_size"))

    def shrink(self) -> None:
        """Give free pages back to the disk, and with them the last trace of what was deleted."""
        self.rows("VACUUM")
        self.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self.lock:
            self._connection.close()
