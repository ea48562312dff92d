"""Strict reading of the config's tables: a wrong key or type is an error with its line."""

from collections.abc import Collection
from typing import Any, TypeVar

from promptwire.model.errors import PromptwireError, nearest
from promptwire.sources.data import Data

T = TypeVar("T")

_KINDS = {str: "text in quotes", int: "a whole number", bool: "true or false", dict: "a table", list: "a list"}


def suggestion(word: str, known: Collection[str]) -> str:
    close = nearest(word, known)
    return f"did you mean {close!r}?" if close else f"use one of: {', '.join(known)}"


class Table:
    """One table of a data file. `shown` is the file's path as messages give it."""

    def __init__(self, shown: str, data: Data, value: dict[str, Any], keys: tuple[str | int, ...] = ()) -> None:
        self.shown = shown
        self.data = data
        self.value = value
        self.keys = keys

    def line(self, *keys: str | int) -> int:
        """The line of a key below this table, else of the nearest thing that holds it."""
        path = (*self.keys, *keys)
        while path and path not in self.data.lines:
            path = path[:-1]
        return self.data.lines.get(path, 1)

    def error(self, problem: str, fix: str, *keys: str | int) -> PromptwireError:
        return PromptwireError(f"{self.shown}:{self.line(*keys)}: {problem}", fix)

    def allow(self, *known: str, above: Collection[str] = ()) -> None:
        """Refuse every other key. `above` are those that belong at the top of the file."""
        for key in self.value:
            if key not in known:
                fix = "move it above the first [table]" if key in above else suggestion(key, known)
                raise self.error(f"unknown key {key!r}", fix, key)

    def get(self, key: str, kind: type[T]) -> T | None:
        value = self.value.get(key)
        if value is not None and type(value) is not kind:
            raise self.error(f"`{key}` must be {_KINDS[kind]}", "correct its value", key)
        if value == "":
            raise self.error(f"`{key}` is empty", "give it a value", key)
        return value

    def require(self, key: str, kind: type[T]) -> T:
        value = self.get(key, kind)
        if value is None:
            raise self.error(f"this table has no `{key}`", f"add a line `{key} = …`")
        return value

    def count(self, key: str, least: int = 1) -> int | None:
        value = self.get(key, int)
        if value is not None and value < least:
            raise self.error(f"`{key}` must be at least {least}", "correct its value", key)
        return value

    def choice(self, key: str, known: Collection[str]) -> str | None:
        value = self.get(key, str)
        if value is not None and value not in known:
            raise self.error(f"{value!r} is not a known `{key}`", suggestion(value, known), key)
        return value

    def items(self, key: str) -> list[tuple[Any, tuple[str | int, ...]]]:
        """A list's items with their keys. A lone value counts as a list of one."""
        value = self.value.get(key, [])
        if isinstance(value, list):
            return [(item, (key, index)) for index, item in enumerate(value)]
        return [(value, (key,))]

    def texts(self, key: str) -> list[str]:
        for item, keys in self.items(key):
            if not isinstance(item, str):
                raise self.error(f"`{key}` must be text in quotes, or a list of such", "correct its value", *keys)
        return [item for item, _ in self.items(key)]

    def below(self, value: object, *keys: str | int) -> "Table":
        if not isinstance(value, dict):
            raise self.error(f"`{keys[0]}` must be a table", "see the example in docs/deploying.md", *keys)
        return Table(self.shown, self.data, value, (*self.keys, *keys))

    def table(self, key: str) -> "Table":
        return self.below(self.value.get(key, {}), key)

    def tables(self, key: str) -> list["Table"]:
        return [self.below(item, *keys) for item, keys in self.items(key)]
