"""How much of one source a block holds, and a request."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from promptwire.text.phrases import words
from promptwire.trace.matching.alignment import APART
from promptwire.trace.matching.attribution import Match
from promptwire.trace.matching.runs import Run
from promptwire.trace.matching.source import Location, Source

# A source was loaded if this share of it came, or this many characters: more than a line that it has in common.
LOADED_SHARE, LOADED_CHARACTERS = 0.3, 600
# Text that directs a loader, and was never meant to arrive: an import, a template's tag, a code fence.
DIRECTIVE = re.compile(r"\W*@(?:\S+\.\w+|[.~]*/\S+)\W*|\s*\{[%#].*[%#]\}\s*|\s*(?:```|~~~)\w*\s*")


class Held:
    """What one block holds of one source."""

    def __init__(self, source: Source, runs: list[Run]) -> None:
        self.source = source
        self.runs = runs
        self._covered = bytearray(len(source.folded.text))
        for start, end in ((segment.start, segment.end) for run in runs for segment in run.segments):
            self._covered[start:end] = b"\1" * (end - start)
        self._filled = bytearray(self._covered)
        for start, end in source.holes:
            self._filled[start:end] = b"\1" * (end - start)

    def _missing(self, start: int, end: int) -> int:
        """In characters. Punctuation that was left out at an edge is not missed."""
        if not (missing := self._filled.count(0, start, end)) or missing == end - start:
            return missing
        text = self.source.folded.text
        return missing if any(text[at].isalnum() for at in range(start, end) if not self._filled[at]) else 0

    @cached_property
    def _sentences(self) -> dict[str, int]:
        """Where each whole sentence that came starts."""
        text, units = self.source.folded.text, self.source.units
        inside = {index for run in self.runs for index in run.units}
        whole = (units[index] for index in inside if not self._missing(units[index].start, units[index].end))
        return {text[unit.start : unit.end]: unit.start for unit in whole}

    def _parts(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """What a stretch says, by sentence. One that is written twice and sent once has come from both places."""
        source, inside = self.source, self.source.unit_range(start, end)
        for unit in (source.units[index] for index in inside):
            low, high, shift = max(unit.start, start), min(unit.end, end), 0
            if self._missing(low, high):
                said = source.folded.text[unit.start : unit.end]
                if len(inside) > 1 and DIRECTIVE.fullmatch(said):
                    continue
                if (twin := self._sentences.get(said)) is not None and len(words(said)) >= APART[0]:
                    shift = twin - unit.start
            yield low + shift, high + shift

    def share(self, start: int, end: int) -> float:
        parts = list(self._parts(start, end))
        if all(self._covered.find(1, low, high) < 0 for low, high in parts) and not self._spans(start, end):
            return 0.0
        said = sum(high - low for low, high in parts)
        return 1 - sum(self._missing(*part) for part in parts) / said if said else 0.0

    def _spans(self, start: int, end: int) -> bool:
        """Whether a run passes over this stretch, as it does over a placeholder."""
        return any(run.segments[0].start <= start and end <= run.segments[-1].end for run in self.runs)

    def holds(self, location: Location) -> bool:
        return self.share(location.start, location.end) == 1

    def places(self, location: Location) -> list[tuple[int, int]]:
        """Each stretch of the block in which a location that it holds begins."""
        (start, first_end), *rest = self._parts(location.start, location.end)
        end = max(first_end, rest[-1][1]) if rest and start == location.start else first_end
        found = [part for run in self.runs if (part := run.within(start, end)).segments and part.at < part.until]
        first = min((part.segments[0].start for part in found), default=0)
        return list(dict.fromkeys((part.at, part.until) for part in found if part.segments[0].start == first))


class Arrival:
    """One source in one request. `held` is by block, and takes no account of other sources with the same text."""

    def __init__(self, source: Source, held: dict[int, Held], own: Callable[[int, Held], list[Match]]) -> None:
        self.source = source
        self.held = held
        self._own = own

    def holds(self, location: Location) -> bool:
        return any(held.holds(location) for held in self.held.values())

    def share(self, start: int, end: int) -> float:
        """How much of what a stretch says is in the request, from this source or one with the same text."""
        return max((held.share(start, end) for held in self.held.values()), default=0.0)

    @cached_property
    def own(self) -> list[tuple[int, Match]]:
        """What came from this very source, with the index of its block."""
        return [(block, match) for block, held in self.held.items() for match in self._own(block, held)]

    @property
    def is_cut(self) -> bool:
        return any(match.cut_after or match.cut_before for _, match in self.own)

    @property
    def loaded(self) -> bool:
        """Whether the source itself came, and not just a line that it shares with something else."""
        size = sum(match.end - match.start for _, match in self.own)
        return self.is_cut or size >= min(LOADED_SHARE * len(self.source.folded.text), LOADED_CHARACTERS) > 0
