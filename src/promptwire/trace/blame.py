"""Cuts each block into spans, and gives each span its source."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from promptwire.model.passage import Place
from promptwire.model.request import Block
from promptwire.model.verdict import Origin, Span
from promptwire.text import tokens
from promptwire.text.fold import fold
from promptwire.trace.catalog import Location
from promptwire.trace.matching.matcher import Match, Matching
from promptwire.trace.scene import Scene
from promptwire.why.arrival import manner

_LONGEST_VALUE = 2_000
_MOST_OTHERS = 8


class _Stretch(Struct):
    at: int
    until: int
    match: Match
    path: str
    line: int
    end_line: int


def _value_matches(scene: Scene, matching: Matching) -> Iterator[Match]:
    """The values that fill placeholders, where a data file or a literal holds exactly that value."""
    starts = [match.at for match in matching.matches]
    for fill in {fill.at: fill for fill in matching.fills}.values():
        value = matching.wire.text[fill.at : fill.until]
        index = bisect_right(starts, fill.until - 1) - 1
        taken = index >= 0 and matching.matches[index].until > fill.at
        if taken or not value.strip() or len(value) > _LONGEST_VALUE or index < 0:
            continue
        if source := scene.sources.value_holder(value.strip()):
            start, end = source.trimmed(0, len(source.folded.text))
            at = fill.at + value.startswith(" ")
            yield Match(source, start, end, at, at + end - start)


def attributed(scene: Scene, matching: Matching) -> list[Match]:
    if not matching.fills:
        return matching.matches
    return sorted([*matching.matches, *_value_matches(scene, matching)], key=lambda match: match.at)


def _stretches(scene: Scene, matching: Matching) -> Iterator[_Stretch]:
    for match in attributed(scene, matching):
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


def unsourced_origin(scene: Scene, block: Block) -> Origin:
    if block.instructs or block.role == "tools":
        return "harness"
    is_injected = block.role == "user" and scene.harness is not None and scene.harness.is_own_text(block.text)
    return "harness" if is_injected else "conversation"


def _spans(scene: Scene, index: int, matching: Matching) -> list[Span]:
    block, wire = scene.request.blocks[index], matching.wire
    spans: list[Span] = []
    position = 0

    def fill_to(end: int) -> int:
        """Covers the text that has no source. Mere spacing joins a neighbour instead; returns where that starts."""
        if fold(block.text[position:end]) or (not spans and end == len(block.text) > 0):
            spans.append(Span(index, block.role, position, end, 0, unsourced_origin(scene, block)))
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
        conditional = manner(scene, block, stretch.match) != "standing"
        lines = stretch.path, stretch.line, stretch.end_line
        if start < position:
            spans.append(Span(index, block.role, start, position, 0, "file", *lines, copy, others, conditional))
    if not spans and block.text:
        return [Span(index, block.role, 0, len(block.text), 0, unsourced_origin(scene, block))]
    fill_to(len(block.text))
    return spans


def trace_block(scene: Scene, index: int) -> list[Span]:
    return _spans(scene, index, scene.matching(index))


def trace(scene: Scene) -> list[Span]:
    """Spans without token counts."""
    return [span for index, matching in enumerate(scene.matchings) for span in _spans(scene, index, matching)]


def blame(scene: Scene) -> list[Span]:
    spans, blocks = trace(scene), scene.request.blocks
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
