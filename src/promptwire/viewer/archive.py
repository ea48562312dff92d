"""Packs many answers so that whatever they share is written once. `static/archive.js` unpacks them.

`values` is a table, and `answers` maps each question to an index in it. A value is a JSON scalar, or an array of a
kind and indexes: `["list", item...]`, `["dict", keys, value...]`, or `["join", part...]` for a long string or list.
Long values are cut where their content says so, so that two which differ in one place share their other parts.
"""

import json
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import compress, count
from typing import Any
from zlib import crc32

from msgspec import Struct
from msgspec.structs import asdict

_LONG_TEXT = 2_000
_LONG_LIST = 32
_SLICE = 64  # items of a list of structs, which are recognised together
_ITEMS_A_PART = 16


def _text_parts(text: str) -> Iterator[str]:
    lines = text.splitlines(keepends=True)
    start = 0
    for end, line in enumerate(lines, 1):
        if end == len(lines) or (len(line) > 8 and crc32(line.encode(errors="replace")) % _ITEMS_A_PART == 0):
            yield "".join(lines[start:end])
            start = end


class Archive:
    """Every struct passes through `fields` on its way in, and every string through `clean`."""

    def __init__(self, clean: Callable[[str], str], fields: Callable[[Struct], dict[str, Any]] = asdict) -> None:
        self._clean = clean
        self._fields = fields
        self._values: list[Any] = []
        self._indexes: dict[Hashable, int] = {}
        self._strings: dict[str, int] = {}
        self._answers: dict[str, int] = {}
        self._cuts: set[int] = set()  # the values after which a long list is cut
        # By identity: the same block is in request after request. `_held` keeps each identity from being used again.
        self._recent: dict[int | tuple[int, ...], int] = {}
        self._held: list[object] = []

    def add(self, *question: object, answer: object) -> None:
        self._answers[" ".join(self._clean(str(word)) for word in question)] = self._pack(answer)
        if len(self._held) > 100_000:
            self._recent, self._held = {}, []

    def as_json(self) -> str:
        # Once more, for a secret that only a later message showed to be one.
        values = [self._clean(value) if isinstance(value, str) else value for value in self._values]
        packed = {"values": values, "answers": self._answers}
        text = json.dumps(packed, ensure_ascii=False, separators=(",", ":"))
        return text.encode(errors="backslashreplace").decode()  # spells out lone surrogates, as JSON does

    def _index(self, value: Hashable) -> int:
        key = type(value), value
        if key not in self._indexes:
            if crc32(b"%d" % len(self._values)) % _ITEMS_A_PART == 0:
                self._cuts.add(len(self._values))
            self._indexes[key] = len(self._values)
            self._values.append(value)
        return self._indexes[key]

    def _pack(self, value: Any) -> int:
        if isinstance(value, str):
            if value not in self._strings:
                self._strings[value] = self._text(self._clean(value))
            return self._strings[value]
        if isinstance(value, Struct):
            if id(value) not in self._recent:
                self._recent[id(value)] = self._pack(self._fields(value))
                self._held.append(value)
            return self._recent[id(value)]
        if isinstance(value, dict):
            return self._index(("dict", self._pack(list(value)), *map(self._pack, value.values())))
        if isinstance(value, list | tuple):
            if len(value) > _SLICE and isinstance(value[0], Struct):
                return self._list("join", [self._slice(value[at : at + _SLICE]) for at in range(0, len(value), _SLICE)])
            return self._list("list", [self._pack(item) for item in value])
        return self._index(value)

    def _slice(self, items: Sequence[Struct]) -> int:
        key = tuple(map(id, items))
        if key not in self._recent:
            self._recent[key] = self._pack(items)
            self._held.append(items)
        return self._recent[key]

    def _text(self, text: str) -> int:
        parts = list(_text_parts(text)) if len(text) > _LONG_TEXT else []
        return self._index(("join", *map(self._index, parts)) if len(parts) > 1 else text)

    def _list(self, kind: str, items: Sequence[int]) -> int:
        ends = list(compress(count(1), map(self._cuts.__contains__, items[:-1]))) if len(items) > _LONG_LIST else []
        if not ends or 2 * len(ends) > len(items):
            return self._index((kind, *items))
        parts = (items[start:end] for start, end in zip([0, *ends], [*ends, len(items)], strict=True))
        return self._list("join", [self._index((kind, *part)) for part in parts])
