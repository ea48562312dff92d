"""The strings and numbers of a data file."""

import re

from promptwire.model.passage import Passage
from promptwire.sources.data import outline_of
from promptwire.sources.data.outline import Scalar
from promptwire.sources.escapes import unescape
from promptwire.sources.lines import LineIndex
from promptwire.sources.literals.fields import with_likely_fields
from promptwire.sources.literals.segments import Literal, Segment, to_passage

_WORD = re.compile(r"\S+")
_NOT_TEXT = ("true", "false", "null")


def _spread(scalar: Scalar, raw: str, line: int, syntax: str) -> Literal:
    """Share a value out among the lines that it was written on.

    Folding, indents and joined lines only ever change white space, so counting the other characters is exact.
    """
    words = _WORD.finditer(scalar.text)
    literal: Literal = []
    start = end = word_end = 0
    for number, written in enumerate(raw.split("\n"), line):
        if scalar.quote.startswith('"') or (scalar.quote and syntax == "json"):
            written = unescape(written.rstrip("\r") + "\n")
        elif scalar.quote == "'":
            written = written.replace("''", "'")
        wanted = sum(map(len, written.split()))
        # A backslash can end a line in the middle of a word.
        while wanted > word_end - end and (word := next(words, None)):
            wanted -= word_end - end
            end, word_end = word.span()
        end += wanted
        stop = end + scalar.text.startswith("\n", end)
        if stop > start:
            literal.append(Segment(scalar.text[start:stop], number))
            start = stop
        elif scalar.text.startswith("\n", start):
            literal.append(Segment("\n", number))
            start += 1
    return [*literal, Segment(scalar.text[start:], literal[-1].line if literal else line)]


def read_values(path: str, text: str, syntax: str) -> list[Passage]:
    lines = LineIndex(text)
    found = []
    for scalar in outline_of(text, syntax).scalars:
        if scalar.quote or scalar.text.lower() not in _NOT_TEXT:
            raw, line = text[scalar.start : scalar.end], lines.line(scalar.start)
            literal = _spread(scalar, raw, line, syntax) if "\n" in raw else [Segment(scalar.text, line)]
            found += [to_passage(with_likely_fields(literal), path)] if scalar.text else []
    return found
