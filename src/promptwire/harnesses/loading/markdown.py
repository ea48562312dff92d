"""The parts of Markdown that harnesses treat apart: code, comments and front matter.

markdown-it-py takes over ten times as long, and gives no offsets inside a line.
"""

import re
from collections.abc import Collection

from promptwire.harnesses.loading.survey import Survey, place
from promptwire.model.causes import Loss
from promptwire.model.files import File
from promptwire.sources.front_matter import FrontMatter

Range = tuple[int, int]

_FENCE = r"(?m)^[ \t>]*(`{3,}(?=[^`\n]*$)|~{3,})(.*)"


def fences(text: str) -> list[Range]:
    ranges, opened = [], None
    for line in re.finditer(_FENCE, text):
        if opened is None:
            opened = line
        elif line[1].startswith(opened[1]) and not line[2].strip():
            ranges.append((opened.start(), line.end()))
            opened = None
    return [*ranges, (opened.start(), len(text))] if opened else ranges


def without(text: str, ranges: list[Range]) -> str:
    """The text with these ranges, which are in order, blanked."""
    pieces, position = [], 0
    for start, end in ranges:
        pieces += [text[position:start], "\n" * (end - start)]
        position = end
    return "".join(pieces) + text[position:]


def code(text: str) -> list[Range]:
    """Fences, indented blocks and code spans, in order."""
    blocks = fences(text)
    spans = re.finditer(r"(?<!`)(`{1,3})(?!`)(?:[^\n]|\n(?!\s*\n)){1,2000}?(?<!`)\1(?!`)", without(text, blocks))
    indented = re.finditer(r"(?m)^[^\s\-*+\d].*\n\s*?\n((?:(?: {4}|\t).*\n?)+)", without(text, blocks))
    return sorted([*blocks, *(span.span() for span in spans), *(block.span(1) for block in indented)])


def block_comments(text: str, start: int = 0) -> list[Range]:
    """The HTML comments that begin a line, outside fences and lists."""
    prose = without(text, fences(text)) if "<!--" in text else ""
    ranges, opening = [], re.compile(r"(?m)^ {0,3}(?=<!--)")
    while (found := opening.search(prose, start)) and (end := text.find("-->", found.end())) >= 0:
        start = end + 3
        above = prose[max(0, found.start() - 2_000) : found.start()].rstrip().rpartition("\n")[2]
        if not (found[0] and re.match(r"\s|([-*+]|\d+[.)]) ", above)):  # an indented one may belong to a list item
            ranges.append((found.end(), start))
    return ranges


def stripped_header(survey: Survey, file: File, header: FrontMatter, understood: Collection[str] = ()) -> list[Loss]:
    """The loss of a header that the harness removes. Keys that it acts on were never meant for the model."""
    if not header.in_place:
        return []
    ranges = [(field.start, field.end) for key, field in header.fields.items() if key not in understood]
    reason = f"{survey.title} removes the front matter"
    fix = f"move the text below the closing `---` in {survey.show(file.path)}"
    if len(ranges) == len(header.fields):
        ranges = [(0, header.body)]
    return [Loss("stripped", reason, fix, start, end, place(file, start)) for start, end in ranges]
