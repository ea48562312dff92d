r"""The one template engine: `{{ name }}` and `{{ a.b }}`, and no logic, so that source maps stay exact.

`${{ name }}`, `{{{ name }}}` and anything between braces that is not a plain name are ordinary text.
`\{{ name }}` gives a literal `{{ name }}`. In a code sample, a name that has no value is ordinary text too.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable

from msgspec import Struct

from promptwire.model.errors import PromptwireError, nearest
from promptwire.model.passage import Hole, Passage, Piece, Place

_MARK = r"\{\{(?<![{$]\{\{)[^\S\r\n]*+([^\W\d][\w-]*+(?:\.[\w-]++)*+)[^\S\r\n]*+\}\}"


class Placeholder(Struct, frozen=True, gc=False):
    start: int
    end: int
    name: str
    in_code: bool = False
    line: int = 1
    escaped: bool = False  # `start` is then at the backslash


class Value(Struct, frozen=True, gc=False):
    """What fills a placeholder, and where that was written."""

    text: str
    path: str
    line: int


class UndefinedName(PromptwireError):
    def __init__(self, name: str, place: Place, known: Iterable[str]) -> None:
        close = nearest(name, known)
        literal = f"write \\{{{{ {name} }}}} for the literal text"
        fix = f"did you mean {close!r}? Otherwise define it, or {literal}" if close else f"define it, or {literal}"
        super().__init__(f"{place.path or 'line'}:{place.line}: {{{{ {name} }}}} has no value", fix)
        self.name = name
        self.place = place


def _marks(text: str, markdown: bool, line: int) -> list[Placeholder]:
    found = list(re.finditer(_MARK, text)) if "{{" in text else []
    edges: list[int] = []
    if found and markdown:
        from promptwire.text.code_samples import code_samples

        edges = [edge for sample in code_samples(text) for edge in sample]
    marks, counted = [], 0
    for match in found:
        start = before = match.start()
        while before and text[before - 1] == "\\":
            before -= 1
        # An even run is made of escaped backslashes, as in the JSON string "C:\\{{ user }}".
        escaped = (start - before) % 2 == 1
        line += text.count("\n", counted, start)
        counted = start
        in_code = bisect_right(edges, start) % 2 == 1
        marks.append(Placeholder(start - escaped, match.end(), match[1], in_code, line, escaped))
    return marks


def placeholders(text: str, markdown: bool = True) -> list[Placeholder]:
    """In order. Only Markdown has code samples."""
    return [mark for mark in _marks(text, markdown, 1) if not mark.escaped]


class Template:
    """A text that begins at `line` of `path`, scanned once and rendered any number of times."""

    __slots__ = ("_steps", "_tail", "line", "marks", "path", "text")

    def __init__(self, text: str, path: str = "", line: int = 1, markdown: bool = True) -> None:
        self.text = text
        self.path = path
        self.line = line
        self.marks = _marks(text, markdown, line)
        self._steps: list[tuple[str, int, Placeholder]] = []  # each mark, with the text before it and that text's line
        position = 0
        for mark in self.marks:
            self._steps.append((text[position : mark.start], line, mark))
            position, line = mark.end, mark.line
        self._tail = text[position:], line

    @property
    def placeholders(self) -> list[Placeholder]:
        return [mark for mark in self.marks if not mark.escaped]

    def render(
        self, fill: Callable[[Placeholder], Value | str | None], known: Iterable[str] = (), strict: bool = True
    ) -> Passage:
        """Values are inserted as `fill` gives them and never expanded. A plain string is traced to its placeholder.

        A name in prose for which `fill` gives None raises `UndefinedName`, which suggests the nearest of `known`.
        Unless `strict`, it stays in the text as a hole instead.
        """
        parts: list[str] = []
        pieces: list[Piece] = []
        holes: list[Hole] = []
        path, size = self.path, 0
        for literal, line, mark in self._steps:
            value = None if mark.escaped and not mark.in_code else fill(mark)
            if value is None or mark.escaped:
                unescape = mark.escaped and (value is not None or not mark.in_code)
                if not (mark.escaped or mark.in_code):
                    if strict:
                        raise UndefinedName(mark.name, Place(path, mark.line), known)
                    start = size + len(literal)
                    holes.append(Hole(start, start + mark.end - mark.start, mark.name))
                literal += self.text[mark.start + unescape : mark.end]
                value = ""
            if literal:
                parts.append(literal)
                pieces.append(Piece(size, size := size + len(literal), path, line))
            text, origin, line = (
                (value, path, mark.line) if isinstance(value, str) else (value.text, value.path, value.line)
            )
            if text:
                parts.append(text)
                pieces.append(Piece(size, size := size + len(text), origin, line, mark.name))
        literal, line = self._tail
        if literal:
            parts.append(literal)
            pieces.append(Piece(size, size + len(literal), path, line))
        return Passage("".join(parts), tuple(pieces), tuple(holes))
