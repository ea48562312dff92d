"""Finds the places in a block where a unit of some source may begin."""

import re
from bisect import bisect_left, insort
from collections.abc import Collection, Container, Iterator
from functools import lru_cache

from promptwire.text.fold import Folded, is_unspaced
from promptwire.text.phrases import word_pattern
from promptwire.trace.matching.runs import agreeing, may_be_cut_at
from promptwire.trace.matching.source import Document, Source

# About two words. A unit with less text is found by growing from its neighbour, or as a brief.
KEY_LENGTH = 12
# Units that start alike are told apart by this much text, so that a list of look-alike lines stays linear.
_PROBE_LENGTH = 96
# Of units that a cut made indistinguishable, this many are tried.
_MOST_ALIKE = 16
# Up to this many keys, searching for each is quicker than looking up every word. Both give the same offsets.
FEW_KEYS = 150

Seed = tuple[Source, int]


@lru_cache(1)
def _word_starts(text: str) -> list[int]:
    return [found.start() for found in re.finditer(word_pattern(text), text)]


def _starts_word(text: str, at: int) -> bool:
    before = text[at - 1] if at else " "
    return not (before.isalnum() or before == "_") or is_unspaced(before) or is_unspaced(text[at])


def key_offsets(keys: Collection[str], length: int, text: str, longer: Collection[str] = ()) -> list[int]:
    """In order, the words of the text that begin with one of the keys, which all have this length.

    `longer` are the texts that the keys were cut from, if a word is of no use unless one of those stands there.
    """
    sought = longer if 0 < len(longer) <= FEW_KEYS else keys
    if len(sought) > FEW_KEYS:
        return [at for at in _word_starts(text) if text[at : at + length] in keys]
    offsets = set()
    for key in sought:
        at = -1
        while (at := text.find(key, at + 1)) >= 0:
            offsets.add(at)
    return sorted(at for at in offsets if _starts_word(text, at))


def _probes(source: Source) -> Iterator[tuple[int, str]]:
    """The start of each unit and of what follows each placeholder, up to the sentence's end or the next placeholder."""
    text, units = source.folded.text, source.units
    stops = [start for start, _ in source.holes] + [len(text.rstrip())]
    starts = [(unit.start, unit.end) for unit in units]
    for _, start in source.holes:
        starts += [(start, units[index].end) for index in source.unit_range(start, start + 1)]
    for start, end in starts:
        stop = stops[min(bisect_left(stops, start), len(stops) - 1)]
        while start < stop and not (text[start].isalnum() or text[start] == "_"):
            start += 1
        # Without the last character, because a program may leave out a full stop.
        probe = text[start : min(stop, max(end - 1, start + KEY_LENGTH), start + _PROBE_LENGTH)]
        if len(probe) >= KEY_LENGTH:
            yield start, probe


class SeedIndex:
    def __init__(self) -> None:
        self._lengths: dict[str, set[int]] = {}
        self._sorted: dict[str, list[str]] = {}
        self._seeds: dict[str, list[Seed]] = {}

    def add(self, source: Source) -> None:
        for start, probe in _probes(source):
            holders = self._seeds.setdefault(probe, [])
            if not holders:
                self._lengths.setdefault(probe[:KEY_LENGTH], set()).add(len(probe))
                insort(self._sorted.setdefault(probe[:KEY_LENGTH], []), probe)
            if not holders or holders[-1][0] is not source:
                holders.append((source, start))

    def seeds(self, wire: Folded, documents: Container[Document]) -> Iterator[tuple[int, Seed]]:
        """Left to right: an offset in the block, and a place in one of these documents that reads the same there."""
        text = wire.text
        for at in key_offsets(self._lengths, KEY_LENGTH, text):
            lengths = sorted(self._lengths[text[at : at + KEY_LENGTH]], reverse=True)
            whole = [probe for length in lengths if (probe := text[at : at + length]) in self._seeds]
            for probe in (*whole, *self._cut_short(wire, at)):
                yield from ((at, seed) for seed in self._seeds[probe] if seed[0].document in documents)

    def _cut_short(self, wire: Folded, at: int) -> list[str]:
        """The probes that agree with the block up to a place where it may have been cut."""
        ahead = wire.text[at : at + _PROBE_LENGTH]
        probes = self._sorted[ahead[:KEY_LENGTH]]
        index = bisect_left(probes, ahead)
        others = [probe for probe in probes[max(index - 1, 0) : index + 1] if not ahead.startswith(probe)]
        length = max((agreeing(probe, 0, ahead, 0, 1) for probe in others), default=0)
        if not length or not may_be_cut_at(wire, at + length):
            return []
        first = bisect_left(probes, ahead[:length])
        return [probe for probe in probes[first : first + _MOST_ALIKE] if probe.startswith(ahead[:length])]
