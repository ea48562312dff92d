"""A passage, prepared for matching."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from msgspec import Struct

from promptwire.model.passage import Passage, Piece, Place
from promptwire.model.workspace import Workspace
from promptwire.text.fold import Folded

SourceKind = Literal["receipt", "deployed", "prose", "literal", "value"]
# The sources that are matched together: a file's front matter, its body, or all of its literals.
Document = tuple[str, bool, bool]  # the path, whether it is rendered for a deploy, whether it is front matter

_HEADER_OPENS = re.compile(r"\s*+---[ \t]*+\r?\n")
_HEADER_CLOSES = re.compile(r"\n---[ \t]*+(?:\r?\n|\Z)")
_LONGEST_HEADER = 65_536
# Signs that are part of what a line says: a strike, an empty box, an emoji, a minus, the start of a path or a flag.
MARK = r"~~|\[ \]|[\u2600-\u27bf\u2b00-\u2bff\U0001f300-\U0001faff]"
_LAYOUT = rf"(?:(?!{MARK}|[-+]\d|\*[./]|[./\\!]\w|~/|\\\\|--\w)[^\w\n{{$%<@]|<!--)*+"
_LEAD = rf"(?=[^\n])(?:(?=[^\W\d])|{_LAYOUT}(?:\d{{1,3}}[.)][ \t]++{_LAYOUT})?+)"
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
    def document(self) -> Document:
        return self.path, self.kind == "deployed", self.is_header

    @cached_property
    def is_aside(self) -> bool:
        """A readme, a test or a log, which quotes a prompt more often than it supplies one."""
        return self.standing <= 0 and re.search(_ASIDE, self.path[-120:]) is not None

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

    def _line_extents(self) -> Iterator[tuple[Place, int, int, bool]]:
        """Each line's share of each piece, unfolded. A value counts for its own line and for the one it fills."""
        text, pieces = self.passage.text, [piece for piece in self.passage.pieces if piece.path]
        filled = next((Place(piece.path, piece.line) for piece in pieces if not piece.value), None)
        for piece in pieces:
            if piece.value:
                yield Place(piece.path, piece.line), piece.start, piece.end, True
                if filled:
                    yield filled, piece.start, piece.end, False
                continue
            start = piece.start
            for number, line in enumerate(text[start : piece.end].split("\n"), piece.line):
                filled = Place(piece.path, number)
                if line:
                    yield filled, start, start + len(line), False
                start += len(line) + 1

    @cached_property
    def lines(self) -> dict[Place, list[tuple[int, int]]]:
        """What each line of a file says in this passage, without its list marker. A value may stand several times."""
        extents: dict[Place, list[tuple[int, int]]] = {}
        for place, start, end, is_value in self._line_extents():
            known = extents.setdefault(place, [])
            if known and not is_value and start <= known[-1][1] + 1:
                start = min(start, known.pop()[0])
            known.append((start, end))
        folded, units, lines = self.folded, self.units, dict[Place, list[tuple[int, int]]]()
        for place, known in extents.items():
            for start, end in ((folded.offset(start), folded.offset(end)) for start, end in known):
                if inside := self.unit_range(start, end):
                    start, end = self.trimmed(max(start, units[inside[0]].start), min(end, units[inside[-1]].end))
                    if any(map(str.isalnum, folded.text[start:end])):
                        lines.setdefault(place, []).append((start, end))
        return lines

    def stretch(self, path: str, line: int, end_line: int) -> tuple[int, int] | None:
        """What these lines of a file became in this passage, with the values filled in on them."""
        extents = [each for each in self._line_extents() if each[0].path == path and line <= each[0].line <= end_line]
        if not extents:
            return None
        start, end = min(each[1] for each in extents), max(each[2] for each in extents)
        start, end = self.folded.offset(start), self.folded.offset(end)
        inside = self.unit_range(start, end)
        return (max(start, self.units[inside[0]].start), end) if inside else None

    def without_holes(self, start: int, end: int) -> str:
        text, said = self.folded.text, ""
        for low, high in self.holes[bisect_right(self.holes, start, key=lambda hole: hole[1]) :]:
            if low >= end:
                break
            said, start = said + text[start : max(low, start)], high
        return said + text[start:end]


class Location(Struct, frozen=True):
    """A stretch of a source, in folded offsets."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.folded.text[self.start : self.end]

    @property
    def sentences(self) -> "Location":
        """The whole lines or sentences that it lies in."""
        units, inside = self.source.units, self.source.unit_range(self.start, self.end)
        return Location(self.source, units[inside[0]].start, units[inside[-1]].end) if inside else self

    @property
    def sentence(self) -> str:
        return self.sentences.text

    @property
    def place(self) -> Place | None:
        return self.source.place(self.start, self.end)

    @property
    def is_code(self) -> bool:
        """Whether it is only part of how a placeholder is spelt."""
        return any(start < self.start and self.end < end for start, end in self.source.holes)

    def extent(self, workspace: Workspace) -> tuple[int, int]:
        """Its code points in its file; for a literal or a value, those of its lines."""
        source, file = self.source, workspace.file(self.source.path)
        if source.kind in ("prose", "deployed") or file is None:
            return source.base + source.folded.start(self.start), source.base + source.folded.end(self.end)
        lines, parts = file.text.split("\n"), list(source.parts(self.start, self.end))
        first, last = (parts[0][3], parts[-1][4]) if parts else (1, 1)
        return sum(map(len, lines[: first - 1])) + first - 1, sum(map(len, lines[:last])) + last - 1
