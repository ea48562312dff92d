"""Every change to a user's files. A file is written beside its place and then renamed, so it is always whole."""

import os
import sys
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress

from promptwire.deploy.protected import Protected
from promptwire.model.errors import PromptwireError
from promptwire.plan.pairings import TEMPORARY_SUFFIX, enclosing
from promptwire.plan.state import digest

_SYNC_THREADS = 32


def temporary_path(path: str) -> str:
    """Always the same for one file, so that the next run clears what a killed one left."""
    folder, name = os.path.split(path)
    return os.path.join(folder, f".{digest(os.fsencode(name))}{TEMPORARY_SUFFIX}")


def behind_link(path: str) -> str:
    return os.path.realpath(path) if os.path.islink(path) else path


def discard(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)


def mode_of(path: str) -> int | None:
    try:
        return os.stat(path).st_mode & 0o777
    except OSError:
        return None


class Batch:
    """Files that are all written out before the first takes its place: a full disk then changes none of them.

    A link is written through and stays a link. Use it in a `with` block, which clears up whatever was not placed.
    Each change is resolved on the disk just before it is made, and refused if it would reach one of `sources`.
    """

    def __init__(self, sources: Protected | None = None) -> None:
        self._sources = sources or Protected()
        self._staged: dict[str, str] = {}  # each path, and the real file behind it
        self._unsynced: dict[str, int | None] = {}  # with the mode that each is to get
        self._new_folders: list[str] = []

    def __enter__(self) -> "Batch":
        return self

    def __exit__(self, *_: object) -> None:
        for real in self._staged.values():
            discard(temporary_path(real))
        for folder in reversed(self._new_folders if self._staged else []):
            with suppress(OSError):
                os.rmdir(folder)

    def stage(self, path: str, data: bytes, mode: int | None = None) -> None:
        """Without a mode, the file keeps the one that it has."""
        real = self._staged[path] = self._allowed(behind_link(path))
        temporary, mode = temporary_path(real), mode_of(real) if mode is None else mode
        with _naming(path):
            self._make_folder(os.path.dirname(real))
            discard(temporary)
            flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
            with open(os.open(temporary, flags, 0o666 if mode is None else 0o600), "wb") as stream:
                stream.write(data)
        self._unsynced[path] = mode

    def sync(self) -> None:
        """Many at a time, so that the file system can take them in one commit and not one each."""
        if len(self._unsynced) > 1:
            from concurrent.futures import ThreadPoolExecutor

            with ThreadPoolExecutor(_SYNC_THREADS) as pool:
                list(pool.map(self._sync_one, self._unsynced))
        else:
            list(map(self._sync_one, self._unsynced))
        self._unsynced.clear()

    def place_all(self) -> None:
        self.sync()
        for path, real in list(self._staged.items()):
            if self._allowed(behind_link(path)) != real:
                raise PromptwireError(f"{path} became a link to another file while it was written", "run this again")
            with _naming(path):
                os.replace(temporary_path(real), real)
            del self._staged[path]

    def rename(self, old: str, new: str) -> None:
        """At once."""
        with _naming(new):
            os.replace(self._allowed(old), self._allowed(new))

    def delete(self, path: str, tops: Container[str] = ()) -> None:
        """At once, with the folders that this leaves empty below one of `tops`. Of a link, only the link goes."""
        with _naming(path, "delete"), suppress(FileNotFoundError):
            os.unlink(self._allowed(path))
        with suppress(OSError):
            while enclosing(path := os.path.dirname(path), tops) not in (None, path) and path not in self._sources:
                os.rmdir(path)

    def _allowed(self, path: str) -> str:
        if path in self._sources:
            problem = f"{path} leads to {os.path.realpath(path)}, which is among the sources"
            raise PromptwireError(problem, "no source was changed; remove the link, or the rule that writes there")
        return path

    def _sync_one(self, path: str) -> None:
        temporary = temporary_path(self._staged[path])
        with _naming(path):
            with open(temporary, "r+b", buffering=0) as stream:
                os.fsync(stream.fileno())
            _keep_owner(self._staged[path], temporary)
            if (mode := self._unsynced[path]) is not None:
                os.chmod(temporary, mode)

    def _make_folder(self, folder: str) -> None:
        if not os.path.isdir(folder) and folder != os.path.dirname(folder):
            self._make_folder(os.path.dirname(folder))
            os.mkdir(folder)
            self._new_folders.append(folder)


def _keep_owner(old: str, new: str) -> None:
    """Or a deploy by root would take a private file away from the agent that reads it."""
    if sys.platform != "win32":
        with suppress(OSError):
            status = os.stat(old)
            os.chown(new, status.st_uid, status.st_gid)


@contextmanager
def _naming(path: str, verb: str = "write") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = f"{error.filename} is not a folder" if isinstance(error, FileExistsError) else error.strerror
        fix = "every file is still whole, so check the path, its permissions and free space, and run this again"
        raise PromptwireError(f"cannot {verb} {path}: {reason}", fix) from None


def write_file(path: str, data: bytes, mode: int | None = None) -> None:
    with Batch() as batch:
        batch.stage(path, data, mode)
        batch.place_all()


@contextmanager
def locked(folder: str) -> Iterator[None]:
    """Waits for any other process that holds this private folder. The lock dies with its holder."""
    with _naming(folder):
        os.makedirs(folder, 0o700, exist_ok=True)
        descriptor = os.open(os.path.join(folder, "lock"), os.O_RDWR | os.O_CREAT, 0o600)
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_LOCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
