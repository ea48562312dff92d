"""Texts too short to tell by their own words: "Be brief." in a list of literals, or a template's `Name: {name}`.

They are looked for last, in what no other source claimed, and count only whole and with clean edges.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from promptwire.text.fold import Folded
from promptwire.text.phrases import splits_word, words
from promptwire.trace.matching.runs import Run, grow, trim
from promptwire.trace.matching.source import Source

_KEY_LENGTH = 3
_LONGEST = 48
_MOST_HOLDERS = 8
_FEW_UNITS = 3
# After this many words without a find, the search skips to the last characters of the stretch.
_MOST_TRIES = 400
_LAST_CHARACTERS = 2_000
_GAP = re.compile(b"\0{%d,}" % _KEY_LENGTH)
_WORD_START = re.compile(r"(?<![A-Za-z0-9_])\w")


class Brief(NamedTuple):
    """`source[start:end]`, known by its longest text without a placeholder: `clue`, which starts at `anchor`."""

    source: Source
    start: int
    end: int
    anchor: int
    clue: str


def _candidates(source: Source) -> list[tuple[int, int]]:
    """All of a literal or a value, and what a docstring describes; of a file, each line that has a placeholder."""
    units = source.units
    if source.kind in ("literal", "value"):
        return [(units[0].start, units[-1].end), *source.descriptions] if units else []
    filled = dict.fromkeys(index for hole in source.holes for index in source.unit_range(*hole))
    return [(units[index].start, units[index].end) for index in filled]


def briefs_of(source: Source) -> Iterator[Brief]:
    text = source.folded.text
    candidates = _candidates(source)
    for start, end in candidates if candidates and not source.is_aside else ():
        low, high = source.longest_fixed(start, end)
        word = _WORD_START.search(text, low, high)
        if word and _KEY_LENGTH <= high - word.start() <= _LONGEST:
            yield Brief(source, start, end, word.start(), text[word.start() : high])


class Briefs:
    def __init__(self) -> None:
        self._lengths: dict[str, set[int]] = {}
        self._by_clue: dict[str, list[Brief]] = {}

    def add(self, source: Source) -> None:
        for brief in briefs_of(source):
            self._lengths.setdefault(brief.clue[:_KEY_LENGTH], set()).add(len(brief.clue))
            if len(holders := self._by_clue.setdefault(brief.clue, [])) < _MOST_HOLDERS:
                holders.append(brief)

    def runs(self, wire: Folded, claimed: bytearray, used: set[str], window: tuple[int, int]) -> Iterator[Run]:
        """`used` are the files that the block is known to draw on."""
        for gap in [found.span() for found in _GAP.finditer(claimed, *window)] if self._by_clue else ():
            yield from self._in_gap(wire, *gap, used)

    def _in_gap(self, wire: Folded, start: int, end: int, used: set[str]) -> Iterator[Run]:
        at = edge = start
        while at < end:
            starts = (found.start() for found in islice(_WORD_START.finditer(wire.text, at, end), _MOST_TRIES))
            if run := next(filter(None, (self._at(wire, offset, (edge, end), used) for offset in starts)), None):
                yield run
                at = edge = max(run.segments[-1].until, at + 1)
            elif at < end - _LAST_CHARACTERS:
                at = end - _LAST_CHARACTERS
            else:
                return

    def _at(self, wire: Folded, at: int, gap: tuple[int, int], used: set[str]) -> Run | None:
        text = wire.text
        for length in sorted(self._lengths.get(text[at : at + _KEY_LENGTH], ()), reverse=True):
            holders = self._by_clue.get(text[at : at + length])
            if not holders or at + length > gap[1] + 1 or splits_word(text, at):
                continue
            holders = [brief for brief in holders if brief.source.path in used] or holders
            for source, start, end, anchor, _ in holders:
                grown = grow(source, anchor, wire, at)
                run = trim(source, [each for each in grown if start <= each.end and each.start <= end], wire)
                if run is None or start < run.segments[0].start or run.segments[-1].end < end:
                    continue
                first, last = run.segments[0], run.segments[-1]
                span = first.at + start - first.start, last.until - (last.end - end)
                if _is_alone(wire, *span, *gap) and _is_likely(run, wire, span, source.path in used, len(holders)):
                    return run
        return None


def _is_alone(wire: Folded, at: int, until: int, low: int, high: int) -> bool:
    """Marks, line ends, or text of other sources lie on both sides."""
    text = wire.text
    before, after = text[max(at - 2, low) : at].rstrip()[-1:], text[until : min(until + 2, high)].lstrip()[:1]
    # In a list that was joined with spaces, only a capital shows where the next item starts.
    is_item = low > 0 and at - low <= 1 and after.isupper()
    opens = not before.isalnum() or wire.breaks_at(at)
    return opens and (not after.isalnum() or text[until - 1] in ".!?。" or wire.breaks_at(until) or is_item)


def _is_likely(run: Run, wire: Folded, span: tuple[int, int], is_used: bool, holders: int) -> bool:
    source, text, (at, until) = run.source, wire.text, span
    is_quoted = text[at - 1 : at] == text[until : until + 1] == '"'
    is_line = wire.breaks_at(at) and wire.breaks_at(until)
    fixed = [source.folded.text[segment.start : segment.end] for segment in run.segments]
    said = len(words(" ".join(fixed)))
    if source.kind == "prose" and len(source.units) > _FEW_UNITS and not is_used:
        return False  # a manual has many lines such as `Name: {name}`
    if source.holes:
        # Any line could be read as `{this} and {that}`. A label, or a fair share of fixed text, is more than chance.
        is_label = fixed[0].rstrip().endswith((":", "：")) and wire.breaks_at(at)
        is_telling = is_label or (3 * run.length >= until - at and (said > 1 or bool(fixed[0].strip())))
        is_block = at == 0 and until >= len(text.rstrip())
        return is_telling and (is_used or (is_line and said > 2) or (is_block and is_label))
    if said > 1:
        return is_used or is_quoted or (is_line and at > 0)
    # A lone word of code is mostly a key or a type. One of a data file counts where it stands as a value.
    is_value = is_quoted or (wire.breaks_at(until) and text[max(at - 2, 0) : at] in (": ", "- "))
    return source.kind == "value" and is_used and holders == 1 and is_value and not text.startswith('":', until)
