"""Snapshots. A snapshot is a list of files. Each version of a file is kept once, or is known by its checksum alone."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

import msgspec
from msgspec import Struct

from promptwire.model.files import Channel, File
from promptwire.model.workspace import CHANGED, Setting, Snapshot
from promptwire.sources.disk import Disk
from promptwire.store.database import Database
from promptwire.store.frames import Damaged, pack, unpack

NOT_STORED = "its text was not stored"
_SHARED_BY = 64  # snapshots that may rest on one whole manifest


class Listed(Struct, array_like=True, frozen=True, gc=False):
    """A file in a snapshot. Paths are bytes, since not every file name is Unicode."""

    path: bytes
    content: int  # 0 with a checksum
    modified: float
    link: bytes
    problem: str
    is_link: bool = False
    channel: Channel = "file"
    checksum: bytes = b""  # of a file that is not stored
    has_secrets: bool = False  # so that only such a file is masked when it is read from the disk
    is_utf8: bool = False  # without a byte-order mark


class Manifest(Struct):
    setting: list[bytes]
    git: bool
    files: list[Listed]
    variables: dict[str, bytes]
    programs: list[str]
    omissions: list[bytes]
    command: list[bytes] = []
    started_in: bytes = b""


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def _decoded(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


def _digest(data: bytes) -> bytes:
    from hashlib import sha256  # which a reader seldom needs

    return sha256(data).digest()[:16]


def _listed(file: File, content: int, checksum: bytes = b"", has_secrets: bool = False) -> Listed:
    path, link = _encoded(file.path), _encoded(file.link)
    facts = file.modified, link, file.problem, file.is_link, file.channel
    return Listed(path, content, *facts, checksum, has_secrets, file.encoding == "utf-8")


def list_checksum(file: File, masked: bytes) -> Listed:
    return _listed(file, 0, _digest(file.data), masked != file.data)


class StoredFiles(Mapping[str, File]):
    """Reads each file when it is first asked for."""

    def __init__(self, database: Database, listed: list[Listed], disk: Disk | None) -> None:
        self._database = database
        self._disk = disk
        self._listed = {_decoded(entry.path): entry for entry in listed}
        self._files: dict[str, File] = {}

    def __getitem__(self, path: str) -> File:
        if path not in self._files:
            entry = self._listed[path]
            data, problem = self._from_disk(path, entry) if entry.checksum else self._from_store(entry)
            facts = entry.modified, _decoded(entry.link), problem, entry.is_link, entry.channel
            self._files[path] = File(path, data, *facts, bool(entry.checksum), entry.is_utf8)
        return self._files[path]

    def _from_store(self, entry: Listed) -> tuple[bytes, str]:
        try:
            return unpack(self._database.value("SELECT data FROM files WHERE id = ?", entry.content)), entry.problem
        except Damaged:
            return b"", "its copy in the store is damaged"

    def _from_disk(self, path: str, entry: Listed) -> tuple[bytes, str]:
        if self._disk is None:
            return b"", NOT_STORED
        file = self._disk.file(path)
        if file is None or _digest(file.data) != entry.checksum:
            return b"", CHANGED
        if not entry.has_secrets:
            return file.data, ""
        from promptwire.text.secrets import mask

        return mask(file.text).encode("utf-8", "replace"), ""

    def __contains__(self, path: object) -> bool:
        return path in self._listed

    def __iter__(self) -> Iterator[str]:
        return iter(self._listed)

    def __len__(self) -> int:
        return len(self._listed)


class Snapshots:
    def __init__(self, database: Database) -> None:
        self._database = database

    def has(self, snapshot_id: int) -> bool:
        return bool(self._database.value("SELECT 1 FROM snapshots WHERE id = ?", snapshot_id))

    def list_file(self, file: File, data: bytes) -> Listed:
        """Keep `data` as the file's content."""
        digest = _digest(data)
        with self._database.writing():
            content = self._database.value("SELECT id FROM files WHERE digest = ?", digest) or self._database.insert(
                "INSERT INTO files (digest, data) VALUES (?, ?)", digest, pack(data)
            )
        return _listed(file, content)

    def add(self, surroundings: Snapshot, files: list[Listed]) -> int:
        """`surroundings` gives all but the files. Equal snapshots get one id."""
        setting = surroundings.setting
        manifest = Manifest(
            [_encoded(part) for part in (setting.cwd, setting.root, setting.home, setting.platform)],
            setting.git,
            sorted(files, key=lambda entry: entry.path),
            {name: _encoded(value) for name, value in sorted(surroundings.variables.items())},
            sorted(surroundings.programs),
            [_encoded(omission) for omission in surroundings.omissions],
            [_encoded(word) for word in surroundings.command],
            _encoded(surroundings.started_in),
        )
        data = msgspec.msgpack.encode(manifest)
        digest = _digest(data)
        with self._database.writing():
            if known := self._database.value("SELECT id FROM snapshots WHERE digest = ?", digest):
                return int(known)
            return self._database.insert(
                "INSERT INTO snapshots (digest, base, manifest) VALUES (?, ?, ?)", digest, *self._frame(data)
            )

    def _frame(self, data: bytes) -> tuple[int | None, bytes]:
        for latest, base in self._database.rows("SELECT id, ifnull(base, id) FROM snapshots ORDER BY id DESC LIMIT 1"):
            if latest - base < _SHARED_BY - 1:
                with suppress(Damaged):
                    return base, pack(data, self._bytes(base))
        return None, pack(data)

    def _bytes(self, snapshot_id: int) -> bytes:
        for base, frame in self._database.rows("SELECT base, manifest FROM snapshots WHERE id = ?", snapshot_id):
            whole = self._database.value("SELECT manifest FROM snapshots WHERE id = ?", base)
            return unpack(frame, unpack(whole) if base else b"")
        raise Damaged

    def _manifest(self, snapshot_id: int) -> Manifest:
        try:
            return msgspec.msgpack.decode(self._bytes(snapshot_id), type=Manifest)
        except msgspec.DecodeError as error:
            raise Damaged from error

    def read(self, snapshot_id: int, with_disk: bool) -> Snapshot:
        manifest = self._manifest(snapshot_id)
        cwd, root, home, platform = map(_decoded, manifest.setting)
        return Snapshot(
            Setting(cwd, root, manifest.git, home, platform),
            StoredFiles(self._database, manifest.files, Disk(cwd) if with_disk else None),
            {name: _decoded(value) for name, value in manifest.variables.items()},
            frozenset(manifest.programs),
            tuple(map(_decoded, manifest.omissions)),
            tuple(map(_decoded, manifest.command)),
            _decoded(manifest.started_in),
        )

    def remove_unused(self) -> None:
        used = {snapshot for (snapshot,) in self._database.rows("SELECT DISTINCT snapshot FROM requests")}
        contents: set[int] = set()
        manifests = {}
        for snapshot_id, base in self._database.rows("SELECT id, base FROM snapshots ORDER BY id"):
            if snapshot_id in used:
                with suppress(Damaged):
                    contents.update(entry.content for entry in self._manifest(snapshot_id).files)
                    if base and base not in used:
                        manifests[snapshot_id] = base
        heirs: dict[int, int] = {}  # the first to lose each base is made whole, and the others rest on it
        for snapshot_id, base in manifests.items():
            heir = heirs.get(base)
            frame = pack(self._bytes(snapshot_id), self._bytes(heir) if heir else b"")
            self._database.rows("UPDATE snapshots SET base = ?, manifest = ? WHERE id = ?", heir, frame, snapshot_id)
            heirs.setdefault(base, snapshot_id)
        self._database.rows("DELETE FROM snapshots WHERE id NOT IN (SELECT snapshot FROM requests)")
        for (content,) in self._database.rows("SELECT id FROM files"):
            if content not in contents:
                self._database.rows("DELETE FROM files WHERE id = ?", content)
