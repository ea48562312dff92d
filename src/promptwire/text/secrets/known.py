"""Secrets that are known by value, and so are found wherever they stand: also wrapped over lines, or cut short."""

from binascii import b2a_base64
from collections.abc import Iterable, Iterator
from itertools import takewhile
from operator import eq

from promptwire.text.secrets.escapes import Stretch, Unescaped, compiled
from promptwire.text.secrets.values import is_distinctive, looks_random

MOST_LEARNT = 1_000  # each costs two searches of every new text; the least recently met go first
MOST_PINNED = 2_000
_ANCHOR = 8  # characters at each end of a value, one of which survives a line break or a cut
_GUTTER = 200  # what may stand before the text of a line: a number, a quote mark, a file's path
_SHORTEST_ENCODED = 12


def _shared(one: str, other: str) -> int:
    """How many characters they start with in common."""
    return sum(takewhile(bool, map(eq, one, other)))


def _forward(text: str, at: int, rest: str) -> tuple[list[Stretch], str]:
    """The pieces of `rest` that follow from `at`, line after line, and what is left of it."""
    pieces = []
    while True:
        size = _shared(text[at : at + len(rest)], rest)
        pieces.append((at, at + size))
        rest = rest[size:]
        broken = compiled(r"[ \t\\]{0,8}\r?\n").match(text, at + size) if rest else None
        if not broken or (at := text.find(rest[:_ANCHOR], broken.end(), broken.end() + _GUTTER)) < 0:
            return pieces, rest


def _backward(text: str, at: int, rest: str) -> tuple[list[Stretch], str]:
    """As `_forward`, for what ends at `at`. One line break is enough, since the first anchor covers the others."""
    size = _shared(text[max(at - len(rest), 0) : at][::-1], rest[::-1])
    pieces, rest = [(at - size, at)], rest[: len(rest) - size]
    if rest and (end := text.rfind("\n", max(at - size - _GUTTER, 0), at - size)) >= 0:
        start = max(end - len(rest) - 8, 0)
        if (line := text[start:end].rstrip(" \t\r\\")).endswith(rest):
            return [*pieces, (start + len(line) - len(rest), start + len(line))], ""
    return pieces, rest


def _in_base64(value: str) -> Iterator[str]:
    """The characters that the value alone decides, at each of the three places in a group where it may begin."""
    data = value.encode("utf-8", "replace")
    for skip in range(3):
        whole = data[skip : skip + (len(data) - skip) // 3 * 3]
        if len(encoded := b2a_base64(whole, newline=False).decode()) >= _SHORTEST_ENCODED:
            yield encoded


class Known:
    """Held in memory only. `count` grows with each new value, so that a caller knows when to look at a text again."""

    def __init__(self, values: Iterable[str] = ()) -> None:
        self.count = 0
        self._pinned: dict[str, tuple[str, str]] = {}  # each value's anchors
        self._learnt: dict[str, tuple[str, str]] = {}
        self._add(self._pinned, [Unescaped(value).text for value in values])

    def _add(self, table: dict[str, tuple[str, str]], values: Iterable[str]) -> None:
        for value in values:
            if value in table:
                table[value] = table.pop(value)
            elif value not in self._pinned and is_distinctive(value):
                size = min(_ANCHOR, len(value) // 2)
                table[value] = value[:size], value[-size:]
                self.count += 1
        while len(table) > (MOST_PINNED if table is self._pinned else MOST_LEARNT):
            del table[next(iter(table))]

    def learn(self, values: Iterable[str]) -> None:
        """Values that were met in passing, already unescaped."""
        self._add(self._learnt, values)

    def pin(self, values: Iterable[str]) -> None:
        """The user's own secrets, which no number of others pushes out. They are found in base64 too."""
        for value in filter(is_distinctive, values):
            self._add(self._pinned, [Unescaped(value).text, *_in_base64(value)])

    def find(self, text: str) -> Iterator[Stretch]:
        for table in (self._pinned, self._learnt):
            for value, (head, tail) in table.items():
                if head in text or tail in text:
                    yield from self._occurrences(text, value, head, tail)

    def _occurrences(self, text: str, value: str, head: str, tail: str) -> Iterator[Stretch]:
        for anchor, follow, shift in ((head, _forward, 0), (tail, _backward, len(tail))):
            at = text.find(anchor)
            while at >= 0:
                pieces, rest = follow(text, at + shift, value)
                if not rest or looks_random("".join(text[start:end] for start, end in pieces)):
                    yield from pieces
                at = text.find(anchor, max(at + len(anchor), pieces[0][1]))
