"""Putting text into a source so that it renders as it was typed, in the file's own encoding and line endings."""

from collections.abc import Callable

from promptwire.model.files import File
from promptwire.text.template import Placeholder, Template

_TYPED = "\ufdd0"  # a non-character


def as_typed(text: str) -> str:
    """Signs each `{{` as literal. Only the whole file can show which need an escape, so `escape_typed` decides."""
    return text.replace("{{", _TYPED + "{{")


def escape_typed(text: str, markdown: bool, needs_escape: Callable[[Placeholder], bool]) -> str:
    """Takes out each sign, and puts a backslash in its place where a placeholder would begin there."""
    parts = text.split(_TYPED)
    marks = {mark.start: mark for mark in Template("".join(parts), markdown=markdown).placeholders}
    position = len(parts[0])
    for index, part in enumerate(parts[1:], 1):
        if position in marks and needs_escape(marks[position]):
            parts[index] = "\\" + part
        position += len(part)
    return "".join(parts)


def newline_of(text: str) -> str:
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def encoded(file: File, text: str) -> File:
    """In the encoding that it had, if that can hold the text."""
    if text == file.text:
        return file
    try:
        return File(file.path, text.encode(file.encoding))
    except (UnicodeError, LookupError):
        return File(file.path, text.encode("utf-8", "replace"))
