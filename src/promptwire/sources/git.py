"""What git remembers: a file's older texts, and the repository as it was at a commit."""

import os
import subprocess
import weakref
from collections.abc import Mapping

from msgspec import Struct

from promptwire.model.errors import PromptwireError
from promptwire.model.files import MAX_FILE_BYTES, File
from promptwire.sources.disk import SKIPPED_FOLDERS, Disk
from promptwire.sources.git_process import ask_git, start_git

MAX_VERSIONS = 50
_MAX_LINKS = 40
_LINK, _SUBMODULE = "120000", "160000"


class Version(Struct, frozen=True):
    commit: str
    time: float  # when it was committed
    text: str


class _Repository:
    def __init__(self, root: str) -> None:
        self.root = root
        self._reader: subprocess.Popen[bytes] | None = None

    def ask(self, *words: str) -> str | None:
        return ask_git(self.root, *words)

    def file(self, path: str, blob: str, modified: float) -> File:
        if self._reader is None:
            self._reader = start_git(self.root, "cat-file", "--batch")
            weakref.finalize(self, self._reader.communicate)
        requests, answers = self._reader.stdin, self._reader.stdout
        assert requests and answers
        requests.write(f"{blob}\n".encode())
        requests.flush()
        size = answers.readline().rpartition(b" ")[2].strip()
        if not size.isdigit():
            return File(path, b"", modified, problem="git does not have its contents")
        if int(size) <= MAX_FILE_BYTES:
            return File(path, answers.read(int(size) + 1)[:-1], modified)
        self._reader.kill()
        self._reader = None
        return File(path, b"", modified, problem=f"it is over the limit of {MAX_FILE_BYTES >> 20} MiB")


def versions(path: str, root: str, limit: int = MAX_VERSIONS) -> list[Version]:
    """The file's committed texts, newest first and through renames. Empty if git or the history is missing."""
    repository = _Repository(root)
    relative = os.path.relpath(os.path.realpath(path), os.path.realpath(root))
    options = ("--follow", "--raw", "--no-abbrev", "--no-color", "--format=%H %ct", f"--max-count={limit}")
    found, commit, time = [], "", "0"
    for line in (repository.ask("log", *options, "--", relative) or "").split("\n"):
        if line.startswith(":"):
            file = repository.file(path, line.split()[3], float(time))
            found += [] if file.problem else [Version(commit, file.modified, file.text)]
        elif line:
            commit, time = line.split()
    return found


class Revision(Disk):
    """The workspace with the repository as it was at `ref`, or as it is staged if `ref` is None.

    What no commit can hold is read from the disk: files outside the repository, ignored files and submodules.
    """

    is_current = False

    def __init__(self, ref: str | None, cwd: str | None = None, environment: Mapping[str, str] | None = None) -> None:
        super().__init__(cwd, environment)
        self._repository = _Repository(self.setting.root)
        ignored = self._repository.ask("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        if ignored is None:
            raise PromptwireError(
                f"git cannot read a repository at {self.setting.root}",
                "install git, and run this inside the repository",
            )
        self.commit, self.time = self._resolve(ref) if ref is not None else ("", 0.0)
        self._on_disk = {self._absolute(name) for name in ignored.split("\0") if name}
        self._blobs: dict[str, tuple[str, str]] = {}  # mode and id
        listing = ("ls-tree", "-rz", self.commit) if self.commit else ("ls-files", "-z", "--stage")
        for entry in (self._repository.ask(*listing) or "").split("\0")[:-1]:
            details, _, name = entry.partition("\t")
            mode, *ids = details.split()
            if mode == _SUBMODULE:
                self._on_disk.add(self._absolute(name))
            else:
                self._blobs[self._absolute(name)] = mode, ids[1 if self.commit else 0]
        self._children: dict[str, set[str]] = {}
        for path in (*self._blobs, *self._on_disk):
            while path != self.setting.root and path not in self._children.setdefault(os.path.dirname(path), set()):
                self._children[os.path.dirname(path)].add(path)
                path = os.path.dirname(path)

    def tracked(self) -> frozenset[str]:
        return frozenset(self._blobs)

    def _resolve(self, ref: str) -> tuple[str, float]:
        found = self._repository.ask("log", "-1", "--format=%H %ct", "--end-of-options", f"{ref}^{{commit}}", "--")
        if not found:
            raise PromptwireError(f"{ref!r} names no commit in {self.setting.root}", "see `git log`, or fetch it first")
        commit, time = found.split()
        return commit, float(time)

    def _absolute(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.setting.root, name))

    def _lineage(self, path: str) -> list[str]:
        """The path and the folders above it, as far as the root. Empty outside the repository."""
        lineage = []
        while path.startswith(os.path.join(self.setting.root, "")) and path != self.setting.root:
            lineage.append(path)
            path = os.path.dirname(path)
        return [*lineage, path] if path == self.setting.root else []

    def _follow(self, path: str) -> str:
        """Resolve the symbolic links that the commit holds."""
        for _ in range(_MAX_LINKS):
            link = next((each for each in self._lineage(path) if self._blobs.get(each, ("",))[0] == _LINK), None)
            if link is None:
                break
            target = os.fsdecode(self._repository.file(link, self._blobs[link][1], 0).data)
            path = os.path.normpath(os.path.join(os.path.dirname(link), target) + path[len(link) :])
        return path

    def _from_disk(self, path: str) -> bool:
        lineage = self._lineage(path)
        return not lineage or not self._on_disk.isdisjoint(lineage)

    def _read(self, path: str) -> File | None:
        # A link on the disk, such as a deployed copy, may lead into the repository.
        real = self._follow(path if self._lineage(path) else os.path.realpath(path))
        link = "" if real == path else real
        is_link = self._blobs[path][0] == _LINK if path in self._blobs else os.path.islink(path)
        if real in self._blobs:
            file: File | None = self._repository.file(path, self._blobs[real][1], self.time)
        else:
            file = super()._read(real) if self._from_disk(real) else None
        return file and File(path, file.data, file.modified, link or file.link, file.problem, is_link)

    def _list(self, folder: str) -> tuple[list[str], list[str]]:
        if self._from_disk(folder) and folder not in self._children:
            return super()._list(folder)
        real = self._follow(folder)
        files, folders = map(list, super()._list(real)) if self._from_disk(real) else ([], [])
        for child in self._children.get(real, ()):
            target = self._follow(child)
            is_folder = target in self._children or (target not in self._blobs and os.path.isdir(target))
            if not is_folder:
                files.append(child)
            elif os.path.basename(child) not in SKIPPED_FOLDERS:
                folders.append(child)
        return _moved(files, folder), _moved(folders, folder)

    def real_folder(self, folder: str) -> str:
        return super().real_folder(folder) if self._from_disk(folder) else self._follow(folder)


def _moved(paths: list[str], folder: str) -> list[str]:
    return sorted({os.path.join(folder, os.path.basename(path)) for path in paths})


def checkouts(root: str) -> list[str]:
    """The real paths of the repository's worktrees."""
    lines = (ask_git(root, "worktree", "list", "--porcelain") or "").split("\n")
    return [os.path.realpath(line.removeprefix("worktree ")) for line in lines if line.startswith("worktree ")]


def fork_point(ref: str, cwd: str | None = None) -> Revision:
    """Where the checked-out branch left `ref`, so that later work on `ref` is not taken for a change."""
    named = Revision(ref, cwd)
    common = (ask_git(named.setting.root, "merge-base", named.commit, "HEAD") or "").strip()
    return Revision(common, cwd) if common and common != named.commit else named
