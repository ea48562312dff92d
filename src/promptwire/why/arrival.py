"""How much of a source is in a request, and in what manner it came."""

import os
from collections.abc import Iterator
from typing import Literal

from promptwire.model.request import Block
from promptwire.trace.catalog import OVERLOOKED, Location
from promptwire.trace.matching.brief import briefs_of
from promptwire.trace.matching.index import SeedIndex
from promptwire.trace.matching.matcher import Match, Matching, find_runs
from promptwire.trace.matching.source import Source
from promptwire.trace.scene import Scene

Manner = Literal["standing", "conditional", "incidental"]
MANNERS: tuple[Manner, ...] = ("standing", "conditional", "incidental")


def is_skill_body(source: Source) -> bool:
    return os.path.basename(source.path) == "SKILL.md" and not source.is_header


def manner(scene: Scene, block: Block, match: Match | None) -> Manner:
    """Sent on every turn; or because a skill or rule fired; or only because someone read, pasted or said it."""
    is_prompt = block.instructs or block.role == "tools"
    if block.deferred:
        return "conditional"
    if block.role == "assistant":
        # An example or a greeting that the program puts in the model's mouth.
        is_scripted = match and match.source.kind == "literal" and match.until - match.at >= 0.9 * len(block.text)
        return "standing" if is_scripted and block.kind == "text" else "incidental"
    if match is None:
        is_injected = block.role == "user" and scene.harness is not None and scene.harness.is_own_text(block.text)
        return "standing" if is_prompt or is_injected else "incidental"
    source = match.source
    if scene.harness is None or source.kind == "receipt":
        if block.role != "tool":
            return "standing"
        return "conditional" if source.kind == "literal" or source.path.endswith("SKILL.md") else "incidental"
    entry = scene.entries.get(source.path)
    if entry is None or source.standing == OVERLOOKED:
        return "standing" if is_prompt else "incidental"
    if entry.loads == "always":
        return "incidental" if block.role == "tool" else "standing"
    if entry.kind == "agent" and is_prompt:
        return "standing"
    start = source.base + source.folded.start(match.start)
    is_listed = source.is_header or (entry.description is not None and start < entry.description[1])
    return "standing" if is_listed and block.role != "tool" else "conditional"


def _matchings_around(scene: Scene, source: Source) -> Iterator[tuple[int, Matching]]:
    """Looks for this source alone, and brings in its rivals only where it is found."""
    index = SeedIndex()
    index.add(source)
    clues = [brief.clue for brief in briefs_of(source)]
    for block in range(len(scene.request.blocks)):
        wire = scene.wire(block)
        edges = [edge for run in find_runs(index, wire) for edge in (run.segments[0].at, run.segments[-1].until)]
        edges = edges or [
            at for clue in clues if clue in wire.text for at in (wire.text.find(clue), wire.text.rfind(clue))
        ]
        if edges:
            yield block, scene.matching_near(block, min(edges), max(edges))


class Arrival:
    """The matches of one source in one request."""

    def __init__(self, scene: Scene, source: Source) -> None:
        self.source = source
        self.own: list[tuple[int, Match]] = []  # with the index of each one's block
        self._held: list[Match] = []
        for index, matching in _matchings_around(scene, source):
            self.own += [(index, match) for match in matching.matches if match.source is source]
            self._held += [match for match in (*matching.echoes, *matching.fills) if match.source is source]
            # Text that a receipt or a deploy source accounts for did come from this file all the same.
            if any(match.source.kind in ("receipt", "deployed") for match in matching.matches):
                self.own += [
                    (index, echo)
                    for echo in matching.echoes
                    if echo.source is source and any(_stands_for(match, echo) for match in matching.matches)
                ]
        self._covered = bytearray(len(source.folded.text))
        for match in (*(match for _, match in self.own), *self._held):
            self._covered[match.start : match.end] = b"\1" * (match.end - match.start)

    def share(self, start: int, end: int) -> float:
        """How much of what a stretch says is in the request, from this source or one with the same text."""
        said = arrived = 0
        for index in self.source.unit_range(start, end):
            unit = self.source.units[index]
            low, high = max(unit.start, start), min(unit.end, end)
            missing = self._covered.count(0, low, high)
            if 0 < missing <= 8 and missing < high - low:
                text = self.source.folded.text
                missing = sum(text[at].isalnum() for at in range(low, high) if not self._covered[at])
            said, arrived = said + high - low, arrived + high - low - missing
        return arrived / said if said else 0.0

    def holds(self, location: Location) -> bool:
        return self.share(location.start, location.end) == 1

    @property
    def is_cut(self) -> bool:
        return any(match.cut_after or match.cut_before for _, match in self.own)

    @property
    def loaded(self) -> bool:
        """Whether the source itself came, and not just a line that it shares with something else."""
        size = sum(match.end - match.start for _, match in self.own)
        return self.is_cut or size >= min(0.3 * len(self.source.folded.text), 600) > 0


def _stands_for(match: Match, echo: Match) -> bool:
    if match.until <= echo.at or echo.until <= match.at:
        return False
    if match.source.kind == "deployed":
        return match.source.path == echo.source.path
    return match.source.kind == "receipt" and any(p.path == echo.source.path for p in match.source.passage.pieces)
