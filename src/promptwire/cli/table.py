"""Aligned columns that fit the terminal. rich would add nine bare Python starts to each report."""

from collections.abc import Container, Sequence
from unicodedata import combining, east_asian_width

from promptwire.cli.output import say, width
from promptwire.text.display import safe

_GAP = "  "
_LAST_COLUMN = 24


def _cells(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if combining(letter) else 2 if east_asian_width(letter) in "WF" else 1 for letter in text)


def _cut(text: str, room: int) -> str:
    if _cells(text) <= room:
        return text
    text = text[: room - 1]
    while _cells(text) >= room:
        text = text[:-1]
    return text + "…"


def print_table(
    heads: Sequence[str], rows: Sequence[Sequence[str]], right: Container[int] = (), optional: Sequence[int] = ()
) -> None:
    """On a narrow terminal the `optional` columns go, in the order given, and then the last one is cut."""
    lines = [[safe(cell).replace("\n", " ") for cell in row] for row in (heads, *rows)]
    widths = {at: max(_cells(line[at]) for line in lines) for at in range(len(heads))}
    last, room = len(heads) - 1, width()
    widths[last] = widths[last] if last in right else min(widths[last], _LAST_COLUMN)
    for column in optional:
        if room and sum(widths.values()) + len(_GAP) * (len(widths) - 1) > room:
            del widths[column]
    for number, line in enumerate(lines):
        pads = {at: " " * (size - _cells(line[at])) for at, size in widths.items()}
        text = _GAP.join(pad + line[at] if at in right else line[at] + pad for at, pad in pads.items()).rstrip()
        say((_cut(text, room) if room else text, None if number else "dim"))
