"""Which lines of which files one block holds. A line is held only if all that it says arrived."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest

from promptwire.model.outline import text_key
from promptwire.model.request import Block
from promptwire.reports.coverage.ledger import Holding, line_keys
from promptwire.text.phrases import Phrase
from promptwire.trace.blame import attributed
from promptwire.trace.matching.matcher import Match, Matching
from promptwire.trace.matching.source import Source
from promptwire.trace.scene import Scene
from promptwire.why.arrival import manner

_SHORT_LINE = 24  # too short for the matcher to claim, or for a copy elsewhere to mean anything
_LONG_BLOCK = 2_000
_NUMBER = re.compile(r"\d(?:[\d:./T-]*\d)?")

# A stretch of a source's folded text that is on one line of one file, and which filled-in value it is, if any.
Part = tuple[int, int, str, int, int]


def parts_of(source: Source, units: Iterable[tuple[int, int]]) -> Iterator[Part]:
    for start, end in units:
        for low, high, piece, line, end_line in source.parts(start, end):
            for number in range(line, end_line + 1):
                yield low, high, piece.path, number, piece.start + 1 if piece.value else 0


def without_holes(source: Source, start: int, end: int) -> str:
    text, said = source.folded.text, ""
    for low, high in source.holes:
        if low < end and start < high:
            said, start = said + text[start : max(low, start)], high
    return said + text[start:end]


class Reader:
    """For the requests of one snapshot."""

    def __init__(self, number: Callable[[str], int]) -> None:
        self._number = number
        self._keys: dict[str, list[int]] = {}
        self._parts: dict[Source, dict[tuple[str, int, int], list[tuple[int, int]]]] = {}
        self._written: set[str] | None = None  # every number in every file
        self._by_shape: dict[int, tuple[list[str], Holding]] = {}

    def holding(self, scene: Scene, index: int) -> Holding:
        block = scene.request.blocks[index]
        if block.role == "assistant":  # a model that repeats a line was not given it
            return Holding(calls=frozenset([block.name] if block.kind == "tool-call" and block.name else []))
        if len(block.text) < _LONG_BLOCK or not block.instructs:
            return self._read(scene, block, scene.matching(index))
        shape = text_key(block.text.encode("utf-8", "replace").translate(None, b"0123456789").decode())
        lines = block.text.split("\n")
        if (known := self._by_shape.get(shape)) and self._only_a_clock_moved(scene, known[0], lines):
            return known[1]
        if len(self._by_shape) > 64:
            self._by_shape.clear()
        self._by_shape[shape] = lines, self._read(scene, block, scene.matching(index))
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
        return self._read(scene, Block("system", text), scene.match_text(text))

    def _read(self, scene: Scene, block: Block, matching: Matching) -> Holding:
        offers = frozenset([block.name] if block.kind == "tool-definition" and block.name else [])
        own = attributed(scene, matching)
        if not own:
            return Holding(offers=offers)
        owners = {match.source for match in own}
        covering: dict[Source, list[Match]] = defaultdict(list)
        for match in (*own, *matching.echoes, *matching.fills):
            covering[match.source].append(match)
        meant = {match.source for match in own if manner(scene, block, match) != "incidental"}
        assembled = any(source.kind == "receipt" for source in owners)
        lines, used, fired = set(), set(), set()
        for source, matches in covering.items():
            # A receipt gives the line of the program that passed some facts in, and not the file that holds them.
            is_origin = source in owners or (assembled and source.kind == "value")
            for path, line in self._lines(source, matches, matching if is_origin else None):
                if key := self._key(scene, path, line):
                    lines.add(key)
                    if source in meant or (is_origin and source not in owners):
                        used.add(self._number(path))
                    if is_origin and not source.is_header and not _is_in_header(scene, source, path, line):
                        fired.add(self._number(path))
        return Holding(frozenset(lines), frozenset(used), frozenset(fired), offers)

    def _lines(self, source: Source, matches: list[Match], own: Matching | None) -> Iterator[tuple[str, int]]:
        text = source.folded.text
        covered = bytearray(len(text))
        for start, end in (*source.holes, *((match.start, match.end) for match in matches)):
            covered[start:end] = b"\1" * (end - start)

        def arrived(start: int, end: int) -> bool:
            missing = covered.count(0, start, end)
            if missing <= 8 and not (
                missing and any(text[at].isalnum() for at in range(start, end) if not covered[at])
            ):
                return True
            return own is not None and end - start <= _SHORT_LINE and bool(Phrase(text[start:end]).find(own.wire, 1))

        lines = self._by_line(source)
        # By text, so that a sentence that is written twice and sent once has arrived from both places.
        said = {text[start:end] for stretches in lines.values() for start, end in stretches if arrived(start, end)}
        for (path, line, value), stretches in lines.items():
            telling = own or value or stretches[-1][1] - stretches[0][0] > _SHORT_LINE
            if telling and all(text[start:end] in said for start, end in stretches):
                yield path, line

    def _by_line(self, source: Source) -> dict[tuple[str, int, int], list[tuple[int, int]]]:
        if (lines := self._parts.get(source)) is None:
            lines = {}
            for start, end, path, line, value in parts_of(source, ((unit.start, unit.end) for unit in source.units)):
                if any(map(str.isalnum, without_holes(source, start, end))):
                    lines.setdefault((path, line, value), []).append((start, end))
            if source.kind != "receipt":  # each is met once
                self._parts[source] = lines
        return lines

    def _key(self, scene: Scene, path: str, line: int) -> int:
        if path not in self._keys:
            file = scene.snapshot.file(path)
            self._keys[path] = line_keys(path, file.text) if file else []
        return self._keys[path][line - 1] if 0 < line <= len(self._keys[path]) else 0


def _is_in_header(scene: Scene, source: Source, path: str, line: int) -> bool:
    """A receipt does not keep a skill's listing apart from its body, as the file's own sources do."""
    if source.kind != "receipt" or not path.endswith("SKILL.md"):
        return False
    return any(each.is_header and line <= each.passage.text.count("\n") for each in scene.sources.own(path))
