"""Finds what a block holds of a document. The result depends on those two alone, and on no other file."""

from collections.abc import Collection, Iterator
from itertools import groupby

from promptwire.text.fold import Folded, has_same_backslashes
from promptwire.text.phrases import occurrences, struck_out, words
from promptwire.trace.matching.brief import Briefs
from promptwire.trace.matching.index import SeedIndex
from promptwire.trace.matching.runs import Run, Segment, grow, trim
from promptwire.trace.matching.source import Document, Source

# Agreement that is beyond chance wherever it stands, in words and bytes.
ANYWHERE = 6, 32
# The same, for text that stands apart from what is around it.
APART = 3, 15
# Characters of agreement that need no words, such as a long URL.
_WORDLESS = 200
# A line too short to tell by itself counts within this many characters of a run of its file.
BESIDE = 100
# How many lines above and below a run are tried.
_NEIGHBOURS = 8


def _is_clean_edge(wire: Folded, offset: int, outside: str) -> bool:
    return not outside.strip().isalnum() or wire.breaks_at(offset)


def _stands_apart(wire: Folded, at: int, until: int) -> bool:
    text = wire.text
    closed = text[at:until].rstrip()[-1:] in ".!?。"
    # Pieces that a program joined with spaces show only by their capital and their full stop.
    opens = (closed and text[at].isupper()) or _is_clean_edge(wire, at, text[max(at - 2, 0) : at].rstrip()[-1:])
    return opens and (closed or _is_clean_edge(wire, until, text[until : until + 2].lstrip()[:1]))


def _is_telling(run: Run, wire: Folded) -> bool:
    """Whether this much agreement is beyond chance."""
    if run.length >= _WORDLESS:
        return True
    source = run.source
    said = " ".join(source.folded.text[segment.start : segment.end] for segment in run.segments)
    count, size = len(words(said)), len(said.encode("utf-8", "replace").strip())
    if said.isascii() and " " not in said.strip():  # a path or an identifier
        return False
    if count >= ANYWHERE[0] and size >= ANYWHERE[1]:
        return True
    whole = len(run.units) == len(source.units)
    if source.kind == "prose" and not whole and said.lstrip().startswith("#") and source.standing <= 0:
        return False
    is_all = whole or (source.is_header and source.standing > 0)
    enough = (count >= APART[0] and size >= APART[1]) or (count > 1 and is_all)
    return enough and _stands_apart(wire, run.at, run.until)


def _short_lines(source: Source, units: range, wire: Folded, at: int, until: int) -> Iterator[Run]:
    """Those of these units that stand between two offsets of the block. A heading or a word needs a line to itself."""
    text = source.folded.text
    for unit in (source.units[index] for index in units):
        start, end = source.trimmed(unit.lead, unit.end)
        is_phrase = len(words(text[unit.start : end])) > 1 and "#" not in text[start : unit.start]
        start = unit.start if is_phrase else start
        for found in (
            occurrences(text[start:end], wire.text, max(at, 0), until + end - start) if end - start > 2 else ()
        ):
            edges = (found, found - 1), (found + end - start,) * 2
            is_line = all(wire.text[outside : outside + 1] == '"' or wire.breaks_at(edge) for edge, outside in edges)
            if (is_line or is_phrase) and (run := trim(source, [Segment(start, end, found)], wire)):
                yield run
                at = run.until
                break


def _neighbours(runs: list[Run], wire: Folded) -> Iterator[Run]:
    """Short lines that a gap parts from a run. Text that the document already accounts for is not taken again."""
    taken = bytearray(len(wire.text))
    for segment in (segment for run in runs for segment in run.segments):
        taken[segment.at : segment.until] = b"\1" * (segment.until - segment.at)
    for run in runs:
        source, inside = run.source, run.units
        above = range(max(inside.start - _NEIGHBOURS, 0), inside.start)
        below = range(inside.stop, min(inside.stop + _NEIGHBOURS, len(source.units)))
        for units, at, until in ((above, run.at - BESIDE, run.at), (below, run.until, run.until + BESIDE)):
            for short in _short_lines(source, units, wire, at, until):
                if taken.find(1, short.at, short.until) < 0:
                    taken[short.at : short.until] = b"\1" * (short.until - short.at)
                    yield short


def _faithful_parts(run: Run, wire: Folded, struck: list[tuple[int, int]]) -> Iterator[Run]:
    """The run without the units that the block strikes out, or gives with other backslashes."""
    source = run.source
    struck = [(low, high) for low, high in struck if low < run.until and run.at < high]
    struck = [(low, high) for low, high in struck if wire.text[low:high] not in source.folded.text]
    if not struck and "\\" not in source.passage.text:
        yield run
        return

    def is_faithful(index: int) -> bool:
        unit = source.units[index]
        for part in run.within(unit.start, unit.end).segments:
            if any(low <= part.at < high for low, high in struck) and part.start < part.end:
                return False
            # From the end of the character before, because a backslash at the start may have been folded away.
            written = source.passage.text[source.folded.end(part.start) : source.folded.end(part.end)]
            if "\\" in written and not has_same_backslashes(
                written, wire.original[wire.end(part.at) : wire.end(part.until)]
            ):
                return False
        return True

    for faithful, group in groupby(run.units, is_faithful):
        if faithful:
            indexes = list(group)
            start = source.units[indexes[0]].lead if indexes[0] > run.units.start else 0
            end = source.units[indexes[-1]].end if indexes[-1] < run.units[-1] else len(source.folded.text)
            yield run.within(start, end)


class Aligner:
    def __init__(self) -> None:
        self._seeds = SeedIndex()
        self._briefs = Briefs()

    def add(self, source: Source) -> None:
        self._seeds.add(source)
        self._briefs.add(source)

    def align(self, wire: Folded, documents: Collection[Document]) -> dict[Document, list[Run]]:
        """The runs of each of these documents, whose sources must have been added."""
        found: dict[Document, list[Run]] = {document: [] for document in documents}
        reached: dict[Source, int] = {}
        for at, (source, start) in self._seeds.seeds(wire, found):
            if at >= reached.get(source, 0):
                run = trim(source, grow(source, start, wire, at), wire)
                if run and run.until > reached.get(source, 0) and _is_telling(run, wire):
                    found[source.document].append(run)
                    reached[source] = run.until
        for runs in found.values():
            if any(len(run.units) < len(run.source.units) and not run.source.is_header for run in runs):
                runs += list(_neighbours(runs, wire))
        for run in list(self._briefs.runs(wire, found)):
            found[run.source.document].append(run)
        struck = struck_out(wire)
        return {
            document: [part for run in runs for part in _faithful_parts(run, wire, struck)]
            for document, runs in found.items()
        }


def whole_runs(source: Source, wire: Folded) -> list[Run]:
    """For a receipt, which is in a request whole or not at all."""
    start, end = source.trimmed(0, len(source.folded.text))
    return [Run(source, [Segment(start, end, at)]) for at in occurrences(source.folded.text[start:end], wire.text)]
