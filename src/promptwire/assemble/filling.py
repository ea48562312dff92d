"""Puts a prompt's values into one text, in the syntax that the text was written in."""

import re
from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any, Literal, Protocol, get_args

from msgspec import Struct

from promptwire.model.errors import PromptwireError, nearest
from promptwire.model.passage import Passage, Piece
from promptwire.text.template import Template

Syntax = Literal["template", "format", "literal"]
Values = Mapping[str, object]

# `{name}`, `{a.b}` or `{name:>5}`, but not `{{ name }}`, a shell's `${name}` or a script's `{name: 1}`.
_FORMAT_FIELD = r"\{(?<![{$]\{)(([^\W\d]\w*+)(?:\.\w++|\[\w++\])*+(?:![rsa])?(?::[^\s{}]{1,20})?)\}"
# `{{ name | upper }}` or `{{ name[0] }}`, as other template engines take them.
_EXPRESSION = r"\{\{(?<![{$\\]\{\{)-? *+([^\W\d]\w*+)(?:\.\w++)*+ *+[|\[(][^{}\n]{0,200}+\}\}"


class Traced(Protocol):
    """A Passage, or something that can work one out."""

    @property
    def text(self) -> str: ...
    @property
    def pieces(self) -> tuple[Piece, ...]: ...


class Form(Protocol):
    def fill(self, values: Values) -> Traced: ...


def check_syntax(syntax: str) -> None:
    if syntax not in get_args(Syntax):
        raise PromptwireError(f"no syntax {syntax!r}", 'use "template", "format" or "literal"')


def compile_form(text: str, path: str, line: int, syntax: Syntax) -> Form:
    if syntax == "template":
        return _TemplateForm(text, path, line)
    return _FormatForm(text, path, line) if syntax == "format" else _LiteralForm(text, path, line)


def sorted_json(value: object, indent: int | None = None) -> str:
    """The same text for equal data, in any process and whatever order it was built in."""
    import json

    try:
        return json.dumps(_plain(value), sort_keys=True, ensure_ascii=False, indent=indent)
    except RecursionError:
        raise PromptwireError("a value contains itself, or nests too deeply", "pass plain data") from None


def _plain(value: Any) -> object:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {str(_plain(key)): _plain(item) for key, item in value.items()}
    if isinstance(value, Set):
        return sorted(map(_plain, value), key=repr)
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if hasattr(value, "model_dump"):
        return _plain(value.model_dump())
    if hasattr(value, "__dataclass_fields__"):
        return _plain({name: getattr(value, name) for name in value.__dataclass_fields__})
    import msgspec

    try:
        return msgspec.to_builtins(value, order="deterministic")
    except TypeError:
        # Its repr would carry an address, and with it a new prompt in every process.
        raise PromptwireError(f"a {type(value).__name__} cannot be written as JSON", "pass plain data") from None


def _look_up(values: Values, name: str) -> object:
    """None when there is nothing by that name. Private attributes and methods are out of a template's reach."""
    found: object = values
    for step in name.split("."):
        if isinstance(found, Mapping):
            found = found.get(step, found.get(int(step)) if step.isdecimal() else None)
        elif step.isdecimal() and isinstance(found, Sequence):
            found = found[int(step)] if int(step) < len(found) else None
        else:
            found = None if step.startswith("_") else getattr(found, step, None)
    return None if callable(found) else found


def _value_text(values: Values, name: str) -> str | None:
    value = values.get(name)
    if type(value) is str:
        return value
    if value is None or callable(value):
        value = _look_up(values, name)
    if value is None:
        return None
    return sorted_json(value) if isinstance(value, Mapping | Set | list | tuple) else str(value)


def _usable(values: Values) -> Iterator[str]:
    return (name for name, value in values.items() if isinstance(name, str) and not (value is None or callable(value)))


class _LiteralForm:
    def __init__(self, text: str, path: str, line: int) -> None:
        self._passage = Passage(text, (Piece(0, len(text), path, line),) if text else ())

    def fill(self, values: Values) -> Passage:
        return self._passage


class _Filled(Struct, frozen=True):
    """Most turns never ask for a receipt, so the pieces wait until one does."""

    text: str
    template: Template
    fillings: dict[str, str]

    @property
    def pieces(self) -> tuple[Piece, ...]:
        return self.template.render(lambda mark: self.fillings[mark.name]).pieces


def _near_misses(text: str) -> dict[str, tuple[int, str, str]]:
    """By name, what looks like a placeholder and is none: its offset, its spelling and the fix."""
    misses = {}
    if expressions := list(re.finditer(_EXPRESSION, text)):
        from promptwire.text.code_samples import code_samples

        edges = [edge for sample in code_samples(text) for edge in sample]
        fix = "a template has no filters or logic: work the value out in Python, and write {{ name }} or {{ name.key }}"
        misses = {each[1]: (each.start(), each[0], fix) for each in expressions if not bisect(edges, each.start()) % 2}
    for field in re.finditer(_FORMAT_FIELD, text):
        fix = f'write {{{{ {field[1]} }}}}, or pass syntax="format" for a str.format text ("literal" fills nothing)'
        misses[field[2]] = field.start(), field[0], fix
    return misses


class _TemplateForm:
    def __init__(self, text: str, path: str, line: int) -> None:
        self._template = Template(text, path, line)
        self._near_misses = _near_misses(text)
        marks = self._template.marks
        self._is_plain = not any(mark.escaped or mark.in_code for mark in marks)
        starts = [*(mark.start for mark in marks), len(text)]
        self._opening = text[: starts[0]]
        self._steps = [(mark.name, text[mark.end : end]) for mark, end in zip(marks, starts[1:], strict=True)]

    def fill(self, values: Values) -> Traced:
        template = self._template
        if self._near_misses and (mistaken := self._near_misses.keys() & values.keys()):
            offset, written, fix = min(self._near_misses[name] for name in mistaken)
            line = template.line + template.text.count("\n", 0, offset)
            raise PromptwireError(f"{template.path}:{line}: {written} names a value, but would go out unfilled", fix)
        if self._is_plain:
            parts = [self._opening]
            fillings: dict[str, str] = {}
            for name, literal in self._steps:
                if (value := fillings.get(name) or _value_text(values, name)) is None:
                    break
                fillings[name] = value
                parts += value, literal
            else:
                return _Filled("".join(parts), template, fillings)
        return template.render(lambda mark: _value_text(values, mark.name), _usable(values))


class _FormatForm:
    """`str.format`, field by field, so that each keeps its line."""

    def __init__(self, text: str, path: str, line: int) -> None:
        from string import Formatter

        self._path = path
        self._steps: list[tuple[str, int, str, str]] = []  # literal text, its line, then a field's name and spelling
        try:
            for literal, name, spec, conversion in Formatter().parse(text):
                field = "" if name is None else f"{{{name}{f'!{conversion}' if conversion else ''}:{spec}}}"
                self._steps.append((literal, line, name or "", field))
                line += literal.count("\n")
                if name is not None and (not re.match(r"[^\W\d]\w*(?:[.\[]|$)", name) or "._" in field):
                    raise ValueError(f"{{{name}}} is not the name of a value")
        except ValueError as error:
            raise PromptwireError(f"{path}:{line}: {error}", "write {{ and }} for literal braces") from None

    def fill(self, values: Values) -> Passage:
        text = ""
        pieces = []
        for literal, line, name, field in self._steps:
            if literal:
                pieces.append(Piece(len(text), len(text := text + literal), self._path, line))
            line += literal.count("\n")
            if field and (value := self._format(name, field, line, values)):
                pieces.append(Piece(len(text), len(text := text + value), self._path, line, name))
        return Passage(text, tuple(pieces))

    def _format(self, name: str, field: str, line: int, values: Values) -> str:
        root = re.split(r"[.\[]", name)[0]
        if values.get(root) is None:
            close = nearest(root, _usable(values))
            fix = f"did you mean {close!r}?" if close else "define it, or write {{ and }} for literal braces"
            raise PromptwireError(f"{self._path}:{line}: {{{name}}} has no value", fix)
        try:
            return field.format_map(values)
        except (LookupError, AttributeError, TypeError, ValueError) as error:
            problem = f"{self._path}:{line}: {{{name}}} cannot be filled: {error!r}"
            raise PromptwireError(problem, "mend the field or its value") from None
