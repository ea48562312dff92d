"""Where Markdown holds code: fences, indented blocks, backtick spans and `<code>` or `<pre>` elements.

One pass, with offsets, and no parser to import: templates are scanned while a program starts.
"""

import re
from collections.abc import Iterator

_FRONT_MATTER = re.compile(r"\s*+---[ \t]*\r?\n.*?^---[ \t]*\r?$", re.DOTALL | re.MULTILINE)
_LINE = re.compile(r"((?:[ \t]*+>)*+[ \t]*+)((?:[-*+]|\d{1,9}[.)])[ \t]++)?([^\n]*)\n?")
_FENCE = re.compile(r"`{3,}+(?!.*`)|~{3,}")
_INLINE = re.compile(r"`+|</?(?:code|pre)(?=[\s>])")


def header_end(text: str) -> int:
    """Where front matter ends, or 0."""
    header = _FRONT_MATTER.match(text)
    return header.end() if header else 0


def code_samples(text: str) -> list[tuple[int, int]]:
    """The start and end of each, in order and without overlap."""
    samples: list[tuple[int, int]] = []
    body = header_end(text)
    fence = ""  # what closes the block that is open
    opened = paragraph = fence_indent = 0
    margin: int | None = None  # of the prose above; a block four columns deeper is code
    after_break = True
    for line in _LINE.finditer(text):
        lead, bullet, rest = line[1], line[2] or "", line[3].rstrip()
        indent = len(lead.expandtabs(4))
        if fence == "</pre>":
            closes = fence in rest
        elif fence:
            closes = not bullet and rest.startswith(fence) and not rest.strip(fence[0]) and indent < fence_indent + 4
        if fence:
            if closes:
                samples.append((opened, line.end()))
                fence, paragraph, after_break = "", line.end(), True
            continue
        opening = _FENCE.match(rest)
        preformatted = rest.startswith(("<pre>", "<pre ")) and "</pre>" not in rest
        blank = not (rest or bullet)
        indented = after_break and margin is not None and indent >= margin + 4 and line.start() >= body
        if opening or preformatted or blank or indented or bullet or rest.startswith(("#", "|")):
            samples += _spans(text, paragraph, line.start())
            paragraph = line.start()
        if opening or preformatted:
            fence, opened, fence_indent = opening[0] if opening else "</pre>", line.start(), indent + len(bullet)
        elif blank:
            after_break = True
        elif indented:
            samples.append(line.span())
            paragraph = line.end()
        else:
            # Prompts indent prose inside their own tags.
            margin = None if rest.startswith("<") else indent + len(bullet)
            after_break = rest.startswith("#")
    return [*samples, (opened, len(text))] if fence else [*samples, *_spans(text, paragraph, len(text))]


def _spans(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    marks = list(_INLINE.finditer(text, start, end))
    closers: list[int | None] = [None] * len(marks)
    following: dict[str, int] = {}
    for index in reversed(range(len(marks))):
        mark = marks[index][0]
        if not mark.startswith("</"):
            closers[index] = following.get(mark.replace("<", "</"))
        following[mark] = index
    index = 0
    while index < len(marks):
        opener, closer = marks[index], closers[index]
        if closer is not None and text[opener.start() - 1 : opener.start()] != "\\":
            yield opener.start(), marks[closer].end()
            index = closer
        index += 1
