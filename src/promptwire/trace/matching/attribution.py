"""Decides which source each stretch of a block came from."""

import os
from collections import defaultdict
from itertools import pairwise

from msgspec import Struct

from promptwire.text.fold import Folded
from promptwire.trace.matching.runs import Run, Segment
from promptwire.trace.matching.source import Source

# How far before a run a file's path still names it: a harness puts a heading and a sentence or two between them.
NAMING_REACH = 400
# A readme that was sent to this share is a prompt itself, and does not just quote one.
_WHOLE_ENOUGH = 0.8


class Match(Struct):
    """`source[start:end]` stands in the block from `at` to `until`."""

    source: Source
    start: int
    end: int
    at: int
    until: int
    filled: bool = False  # the source has a placeholder here, and the block its value
    cut_before: bool = False
    cut_after: bool = False


class Matching(Struct):
    wire: Folded
    matches: list[Match]  # in order, and apart
    echoes: list[Match]  # text that these sources hold too, but that came from another
    fills: list[Match]


def is_named(run: Run, wire: Folded) -> bool:
    path, at = run.source.path, wire.start(run.segments[0].at)
    before = wire.original[max(at - NAMING_REACH, 0) : at]
    return path in before or (path.endswith("SKILL.md") and os.path.dirname(path) + "\n" in before)


def _is_quotation(run: Run) -> bool:
    source = run.source
    return source.is_aside and (source.kind != "prose" or run.length < _WHOLE_ENOUGH * len(source.folded.text))


def _ranked(runs: list[Run], wire: Folded) -> list[Run]:
    strength = {id(run): (is_named(run, wire), not _is_quotation(run), run.length) for run in runs}
    # A deploy source is as strong as its deployed copy, so it takes the lines that the two still share.
    copies: dict[str, list[Run]] = defaultdict(list)
    for run in runs:
        copies[run.source.path].append(run)
    for run in runs:
        if run.source.kind == "deployed":
            strength[id(run)] = max(strength[id(copy)] for copy in copies[run.source.path])
    totals = {path: sum(run.length for run in held) for path, held in copies.items()}
    return sorted(
        sorted(runs, key=lambda run: (run.source.kind not in ("prose", "deployed"), run.source.path, run.at)),
        key=lambda run: (run.source.kind == "receipt", strength[id(run)], run.source.standing, totals[run.source.path]),
        reverse=True,
    )


def _atoms(run: Run, segment: Segment) -> list[Segment]:
    source = run.source
    inner = [source.units[index].lead for index in source.unit_range(segment.start, segment.end)[1:]]
    return [segment.within(start, end) for start, end in pairwise([segment.start, *inner, segment.end])]


def _claim(run: Run, claimed: bytearray, result: Matching) -> None:
    source = run.source
    won: list[Match] = []
    for segment in run.segments:
        contested = claimed.find(1, segment.at, segment.until) >= 0
        free = not contested or claimed.find(0, segment.at, segment.until) >= 0
        for atom in _atoms(run, segment) if contested and free else [segment]:
            start, end = source.trimmed(atom.start, atom.end)
            if start >= end:
                continue
            atom = atom.within(start, end)
            match = Match(source, start, end, atom.at, atom.until)
            match.cut_before = run.cut_before and start <= run.segments[0].start + 1
            match.cut_after = run.cut_after and end >= run.segments[-1].end - 1
            matches = won if claimed.find(1, atom.at, atom.until) < 0 else result.echoes
            previous = matches[-1] if matches else None
            if previous and previous.source is source and 0 <= start - previous.end == atom.at - previous.until <= 1:
                previous.end, previous.until, previous.cut_after = end, atom.until, match.cut_after
            else:
                matches.append(match)
    for match in won:
        claimed[match.at : match.until] = b"\1" * (match.until - match.at)
    result.matches += won
    for left, right in pairwise(run.segments):
        result.fills.append(Match(source, left.end, right.start, left.until, max(right.at, left.until), filled=True))


def attribute(runs: list[Run], wire: Folded) -> Matching:
    """Gives each stretch to the strongest run that holds it."""
    result = Matching(wire, [], [], [])
    claimed = bytearray(len(wire.text))
    for run in _ranked(runs, wire):
        _claim(run, claimed, result)
    result.matches.sort(key=lambda match: match.at)
    return result
