"""A literal under construction, and the edits that programs make to one."""

import re
from collections.abc import Callable, Iterable

from msgspec import Struct

from promptwire.model.passage import Hole, Passage, Piece

_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class Segment(Struct, frozen=True):
    """Text that was written on one line of the file."""

    text: str
    line: int
    hole: str = ""  # the name of a placeholder, which `text` spells


Literal = list[Segment]
Edit = tuple[int, int, str]  # start, end, and the name of the hole that this range becomes; no name deletes it


def text_of(literal: Literal) -> str:
    return "".join(segment.text for segment in literal)


def written_from(raw: str, line: int, decode: Callable[[str], str] = str) -> Literal:
    """Source text that begins on `line`, with each of its lines decoded."""
    lines = _LINE.findall(raw.replace("\r\n", "\n"))
    return [Segment(text, number) for number, each in enumerate(lines, line) if (text := decode(each))]


def decoded(literal: Literal, escapes: Callable[[str], str]) -> Literal:
    texts = (segment.text if segment.hole else escapes(segment.text) for segment in literal)
    return [Segment(text, segment.line, segment.hole) for segment, text in zip(literal, texts, strict=True) if text]


def hole(code: str, line: int) -> Segment:
    name = " ".join(code[:80].split()) or "value"
    return Segment(f"{{{name}}}", line, name)


def edited(literal: Literal, edits: Iterable[Edit]) -> Literal:
    """Apply edits, which are in order and do not overlap. Holes stay as they are."""
    pending = list(edits)[::-1]
    if not pending:
        return literal
    text = text_of(literal)
    result: Literal = []
    done = end = 0
    for segment in literal:
        end += len(segment.text)
        if segment.hole:
            result.append(segment)
            done = max(done, end)
        while pending and pending[-1][0] < end:
            start, stop, name = pending.pop()
            if start >= done:
                result += [Segment(text[done:start], segment.line)]
                result += [Segment(text[start:stop], segment.line, name)] if name else []
                done = stop
        if done < end:
            result.append(Segment(text[done:end], segment.line))
            done = end
    return [segment for segment in result if segment.text]


def without(literal: Literal, pattern: str) -> Literal:
    return edited(literal, [(*found.span(), "") for found in re.finditer(pattern, text_of(literal))])


def dedented(literal: Literal, first_line_apart: bool = False) -> Literal:
    """Without the common indent. A docstring's first line does not count towards it."""
    pattern = r"(?<=\n)[ \t]*+(?=\S)" if first_line_apart else r"(?m)^[ \t]*+(?=\S)"
    indents = list(re.finditer(pattern, text_of(literal)))
    margin = min((len(indent[0]) for indent in indents), default=0)
    return edited(literal, [(indent.start(), indent.start() + margin, "") for indent in indents if margin])


def stripped(literal: Literal) -> Literal:
    text = text_of(literal)
    ends = [(0, len(text) - len(text.lstrip()), ""), (len(text.rstrip()), len(text), "")]
    return edited(literal, [edit for edit in ends if edit[0] < edit[1]])


def docstring(literal: Literal) -> Literal:
    return stripped(dedented(literal, first_line_apart=True))


def joined(parts: list[Literal], separator: str) -> Literal:
    result: Literal = []
    for position, part in enumerate(parts):
        if position and separator and result:
            result.append(Segment(separator, result[-1].line))
        result += part
    return result


def to_passage(literal: Literal, path: str) -> Passage:
    starts: list[tuple[int, int]] = []
    holes = []
    offset = next_line = 0
    for segment in literal:
        if segment.hole:
            holes.append(Hole(offset, offset + len(segment.text), segment.hole))
        for text in _LINE.findall(segment.text):
            # A piece moves down a line at each newline, so an escaped newline must end its piece.
            if segment.line != next_line:
                starts.append((offset, segment.line))
            next_line = segment.line + text.endswith("\n")
            offset += len(text)
    ends = [start for start, _ in starts[1:]] + [offset]
    pieces = (Piece(start, end, path, line) for (start, line), end in zip(starts, ends, strict=True))
    return Passage(text_of(literal), tuple(pieces), tuple(holes))
