"""Keeps the files around an agent as they were at each request."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise

from promptwire.harnesses.base import Harness, Identity
from promptwire.model.errors import PromptwireError
from promptwire.model.files import File
from promptwire.model.request import Block, Request
from promptwire.model.workspace import Snapshot
from promptwire.plan.targets import load_plan
from promptwire.record.masking import Masker
from promptwire.record.snapshots.keeping import Claim, Keeping, claim_by_place
from promptwire.record.snapshots.named_files import named_files
from promptwire.record.snapshots.outside import Outside
from promptwire.record.snapshots.stamps import UNSURE, Stamp, settled, stamp_of
from promptwire.sources.disk import Disk
from promptwire.sources.processes import Program
from promptwire.sources.project import project_files
from promptwire.store.snapshots import Listed, list_checksum
from promptwire.store.store import Store
from promptwire.text import secrets

MAX_NAMED_FILES = 1_000
MAX_PROJECT_BYTES = 64 << 20
MAX_PROJECT_FILE_BYTES = 2 << 20
_MAX_SEEN = 100_000
_BATCH = 200  # files to a transaction, so that other writers get their turn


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
        self._keeping = Keeping()
        self._outside = Outside(new_disk)
        self._claimed: set[str] = set()  # by the harness or by a deploy
        self._places: dict[str, tuple[File, Claim]] = {}
        self._tracked: frozenset[str] = frozenset()
        self._listed: dict[str, tuple[File, Listed]] = {}
        self._named: dict[str, None] = {}
        self._seen: set[int] = set()  # blocks of earlier requests
        self._surveyed: set[Identity | None] = set()
        self._omissions: tuple[str, ...] = ()
        self._snapshot = 0
        self._checked = 0.0

    def snapshot(
        self,
        request: Request,
        outline: Sequence[int],
        sent: float | None,
        who: Identity | None,
        program: Callable[[], Program],
    ) -> int:
        """`sent` is when a live request was made. An import has none, and sees the files as it first found them."""
        if self._snapshot and not self._store.snapshots.has(self._snapshot):
            self._snapshot, self._listed = 0, {}  # pruned
        began = time.time_ns()
        changed = self._changes(sent) if sent is not None else []
        if changed:
            self._forget(changed)
        size = self._extent()
        whole = bool(changed) or not self._snapshot
        previous, self._snapshot = self._snapshot, 0  # so that a failure below is tried again
        if self._harness and (whole or who not in self._surveyed):
            self._surveyed = {who} if len(self._surveyed) > 1_000 else self._surveyed | {who}
            self._claim(lambda: self._harness and self._harness.survey(self._disk, request))
        if whole:
            self._claim(lambda: load_plan(self._disk))
            self._read_project()
        fresh = self._fresh(request, outline)
        self._read_named(fresh)
        searches = self._harness is None or self._harness.description.own_source
        edited = searches and self._read_outside(fresh, program)
        grown = edited or size != self._extent()
        unheard = (whole or grown) and self._offer(began)
        held = self._keeping.hear(request.blocks if unheard else fresh)
        self._snapshot = self._save() if whole or grown or held else previous
        return self._snapshot

    def _extent(self) -> list[int]:
        disk = self._disk
        return [len(disk.files), len(disk.listings), len(disk.variables), len(disk.programs), len(self._claimed)]

    def _fresh(self, request: Request, outline: Sequence[int]) -> list[Block]:
        if len(self._seen) > _MAX_SEEN:
            self._seen.clear()
        fresh = {key: block for key, block in zip(outline, request.blocks, strict=True) if key not in self._seen}
        self._seen.update(fresh)
        return list(fresh.values())

    def _changes(self, sent: float) -> list[str]:
        now = time.time()
        if self._checked - 60 < sent < self._checked and sent > now - 60:
            return []  # the last look came after this request was made
        changed = {path: stamp for path, old in self._stamps.items() if (stamp := stamp_of(path)) != old}
        # Edits made while the reply was coming belong to the next request.
        late = {
            path
            for path, stamp in changed.items()
            if stamp and self._stamps[path] != UNSURE and self._checked < sent < stamp[0] / 1e9 <= time.time()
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
            self._disk.listings.pop(path, None)
            if path in self._disk.files:
                del self._disk.files[path]
                self._disk.file(path)

    def _claim(self, read: Callable[[], object]) -> None:
        """Whatever file `read` asks for is stored."""
        self._disk.asked.clear()
        # A broken setting is met again, and reported, when the snapshot is explained.
        with suppress(PromptwireError, OSError, ValueError, TypeError, LookupError, AttributeError, RecursionError):
            read()
        self._claimed |= self._disk.asked

    def _read_project(self) -> None:
        paths, omissions = project_files(self._disk, self._code)
        room, large, left = MAX_PROJECT_BYTES, [], 0
        for path in paths:
            if path not in self._disk.files and not secrets.is_key_file(path):
                size = stamp[3] if (stamp := stamp_of(path)) else 0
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

    def _read_named(self, blocks: Iterable[Block]) -> None:
        for block in blocks:
            for path in named_files(block.text, self._disk.setting.home):
                if path not in self._disk.files and len(self._named) < MAX_NAMED_FILES:
                    self._named[path] = None
                    self._disk.file(path)

    def _read_outside(self, blocks: Sequence[Block], program: Callable[[], Program]) -> bool:
        """Returns whether it found anything new. A database's cell has no stamp, so this is how its edits are seen."""
        known = self._disk.files
        found = self._outside.search(blocks, lambda: filter(None, known.values()), program)
        news = {file.path: file for file in found if (old := known.get(file.path)) is None or old.data != file.data}
        known.update(news)
        return bool(news)

    def _offer(self, began: int) -> bool:
        """Returns whether there is a new file, which any block of the request may hold."""
        disk = self._disk
        for path in (disk.files.keys() | disk.listings.keys()) - self._stamps.keys():
            self._stamps[path] = settled(stamp_of(path), began)
        self._checked = self._checked or began / 1e9
        known = self._places
        files = {path: file for path, file in disk.files.items() if file and _may_keep(file, known)}
        if files.keys() - known.keys():
            self._tracked = disk.tracked()
        self._places = {
            path: known[path]
            if path in known and known[path][0] is file
            else (file, claim_by_place(file, disk, self._tracked))
            for path, file in files.items()
        }
        claimed = {path: (files[path], Claim.TEXT) for path in self._claimed & files.keys()}
        return self._keeping.offer(self._places | claimed)

    def _list_files(self) -> list[Listed]:
        stored, summed = self._keeping.stored, self._keeping.summed
        files = stored | summed
        self._listed = {
            path: (file, listed)
            for path, (file, listed) in self._listed.items()
            if files.get(path) is file and bool(listed.checksum) == (path in summed)
        }
        fresh = [file for path, file in files.items() if path not in self._listed]
        # Those that are not stored are masked too: a request may hold a value that only they name as secret.
        masked = list(zip(fresh, self._masker.files(fresh), strict=True))
        for at in range(0, len(masked), _BATCH):
            with self._store.database.writing():
                batch = {
                    file.path: (
                        file,
                        (self._store.snapshots.list_file if file.path in stored else list_checksum)(file, data),
                    )
                    for file, data in masked[at : at + _BATCH]
                }
            self._listed.update(batch)
        return [listed for _, listed in self._listed.values()]

    def _save(self) -> int:
        disk, files = self._disk, self._list_files()
        omissions = self._omissions + self._outside.omissions
        if len(self._named) >= MAX_NAMED_FILES:
            omissions += (f"only the first {MAX_NAMED_FILES:,} files that requests name were read",)
        variables = {name: self._masker.setting(name, value) for name, value in disk.variables.items()}
        command = _masked_command(disk.command, self._masker)
        surroundings = Snapshot(
            disk.setting, {}, variables, frozenset(disk.programs), omissions, command, disk.started_in
        )
        return self._store.snapshots.add(surroundings, files)


def _masked_command(command: Sequence[str], masker: Masker) -> tuple[str, ...]:
    """A word after a flag is masked as that flag's value, so that `--password WORD` is hidden by its name."""
    return tuple(
        masker.setting(before.lstrip("-") if before.startswith("-") and "=" not in before else "argument", word)
        for before, word in pairwise(("", *command))
    )


def _may_keep(file: File, known: Mapping[str, tuple[File, Claim]]) -> bool:
    if file.path in known and known[file.path][0] is file:
        return True
    return not secrets.is_key_file(file.path) and not secrets.is_key_file(file.link)
