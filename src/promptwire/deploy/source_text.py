"""Putting text into a source so that it renders as it was typed, in the file's own encoding and line endings."""

from collections.abc import Callable, Container

from promptwire.model.files import File
from promptwire.text.secrets import secret_lines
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


def secret_in(text: str, known: Container[str] = ()) -> str:
    """Why a text must stay out of the repository, or nothing. `known` are the lines that are there already."""
    lines = text.split("\n")
    numbers = [number for number in secret_lines(text) if lines[number - 1].rstrip("\r") not in known]
    more = f", like {len(numbers) - 1} more" if len(numbers) > 1 else ""
    return f"line {numbers[0]} seems to hold a credential{more}" if numbers else ""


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
