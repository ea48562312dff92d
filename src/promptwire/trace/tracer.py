"""Matches blocks against a catalog, opening no more of it than they call for."""

import os
from collections.abc import Sequence
from functools import cached_property

from promptwire.text.fold import Folded, has_unspaced_script
from promptwire.trace.catalog import ALWAYS, DEPLOYED, Catalog, Shelved
from promptwire.trace.matching.index import SeedIndex
from promptwire.trace.matching.matcher import Matching, match_block
from promptwire.trace.matching.sieve import Sieve
from promptwire.trace.matching.source import Source

# A project this small is matched without the sieve, which can miss a file whose every clause is short.
_UNSIEVED_CHARACTERS = 150_000
_UNSIEVED_PROMPT_CHARACTERS = 50_000
_CACHED_CHARACTERS = 8_000_000
# A window takes in this much on each side, so that the runs through it are seen with their neighbours.
_MARGIN = 1_000


class Tracer:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._index = SeedIndex()
        self._matchings: dict[tuple[str, tuple[Source, ...]], Matching] = {}
        self._folds: dict[str, Folded] = {}
        self._cached_characters = 0

    @cached_property
    def _sieve(self) -> Sieve[Shelved]:
        shelf, waiting, room = self._catalog.shelf, [], _UNSIEVED_PROMPT_CHARACTERS
        is_small = sum(len(item.text) for item in shelf) <= _UNSIEVED_CHARACTERS
        for item in shelf:
            if is_small or item.standing in (ALWAYS, DEPLOYED + ALWAYS) or _is_tiny(item):
                self._admit(item)
            elif len(item.text) <= room and _is_named_for_prompts(item):
                self._admit(item)
                room -= len(item.text)
            else:
                waiting.append(item)
        return Sieve(waiting, lambda item: item.text)

    def _admit(self, item: Shelved) -> None:
        for source in self._catalog.opened(item):
            self._index.add(source)

    def _admit_for(self, stretches: Sequence[tuple[Folded, int, int]]) -> None:
        if stretches and self._sieve:
            texts = [wire.text[at:until] for wire, at, until in stretches]
            # Folding joins the lines of unspaced scripts, and with that hides where their clauses start.
            for wire, at, until in stretches:
                if has_unspaced_script(wire.text):
                    texts.append(wire.original[wire.start(at) : wire.end(until)])
            for item in self._sieve.take(texts):
                self._admit(item)

    def folded(self, text: str) -> Folded:
        if text not in self._folds:
            if self._cached_characters > _CACHED_CHARACTERS:
                self._matchings, self._folds, self._cached_characters = {}, {}, 0
            self._folds[text] = Folded(text)
            self._cached_characters += len(text) + 200
        return self._folds[text]

    def match(self, texts: Sequence[str], receipts: tuple[Source, ...]) -> list[Matching]:
        """Each distinct text is matched once."""
        found = {text: self._matchings[text, receipts] for text in texts if (text, receipts) in self._matchings}
        fresh = {text: self.folded(text) for text in texts if text not in found}
        self._admit_for([(wire, 0, len(wire.text)) for wire in fresh.values()])
        for text, wire in fresh.items():
            found[text] = self._matchings[text, receipts] = match_block(self._index, wire, receipts)
        return [found[text] for text in texts]

    def match_near(self, text: str, at: int, until: int, receipts: tuple[Source, ...]) -> Matching:
        """A matching that is complete between two folded offsets, and may lack what lies far from them."""
        wire = self.folded(text)
        if (text, receipts) in self._matchings or 2 * (until - at + 2 * _MARGIN) > len(wire.text):
            return self.match([text], receipts)[0]
        at, until = max(at - _MARGIN, 0), min(until + _MARGIN, len(wire.text))
        self._admit_for([(wire, at, until)])
        return match_block(self._index, wire, receipts, (at, until))


def _is_named_for_prompts(item: Shelved) -> bool:
    return "prompt" in "".join(item.path.rsplit(os.sep, 2)[-2:]).lower()


def _is_tiny(item: Shelved) -> bool:
    return item.part == 0 and len(item.text) < 60 and not item.text.startswith("---")
