"""The account of one turn: where each character came from, and what was left out."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from promptwire.assemble.layers import SEPARATOR, Part
from promptwire.model import receipt as notes
from promptwire.model.passage import Piece
from promptwire.model.receipt import Cut

Section = tuple[str, Sequence[Part]]  # "baseline", "mode", "once" or "tail", and its parts


class Span(Struct, frozen=True):
    """`text` stands at `start:end`, and begins at `line` of `path`: a file, or the call that was given it."""

    text: str
    start: int
    end: int
    path: str
    line: int
    layer: str  # text, file, skills, memory, separator, or framework for text that an integration was handed
    section: str  # baseline, mode, once or tail
    value: str = ""  # the placeholder's name, for a filled-in value


class Receipt(Struct, frozen=True):
    """The spans' texts, joined, are exactly the turn's system text; `once_spans` are the same for its one-turn text."""

    spans: tuple[Span, ...]
    losses: tuple[Cut, ...]
    once_spans: tuple[Span, ...] = ()


def spans_of(sections: Sequence[Section]) -> tuple[Span, ...]:
    spans: list[Span] = []
    end = 0
    for section, parts in sections:
        for part in parts:
            if end and part.passage.text:
                site = part.site
                spans.append(Span(SEPARATOR, end, end := end + 2, site.path, site.line, "separator", section))
            for text, path, line, value in _stretches(part):
                spans.append(Span(text, end, end := end + len(text), path, line, part.kind, section, value))
    return tuple(spans)


def _stretches(part: Part) -> Iterator[tuple[str, str, int, str]]:
    lines = None if part.written is None else part.site.lines_of(part.written)
    for piece in part.passage.pieces:
        text = part.passage.text[piece.start : piece.end]
        if lines is None:
            yield text, piece.path, piece.line, piece.value
        elif piece.value:
            yield text, piece.path, lines[piece.line - part.site.line], piece.value
        else:
            # A newline in a string is no new line of the program, so each line is placed by itself.
            *ended, last = text.split("\n")
            for index, line in enumerate([*(line + "\n" for line in ended), last], piece.line - part.site.line):
                if line:
                    yield line, piece.path, lines[index], ""


def as_note(system: str, once: str, receipt: Receipt, parts: Sequence[Part]) -> notes.Receipt:
    def pieces(spans: tuple[Span, ...]) -> tuple[Piece, ...]:
        traced = (span for span in spans if span.layer not in ("separator", "framework"))
        return tuple(Piece(span.start, span.end, span.path, span.line, span.value) for span in traced)

    return notes.Receipt(
        system,
        pieces(receipt.spans),
        (*receipt.losses, *(cut for part in parts for cut in part.on_demand)),
        owner=next((part.owner for part in parts if part.owner), ""),
        described_tools=tuple(dict.fromkeys(tool for part in parts for tool in part.tools)),
        once=once,
        once_spans=pieces(receipt.once_spans),
    )
