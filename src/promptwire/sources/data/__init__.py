"""YAML, JSON and TOML files: their values, and the line on which each was written.

One file per format. Each offers `load(text)` for the value and `scan(text, outline)` for the positions.
May import `text` and `model`.
"""

import os
from functools import cached_property
from importlib import import_module
from types import ModuleType
from typing import Any

from promptwire.model.errors import PromptwireError
from promptwire.sources.data.outline import MAX_DEPTH, TOO_DEEP, Keys, Malformed, Outline
from promptwire.sources.lines import LineIndex

SYNTAXES = {".yaml": "yaml", ".yml": "yaml", ".json": "json", ".jsonc": "json", ".json5": "json", ".toml": "toml"}


def syntax_of(path: str) -> str | None:
    return SYNTAXES.get(os.path.splitext(path)[1].lower())


def _parser(syntax: str) -> ModuleType:
    return import_module(f"{__name__}.{syntax}_syntax")


def outline_of(text: str, syntax: str) -> Outline:
    """Where each key and value is. Of a file that does not parse, what could be read."""
    outline = Outline()
    _parser(syntax).scan(text, outline)
    return outline


class Data:
    """A data file. `value` holds dicts with string keys, lists, strings, numbers, booleans and None.

    A YAML scalar is a number only if it prints as it was written, and a boolean only if it is `true` or `false`,
    so `no`, `007`, `1.10`, `12:30` and dates are strings. `flag` reads a switch in any of its spellings.
    """

    def __init__(self, value: Any, text: str, syntax: str) -> None:
        self.value = value
        self._text = text
        self._syntax = syntax

    @cached_property
    def _outline(self) -> Outline:
        return outline_of(self._text, self._syntax)

    @cached_property
    def lines(self) -> dict[Keys, int]:
        """The line of each key and list item, by its path: `("deploy", 0, "source")`."""
        index = LineIndex(self._text)
        return {keys: index.line(offset) for keys, offset in self._outline.offsets.items()}

    @cached_property
    def written(self) -> dict[Keys, str]:
        """Each scalar as its author spelt it: `1.10`, `True` and `1_000` stay so in all three formats."""
        return {keys: scalar.text for keys, scalar in self._outline.scalar_at.items()}


def flag(value: object) -> bool | None:
    """A setting as a switch, or None if it is not one."""
    spelling = str(value).lower()
    return True if spelling in ("true", "yes", "on") else False if spelling in ("false", "no", "off") else None


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        containers = [each.values() if type(each) is dict else each for each in level if type(each) in (dict, list)]
        if not containers:
            return
        level = [child for children in containers for child in children]
    raise Malformed(TOO_DEEP)


def _pasting_fix(text: str, offset: int | None) -> str:
    """For what copying from a page or a chat leaves on the faulty line or the one above, and is hard to see."""
    lines = [] if offset is None else text.split("\n")[: text.count("\n", 0, offset) + 1][-2:]
    if any("\xa0" in line for line in lines):
        return "replace the no-break space on that line, or the one before it, with a plain one"
    return "remove the ``` lines around the text" if any(line.startswith("```") for line in lines) else ""


def read_data(path: str, text: str, syntax: str | None = None) -> Data:
    """Parse by the file's suffix, or as `syntax`. JSON may be JSON5. An empty file is an empty dict."""
    syntax = syntax or syntax_of(path)
    if syntax is None:
        raise PromptwireError(f"{path} is not a data file", "give it the suffix .yaml, .json or .toml")
    text = text.removeprefix("\ufeff")
    try:
        value = _parser(syntax).load(text)
        _check_depth(value)
    except Malformed as error:
        where = path if error.offset is None else f"{path}:{LineIndex(text).line(error.offset)}"
        fix = _pasting_fix(text, error.offset) or error.fix
        raise PromptwireError(f"{where}: cannot be read as {syntax.upper()}: {error.reason}", fix) from None
    return Data(value, text, syntax)
