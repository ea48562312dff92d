"""Keeps the files around an agent as they were at each request."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import pairwise

from promptwire.harnesses.base import Harness, Identity
from promptwire.model.errors import PromptwireError
from promptwire.model.files import File
from promptwire.model.request import Request
from promptwire.model.workspace import Snapshot
from promptwire.plan.targets import load_plan
from promptwire.record.masking import Masker
from promptwire.record.named_files import named_files
from promptwire.sources.disk import Disk
from promptwire.sources.project import project_files
from promptwire.store.snapshots import Listed
from promptwire.store.store import Store
from promptwire.text import secrets

MAX_NAMED_FILES = 1_000
MAX_PROJECT_BYTES = 64 << 20
MAX_PROJECT_FILE_BYTES = 2 << 20
_MAX_SEEN = 100_000
_BATCH = 200  # files to a transaction, so that other writers get their turn

# When a file or folder last changed, its inode and its size. None if it is not there.
Stamp = tuple[int, int, int, int] | None
_UNSURE: Stamp = (0, 0, 0, -1)


def _stamp(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_ctime_ns, status.st_mtime_ns, status.st_ino, status.st_size


def _settled(stamp: Stamp, began: int) -> Stamp:
    """File clocks tick coarsely, so a second edit close behind the first may leave the stamp as it is."""
    if stamp is None:
        return None
    changed = stamp[0] if os.name != "nt" else stamp[1]
    tick = 20_000_000 if changed % 1_000_000_000 else 2_000_000_000
    return _UNSURE if began - tick < changed < time.time_ns() + tick else stamp


class Watcher:
    """The snapshots for one harness. It reads a file again only when the file's stamp has changed."""

    def __init__(
        self, store: Store, masker: Masker, new_disk: Callable[[], Disk], harness: Harness | None, code: bool
    ) -> None:
        self._store = store
        self._masker = masker
        self._new_disk = new_disk
        self._harness = harness
        self._code = code
        self._disk = new_disk()
        self._stamps: dict[str, Stamp] = {}
        self._listed: dict[str, Listed] = {}
        self._named: dict[str, None] = {}
        self._seen: set[int] = set()  # blocks that were searched for paths
        self._surveyed: set[Identity | None] = set()
        self._omissions: tuple[str, ...] = ()
        self._snapshot = 0
        self._checked = 0.0

    def snapshot(self, request: Request, outline: Sequence[int], sent: float | None, who: Identity | None) -> int:
        """`sent` is when a live request was made. An import has none, and sees the files as it first found them."""
        if self._snapshot and not self._store.snapshots.has(self._snapshot):
            self._snapshot, self._listed = 0, {}  # pruned
        began = time.time_ns()
        changed = self._changes(sent) if sent is not None else []
        if changed:
            self._forget(changed)
        size = len(self._disk.files), len(self._disk.listings), len(self._disk.variables), len(self._disk.programs)
        whole = bool(changed) or not self._snapshot
        previous, self._snapshot = self._snapshot, 0  # so that a failure below is tried again
        if self._harness and (whole or who not in self._surveyed):
            self._surveyed = {who} if len(self._surveyed) > 1_000 else self._surveyed | {who}
            self._guarded(lambda: self._harness and self._harness.survey(self._disk, request))
        if whole:
            self._guarded(lambda: load_plan(self._disk))
            self._read_project()
        self._read_named(request, outline)
        disk = self._disk
        grown = size != (len(disk.files), len(disk.listings), len(disk.variables), len(disk.programs))
        self._snapshot = self._save(began) if whole or grown else previous
        return self._snapshot

    def _changes(self, sent: float) -> list[str]:
        now = time.time()
        if self._checked - 60 < sent < self._checked and sent > now - 60:
            return []  # the last look came after this request was made
        changed = {path: stamp for path, old in self._stamps.items() if (stamp := _stamp(path)) != old}
        # Edits made while the reply was coming belong to the next request.
        late = {
            path
            for path, stamp in changed.items()
            if stamp and self._stamps[path] != _UNSURE and self._checked < sent < stamp[0] / 1e9 <= time.time()
        }
        if not late:
            self._checked = now
        return [path for path in changed if path not in late]

    def _forget(self, changed: Iterable[str]) -> None:
        old, self._disk = self._disk, self._new_disk()
        self._disk.variables.update(old.variables)
        self._disk.programs.update(old.programs)
        self._disk.files.update(old.files)
        self._disk.listings.update(old.listings)
        for path in changed:
            del self._stamps[path]
            self._listed.pop(path, None)
            self._disk.listings.pop(path, None)
            if path in self._disk.files:
                del self._disk.files[path]
                self._disk.file(path)

    def _guarded(self, read: Callable[[], object]) -> None:
        # A broken setting is met again, and reported, when the snapshot is explained.
        with suppress(PromptwireError, OSError, ValueError, TypeError, LookupError, AttributeError, RecursionError):
            read()

    def _read_project(self) -> None:
        paths, omissions = project_files(self._disk, self._code)
        room, large, left = MAX_PROJECT_BYTES, [], 0
        for path in paths:
            if path not in self._disk.files and not secrets.is_key_file(path):
                size = stamp[3] if (stamp := _stamp(path)) else 0
                if size > MAX_PROJECT_FILE_BYTES:
                    large.append(path)
                elif size > room:
                    left += 1
                else:
                    self._disk.file(path)
            room -= len(file.data) if (file := self._disk.files.get(path)) else 0
        if large:
            names = ", ".join(large[:3]) + (f" and {len(large) - 3:,} more" if len(large) > 3 else "")
            omissions += (f"project files over {MAX_PROJECT_FILE_BYTES >> 20} MiB were not read: {names}",)
        if left:
            omissions += (f"{left:,} project files past a total of {MAX_PROJECT_BYTES >> 20} MiB were not read",)
        self._omissions = omissions

    def _read_named(self, request: Request, outline: Sequence[int]) -> None:
        if len(self._seen) > _MAX_SEEN:
            self._seen.clear()
        fresh = {key: block for key, block in zip(outline, request.blocks, strict=True) if key not in self._seen}
        self._seen.update(fresh)
        for block in fresh.values():
            for path in named_files(block.text, self._disk.setting.home):
                if path not in self._disk.files and len(self._named) < MAX_NAMED_FILES:
                    self._named[path] = None
                    self._disk.file(path)

    def _save(self, began: int) -> int:
        disk = self._disk
        for path in (disk.files.keys() | disk.listings.keys()) - self._stamps.keys():
            self._stamps[path] = _settled(_stamp(path), began)
        self._checked = self._checked or began / 1e9
        fresh = [file for path, file in disk.files.items() if file and path not in self._listed and _may_keep(file)]
        masked = list(zip(fresh, self._masker.files(fresh), strict=True))
        for at in range(0, len(masked), _BATCH):
            with self._store.database.writing():
                listed = {
                    file.path: self._store.snapshots.list_file(file, data) for file, data in masked[at : at + _BATCH]
                }
            self._listed.update(listed)
        omissions = self._omissions
        if len(self._named) >= MAX_NAMED_FILES:
            omissions += (f"only the first {MAX_NAMED_FILES:,} files that requests name were read",)
        variables = {name: self._masker.setting(name, value) for name, value in disk.variables.items()}
        command = _masked_command(disk.command, self._masker)
        surroundings = Snapshot(
            disk.setting, {}, variables, frozenset(disk.programs), omissions, command, disk.started_in
        )
        return self._store.snapshots.add(surroundings, list(self._listed.values()))


def _masked_command(command: Sequence[str], masker: Masker) -> tuple[str, ...]:
    """A word after a flag is masked as that flag's value, so that `--password WORD` is hidden by its name."""
    return tuple(
        masker.setting(before.lstrip("-") if before.startswith("-") and "=" not in before else "argument", word)
        for before, word in pairwise(("", *command))
    )


def _may_keep(file: File) -> bool:
    return not secrets.is_key_file(file.path) and not secrets.is_key_file(file.link)
