"""What each request held, kept in the store so that it is worked out once. It can always be rebuilt."""

import os
from collections import Counter
from collections.abc import Hashable
from contextlib import suppress
from typing import Generic, Protocol, TypeVar

import msgspec
from msgspec import Struct

from promptwire.model.causes import Cause
from promptwire.model.history import History
from promptwire.model.outline import text_key

Value = TypeVar("Value", bound=Hashable)


class IndexedHistory(History, Protocol):
    def has_receipts(self, run: int) -> bool: ...

    def recall(self, name: str) -> bytes | None: ...

    def remember(self, name: str, value: bytes) -> None: ...


def line_keys(path: str, text: str) -> list[int]:
    """A key for each line, which stays the same while the lines around it are edited. A blank line's is 0."""
    seed, keys = text_key(path), []
    seen: Counter[str] = Counter()
    for line in map(str.strip, text.split("\n")):
        seen[line] += 1
        keys.append(text_key(line, seed + seen[line]) if line else 0)
    return keys


def version_key(path: str, text: str) -> int:
    return text_key(text, text_key(path)) or 1


class Holding(Struct, frozen=True, array_like=True):
    """What one block holds. Files are numbered as in `Ledger.paths`."""

    lines: frozenset[int] = frozenset()
    used: frozenset[int] = frozenset()  # files that it comes from, other than by being read or pasted
    fired: frozenset[int] = frozenset()  # files whose body it holds
    offers: frozenset[str] = frozenset()
    calls: frozenset[str] = frozenset()
    standing: frozenset[int] = frozenset()  # those of `lines` that came as a standing instruction


class Omitted(Struct, frozen=True, array_like=True):
    text: str
    cause: Cause
    reason: str
    path: int
    line: int
    holding: int  # what it would have held


class Pattern(Struct, frozen=True, array_like=True):
    """What one request held. Most requests share theirs with many others."""

    holdings: frozenset[int]
    omitted: tuple[int, ...] = ()
    owner: str = ""
    incomplete: bool = False


class Version(Struct, array_like=True):
    keys: list[int]
    modified: float
    counted: list[int] | None = None  # the numbers of the lines that are meant for a model
    settings: frozenset[int] = frozenset()  # the keys of those that do not count even if they are sent


class Setup(Struct, frozen=True, array_like=True):
    """The files that a snapshot's requests would be expected to hold."""

    expected: frozenset[int]
    skills: tuple[tuple[int, str], ...]  # each one's file and name
    waiting: frozenset[int]  # skills and their other files, which nothing but a trigger keeps from loading
    omissions: tuple[str, ...]
    always: frozenset[int]  # what the harness should send on every turn


class Ledger(Struct):
    stamp: int
    paths: list[bytes] = []
    holdings: list[Holding] = []
    omitted: list[Omitted] = []
    patterns: list[Pattern] = []
    setups: list[Setup] = []
    stocks: list[tuple[int, ...]] = []  # the version of each of `paths`, or 0
    versions: dict[int, Version] = {}
    pattern_of: dict[int, int] = {}  # by request
    setup_of: dict[int, int] = {}  # by snapshot
    stock_of: dict[int, int] = {}  # by snapshot
    reasons: dict[str, list[tuple[int, int, Cause]]] = {}  # by file and request: stretches of lines, and their cause

    def path(self, number: int) -> str:
        return self.paths[number].decode("utf-8", "surrogatepass")

    def held(self, pattern: int) -> frozenset[int]:
        return frozenset().union(*(self.holdings[number].lines for number in self.patterns[pattern].holdings))

    def cut(self, pattern: int) -> frozenset[int]:
        omitted = self.patterns[pattern].omitted
        return frozenset().union(*(self.holdings[self.omitted[number].holding].lines for number in omitted))


class Numbering(Generic[Value]):
    """Gives each distinct value its place in one of the ledger's lists."""

    def __init__(self, values: list[Value]) -> None:
        self._values = values
        self._numbers = {value: number for number, value in enumerate(values)}

    def __call__(self, value: Value) -> int:
        if (number := self._numbers.get(value)) is None:
            number = self._numbers[value] = len(self._values)
            self._values.append(value)
        return number


def read_ledger(stored: bytes | None) -> Ledger:
    # Another release may match differently, and installing one rewrites this file.
    stamp = os.stat(__file__).st_mtime_ns
    with suppress(msgspec.DecodeError):
        if stored and (ledger := msgspec.msgpack.decode(stored, type=Ledger)).stamp == stamp:
            return ledger
    return Ledger(stamp)
