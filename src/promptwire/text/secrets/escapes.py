"""Undoes JSON, XML and URL escapes and terminal colours, at any depth, and hides stretches of the escaped text."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import cache

Stretch = tuple[int, int]

# Carriers escape these, each in its own way. They are never hidden, so that a masked file and a masked request
# still agree once the request is unescaped.
_KEPT = "\"'\\<>&"
_LETTERS = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\x0e"}
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_ENTITY = r"(?:amp;){0,8}(?:amp|lt|gt|quot|apos|#[0-9]{1,5}|#[xX][0-9a-fA-F]{1,4});"
_HIDDEN = rf"\\+(?:u([0-9a-fA-F]{{4}})({_ENTITY})?|.|$)|&{_ENTITY}|([^\s\"'\\<>&]+)"


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """On first use, so that importing the package costs nothing."""
    return re.compile(pattern, re.ASCII)


def _backslashed(escape: str) -> str:
    code = escape.lstrip("\\")
    return chr(int(code[1:], 16)) if len(code) == 5 else _LETTERS.get(code, code or "\\")


def _entity(escape: str) -> str:
    name = escape[1:-1].rpartition(";")[2]
    return _ENTITIES.get(name) or chr(int(name[2:], 16) if name[1] in "xX" else int(name[1:]))


# Any number of backslashes counts as one, so a text reads the same however often it was encoded.
_LAYERS: tuple[tuple[str, str, Callable[[str], str]], ...] = (
    ("%", r"%(?:25){0,3}(?:[2-7][0-9A-Fa-f]|0[9AaDd])", lambda escape: chr(int(escape[-2:], 16))),
    ("\\", r"""\\\\*(?:u[0-9a-fA-F]{4}|[nrtbf"'/])?""", _backslashed),
    ("&", f"&{_ENTITY}", _entity),
    ("\x1b", r"\x1b\[[0-9;]{0,20}[mK]", lambda escape: ""),
)


class Unescaped:
    """A text without its escapes, and the way back to offsets in the original."""

    def __init__(self, text: str) -> None:
        self._layers: list[tuple[list[str], list[str]]] = []  # each one's pieces, before and after
        for sign, pattern, undo in _LAYERS:
            if sign in text and len(before := compiled(f"({pattern})").split(text)) > 1:
                meanings = {escape: undo(escape) for escape in set(before[1::2])}
                after = before.copy()
                after[1::2] = map(meanings.__getitem__, before[1::2])
                self._layers.append((before, after))
                text = "".join(after)
        self.text = text

    def in_original(self, stretches: list[Stretch]) -> list[Stretch]:
        for before, after in reversed(self._layers) if stretches else ():
            ends, shifts, end = [0], [0], 0
            for plain, escape, meaning in zip(before[::2], before[1::2], after[1::2], strict=False):
                end += len(plain) + len(meaning)
                ends.append(end)
                shifts.append(shifts[-1] + len(escape) - len(meaning))
            stretches = [
                (start + shifts[bisect_right(ends, start) - 1], stop + shifts[bisect_right(ends, stop) - 1])
                for start, stop in stretches
            ]
        return stretches


def _hidden(found: re.Match[str]) -> str:
    if found[3]:
        return "x" * len(found[3])
    if found[1] and (character := chr(int(found[1], 16))) not in _KEPT and character > " ":
        return f"{found[0][: found.start(1) - found.start()]}0078{'x' * len(found[2] or '')}"
    return found[0]


def hide(text: str, stretches: Iterable[Stretch]) -> str:
    """White space and escapes stay valid. The stretches are in order, and may overlap."""
    parts, done = [], 0
    for start, end in stretches:
        if end > done:
            parts += [text[done:start], compiled(_HIDDEN).sub(_hidden, text[max(start, done) : end])]
            done = end
    return "".join([*parts, text[done:]]) if parts else text
