"""Cuts each block into spans, and gives each span its source."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from promptwire.model.passage import Place
from promptwire.model.verdict import Origin, Span
from promptwire.text import tokens
from promptwire.text.fold import fold
from promptwire.trace.matching.attribution import Match, Matching
from promptwire.trace.matching.source import Location
from promptwire.trace.scene import Scene

_MOST_OTHERS = 8


class _Stretch(Struct):
    at: int
    until: int
    match: Match
    path: str
    line: int
    end_line: int


def _stretches(scene: Scene, matching: Matching) -> Iterator[_Stretch]:
    for match in scene.trace.attributed(matching):
        shift = match.at - match.start
        for start, end, piece, line, end_line in match.source.parts(match.start, match.end):
            yield _Stretch(start + shift, end + shift, match, piece.path, line, end_line)


def _others(stretch: _Stretch, echoes: list[Match]) -> tuple[Place, ...]:
    places = {}
    for echo in echoes:
        at, until = max(echo.at, stretch.at), min(echo.until, stretch.until)
        if 2 * (until - at) > stretch.until - stretch.at:
            place = echo.source.place(echo.start + at - echo.at, echo.start + until - echo.at)
            if place and place.path != stretch.path:
                places[place.path] = place
    return tuple(places.values())[:_MOST_OTHERS]


def unsourced(scene: Scene, index: int, start: int, end: int) -> Iterator[Span]:
    """Text that no source holds. It is the harness's only where no hook, server or plugin could have given it."""
    block = scene.request.blocks[index]
    is_own = block.role != "user" or scene.harness is not None
    origin: Origin = "harness" if scene.trace.voice(index) == "program" and is_own else "conversation"
    for claim in scene.claims.get(index, ()):
        low, high = max(claim.start, start), min(claim.end, end)
        if low < high:
            if start < low:
                yield Span(index, block.role, start, low, 0, origin)
            span = Span(
                index, block.role, low, high, 0, "unknown", claim.place.path, claim.place.line, claim.place.line
            )
            yield replace(span, channel=claim.channel, supplier=claim.name)
            start = high
    if start < end:
        yield Span(index, block.role, start, end, 0, origin)


def _spans(scene: Scene, index: int, matching: Matching) -> list[Span]:
    block, wire = scene.request.blocks[index], matching.wire
    spans: list[Span] = []
    position = 0

    def fill_to(end: int) -> int:
        """Covers the text that has no source. Mere spacing joins a neighbour instead; returns where that starts."""
        if fold(block.text[position:end]) or (not spans and end == len(block.text) > 0):
            spans.extend(unsourced(scene, index, position, end))
        elif spans:
            spans[-1] = replace(spans[-1], end=end)
        return spans[-1].end if spans else 0

    echoes = sorted(matching.echoes, key=lambda echo: echo.until, reverse=True)
    for stretch in _stretches(scene, matching):
        start = fill_to(max(wire.start(stretch.at), position))
        position = max(wire.end(stretch.until), start)
        while echoes and echoes[-1].until <= stretch.at:
            echoes.pop()
        others = _others(stretch, echoes[-4 * _MOST_OTHERS :][::-1])
        source, shift = stretch.match.source, stretch.match.start - stretch.match.at
        is_deployed = source.kind == "deployed"
        copy = (
            scene.sources.deployed_place(Location(source, stretch.at + shift, stretch.until + shift))
            if is_deployed
            else None
        )
        others = tuple(place for place in others if place.path != source.path)
        conditional = scene.trace.way(index, stretch.match) != "standing"
        lines = stretch.path, stretch.line, stretch.end_line
        if start < position:
            entry, channel = scene.sources.entry(source.path), scene.sources.channel(source.path or stretch.path)
            supplier = entry.name if entry and channel != "file" else ""
            span = Span(index, block.role, start, position, 0, "file", *lines, copy, others, conditional)
            spans.append(replace(span, channel=channel, supplier=supplier))
    if not spans and block.text:
        return list(unsourced(scene, index, 0, len(block.text)))
    fill_to(len(block.text))
    return spans


def trace_block(scene: Scene, index: int) -> list[Span]:
    return _spans(scene, index, scene.matching(index))


def spans_of(scene: Scene) -> list[Span]:
    """Spans without token counts."""
    return [span for index in range(len(scene.request.blocks)) for span in trace_block(scene, index)]


def blame(scene: Scene) -> list[Span]:
    spans, blocks = spans_of(scene), scene.request.blocks
    counts = tokens.count_each([blocks[span.block].text[span.start : span.end] for span in spans])
    return [replace(span, tokens=count) for span, count in zip(spans, counts, strict=True)]


class Total(Struct, frozen=True):
    origin: Origin
    path: str | None
    tokens: int


def totals(spans: list[Span]) -> list[Total]:
    """Tokens by source, largest first."""
    sums: Counter[tuple[Origin, str | None]] = Counter()
    for span in spans:
        sums[span.origin, span.path] += span.tokens
    return [Total(origin, path, count) for (origin, path), count in sums.most_common()]
