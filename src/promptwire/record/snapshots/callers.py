"""Works out which folder a request was made in, since one proxy may serve several repositories."""

import os
import re
from collections.abc import Sequence
from itertools import takewhile

from promptwire.model.request import Request
from promptwire.sources.disk import find_setting
from promptwire.sources.git import checkouts
from promptwire.sources.processes import Program, program_at
from promptwire.store.recent import Recent

# The ports at the client's and at our end of a connection from this machine.
Connection = tuple[int, int]

_REMEMBERED = 1_000
# How agents tell the model where they are.
_STATED = re.compile(r"(?:[Ww]orking directory:|<cwd>|Workspace Directories:)[\s*`-]{0,12}((?:/|[A-Za-z]:)[^\n<`]*)")


class Callers:
    def __init__(self, own: Program) -> None:
        """`own` is what `run` started. For `proxy` it has no command."""
        self._own = own
        self._programs: Recent[Program] = Recent(_REMEMBERED)
        self._stated: Recent[str] = Recent(_REMEMBERED)
        self._last: Recent[str] = Recent(_REMEMBERED)  # folders, by the first block of their requests
        self._roots: dict[str, str | None] = {}

    def program(self, connection: Connection | None) -> Program:
        """The one that made the request, or `own` if the system does not say."""
        if connection is None:
            return self._own
        if (program := self._programs.get(connection[0])) is None:
            self._programs.put(connection[0], program := program_at(*connection) or self._own, 1)
        return program

    def folder(self, request: Request, outline: Sequence[int], connection: Connection | None) -> str:
        stated = self._stated_in(request, outline)
        if self._own.command:
            return stated if self._is_checkout(stated, self._own.cwd) or self._is_argument(stated) else self._own.cwd
        if connection is None:
            return self._own.cwd
        opening = outline[0] if outline else 0
        if (program := self.program(connection)) is self._own:  # it has gone already
            folder = stated if self._root(stated) else self._last.get(opening) or self._own.cwd
        elif self._is_checkout(stated, program.cwd):
            folder = stated
        else:
            folder = program.cwd if self._root(program.cwd) else self._own.cwd
        self._last.put(opening, folder, 1)
        return folder

    def _stated_in(self, request: Request, outline: Sequence[int]) -> str:
        opening = takewhile(lambda block: block.role not in ("assistant", "tool"), request.blocks)
        for block, key in zip(opening, outline, strict=False):
            if block.role != "tools":
                if (folder := self._stated.get(key)) is None:
                    found = _STATED.search(block.text)
                    folder = os.path.normpath(found[1].strip()) if found and os.path.isdir(found[1].strip()) else ""
                    self._stated.put(key, folder, 1)
                if folder:
                    return folder
        return ""

    def _root(self, folder: str) -> str | None:
        """The root of the git checkout that it is in."""
        if folder and folder not in self._roots:
            setting = find_setting(folder)
            self._roots[folder] = os.path.realpath(setting.root) if setting.git else None
        return self._roots.get(folder)

    def _is_checkout(self, folder: str, started_in: str) -> bool:
        """Whether the agent moved to another worktree of the repository that it was started in."""
        root, first = self._root(folder), self._root(started_in)
        return bool(root and first and root != first and root in checkouts(first))

    def _is_argument(self, folder: str) -> bool:
        """Whether the command line sent the agent to another repository, as `-C FOLDER` and `cd FOLDER &&` do."""
        if self._root(folder) in (None, self._root(self._own.cwd)):
            return False
        words = (part for word in self._own.command for part in (word, *re.split(r"[\s;=]+", word)))
        return any(os.path.normpath(os.path.join(self._own.cwd, word)) == folder for word in words)
