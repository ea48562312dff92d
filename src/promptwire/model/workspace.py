"""The files and settings around an agent: on disk now, or frozen when a request was made."""

import os
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Mapping
from functools import cached_property

from msgspec import Struct

from promptwire.model.files import File

CHANGED = "it has changed since the request, and its text was not stored"


class Setting(Struct, frozen=True):
    """Where a program ran. Paths are absolute."""

    cwd: str
    root: str  # the git root, else `cwd`
    git: bool
    home: str
    platform: str  # as `sys.platform`


class Workspace(ABC):
    """All that harnesses and deploy plans may look at, so that they answer the same for a snapshot as for the disk."""

    setting: Setting
    command: tuple[str, ...] = ()  # the command line that was run, where it is known
    started_in: str = ""  # the folder that the command was run in

    @abstractmethod
    def file(self, path: str) -> File | None:
        """The file at an absolute path, if there is one."""

    @abstractmethod
    def under(self, folder: str, depth: int | None = None) -> list[str]:
        """The paths of the files below a folder, sorted. Depth 1 is the folder's own files."""

    @abstractmethod
    def variable(self, name: str) -> str | None:
        """An environment variable. Never ask for a key: what is asked for is stored."""

    @abstractmethod
    def has_program(self, name: str) -> bool: ...

    def locate(self, path: str, base: str | None = None) -> str:
        """A path as people write it (`~/x`, `../x`), made absolute."""
        if path == "~" or path.startswith(("~/", "~" + os.sep)):
            path = self.setting.home + path[1:]
        return os.path.normpath(os.path.join(base or self.setting.cwd, path))


class Snapshot(Workspace):
    """What was read from a workspace at one moment, with secrets masked."""

    def __init__(
        self,
        setting: Setting,
        files: Mapping[str, File],
        variables: Mapping[str, str] | None = None,
        programs: frozenset[str] = frozenset(),
        omissions: tuple[str, ...] = (),
        command: tuple[str, ...] = (),
        started_in: str = "",
    ) -> None:
        self.setting = setting
        self.files = files
        self.variables = variables or {}
        self.programs = programs
        self.omissions = omissions  # what a limit left out, in words
        self.command = command
        self.started_in = started_in

    def holding(self, files: Mapping[str, File]) -> "Snapshot":
        """The same snapshot, with other files."""
        return Snapshot(
            self.setting, files, self.variables, self.programs, self.omissions, self.command, self.started_in
        )

    @property
    def unstored(self) -> frozenset[str]:
        """Files whose text is read from the disk. It must not go into an export, or into the store."""
        return frozenset(path for path, file in self.files.items() if file.unstored)

    @property
    def changed(self) -> frozenset[str]:
        """Files whose text was not stored, and that are no longer on the disk as they were. Their text is empty."""
        return frozenset(path for path, file in self.files.items() if file.problem == CHANGED)

    @cached_property
    def _paths(self) -> list[str]:
        return sorted(self.files)

    def file(self, path: str) -> File | None:
        return self.files.get(path)

    def under(self, folder: str, depth: int | None = None) -> list[str]:
        prefix = folder.rstrip(os.sep) + os.sep
        after = prefix[:-1] + chr(ord(os.sep) + 1)
        paths = self._paths[bisect_left(self._paths, prefix) : bisect_left(self._paths, after)]
        return paths if depth is None else [path for path in paths if path.count(os.sep, len(prefix)) < depth]

    def variable(self, name: str) -> str | None:
        return self.variables.get(name)

    def has_program(self, name: str) -> bool:
        return name in self.programs
