"""A block, cut into the rows that a diff compares: lines, each with the place where it was written."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from promptwire.model.request import Block
from promptwire.model.verdict import Span
from promptwire.text.fold import fold
from promptwire.trace.blame import trace_block
from promptwire.trace.scene import Scene

_BREAK = re.compile(r"\n")
_BREAK_IN_JSON = re.compile(r'\n|\\+n|(?<=,) ?(?="[\w$-]+":)')
_JSON_OPENS = re.compile(r'\A[{\[]|\n\[?\{"')
_SENTENCE_END = re.compile(r"[.!?。！？؟]\s*\Z")


class Row(Struct, frozen=True):
    index: int  # of its block
    block: Block
    start: int
    text: str
    spans: tuple[Span, ...]  # those that it overlaps

    def span(self, start: int = 0, end: int | None = None) -> Span:
        """The span that has most of this part of the row. For the whole row, a file wins over what surrounds it."""
        low, high = self.start + start, self.start + (len(self.text) if end is None else max(end, start + 1))
        return max(
            self.spans,
            key=lambda span: (end is None and span.origin == "file", min(span.end, high) - max(span.start, low)),
        )


def _is_json(block: Block) -> bool:
    """A shell tool puts some lines of its own above the JSON."""
    return block.kind != "text" and _JSON_OPENS.search(block.text) is not None


def rows_of(scene: Scene, index: int) -> Iterator[Row]:
    block, spans = scene.request.blocks[index], trace_block(scene, index)
    text = block.text
    if spans and all(span.origin == "conversation" for span in spans):
        yield Row(index, block, 0, text, tuple(spans))
        return
    cuts = {0, len(text)}
    breaks = list((_BREAK_IN_JSON if _is_json(block) else _BREAK).finditer(text))
    cuts.update(edge for found in breaks for edge in found.span())
    # Code often joins rules with a space, and each should come and go by itself.
    cuts.update(span.start for span in spans if _SENTENCE_END.search(text, max(span.start - 8, 0), span.start))
    if _is_json(block):
        cuts.update(right.start for left, right in pairwise(spans) if "conversation" in (left.origin, right.origin))
    separators = {found.start() for found in breaks if found[0]}
    starts = [span.start for span in spans]
    for start, end in pairwise(sorted(cuts)):
        if start not in separators and (words := text[start:end].strip()):
            start = text.index(words, start)
            overlapped = spans[bisect_right(starts, start) - 1 : bisect_right(starts, start + len(words) - 1)]
            yield Row(index, block, start, words, tuple(overlapped))


def _with_neighbours(row: Row, path: str, line: int) -> tuple[int, int]:
    """A folded YAML text, or literals that stand under one another, arrive as one line with a span for each."""
    lines = {span.line for span in row.spans if span.path == path and span.line == span.end_line}
    first = last = line
    while first - 1 in lines:
        first -= 1
    while last + 1 in lines:
        last += 1
    return first, last


def lines_of(scene: Scene, row: Row, span: Span) -> tuple[int | None, int | None]:
    """The first and last line of the span's file that this row stands for."""
    if span.path is None or span.line is None or span.end_line is None:
        return None, None
    if span.line == span.end_line:
        return _with_neighbours(row, span.path, span.line)
    text = row.block.text
    first = span.end - len(text[span.start : span.end].lstrip())
    for newline in ("\n", "\\n") if _is_json(row.block) else ("\n",):
        if text[first : span.end].rstrip().removesuffix(newline).count(newline) == span.end_line - span.line:
            line = min(span.line + text.count(newline, first, max(row.start, first)), span.end_line)
            return line, line
    # Wrapped anew on the way, so look for it.
    file, wanted = scene.snapshot.file(span.path), fold(row.text).strip()
    written = file.text.split("\n", span.end_line)[span.line - 1 : span.end_line] if file else []
    folded = [(number, fold(line).strip()) for number, line in enumerate(written, span.line)]
    found = [number for number, line in folded if wanted in line][:1]
    found = found or [number for number, line in folded if len(line) > 8 and line in wanted]
    return (found[0], found[-1]) if found else (span.line, span.end_line)
