"""Finds the places in a block where a unit of some source may begin."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from promptwire.text.phrases import splits_word, word_pattern
from promptwire.trace.matching.brief import Briefs
from promptwire.trace.matching.runs import agreeing
from promptwire.trace.matching.source import Source

KEY_LENGTH = 12
# Seeds that share a key are told apart by this much text, so that a list of look-alike lines stays n log n.
_PROBE_LENGTH = 96
_MOST_HOLDERS = 12
# Searching for each of this many keys is quicker than looking up every word.
_FEW_KEYS = 150

Seed = tuple[Source, int]


class SeedIndex:
    def __init__(self) -> None:
        self._probes: dict[str, list[str]] = {}
        self._unsorted: set[str] = set()
        self._seeds: dict[str, list[Seed]] = {}
        self.tiny: list[Source] = []  # too short for a key
        self.briefs = Briefs()

    def add(self, source: Source) -> None:
        text = source.folded.text
        starts = [unit.start for unit in source.units] + [end for _, end in source.holes]
        stops = [start for start, _ in source.holes] + [len(text.rstrip())]
        if starts and stops[-1] - starts[0] < KEY_LENGTH and source.kind in ("prose", "deployed"):
            self.tiny.append(source)
        self.briefs.add(source)
        for start in starts:
            stop = stops[min(bisect_left(stops, start), len(stops) - 1)]
            while start < stop and not (text[start].isalnum() or text[start] == "_"):
                start += 1
            probe = text[start : min(stop, start + _PROBE_LENGTH)]
            if len(probe) >= KEY_LENGTH:
                self._add(probe, (source, start))

    def _add(self, probe: str, seed: Seed) -> None:
        holders = self._seeds.setdefault(probe, [])
        if not holders:
            self._probes.setdefault(probe[:KEY_LENGTH], []).append(probe)
            self._unsorted.add(probe[:KEY_LENGTH])
        if len(holders) < _MOST_HOLDERS and not (holders and holders[-1][0] is seed[0]):
            holders.append(seed)

    def _key_offsets(self, wire: str, start: int, end: int) -> list[int]:
        known = self._probes
        if len(known) > _FEW_KEYS:
            starts = [found.start() for found in re.compile(word_pattern(wire)).finditer(wire, start, end)]
            return [at for at in starts if wire[at : at + KEY_LENGTH] in known]
        offsets = []
        for key in known:
            at = start - 1
            while (at := wire.find(key, at + 1, end + KEY_LENGTH)) >= 0:
                offsets.append(at)
        return sorted(at for at in offsets if not splits_word(wire, at))

    def seeds(self, wire: str, start: int, end: int) -> Iterator[tuple[int, Seed]]:
        """Left to right: an offset in this part of the block, and a place in a source that reads the same there."""
        for key in self._unsorted:
            self._probes[key].sort()
        self._unsorted.clear()
        known = self._probes
        for at in self._key_offsets(wire, start, end):
            for probe in self._closest(known[wire[at : at + KEY_LENGTH]], wire[at : at + _PROBE_LENGTH]):
                for seed in self._seeds[probe]:
                    yield at, seed

    @staticmethod
    def _closest(probes: list[str], text: str) -> list[str]:
        if len(probes) <= 4:
            return probes
        index = bisect_left(probes, text)
        near = probes[max(index - 4, 0) : index + 4]
        return sorted(near, key=lambda probe: -agreeing(probe, 0, text, 0, 1))[:4]
