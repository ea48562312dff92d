"""Prompts written inside other files: the string literals of source code, and the values of data files.

A reader cuts each literal into `Segment`s of one source line each, so that its lines stay true through escapes,
joining and dedenting. May import `text` and `model`.
"""

import os
import re

from promptwire.model.files import File
from promptwire.model.passage import Passage
from promptwire.sources.data import syntax_of

LANGUAGES = {
    ".py": "python",
    **dict.fromkeys((".js", ".mjs", ".cjs", ".jsx"), "javascript"),
    **dict.fromkeys((".ts", ".mts", ".cts"), "typescript"),
    ".tsx": "tsx",
    ".go": "go",
    ".rs": "rust",
    ".java": "java",
    ".cs": "c_sharp",
    ".rb": "ruby",
    **dict.fromkeys((".sh", ".bash", ".zsh"), "bash"),
}
_SHEBANG = (
    r"#!.*?\b(?:(?P<python>python[\d.]*|uv)|(?P<javascript>node|bun|deno)|(?P<ruby>ruby)|(?P<bash>(?:ba|da|z)?sh))\b"
)


def _language(file: File) -> str | None:
    if suffix := os.path.splitext(file.path)[1]:
        return LANGUAGES.get(suffix.lower())
    interpreter = re.match(_SHEBANG, file.text)
    return interpreter.lastgroup if interpreter else None


def is_code(file: File) -> bool:
    """Whether its literals can be read. A script with no suffix is known by its `#!` line."""
    return _language(file) is not None


def passages(file: File) -> list[Passage]:
    """Each literal that holds a letter or a digit, by line. Of a file that does not parse, what can be had."""
    if syntax := syntax_of(file.path):
        from promptwire.sources.literals.values import read_values

        found = read_values(file.path, file.text, syntax)
    elif language := _language(file):
        from promptwire.sources.literals.code import read_code

        found = read_code(file.path, file.text, language)
    else:
        return []
    return sorted(filter(_has_words, found), key=lambda passage: passage.pieces[0].line)


def _has_words(passage: Passage) -> bool:
    edges = [0, *(edge for hole in passage.holes for edge in (hole.start, hole.end)), len(passage.text)]
    return any(
        any(map(str.isalnum, passage.text[start:end])) for start, end in zip(edges[::2], edges[1::2], strict=True)
    )
