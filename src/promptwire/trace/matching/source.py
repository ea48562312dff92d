"""A passage, prepared for matching."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from msgspec import Struct

from promptwire.model.passage import Passage, Piece, Place
from promptwire.text.fold import Folded

SourceKind = Literal["receipt", "deployed", "prose", "literal", "value"]

_HEADER_OPENS = re.compile(r"\s*+---[ \t]*+\r?\n")
_HEADER_CLOSES = re.compile(r"\n---[ \t]*+(?:\r?\n|\Z)")
_LONGEST_HEADER = 65_536
_LEAD = r"(?:[^\w\n{$%<@]++|<!--)*+(?:\d{1,3}[.)][ \t]++[^\w\n{$%<@]*+)?+"
# An @import is a unit of its own, because harnesses splice a file in there.
_SENTENCE = r"@[\w./~-]++|(?:[^\n.!?。！？؟@]++|(?<=\S)@|[.!?](?![^\w\s]{0,3}+(?:\s|\Z)))*+[.!?。！？؟]*+"
_UNIT = re.compile(f"{_LEAD}({_SENTENCE})")
_HEADER_UNIT = re.compile(f"(?:^[ \\t]*+[\\w-]++[ \\t]*+[:=](?=[ \\t]))?+{_LEAD}({_SENTENCE})", re.MULTILINE)
# Frameworks send what a docstring says of an argument without the argument's name.
_ARGUMENT = r"^(?:[ \t]++\*{0,2}[a-z_]\w*+(?: \([^()\n]{1,60}\))?+|[ \t]*+:param [^:\n]{1,80}):(?=[ \t])"
_SECTION = r"(?:Args|Arguments|Parameters|Params|Attributes|Returns):\n|:param "
_DOCSTRING_UNIT = f"(?m)(?:{_ARGUMENT})?+{_LEAD}({_SENTENCE})"
_ASIDE = (
    r"(?i)(?:^|[\\/])(?:(?:readme|changelog)[^\\/]*|test_[^\\/]*\.py|[^\\/]*(?:_test|\.test|\.spec)\.\w+"
    r"|(?:tests?|__tests__|__snapshots__|cassettes|logs)[\\/][^\\/]*\.(?:json|ya?ml))$"
)
_CLOSERS = "\"'|,\\ \t\r"


def part_bounds(text: str) -> list[tuple[int, int]]:
    """Front matter apart from the body: of a thousand skills, mostly the headers alone need matching."""
    opens = _HEADER_OPENS.match(text)
    closes = opens and _HEADER_CLOSES.search(text, opens.end() - 1, _LONGEST_HEADER)
    return [(0, closes.end()), (closes.end(), len(text))] if closes else [(0, len(text))]


class Unit(Struct, frozen=True, gc=False):
    """A line or a sentence. `start` to `end` is what it says; from `lead` on is its list marker or key."""

    lead: int
    start: int
    end: int


class Source:
    """`path` is the file that the passage was read from; for a deployed source, the target that it renders to."""

    base = 0  # where the passage starts in that file's text, for prose
    is_header = False

    def __init__(self, passage: Passage, path: str, kind: SourceKind, standing: int = 0, slots: str = "") -> None:
        self.passage = passage
        self.path = path
        self.kind = kind
        self.standing = standing  # how likely the harness is to send it; breaks ties between equal texts
        self._slots = slots  # a pattern for the placeholders that the reader of this text may fill

    def split(self) -> list["Source"]:
        text, pieces = self.passage.text, self.passage.pieces
        bounds = part_bounds(text)
        if len(bounds) == 1:
            return [self]
        halves = []
        for start, end in bounds:
            inside = tuple(
                Piece(
                    max(piece.start, start) - start,
                    min(piece.end, end) - start,
                    piece.path,
                    piece.line + (0 if piece.value else text.count("\n", piece.start, start)),
                    piece.value,
                )
                for piece in pieces
                if piece.start < end and start < piece.end
            )
            half = Source(Passage(text[start:end], inside), self.path, self.kind, self.standing, self._slots)
            half.base, half.is_header = start, start == 0
            halves.append(half)
        return halves

    @cached_property
    def is_aside(self) -> bool:
        """A readme, a test or a log, which quotes a prompt more often than it supplies one."""
        return not self.standing and re.search(_ASIDE, self.path[-120:]) is not None

    @cached_property
    def folded(self) -> Folded:
        return Folded(self.passage.text)

    @cached_property
    def units(self) -> list[Unit]:
        folded = self.folded
        units = []
        pattern = _HEADER_UNIT if self.is_header else re.compile(_DOCSTRING_UNIT) if self._is_docstring else _UNIT
        for found in pattern.finditer(self.passage.text):
            said = found[1].rstrip(_CLOSERS)
            if said:
                start, end = self.trimmed(folded.offset(found.start(1)), folded.offset(found.start(1) + len(said)))
                if start < end:
                    lead = start if found.start() == found.start(1) else folded.offset(found.start())
                    units.append(Unit(min(lead, start), start, end))
        return units

    @cached_property
    def _is_docstring(self) -> bool:
        return self.kind == "literal" and not self.passage.holes and bool(re.search(_SECTION, self.passage.text))

    @property
    def descriptions(self) -> list[tuple[int, int]]:
        """Of a docstring: the first unit of its summary, and of what it says of each argument."""
        if not self._is_docstring:
            return []
        names = re.finditer(_ARGUMENT, self.passage.text, re.MULTILINE)
        starts = [0, *(self.folded.offset(name.end()) for name in names)]
        ranges = (self.unit_range(start, len(self.folded.text)) for start in starts)
        return [(self.units[inside[0]].start, self.units[inside[0]].end) for inside in ranges if inside]

    @cached_property
    def holes(self) -> list[tuple[int, int]]:
        spans = [(hole.start, hole.end) for hole in self.passage.holes]
        if self._slots:
            spans = [found.span() for found in re.finditer(self._slots, self.passage.text)]
        return [(self.folded.offset(start), self.folded.offset(end)) for start, end in spans]

    @cached_property
    def _newlines(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self.passage.text)]

    def trimmed(self, start: int, end: int) -> tuple[int, int]:
        text = self.folded.text
        return start + (text[start : start + 1] == " "), end - (text[end - 1 : end] == " ")

    def longest_fixed(self, start: int, end: int) -> tuple[int, int]:
        """The longest part of a stretch that has no placeholder."""
        inside = self.holes[bisect_right(self.holes, start, key=lambda hole: hole[1]) : bisect_left(self.holes, (end,))]
        edges = [start, *(min(max(edge, start), end) for hole in inside for edge in hole), end]
        return max(zip(edges[::2], edges[1::2], strict=True), key=lambda fixed: fixed[1] - fixed[0])

    def unit_range(self, start: int, end: int) -> range:
        """The indexes of the units that overlap this stretch."""
        units = self.units
        return range(
            bisect_right(units, start, key=lambda unit: unit.end), bisect_left(units, end, key=lambda unit: unit.start)
        )

    def original(self, start: int, end: int) -> str:
        return self.passage.text[self.folded.start(start) : self.folded.end(end)]

    def _line(self, piece: Piece, offset: int) -> int:
        if piece.value:
            return piece.line
        return piece.line + bisect_left(self._newlines, offset) - bisect_left(self._newlines, piece.start)

    def parts(self, start: int, end: int) -> Iterator[tuple[int, int, Piece, int, int]]:
        """A stretch, split where its file changes: start, end, piece, first line and last line of each part."""
        folded, pieces = self.folded, self.passage.pieces
        first, last = folded.start(start), folded.end(end)
        for index in range(bisect_right(pieces, first, key=lambda piece: piece.end), len(pieces)):
            piece = pieces[index]
            if piece.start >= last:
                break
            low, high = self.trimmed(max(start, folded.offset(piece.start)), min(end, folded.offset(piece.end)))
            if low < high and piece.path:
                lines = (max(folded.start(low), piece.start), min(folded.end(high), piece.end) - 1)
                yield low, high, piece, self._line(piece, lines[0]), self._line(piece, lines[1])

    def place(self, start: int, end: int) -> Place | None:
        """Where a stretch was written: its first line, passing over filled-in values if it has text of its own."""
        parts = list(self.parts(start, end))
        own = [
            part for part in parts if not part[2].value and any(map(str.isalnum, self.folded.text[part[0] : part[1]]))
        ]
        return next((Place(piece.path, line) for _, _, piece, line, _ in own or parts), None)

    def stretch(self, path: str, line: int, end_line: int) -> tuple[int, int] | None:
        """What these lines of a file became in this passage, values filled in on them included."""
        bounds: list[int] = []
        on_these_lines = False
        for piece in self.passage.pieces:
            if piece.path != path:
                if piece.value and on_these_lines:
                    bounds += piece.start, piece.end
                continue
            last = self._line(piece, piece.end)
            on_these_lines = line <= last <= end_line
            if piece.line <= end_line and line <= last:
                base = bisect_left(self._newlines, piece.start) - piece.line
                bounds.append(piece.start if line <= piece.line else self._newlines[base + line - 1] + 1)
                bounds.append(piece.end if last <= end_line else self._newlines[base + end_line])
        if not bounds:
            return None
        start, end = self.folded.offset(min(bounds)), self.folded.offset(max(bounds))
        inside = self.unit_range(start, end)
        if not inside:
            return None
        return self.trimmed(max(start, self.units[inside[0]].start), min(end, self.units[inside[-1]].end))
