"""Carries an edit of a rendered text back to the lines of its sources, with their placeholders."""

import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

from msgspec import Struct

from promptwire.deploy.ledger import checksum
from promptwire.deploy.source_text import as_typed
from promptwire.model.passage import Passage
from promptwire.text.template import Template

_WORD = re.compile(r"\w+|.", re.DOTALL)


class Unmerged(Struct, frozen=True):
    line: int  # in the deployed file
    text: str
    reason: str


class Edit(Struct, frozen=True):
    """Lines `start:end` of a source, counted from 0, give way to these."""

    path: str
    start: int
    end: int
    lines: tuple[str, ...]


class Row(Struct):
    """One line of the rendered text."""

    text: str
    path: str = ""  # empty for the blank line between joined files
    index: int = 0  # of its line in the source
    values: list[tuple[int, int, str]] = []  # where each stands in `text`, and its placeholder as written
    fixed: bool = False  # it has a value that is empty or of several lines, which no comparison of words can follow


class _CannotMerge(Exception):
    pass


def split_lines(text: str) -> list[str]:
    """Without their endings. Lines end at newlines only, as they do in a `Passage`."""
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")] if text else []


def rows_of(source: Template, rendered: Passage) -> list[Row]:
    marks: dict[int, dict[str, str]] = {}
    for mark in source.placeholders:
        marks.setdefault(mark.line - 1, {})[mark.name] = source.text[mark.start : mark.end]
    rows = [Row("", source.path)]
    for piece in rendered.pieces:
        row, (first, *rest) = rows[-1], rendered.text[piece.start : piece.end].split("\n")
        if piece.value:
            row.values.append((len(row.text), len(row.text) + len(first), marks[row.index][piece.value]))
            row.fixed = row.fixed or bool(rest)
        row.text += first
        for step, line in enumerate(rest, 1):
            rows.append(Row(line, source.path, row.index + (0 if piece.value else step), fixed=bool(piece.value)))
    for row in rows:
        row.text = row.text.removesuffix("\r")
        seen = {mark for _, _, mark in row.values}
        row.fixed |= any(mark not in seen and mark not in row.text for mark in marks.get(row.index, {}).values())
    return rows if rows[-1].text else rows[:-1]


def _checksums(lines: Sequence[str]) -> list[str]:
    return [checksum(line.encode("utf-8", "replace")) for line in lines]


class Merge:
    """A three-way merge. `base` is the checksum of each line as it was deployed; None if that is `rows` itself."""

    def __init__(self, rows: list[Row], sources: Mapping[str, str], edited: str, base: Sequence[str] | None) -> None:
        self.edits: list[Edit] = []
        self.unmerged: list[Unmerged] = []
        self.expected = [row.text for row in rows]  # what the sources should render to after the edits
        self._rows = rows
        self._first_source = next(iter(sources))
        self._theirs = split_lines(edited)
        self._ours, self._their_sums = _checksums(self.expected), _checksums(self._theirs)
        base = self._ours if base is None else base
        blocks = SequenceMatcher(None, base, self._ours).get_matching_blocks()
        self._row_of = {low + step: start + step for low, start, size in blocks for step in range(size)}
        self._row_of |= {-1: -1, len(base): len(rows)}
        self._gained = set(self._ours) - set(base)
        lines, kept = {path: split_lines(text) for path, text in sources.items()}, set(self._theirs)
        self._written = {
            row.text: lines[row.path][row.index] for row in rows if row.values and not row.fixed and row.text in kept
        }
        self._replacements: list[tuple[int, int, list[str]]] = []
        for tag, low, high, start, end in SequenceMatcher(None, base, self._their_sums).get_opcodes():
            if tag != "equal":
                self._merge_hunk(low, high, start, end)
        for low, high, new in reversed(self._replacements):
            self.expected[low:high] = new

    def _merge_hunk(self, low: int, high: int, start: int, end: int) -> None:
        """Base lines `low:high` became the edited file's `start:end`."""
        try:
            self._merge(low, high, start, end)
        except _CannotMerge as reason:
            # In parts, so that one line that cannot be merged holds back no other.
            corners = dict.fromkeys([(low, start), *self._cut(low, high, start, end), (high, end)])
            if len(corners) > 2:
                for first, last in pairwise(corners):
                    self._merge_hunk(first[0], last[0], first[1], last[1])
                return
            lines = [Unmerged(number + 1, self._theirs[number], str(reason)) for number in range(start, end)]
            self.unmerged += lines or [Unmerged(start + 1, "(lines were deleted here)", str(reason))]

    def _cut(self, low: int, high: int, start: int, end: int) -> list[tuple[int, int]]:
        """Where a hunk parts: around the pair of lines that are most alike, else between lines of equal number."""
        olds = [(number, self._rows[self._row_of[number]]) for number in range(low, high) if number in self._row_of]
        if any(row.fixed for _, row in olds):
            return []
        if high - low == end - start:
            return [(low + step, start + step) for step in range(1, high - low)]
        if not 0 < len(olds) * (end - start) <= 2500:
            return []
        score, old, new = max(
            (SequenceMatcher(None, row.text.split(), self._theirs[new].split()).ratio(), old, new)
            for old, row in olds
            for new in range(start, end)
        )
        return [(old, new), (old + 1, new + 1)] if score >= 0.5 else []

    def _merge(self, low: int, high: int, start: int, end: int) -> None:
        above, below, new = self._row_of.get(low - 1), self._row_of.get(high), self._theirs[start:end]
        sums = self._their_sums[start:end]
        places = [self._row_of.get(number) for number in range(low, high)]
        between = self._ours[above + 1 : below] if above is not None and below is not None else None
        if between == sums or (sums and self._gained.issuperset(sums) and set(places) <= {None}):
            return  # the source already has this edit
        first = places[0] if places else above + 1 if above is not None else below
        if first is None or places != list(range(first, first + len(places))):
            raise _CannotMerge("the source or the profile changed here too")
        last = first + len(places)
        old = self._rows[first:last]
        edges = [self._rows[edge - 1 : edge + 1] for edge in (first, last) if 0 < edge < len(self._rows)]
        splits_value = any(a.path and (a.path, a.index) == (b.path, b.index) for a, b in edges)
        if splits_value or (new and any(row.fixed for row in old)):
            raise _CannotMerge("it touches a value from the profile that is empty or has several lines")
        self.edits += self._edits(first, old, self._with_placeholders(old, new))
        self._replacements.append((first, last, new))

    def _with_placeholders(self, old: list[Row], new: list[str]) -> list[str]:
        if not new:
            return []
        after, moved = "\n".join(new), self._written
        parts: list[str] = []
        position = 0
        for start, end, mark in _follow_values([row for row in old if row.text not in moved], after):
            parts += as_typed(after[position:start]), mark
            position = end
        lines = "".join([*parts, as_typed(after[position:])]).split("\n")
        return [moved.get(typed, line) for typed, line in zip(new, lines, strict=True)]

    def _edits(self, first: int, old: list[Row], lines: list[str]) -> list[Edit]:
        owned = [row for row in old if row.path]
        edits: list[Edit] = []
        for path in dict.fromkeys(row.path for row in owned):
            indexes = [row.index for row in owned if row.path == path]
            edits.append(Edit(path, indexes[0], indexes[-1] + 1, () if edits else tuple(lines)))
        if edits:
            return edits
        if first and (above := self._rows[first - 1]).path:
            return [Edit(above.path, above.index + 1, above.index + 1, tuple(lines))]
        below = next((row for row in self._rows[first:] if row.path), Row("", self._first_source))
        return [Edit(below.path, below.index, below.index, tuple(lines))]


def _follow_values(old: list[Row], after: str) -> list[tuple[int, int, str]]:
    """Where each value of the old rows stands in the new text, with its placeholder."""
    if not any(row.values for row in old):
        return []
    before = "\n".join(row.text for row in old)
    words = _WORD.findall(before), _WORD.findall(after)
    old_at, new_at = ([0, *accumulate(map(len, side))] for side in words)
    steps = [
        (tag, old_at[low], old_at[high], new_at[start])
        for tag, low, high, start, _ in SequenceMatcher(None, *words).get_opcodes()
    ]
    spots, astray = [], []
    for row, shift in zip(old, accumulate((len(row.text) + 1 for row in old), initial=0), strict=False):
        for start, end, mark in row.values:
            within = (step for step in steps if step[1] <= start + shift and end + shift <= step[2])
            tag, low, _, new_low = next(within, ("replace", 0, 0, 0))
            if tag == "equal":
                spots.append((start + shift - low + new_low, end + shift - low + new_low, mark))
            else:
                astray.append((row.text[start:end], mark, tag))
    for value, mark, tag in astray:
        # Scripts that put no space between words have no word edges to ask for.
        pattern = rf"(?<!\w){re.escape(value)}(?!\w)"
        free = (
            found.span()
            for found in re.finditer(pattern, after, re.ASCII)
            if all(found.end() <= start or end <= found.start() for start, end, _ in spots)
        )
        if span := next(free, None):
            spots.append((*span, mark))
        elif tag != "delete":
            raise _CannotMerge(f"it changes the value of {mark}, which belongs in the profile")
    return sorted(spots)
