"""Passes over the files that share no clause with a request, without folding or parsing them."""

import re
from collections.abc import Callable, Iterable
from itertools import accumulate, compress
from typing import Generic, TypeVar

T = TypeVar("T")

_KEY_BYTES = 20
# From this many takes on, one set of all keys pays for itself by answering most of them at once.
_FEW_TAKES = 5
_PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum())
_CLAUSE_BREAKS = b"\n\"'`.:!?{}"
_TO_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
_TO_LINES = bytes.maketrans(_CLAUSE_BREAKS, b"\n" * len(_CLAUSE_BREAKS))
_WITHIN_CLAUSE = bytes(set(_PUNCTUATION) - set(_CLAUSE_BREAKS))
_CLAUSE_START = re.compile(b"\n([^\n]{%d})" % _KEY_BYTES)


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "replace").replace(b"\\n", b"\n")


def _clause_keys(text: str) -> list[bytes]:
    clauses = b"\n" + _bytes(text).translate(_TO_LINES, _WITHIN_CLAUSE)
    # The opening counts however short its clauses are.
    return [clauses[: 8 * _KEY_BYTES].replace(b"\n", b"")[:_KEY_BYTES], *_CLAUSE_START.findall(clauses)]


def _word_keys(texts: Iterable[str]) -> set[bytes]:
    words = _bytes("\n".join(texts)).translate(_TO_SPACES).split()
    squashed = b"".join(words)
    return {squashed[at : at + _KEY_BYTES] for at in accumulate(map(len, words), initial=0)}


class Sieve(Generic[T]):
    def __init__(self, items: list[T], text_of: Callable[[T], str]) -> None:
        self._waiting = items
        self._text_of = text_of
        self._keys: list[list[bytes]] = []
        self._every_key: set[bytes] = set()
        self._takes = 0

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def take(self, texts: Iterable[str]) -> list[T]:
        """The items, not taken before, that have a clause whose start is in one of the texts."""
        wanted = _word_keys(texts)
        self._takes += 1
        if self._takes == 1:
            self._keys = [_clause_keys(self._text_of(item)) for item in self._waiting]
        elif self._takes == _FEW_TAKES:
            self._every_key.update(*self._keys)
        if self._takes >= _FEW_TAKES:
            wanted &= self._every_key
            self._every_key -= wanted
        if not wanted:
            return []
        misses = [wanted.isdisjoint(keys) for keys in self._keys]
        taken = [item for item, miss in zip(self._waiting, misses, strict=True) if not miss]
        self._waiting, self._keys = list(compress(self._waiting, misses)), list(compress(self._keys, misses))
        return taken
