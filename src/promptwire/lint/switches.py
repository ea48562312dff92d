"""`[lint]` in the config: rules switched off everywhere, for some files, or for one line."""

import os
import re
from collections.abc import Collection
from fnmatch import fnmatchcase

from msgspec import Struct

from promptwire.lint.finding import Hit
from promptwire.model.passage import Place
from promptwire.model.workspace import Workspace
from promptwire.plan.config import Config
from promptwire.plan.tables import Table, suggestion

_ALL = "all"


class _Exception(Struct, frozen=True):
    path: str  # absolute, with forward slashes; it may hold wildcards
    first: int
    last: int | None
    words: str
    rules: frozenset[str]


class Switches:
    """Raises PromptwireError, with the line, for an unknown key or rule."""

    def __init__(self, workspace: Workspace, config: Config | None, rules: Collection[str]) -> None:
        self._workspace = workspace
        self._rules = rules
        self.off: frozenset[str] = frozenset()
        self._exceptions: list[_Exception] = []
        if config:
            table = config.top.table("lint")
            table.allow("ignore", "per-file-ignores")
            self.off = self._named(table, "ignore")
            places = table.table("per-file-ignores")
            self._exceptions = [self._exception(places, key, config.folder) for key in places.value]

    def _named(self, table: Table, key: str) -> frozenset[str]:
        names = table.texts(key)
        for name in names:
            if name != _ALL and name not in self._rules:
                raise table.error(f"there is no lint rule {name!r}", suggestion(name, self._rules), key)
        return frozenset(self._rules if _ALL in names else names)

    def _exception(self, table: Table, key: str, folder: str) -> _Exception:
        if isinstance(table.value[key], dict):
            raise table.error(f"the path that starts with {key!r} is not in quotes", "put it in quotes", key)
        found = re.fullmatch(r"((?:[A-Za-z]:[\\/])?[^:]+)(?::(\d{1,9})(?:-(\d{1,9}))?|:\s*(\S.*))?", key, re.DOTALL)
        if not found or (found[3] and int(found[3]) < int(found[2])):
            forms = 'write "FILE", "FILE:12", "FILE:12-20" or "FILE:words on the line"'
            raise table.error(f"{key!r} names no file or line", forms, key)
        path = self._workspace.locate(found[1].replace("\\", "/"), folder).replace(os.sep, "/")
        last = found[3] or found[2]
        return _Exception(
            path, int(found[2] or 1), int(last) if last else None, found[4] or "", self._named(table, key)
        )

    def silences(self, rule: str, hit: Hit) -> bool:
        places = [hit.place, *([Place(hit.via, hit.place.line)] if hit.via else [])]
        return any(rule in each.rules and self._covers(each, place) for each in self._exceptions for place in places)

    def _covers(self, exception: _Exception, place: Place) -> bool:
        path, pattern = place.path.replace(os.sep, "/"), exception.path
        globs = (pattern, f"{pattern}/*", pattern.replace("**/", ""))
        if not (f"{path}/".startswith(f"{pattern}/") or any(fnmatchcase(path, glob) for glob in globs)):
            return False
        if exception.words:
            file = self._workspace.file(place.path)
            lines = file.text.split("\n", place.line) if file else []
            return exception.words in "".join(lines[place.line - 1 : place.line])
        return exception.first <= place.line <= (exception.last or place.line)
