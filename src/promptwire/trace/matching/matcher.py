"""Decides which source each stretch of a block came from."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from promptwire.text.fold import Folded
from promptwire.text.phrases import occurrences, words
from promptwire.trace.matching.index import SeedIndex
from promptwire.trace.matching.runs import Run, Segment, grow, trim
from promptwire.trace.matching.source import Source

# How far from a run a file's name, or one of its lines that is too short to find alone, still counts as beside it.
_BESIDE = 400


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


def _is_clean_edge(wire: Folded, offset: int, outside: str) -> bool:
    return not outside.strip().isalnum() or wire.breaks_at(offset)


def _stands_alone(wire: Folded, at: int, until: int) -> bool:
    text = wire.text
    closed = text[at:until].rstrip()[-1:] in ".!?。"
    return _is_clean_edge(wire, at, text[max(at - 2, 0) : at].rstrip()[-1:]) and (
        closed or _is_clean_edge(wire, until, text[until : until + 2].lstrip()[:1])
    )


def _is_telling(run: Run, wire: Folded) -> bool:
    """Whether this much agreement is beyond chance."""
    if run.length >= 200:
        return True
    source = run.source
    said = " ".join(source.folded.text[segment.start : segment.end] for segment in run.segments)
    count, size = len(words(said)), len(said.encode("utf-8", "replace").strip())
    if said.isascii() and " " not in said.strip():  # a path or an identifier
        return False
    if count >= 6 and size >= 32:
        return True
    whole = len(source.unit_range(run.segments[0].start, run.segments[-1].end)) == len(source.units)
    if source.kind == "prose" and not whole and said.lstrip().startswith("#") and not source.standing:
        return False
    enough = (count >= 3 and size >= 15) or (count >= 2 and (whole or (source.is_header and source.standing > 0)))
    return enough and _stands_alone(wire, run.segments[0].at, run.segments[-1].until)


def find_runs(index: SeedIndex, wire: Folded, window: tuple[int, int] | None = None) -> list[Run]:
    window = window or (0, len(wire.text))
    runs = []
    reached: dict[Source, int] = {}
    for at, (source, start) in index.seeds(wire.text, *window):
        if at >= reached.get(source, 0):
            run = trim(source, grow(source, start, wire, at), wire)
            if run and run.segments[-1].until > reached.get(source, 0) and _is_telling(run, wire):
                runs.append(run)
                reached[source] = run.segments[-1].until
    for source in index.tiny:
        runs += _short_units(source, range(len(source.units)), wire, *window)
    return runs


def _short_units(source: Source, units: range, wire: Folded, at: int, until: int) -> Iterator[Run]:
    """Short lines, such as headings, that stand on a line of their own between two offsets of the block."""
    text = source.folded.text
    for index in units:
        unit = source.units[index]
        start, end = source.trimmed(unit.lead, unit.end)
        if 2 < end - start < 40:
            for found in occurrences(text[start:end], wire.text, max(at, 0), until):
                before, after = wire.text[found - 1 : found], wire.text[found + end - start : found + end - start + 1]
                if (before == '"' or wire.breaks_at(found)) and (after == '"' or wire.breaks_at(found + end - start)):
                    yield Run(source, [Segment(start, end, found)])
                    at = found + end - start
                    break


def _neighbours(runs: Sequence[Run], wire: Folded) -> Iterator[Run]:
    for run in runs:
        source, first, last = run.source, run.segments[0], run.segments[-1]
        inside = source.unit_range(first.start, last.end)
        above = range(max(inside.start - 4, 0), inside.start)
        below = range(inside.stop, min(inside.stop + 8, len(source.units)))
        yield from _short_units(source, above, wire, first.at - _BESIDE // 4, first.at)
        yield from _short_units(source, below, wire, last.until, last.until + _BESIDE // 4)


def _is_named(run: Run, wire: Folded) -> bool:
    path, at = run.source.path, wire.start(run.segments[0].at)
    before = wire.original[max(at - _BESIDE, 0) : at]
    return path in before or (path.endswith("SKILL.md") and os.path.dirname(path) + "\n" in before)


def _is_quotation(run: Run) -> bool:
    source = run.source
    return source.is_aside and (source.kind != "prose" or run.length < 0.8 * len(source.folded.text))


def _ranked(runs: list[Run], wire: Folded) -> list[Run]:
    strength = {id(run): (_is_named(run, wire), not _is_quotation(run), run.length) for run in runs}
    # A deploy source is as strong as its deployed copy, so it takes the lines that the two still share.
    copies: dict[str, list[Run]] = defaultdict(list)
    for run in runs:
        copies[run.source.path].append(run)
    for run in runs:
        if run.source.kind == "deployed":
            strength[id(run)] = max(strength[id(copy)] for copy in copies[run.source.path])
    totals = {path: sum(run.length for run in held) for path, held in copies.items()}
    return sorted(
        runs,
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


def _whole(sources: Iterable[Source], wire: Folded) -> Iterator[Run]:
    for source in sources:
        start, end = source.trimmed(0, len(source.folded.text))
        for at in occurrences(source.folded.text[start:end], wire.text):
            yield Run(source, [Segment(start, end, at)])


def match_block(
    index: SeedIndex, wire: Folded, receipts: Sequence[Source], window: tuple[int, int] | None = None
) -> Matching:
    runs = find_runs(index, wire, window)
    result = Matching(wire, [], [], [])
    claimed = bytearray(len(wire.text))
    for run in _ranked([*_whole(receipts, wire), *runs], wire):
        _claim(run, claimed, result)
    winners = {match.source for match in result.matches}
    beside = _neighbours([run for run in runs if run.source in winners or run.source.kind == "deployed"], wire)
    for run in _ranked(list(beside), wire):
        _claim(run, claimed, result)
    used = {source.path for source in winners}
    for run in index.briefs.runs(wire, claimed, used, window or (0, len(wire.text))):
        _claim(run, claimed, result)
    result.matches.sort(key=lambda match: match.at)
    return result
