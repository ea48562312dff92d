"""Folds away what transport does to text (escaping, wrapping, quoting), and keeps a way back to the offsets.

Both sides of every comparison are folded alike, so text that went out verbatim always matches. Case, digits, words,
symbols and the stars of a glob are never touched: they carry meaning. How many backslashes stand in a row depends on
how often a text was escaped, so `has_same_backslashes` judges those on the originals.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

# Scripts that are written without spaces, where a line may wrap between any two characters.
UNSPACED = "\u0e00-\u0e7f\u3001-\u30ff\u3400-\u9fff\uff01-\uff60"

# A file read by a tool, in a JSON result, in a logged request, is escaped three times.
_MOST_ESCAPINGS = 3
_ESCAPED_SPACE = {"n": "\n", "r": "\n", "t": "\t"}
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'", "nbsp": " "}
_LOOKALIKES = {
    **dict.fromkeys("‘’‛ʼ", "'"),
    **dict.fromkeys("“”„‟", '"'),
    **dict.fromkeys("‐‑–—−", "-"),
    **dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0f\ufeff", ""),
    "…": "...",
    "ي": "ی",
    "ك": "ک",
}
_LINE_NUMBER = r"[ \t]*L?(\d{1,7})(?:\t|→|\| ?|: |:$)"


def _unescape(found: re.Match[str]) -> str:
    if found["high"]:
        return bytes.fromhex(found["high"] + found["low"]).decode("utf-16-be")
    if found["code"]:
        return chr(int(found["code"], 16))
    return "\\" if found["path"] is not None else _ESCAPED_SPACE.get(found["space"], "")


def _entity(found: re.Match[str]) -> str:
    name = found[1]
    return _ENTITIES.get(name) or chr(int(name[2:], 16) if name[1] == "x" else int(name[1:]))


def _lookalike(found: re.Match[str]) -> str:
    return _LOOKALIKES.get(found[0], found[0])


def _composed(found: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", found[0])


def _line_number(found: re.Match[str]) -> str:
    """Dropped only within a numbered listing: a lone `404: retry` is part of what was said."""
    text, number = found.string, int(found[1])
    above = text.rfind("\n", 0, max(found.start() - 1, 0)) + 1
    for start, step in ((above, -1), (text.find("\n", found.end()) + 1, 1)):
        neighbour = found.re.match(text, start)
        if neighbour and int(neighbour[1]) == number + step:
            return ""
    return found[0]


def has_unspaced_script(text: str) -> bool:
    # Compiling so wide a character class is slow, and most text can be cleared without it.
    return not text.isascii() and any(map(is_unspaced, set(text)))


def is_unspaced(character: str) -> bool:
    return character >= UNSPACED[0] and any(
        low <= character <= high for low, high in zip(UNSPACED[::3], UNSPACED[2::3], strict=True)
    )


class _Rule(NamedTuple):
    applies: Callable[[str], bool]  # a quick test that spares most texts the pattern
    pattern: str
    replacement: str | Callable[[re.Match[str]], str]


def _beyond_ascii(text: str) -> bool:
    return not text.isascii()


def _has_twice(mark: str, text: str) -> bool:
    return mark in text and mark * 2 in text  # the first search is by far the quicker


_CHARACTER_RULES = (
    _Rule(
        lambda text: "\\" in text,
        r"\\\\*+(?:u(?P<high>[dD][89abAB][0-9a-fA-F]{2})\\++u(?P<low>[dD][c-fC-F][0-9a-fA-F]{2})"
        r"|u(?P<code>[0-9a-fA-F]{4})|(?P<space>[nrt])|(?P<path>(?=[^\W_]))|)",
        _unescape,
    ),
    _Rule(lambda text: "&" in text, r"&(?:amp;)*(amp|lt|gt|quot|apos|nbsp|#[0-9]{2,5}|#x[0-9a-fA-F]{2,4});", _entity),
    _Rule(
        lambda text: not unicodedata.is_normalized("NFC", text), r"[^\x00-\x7f]++|[A-Za-z][\u0300-\u036f]+", _composed
    ),
    _Rule(_beyond_ascii, f"[{''.join(_LOOKALIKES)}]", _lookalike),
)
_RULES = (
    *_CHARACTER_RULES,
    _Rule(lambda text: re.search(r"\n *L?\d+[\t→|:]", text) is not None, "(?m)^" + _LINE_NUMBER, _line_number),
    _Rule(lambda text: ">" in text, r"(?m)^[ \t]*+(?:> ?)++(?!=)", ""),
    # Code marks, and YAML's doubled apostrophe.
    _Rule(lambda text: "`" in text or _has_twice("'", text), r"[`'](?:(?<=`)|(?<=''))", ""),
    # The two stars at either edge of bold text. Those of `src/**/`, `**.py` and `2**8` stay.
    _Rule(
        lambda text: _has_twice("*", text),
        r"""\*\*(?:(?<![\w/.*]\*\*)(?=[\w"'\[(])|(?<=[\w.,:;!?"')\]]\*\*)(?![\w/*]|\.\w))""",
        "",
    ),
    # `str.format` halves doubled braces.
    _Rule(lambda text: _has_twice("{", text) or _has_twice("}", text), r"[{}](?:(?<=\{\{)|(?<=\}\}))", ""),
    _Rule(bool, r"\s(?:\s++|(?<! ))", " "),
    _Rule(has_unspaced_script, f" (?:(?<=[{UNSPACED}] )|(?=[{UNSPACED}]))", ""),
)


class _Edits:
    """Where one rule changed the text's length, on both sides of the change."""

    def __init__(self, rule: _Rule, text: str) -> None:
        self.before: tuple[list[int], list[int]] = [], []
        self.after: tuple[list[int], list[int]] = [], []
        shift, replacement = 0, rule.replacement
        for found in re.finditer(rule.pattern, text):
            start, end = found.span()
            size = len(replacement if isinstance(replacement, str) else replacement(found))
            if size != end - start:
                self.before[0].append(start)
                self.before[1].append(end)
                self.after[0].append(start + shift)
                self.after[1].append(start + shift + size)
                shift += size - (end - start)

    def back(self, offset: int, is_end: bool) -> int:
        (starts, ends), before = self.after, self.before
        index = (bisect_left if is_end else bisect_right)(starts, offset) - 1
        if index < 0:
            return offset
        if offset < ends[index]:
            return before[is_end][index]
        return before[1][index] + offset - ends[index]

    def forward(self, offset: int) -> int:
        starts, ends = self.before
        index = bisect_left(starts, offset) - 1
        return offset if index < 0 else self.after[1][index] + max(offset - ends[index], 0)


class Folded:
    """`text` is the folded form of `original`. Offsets are worked out on first use."""

    def __init__(self, original: str) -> None:
        self.original = text = original
        self._steps: list[tuple[_Rule, str]] = []
        for rule in _RULES:
            if rule.applies(text):
                changed = re.sub(rule.pattern, rule.replacement, text)
                if len(changed) != len(text) or (changed != text and not isinstance(rule.replacement, str)):
                    self._steps.append((rule, text))
                text = changed
        self.text = text

    @cached_property
    def _edits(self) -> list[_Edits]:
        edits = [_Edits(rule, text) for rule, text in self._steps]
        self._steps = []
        return edits

    def start(self, offset: int) -> int:
        """Where the folded character at `offset` starts in the original."""
        for edits in reversed(self._edits):
            offset = edits.back(offset, False)
        return offset

    def end(self, offset: int) -> int:
        """Where the folded character before `offset` ends in the original."""
        for edits in reversed(self._edits):
            offset = edits.back(offset, True)
        return offset

    def offset(self, original_offset: int) -> int:
        for edits in self._edits:
            original_offset = edits.forward(original_offset)
        return original_offset

    def breaks_at(self, offset: int) -> bool:
        """Whether the original starts, ends or has a line break at this folded offset."""
        left = offset - (self.text[offset - 1 : offset] == " ")
        right = offset + (self.text[offset : offset + 1] == " ")
        if left <= 0 or right >= len(self.text):
            return True
        between = self.original[self.end(left) : self.start(right)]
        return "\n" in between or "\\n" in between


def fold(text: str) -> str:
    return Folded(text).text.strip()


def plain_characters(text: str) -> str:
    """The text with its escapes and look-alike characters folded, and its layout as it was."""
    for rule in _CHARACTER_RULES:
        if rule.applies(text):
            text = re.sub(rule.pattern, rule.replacement, text)
    return text


def has_same_backslashes(written: str, sent: str) -> bool:
    """Whether `sent` has each backslash of a path or a pattern in `written`, once escaping is allowed for.

    A lone `\\n` is exempt, because programs turn it into a line break.
    """
    runs = set(re.findall(r"\\{2,}+[A-Za-z0-9]|\\[A-Za-mo-z0-9.]", written))
    found = set(re.findall(r"\\++.", sent))
    return any({run.replace("\\", "\\" * 2**times) for run in runs} <= found for times in range(_MOST_ESCAPINGS + 1))
