"""Prompts written inside other files: string literals of Python and JavaScript, and the values of data files.

A reader cuts each literal into `Segment`s of one source line each, so that its lines stay true through escapes,
joining and dedenting. May import `text` and `model`.
"""

import os
from importlib import import_module

from promptwire.model.files import File
from promptwire.model.passage import Passage
from promptwire.sources.data import syntax_of
from promptwire.sources.literals.segments import to_passage

_READERS = {
    ".py": "python",
    **dict.fromkeys((".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"), "javascript"),
}


def passages(file: File) -> list[Passage]:
    """Each literal that holds a letter or a digit, by line. Of a file that does not parse, what can be had."""
    if syntax := syntax_of(file.path):
        from promptwire.sources.literals.values import literals

        found = literals(file.text, syntax)
    elif reader := _READERS.get(os.path.splitext(file.path)[1].lower()):
        found = import_module(f"{__name__}.{reader}").literals(file.text)
    else:
        return []
    worded = [each for each in found if any(not part.hole and any(map(str.isalnum, part.text)) for part in each)]
    return [to_passage(literal, file.path) for literal in sorted(worded, key=lambda literal: literal[0].line)]
