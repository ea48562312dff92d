"""The one judge of whether text arrived.

It gives two views of one alignment: for each block, where its text came from; for each line, its fate and its way.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import cast

from promptwire.harnesses.base import Harness
from promptwire.model.passage import Place
from promptwire.model.request import Request
from promptwire.text.fold import Folded
from promptwire.text.phrases import Phrase, words
from promptwire.trace.arrival import Arrival, Held
from promptwire.trace.matching.alignment import whole_runs
from promptwire.trace.matching.attribution import Match, Matching, attribute
from promptwire.trace.matching.runs import Run, Segment
from promptwire.trace.matching.source import Location, Source
from promptwire.trace.tracer import Aligned, Tracer
from promptwire.trace.ways import Voice, Way, fills_message, not_typed, voice_of, way_of

# Text in a placeholder that is longer than this is matched by its own sentences, and not as one value.
_LONGEST_VALUE = 2_000
_MOST_VALUE_PLACES = 24


class Trace:
    """Pure: all of it follows from the request and the sources. Each part is worked out when it is first asked for."""

    def __init__(
        self,
        request: Request,
        tracer: Tracer,
        harness: Harness | None,
        receipts: tuple[Source, ...],
        command: Sequence[str],
    ) -> None:
        self.request = request
        self.sources = tracer.catalog
        self._tracer = tracer
        self._harness = harness
        self._receipts = receipts
        self._command = command
        self._voices: dict[int, Voice] = {}
        self._arrivals: dict[Source, Arrival] = {}

    def of(self, request: Request) -> "Trace":
        """Another request, against the same sources."""
        return Trace(request, self._tracer, self._harness, self._receipts, self._command)

    def _aligned(self, block: int) -> Aligned:
        return self._tracer.aligned(self.request.blocks[block].readable)

    def wire(self, block: int) -> Folded:
        return self._aligned(block).wire

    def voice(self, block: int) -> Voice:
        if block not in self._voices:
            self._voices[block] = voice_of(self.request.blocks[block], self._harness)
        return self._voices[block]

    def _may_hold_any(self, block: int) -> bool:
        return self.voice(block) != "model" or (self._harness is None and self.request.blocks[block].kind == "text")

    def _arrived(self, block: int, runs: list[Run]) -> list[Run]:
        """Without the echoes: what the model said, and what the person typed."""
        voice, wire = self.voice(block), self.wire(block)
        if voice == "model":
            return [run for run in runs if fills_message(run, wire) and self._is_scripted(block, run.source)]
        return not_typed(runs, wire, self._command) if voice == "person" else runs

    def _is_scripted(self, block: int, source: Source) -> bool:
        """The program speaks for the model in a greeting, a prefill, or an example whose question it wrote too."""
        blocks = self.request.blocks
        if block == len(blocks) - 1 or all(each.instructs or each.role == "tools" for each in blocks[:block]):
            return True
        asked = self._tracer.runs(self._aligned(block - 1))
        return blocks[block - 1].role == "user" and any(run.source.path == source.path for run in asked)

    def _runs(self, block: int, near: tuple[int, int] | None = None) -> list[Run]:
        if not self._may_hold_any(block):
            return []
        aligned = self._aligned(block)
        receipts = [run for receipt in self._receipts for run in whole_runs(receipt, aligned.wire)]
        return self._arrived(block, [*receipts, *self._tracer.runs(aligned, near)])

    # By block

    def matching(self, block: int, near: tuple[int, int] | None = None) -> Matching:
        """Where a block's text came from. With `near`, it is complete only between those folded offsets."""
        aligned, voice = self._aligned(block), self.voice(block)
        key = voice, self._receipts
        if key in aligned.memo:
            return cast(Matching, aligned.memo[key])
        matching = attribute(self._runs(block, near), aligned.wire)
        if aligned.documents is not None and voice != "model":
            aligned.memo[key] = matching
        return matching

    def attributed(self, matching: Matching) -> list[Match]:
        """Its matches, and the values that fill placeholders where a data file or a literal holds just that."""
        if not matching.fills:
            return matching.matches
        return sorted([*matching.matches, *self._values(matching)], key=lambda match: match.at)

    def _values(self, matching: Matching) -> Iterator[Match]:
        starts = [match.at for match in matching.matches]
        for fill in {fill.at: fill for fill in matching.fills}.values():
            value = matching.wire.text[fill.at : fill.until]
            index = bisect_right(starts, fill.until - 1) - 1
            is_free = index >= 0 and matching.matches[index].until <= fill.at
            is_value = is_free and value.strip() and len(value) <= _LONGEST_VALUE
            if is_value and (source := self.sources.value_holder(value.strip())):
                start, end = source.trimmed(0, len(source.folded.text))
                at = fill.at + value.startswith(" ")
                yield Match(source, start, end, at, at + end - start)

    def way(self, block: int, match: Match | Location | None) -> Way:
        held = self.request.blocks[block]
        if match is not None:
            entry = self.sources.entry(match.source.path)
            return way_of(held, match.source, match.start, entry, self._harness is not None)
        is_prompt = self.voice(block) == "program" and (held.role != "user" or self._harness is not None)
        return "conditional" if held.deferred else "standing" if is_prompt else "incidental"

    def lines_in(self, block: int) -> Iterator[tuple[Place, Location]]:
        """Each line that a block holds whole. A line is whole in a request if it is in one of its blocks."""
        by_source: dict[Source, list[Run]] = defaultdict(list)
        for run in (*self._runs(block), *map(_as_run, self._values(self.matching(block)))):
            by_source[run.source].append(run)
        for source, runs in by_source.items():
            held = Held(source, runs)
            for place in source.lines:
                for location in self.locations(place):
                    if location.source is source and held.holds(location):
                        yield place, location
                        break

    # By source

    def locations(self, place: Place) -> list[Location]:
        """The forms in which a line of a file may arrive: as written or deployed, and as the library assembled it."""
        written = self.sources.at_line(place)
        assembled = [Location(each, *stretch) for each in self._receipts for stretch in each.lines.get(place, ())]
        if not (written and assembled):
            return written or assembled
        said = set(words(written[0].source.without_holes(written[0].start, written[0].end)))
        return written + [location for location in assembled if said.issubset(words(location.text))]

    def held(self, source: Source, block: int) -> Held | None:
        if not self._may_hold_any(block):
            return None
        aligned = self._aligned(block)
        if source.kind == "receipt":
            runs = self._arrived(block, whole_runs(source, aligned.wire))
        elif self.voice(block) == "person":  # one part of a file may show that another was brought
            parts = self.sources.rendered(source.path) if source.kind == "deployed" else self.sources.own(source.path)
            found = self._tracer.runs_of(aligned, source)
            found = [run for part in parts for run in self._tracer.runs_of(aligned, part)] if found else []
            runs = [run for run in self._arrived(block, found) if run.source is source]
        else:
            runs = self._arrived(block, self._tracer.runs_of(aligned, source))
        runs = runs or self._as_value(source, block)
        return Held(source, runs) if runs else None

    def _as_value(self, source: Source, block: int) -> list[Run]:
        if source.kind not in ("literal", "value") or len(source.passage.text) > _LONGEST_VALUE:
            return []
        wire, text = self.wire(block), source.folded.text.strip()
        for near in Phrase(text).find(wire, _MOST_VALUE_PLACES) if text in wire.text else ():
            if runs := [_as_run(each) for each in self._values(self.matching(block, near)) if each.source is source]:
                return runs
        return []

    def arrival(self, source: Source) -> Arrival:
        if source not in self._arrivals:
            found = ((block, self.held(source, block)) for block in range(len(self.request.blocks)))
            self._arrivals[source] = Arrival(source, {block: held for block, held in found if held}, self._own)
        return self._arrivals[source]

    def holding(self, location: Location) -> Iterator[tuple[int, Held]]:
        """The blocks that hold a stretch. It is quicker than the arrival of its whole source, and agrees with that."""
        source = location.source
        units = (source.units[index] for index in source.unit_range(location.start, location.end))
        parts = [(max(unit.start, location.start), min(unit.end, location.end)) for unit in units]
        # Of several sentences, one may be a directive that need not arrive.
        clue = Phrase(source.folded.text[slice(*source.longest_fixed(*parts[0]))]) if len(parts) == 1 else None
        for index, block in enumerate(self.request.blocks):
            is_likely = clue is None or not clue.anchors or clue.may_be_in(block.readable)
            if is_likely and (held := self.held(source, index)) and held.holds(location):
                yield index, held

    def _own(self, block: int, held: Held) -> list[Match]:
        near = min(run.at for run in held.runs), max(run.until for run in held.runs)
        return own_matches(self.matching(block, near)).get(held.source, [])

    def whole(self, locations: Sequence[Location]) -> Location | None:
        """The first of a line's forms that arrived whole."""
        return next((location for location in locations if self.arrival(location.source).holds(location)), None)


def _as_run(match: Match) -> Run:
    return Run(match.source, [Segment(match.start, match.end, match.at)])


def own_matches(matching: Matching) -> dict[Source, list[Match]]:
    """What came from each source. Text that a receipt or a deploy source accounts for still came from its file."""
    own: dict[Source, list[Match]] = defaultdict(list)
    for match in matching.matches:
        own[match.source].append(match)
    stand_ins = [match for match in matching.matches if match.source.kind in ("receipt", "deployed")]
    ends = [match.until for match in stand_ins]
    for echo in matching.echoes if stand_ins else ():
        for match in stand_ins[bisect_right(ends, echo.at) :]:
            if match.at >= echo.until:
                break
            if _stands_for(match.source, echo.source):
                own[echo.source].append(echo)
                break
    return own


def _stands_for(stand_in: Source, source: Source) -> bool:
    if stand_in.kind == "deployed":
        return stand_in.path == source.path
    # For facts that were passed in, a receipt has the line of the call, and not the file that holds them.
    return source.kind == "value" or any(piece.path == source.path for piece in stand_in.passage.pieces)
