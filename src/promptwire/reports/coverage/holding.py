"""The lines that the trace finds in one block, in the ledger's terms."""

import re
from collections.abc import Callable
from itertools import zip_longest

from promptwire.model.outline import text_key
from promptwire.model.passage import Place
from promptwire.reports.coverage.ledger import Holding, line_keys
from promptwire.trace.matching.source import Source
from promptwire.trace.scene import Scene
from promptwire.trace.trace import Trace, own_matches

# A shorter prompt is traced again sooner than it is compared with the last of its shape.
_LONG_BLOCK = 2_000
_MOST_SHAPES = 64
_NUMBER = re.compile(r"\d(?:[\d:./T-]*\d)?")


class Reader:
    """For the requests of one snapshot."""

    def __init__(self, number: Callable[[str], int]) -> None:
        self._number = number
        self._keys: dict[str, list[int]] = {}
        self._written: set[str] | None = None  # every number in every file
        self._by_shape: dict[int, tuple[list[str], Holding]] = {}

    def holding(self, scene: Scene, index: int) -> Holding:
        block = scene.request.blocks[index]
        if block.kind == "tool-call":
            return Holding(calls=frozenset([block.name] if block.name else []))
        if len(block.text) < _LONG_BLOCK or not block.instructs or block.losses:
            return self._read(scene, scene.trace, index)
        shape = text_key(block.text.encode("utf-8", "replace").translate(None, b"0123456789").decode())
        lines = block.text.split("\n")
        if (known := self._by_shape.get(shape)) and self._only_a_clock_moved(scene, known[0], lines):
            return known[1]
        if len(self._by_shape) > _MOST_SHAPES:
            self._by_shape.clear()
        self._by_shape[shape] = lines, self._read(scene, scene.trace, index)
        return self._by_shape[shape][1]

    def _only_a_clock_moved(self, scene: Scene, before: list[str], after: list[str]) -> bool:
        """Given two texts that differ only in digits: whether no file holds any of the numbers that differ."""
        if self._written is None:
            self._written = {number for file in scene.snapshot.files.values() for number in _NUMBER.findall(file.text)}
        for old, new in zip(before, after, strict=True):
            if old != new:
                pairs = zip_longest(_NUMBER.findall(old), _NUMBER.findall(new))
                if any(None in pair or not self._written.isdisjoint(pair) for pair in pairs if pair[0] != pair[1]):
                    return False
        return True

    def of_text(self, scene: Scene, text: str) -> Holding:
        return self._read(scene, scene.trace_of(text), 0)

    def _read(self, scene: Scene, trace: Trace, index: int) -> Holding:
        block, matching = trace.request.blocks[index], trace.matching(index)
        offers = frozenset([block.name] if block.kind == "tool-definition" and block.name else [])
        if not matching.matches:
            return Holding(offers=offers)
        origins = {*own_matches(matching), *(match.source for match in trace.attributed(matching))}
        lines, standing, used, fired = set(), set(), set(), set()
        for place, location in trace.lines_in(index):
            if key := self._key(scene, place):
                lines.add(key)
            if key and location.source in origins:
                way = trace.way(index, location)
                if way == "standing":
                    standing.add(key)
                if way != "incidental":
                    used.add(self._number(place.path))
                if not _is_in_header(scene, location.source, place):
                    fired.add(self._number(place.path))
        return Holding(frozenset(lines), frozenset(used), frozenset(fired), offers, standing=frozenset(standing))

    def _key(self, scene: Scene, place: Place) -> int:
        if place.path not in self._keys:
            file = scene.sources.file(place.path)
            self._keys[place.path] = line_keys(place.path, file.text) if file else []
        keys = self._keys[place.path]
        return keys[place.line - 1] if 0 < place.line <= len(keys) else 0


def _is_in_header(scene: Scene, source: Source, place: Place) -> bool:
    """A receipt does not keep a skill's listing apart from its body, as the file's own sources do."""
    if source.kind != "receipt" or not place.path.endswith("SKILL.md"):
        return source.is_header
    return any(each.is_header and place.line <= each.passage.text.count("\n") for each in scene.sources.own(place.path))
