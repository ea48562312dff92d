"""The workspace as it is on disk now. It remembers what was read, which is what a snapshot then keeps."""

import os
import stat
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

from promptwire.model.files import MAX_FILE_BYTES, File, channel_of
from promptwire.model.workspace import Setting, Workspace
from promptwire.sources.git_process import ask_git

if TYPE_CHECKING:
    from promptwire.sources.databases import Contents

MAX_DEPTH = 32
SKIPPED_FOLDERS = frozenset(
    {".git", ".hg", ".svn", "node_modules", "__pycache__", "site-packages", ".venv", ".tox", ".nox"}
    | {".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis", ".cache"}
)


def find_setting(cwd: str | None = None, environment: Mapping[str, str] | None = None) -> Setting:
    environment = os.environ if environment is None else environment
    cwd = folder = os.path.abspath(cwd or os.getcwd())
    home = environment.get("USERPROFILE" if os.name == "nt" else "HOME") or os.path.expanduser("~")
    while not (git := os.path.exists(os.path.join(folder, ".git"))) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return Setting(cwd, folder if git else cwd, git, os.path.abspath(home), sys.platform)


class Disk(Workspace):
    """Each file and folder is read once; make a new Disk to see changes."""

    is_current = True  # what it reads can be read from the disk again

    def __init__(self, cwd: str | None = None, environment: Mapping[str, str] | None = None) -> None:
        self.setting = find_setting(cwd, environment)
        self._environment = os.environ if environment is None else environment
        self._real_folders: dict[str, str] = {}
        self._databases: dict[str, Contents] = {}
        self.files: dict[str, File | None] = {}
        self.asked: set[str] = set()  # the paths given to `file`
        self.listings: dict[str, tuple[list[str], list[str]]] = {}  # a folder's files and subfolders
        self.variables: dict[str, str] = {}
        self.programs: set[str] = set()

    def moved_to(self, cwd: str) -> "Disk":
        return Disk(cwd, self._environment)

    def file(self, path: str) -> File | None:
        self.asked.add(path)
        if path not in self.files:
            self.files[path] = self._read(path)
        return self.files[path]

    def under(self, folder: str, depth: int | None = None) -> list[str]:
        paths: list[str] = []
        level, seen = [folder], set()
        for _ in range(depth or MAX_DEPTH):
            below = []
            for current in level:
                # Links are followed, as harnesses follow them, but a folder is entered once.
                if (real := self.real_folder(current)) not in seen:
                    seen.add(real)
                    files, folders = self._list(current)
                    paths += files
                    below += folders
            level = below
        return sorted(paths)

    def variable(self, name: str) -> str | None:
        value = self._environment.get(name)
        if value is not None:
            self.variables[name] = value
        return value

    def has_program(self, name: str) -> bool:
        import shutil

        if shutil.which(name, path=self._environment.get("PATH")):
            self.programs.add(name)
        return name in self.programs

    def tracked(self) -> frozenset[str]:
        """The real paths of the files that git tracks."""
        listed = ask_git(self.setting.root, "ls-files", "-z", "--recurse-submodules") if self.setting.git else None
        root = os.path.join(self.real_folder(self.setting.root), "")
        return frozenset(root + name for name in (listed or "").replace("/", os.sep).split("\0")[:-1])

    def real_folder(self, folder: str) -> str:
        if folder not in self._real_folders:
            parent, name = os.path.split(folder)
            plain = name and not os.path.islink(folder)
            real = os.path.join(self.real_folder(parent), name) if plain else os.path.realpath(folder)
            self._real_folders[folder] = real
        return self._real_folders[folder]

    def _list(self, folder: str) -> tuple[list[str], list[str]]:
        if folder not in self.listings:
            files, folders = self.listings[folder] = [], []
            try:
                with os.scandir(folder) as entries:
                    for entry in entries:
                        if not entry.is_dir():
                            files.append(entry.path)
                        elif entry.name not in SKIPPED_FOLDERS:
                            folders.append(entry.path)
            except (OSError, ValueError):
                pass
            if os.path.join(folder, "pyvenv.cfg") in files:
                self.listings[folder] = [], []
            folders.sort()
        return self.listings[folder]

    def database(self, path: str) -> "Contents":
        from promptwire.sources.databases import read_database

        if path not in self._databases:
            self._databases[path] = read_database(path)
        return self._databases[path]

    def _cell(self, path: str) -> File | None:
        from promptwire.sources.databases import database_of

        database = database_of(path)
        return self.database(database).cells.get(path) if database else None

    def _read(self, path: str) -> File | None:
        try:
            status = os.lstat(path)
        except (OSError, ValueError):
            return self._cell(path) if path.endswith("]") else None
        folder, name = os.path.split(path)
        linked = stat.S_ISLNK(status.st_mode)
        real = os.path.realpath(path) if linked else os.path.join(self.real_folder(folder), name)
        link = "" if real == path else real
        try:
            status = os.stat(path) if linked else status
            if not stat.S_ISREG(status.st_mode):
                return None
            if status.st_size > MAX_FILE_BYTES:
                return File(path, b"", status.st_mtime, link, f"it is over the limit of {MAX_FILE_BYTES >> 20} MiB")
            with open(path, "rb", buffering=0) as stream:
                return File(path, stream.read(), status.st_mtime, link, is_link=linked, channel=channel_of(path))
        except OSError as error:
            problem = "it is a link to nothing" if isinstance(error, FileNotFoundError) else error.strerror
            return File(path, b"", status.st_mtime, link, problem or "it cannot be read")
