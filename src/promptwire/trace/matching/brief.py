"""Texts too short to tell by their own words: "Be brief." in a list of literals, or a template's `Name: {name}`.

They are looked for last, outside what their document already accounts for, and count only whole and with clean edges.
"""

import re
from bisect import bisect_right, insort
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from promptwire.text.fold import Folded
from promptwire.text.phrases import splits_word, words
from promptwire.trace.matching.index import key_offsets
from promptwire.trace.matching.runs import Run, grow, trim
from promptwire.trace.matching.source import Document, Source

# Less than this much fixed text is in every request.
_KEY_LENGTH = 3
# Longer text has a seed, and enough words to stand on its own.
_LONGEST = 48
# A file with more units than this is a document and not a snippet, so one short line is no sign of it.
SNIPPET_UNITS = 3
_WORD_START = re.compile(r"(?<![A-Za-z0-9_])\w")
_FULL_STOPS = tuple(".!?。！？")


class Brief(NamedTuple):
    """`source[start:end]`, known by its longest text without a placeholder: `clue`, which starts at `anchor`."""

    source: Source
    start: int
    end: int
    anchor: int
    clue: str


def _candidates(source: Source) -> list[tuple[int, int]]:
    """All of a literal or a value, and what a docstring describes. Of a file, each line that is no heading."""
    units, text = source.units, source.folded.text
    if source.kind in ("literal", "value"):
        # A lone word of code is mostly a key or a type.
        is_word = source.kind == "literal" and not source.holes and text.isascii() and " " not in text.strip()
        return [(units[0].start, units[-1].end), *source.descriptions] if units and not is_word else []
    return [
        (unit.start, unit.end)
        for unit in units
        if (source.holes or (unit.end - unit.start <= _LONGEST and not source.is_header))
        and (len(units) == 1 or "#" not in text[unit.lead : unit.start])
    ]


def _briefs_of(source: Source) -> Iterator[Brief]:
    text = source.folded.text
    candidates = _candidates(source)
    for start, end in candidates if candidates and not source.is_aside else ():
        low, high = source.longest_fixed(start, end)
        word = _WORD_START.search(text, low, high)
        if word and _KEY_LENGTH <= high - word.start() <= _LONGEST:
            yield Brief(source, start, end, word.start(), text[word.start() : high])


class _Taken:
    """The stretches of a block that one document accounts for."""

    def __init__(self, runs: list[Run]) -> None:
        self.is_used = bool(runs)
        self._stretches = sorted((each.at, each.until) for run in runs for each in run.segments)

    def add(self, at: int, until: int) -> None:
        insort(self._stretches, (at, until))

    def gap_at(self, at: int, length: int) -> tuple[int, int] | None:
        index = bisect_right(self._stretches, (at, length))
        low = self._stretches[index - 1][1] if index else 0
        return (low, self._stretches[index][0] if index < len(self._stretches) else length) if low <= at else None


class Briefs:
    def __init__(self) -> None:
        self._lengths: dict[str, set[int]] = {}
        self._by_clue: dict[str, dict[Document, list[Brief]]] = {}

    def add(self, source: Source) -> None:
        for brief in _briefs_of(source):
            self._lengths.setdefault(brief.clue[:_KEY_LENGTH], set()).add(len(brief.clue))
            holders = self._by_clue.setdefault(brief.clue, {}).setdefault(source.document, [])
            if source.holes or not holders or holders[-1].source is not source:
                holders.append(brief)

    def runs(self, wire: Folded, found: Mapping[Document, list[Run]]) -> Iterator[Run]:
        """`found` has the longer runs of each document that takes part."""
        text, taken = wire.text, dict[Document, _Taken]()
        for at in key_offsets(self._lengths, _KEY_LENGTH, text, self._by_clue):
            for length in sorted(self._lengths[text[at : at + _KEY_LENGTH]], reverse=True):
                holders = self._by_clue.get(text[at : at + length])
                for document in holders.keys() & found.keys() if holders and not splits_word(text, at) else ():
                    own = taken.get(document) or taken.setdefault(document, _Taken(found[document]))
                    gap = own.gap_at(at, len(text))
                    if holders and gap and at + length <= gap[1] + 1:
                        runs = [run for brief in holders[document] if (run := _placed(brief, wire, at, gap))]
                        runs = [run for run in runs if _is_likely(run, wire, own.is_used, len(runs))]
                        # The same words written twice have arrived from both places.
                        yield from runs
                        for run in runs[:1]:
                            own.add(at, at + length)
                            own.add(max(run.segments[-1].at, at), max(run.until, at + length))


def _placed(brief: Brief, wire: Folded, at: int, gap: tuple[int, int]) -> Run | None:
    source, start, end, anchor, _ = brief
    grown = grow(source, anchor, wire, at)
    run = trim(source, [each for each in grown if start <= each.end and each.start <= end], wire)
    if run is None or start < run.segments[0].start or run.segments[-1].end < end:
        return None
    run = run.within(start, end)
    return run if _is_alone(wire, run.at, run.until, *gap) else None


def _is_alone(wire: Folded, at: int, until: int, low: int, high: int) -> bool:
    """Marks, line ends, or other text of its document lie on both sides."""
    text = wire.text
    before, after = text[max(at - 2, low) : at].rstrip()[-1:], text[until : min(until + 2, high)].lstrip()[:1]
    # In a list that was joined with spaces, only a capital shows where the next item starts.
    is_item = low > 0 and at - low <= 1 and after.isupper()
    opens = not before.isalnum() or wire.breaks_at(at)
    return opens and (not after.isalnum() or text[until - 1] in _FULL_STOPS or wire.breaks_at(until) or is_item)


def _is_likely(run: Run, wire: Folded, is_used: bool, holders: int) -> bool:
    """`is_used`: the block holds longer text of the same document. `holders`: how often that has these words."""
    source, text, at, until = run.source, wire.text, run.at, run.until
    is_quoted = text[at - 1 : at] == text[until : until + 1] == '"'
    is_line = (wire.breaks_at(at) or (text[at - 2 : at] == "- " and wire.breaks_at(at - 2))) and wire.breaks_at(until)
    fixed = [source.folded.text[segment.start : segment.end] for segment in run.segments]
    said, is_file = len(words(" ".join(fixed))), source.kind in ("prose", "deployed")
    is_snippet = not is_file or len(source.units) <= SNIPPET_UNITS
    if len(fixed) > 1:
        # Any line could be read as `{this} and {that}`. A label, or a fair share of fixed text, is more than chance.
        is_label = fixed[0].rstrip().endswith((":", "：")) and wire.breaks_at(at)
        is_telling = is_label or (3 * run.length >= until - at and (said > 1 or bool(fixed[0].strip())))
        is_block = at == 0 and until >= len(text.rstrip())
        return is_telling and (is_used or (is_snippet and ((is_line and said > 2) or (is_block and is_label))))
    if is_file:
        is_sentence = fixed[0].endswith(_FULL_STOPS) and not fixed[0][0].islower()
        return is_line and len(source.units) == 1 if said < 2 else is_sentence or (is_line and (is_used or is_snippet))
    if said > 1:
        return is_used or is_quoted or (is_line and (at > 0 or fixed[0].endswith(_FULL_STOPS)))
    # A lone word of a data file counts where it stands as a value.
    is_value = is_quoted or (wire.breaks_at(until) and text[max(at - 2, 0) : at] in (": ", "- "))
    return source.kind == "value" and is_used and holders == 1 and is_value and not text.startswith('":', until)
