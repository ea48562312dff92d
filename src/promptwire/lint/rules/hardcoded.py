import re
from collections.abc import Iterator

from promptwire.lint.document import Document
from promptwire.lint.finding import Hit
from promptwire.lint.project import Project
from promptwire.lint.rule import Rule
from promptwire.model.passage import Place
from promptwire.plan.profile import ProfileValue

EXPLANATION = """\
A value of the active profile is typed into a prompt. When the profile changes or another is switched in, this copy
stays behind, and the model is told two things.

Names, identifiers and phrases are matched as whole words in their own case. A plain word or a number is matched only
on a line that also names its key, so `draft: 1.2` finds "a draft of 1.2 m" and not "version 1.2".

Write the placeholder in its place, in a file that a `[[deploy]]` rule renders.
"""

_NOT_VALUES = frozenset({"true", "false", "yes", "no", "on", "off", "none", "null", "default", "user", "assistant"})
_UNSPACED = "\u2e80"  # from here up, scripts put no spaces round a word


def check(project: Project) -> Iterator[Hit]:
    profile = project.plan and project.plan.profile
    if not profile:
        return
    values = [value for value in profile.values if len(value.text) > 1 and value.text.lower() not in _NOT_VALUES]
    values.sort(key=lambda value: -len(value.text))
    for document in project.documents:
        if document.entry.kind == "memory":
            continue
        reported: set[int] = set()
        for value in values:
            for start, end in _typed(document, value):
                if reported.isdisjoint(range(start, end)):
                    reported.update(range(start, end))
                    yield _hit(project, document, start, end, value, Place(profile.path, value.line))


def _typed(document: Document, value: ProfileValue) -> Iterator[tuple[int, int]]:
    text = document.text
    if value.text.partition(" ")[0] not in text:
        return
    body = r"\s+".join(map(re.escape, value.text.split()))
    pattern = (
        body if value.text[0] >= _UNSPACED else rf"(?<![^\W{_UNSPACED}-\uffff])(?<!\d\.){body}(?![A-Za-z0-9_]|\.\d)"
    )
    name = document.header.fields.get("name")
    for found in re.finditer(pattern, text):
        start, end = found.span()
        piece = document.piece(start)
        if (piece and piece.value) or (name and name.start <= start < name.end):
            continue
        before = text[max(start - 120, 0) : start].rpartition("\n")[2]
        after = text[end : end + 120].partition("\n")[0]
        if not re.search(r"\{\{[^}]*$", before) and (_is_distinctive(value) or _names_key(f"{before} {after}", value)):
            yield start, end


def _is_distinctive(value: ProfileValue) -> bool:
    if value.numeric:
        return len(value.text) >= 5 and not value.text.endswith("00")
    plain_word = value.text.isascii() and value.text.isalpha() and (value.text.islower() or len(value.text) < 3)
    return not plain_word or len(value.text) >= 9


def _names_key(line: str, value: ProfileValue) -> bool:
    key = value.name.rstrip(".0123456789").rpartition(".")[2]
    parts = re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}", key)
    return any(re.search(rf"\b{part.removesuffix('s')}", line, re.IGNORECASE) for part in parts)


def _hit(project: Project, document: Document, start: int, end: int, value: ProfileValue, home: Place) -> Hit:
    fix = f"write {{{{ {value.name} }}}} in its place"
    if not document.rendered:
        fix += ", and add a [[deploy]] rule that renders this file"
    message = f"this is the value of `{value.name}` in {project.show(home.path, home.line)}, typed out"
    return document.hit(start, end, message, fix, (home,))


RULE = Rule("hardcoded", "warning", "A profile's value is typed into a prompt.", EXPLANATION, check)
