"""The YAML header of a Markdown file: its fields, where each stands, and each way in which it is irregular.

Readers disagree on irregular headers, so this one recovers all it can and leaves the judgement to its caller.
"""

import re
from typing import Any, Literal

from msgspec import Struct

MAX_HEADER_CHARS = 64 * 1024
MAX_NESTING = 64

FaultKind = Literal["late-start", "unclosed", "unquoted-colon", "unquoted-sign", "broken-yaml", "duplicate-key"]

_OPENING = re.compile(r"(\s*)---[ \t]*\r?\n")
_CLOSING = re.compile(r"^---[ \t]*(?:\r?\n|\r?\Z)", re.MULTILINE)
_KEY = re.compile(
    r"""^(["']?)(\w[\w.\-]*(?: [\w.\-]+)*)\1[ \t]*:(?:(?=\s|\Z)|(?<=^description:))[ \t]*""", re.MULTILINE
)
_PLAIN = re.compile(r"[^\W\d_][^\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]*")
_PLAIN_LINE = re.compile(rf"([a-z][\w-]*): ({_PLAIN.pattern})\r?\n")
_QUOTED = re.compile(r""""([^"\\\x00-\x1f\x7f-\x9f\u2028\u2029]*)"|'([^'\x00-\x1f\x7f-\x9f\u2028\u2029]*)\'""")
_BLOCK_SIGN = re.compile(r"[|>][+\-\d]{0,2}[ \t]*(?:#.*)?\r?\n\s*")
_YAML_WORDS = frozenset({"true", "false", "yes", "no", "on", "off", "null"})


class Field(Struct, frozen=True):
    """A top-level key. `start` and `end` enclose its value as written, without quotes or a block sign."""

    value: Any
    start: int
    end: int
    line: int


class Fault(Struct, frozen=True):
    kind: FaultKind
    line: int
    message: str
    key: str = ""  # set when the fault lies in one field, on one line


class FrontMatter(Struct, frozen=True):
    present: bool = False
    fields: dict[str, Field] = {}
    body: int = 0  # where the text after the header starts
    faults: tuple[Fault, ...] = ()

    @property
    def in_place(self) -> bool:
        """Whether it opens the file and is closed, as every reader requires."""
        return self.present and not (self.faults and self.faults[0].kind == "late-start")

    def get(self, key: str) -> Any:
        field = self.fields.get(key)
        return None if field is None else field.value

    def text(self, key: str) -> str:
        """A field as text. Empty when it is absent, a list or a mapping."""
        field = self.fields.get(key)
        if field is None or field.value is None or type(field.value) in (list, dict, set):
            return ""
        return str(field.value).strip()

    def fault(self, *kinds: FaultKind) -> Fault | None:
        return next((fault for fault in self.faults if fault.kind in kinds), None)


def front_matter(text: str) -> FrontMatter:
    """Never fails. A header with faults still gives the fields that its author meant."""
    opening = _OPENING.match(text)
    if not opening:
        return FrontMatter()
    start, line = opening.end(), opening[1].count("\n") + 1
    closing = _CLOSING.search(text, start)
    if not closing:
        if not _KEY.match(text, start):
            return FrontMatter()  # a horizontal rule
        meant = re.match(r"(?:[ \t]*+\S.*+\n?)*+", text[start : start + MAX_HEADER_CHARS])
        fields = _read_fields(text, start, start + (meant.end() if meant else 0), line + 1, [])
        return FrontMatter(False, fields, 0, (Fault("unclosed", line, "the header has no closing `---` line"),))
    faults = [Fault("late-start", line, "blank space comes before the opening `---`")] if opening[1] else []
    if closing.start() - start > MAX_HEADER_CHARS:
        faults.append(Fault("broken-yaml", line, f"the header is over the limit of {MAX_HEADER_CHARS:,} characters"))
        return FrontMatter(True, {}, closing.end(), tuple(faults))
    fields = _plain_fields(text, start, closing.start(), line + 1) or _read_fields(
        text, start, closing.start(), line + 1, faults
    )
    return FrontMatter(True, fields, closing.end(), tuple(faults))


def _plain_fields(text: str, position: int, end: int, line: int) -> dict[str, Field] | None:
    """The quick way through a header of plain `key: value` lines. None if it has any other."""
    fields = {}
    while position < end:
        found = _PLAIN_LINE.match(text, position, end)
        if found is None:
            return None
        key, value = found.groups()
        if key in fields or _is_special(value):
            return None
        fields[key] = Field(value, found.start(2), found.end(2), line)
        position, line = found.end(), line + 1
    return fields


def _is_special(plain: str) -> bool:
    return ": " in plain or " #" in plain or plain[-1] in ": " or (len(plain) < 6 and plain.lower() in _YAML_WORDS)


def _read_fields(text: str, start: int, end: int, first_line: int, faults: list[Fault]) -> dict[str, Field]:
    keys = list(_KEY.finditer(text, start, end))
    stops = [key.start() for key in keys] + [end]
    written = [text[key.end() : stop].rstrip() for key, stop in zip(keys, stops[1:], strict=True)]
    values: list[Any] = [_plain_value(raw) for raw in written]
    lines, line, position = [], first_line, start
    for key in keys:
        line, position = line + text.count("\n", position, key.start()), key.start()
        lines.append(line)

    if None in values or text[start : stops[0]].strip() or any(key[0][-1] == ":" for key in keys):
        whole, problem = _load(text[start:end], first_line)
        known = len(faults)
        for index, key in enumerate(keys):
            if not problem:
                values[index] = whole.get(key[2])
            elif values[index] is None:
                values[index] = _recover(key[2], written[index], lines[index], faults)
        if problem and (len(faults) == known or _load(text[start : stops[0]], first_line)[1]):
            faults.append(problem)

    fields: dict[str, Field] = {}
    for key, raw, value, line in zip(keys, written, values, lines, strict=True):
        if key[2] in fields:
            faults.append(Fault("duplicate-key", line, f"`{key[2]}` is given twice", key[2]))
        low, high = _content_range(raw, value)
        fields[key[2]] = Field(value, key.end() + low, key.end() + high, line)
    return fields


def _plain_value(raw: str) -> str | None:
    """The value of a simple one-line string, which nearly all are. None leaves it to the YAML parser."""
    if _PLAIN.fullmatch(raw):
        return None if _is_special(raw) else raw
    quoted = _QUOTED.fullmatch(raw)
    return quoted[quoted.lastindex or 1] if quoted else None


def _content_range(raw: str, value: Any) -> tuple[int, int]:
    if raw is value or not isinstance(value, str):
        return 0, len(raw)
    if sign := _BLOCK_SIGN.match(raw):
        return sign.end(), len(raw)
    low = len(raw) - len(raw.lstrip())
    if raw[low : low + 1] in ("'", '"') and (high := raw.rfind(raw[low])) > low:
        return low + 1, high
    return low, low + len(value) if raw.startswith(value, low) else len(raw)


def _recover(key: str, raw: str, line: int, faults: list[Fault]) -> Any:
    """One field of a header that does not parse as a whole."""
    alone, problem = _load(f"{key}: {raw}\n", line)
    if not problem:
        return alone.get(key)
    kind: FaultKind = "broken-yaml"
    message, one_line = problem.message, "\n" not in raw
    if raw.startswith(tuple("[{&*!%@`")) and one_line:
        kind, message = "unquoted-sign", f"the value of `{key}` begins with {raw[0]} and is not in quotes"
    elif raw[:1] not in "\"'[{|>\r\n" and re.search(r":(\s|$)", raw):
        kind, message = (
            "unquoted-colon" if one_line else kind,
            f"the value of `{key}` holds a colon and is not in quotes",
        )
    faults.append(Fault(kind, line if kind != "broken-yaml" else problem.line, message, key if one_line else ""))
    return " ".join(raw.split())


def _load(source: str, first_line: int) -> tuple[dict[Any, Any], Fault | None]:
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        # The C parser recurses, so depth is checked on its flat stream of events first.
        if sum(map(source.count, "[{-:?")) > MAX_NESTING:
            depth = 0
            for event in yaml.parse(source, loader):
                depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
                if depth > MAX_NESTING:
                    raise ValueError(f"it nests deeper than the limit of {MAX_NESTING}")
        if source.count("<<") > 8 and source.count("*") > 8:
            raise ValueError("it merges too many mappings")  # merges of merges grow exponentially
        value = yaml.load(source, loader)
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark or error.problem_mark
        line = first_line + (mark.line if mark else 0)
        return {}, Fault("broken-yaml", line, f"the header is not valid YAML: {error.problem}")
    except (yaml.YAMLError, ValueError, KeyError, AttributeError, IndexError, TypeError) as error:
        return {}, Fault("broken-yaml", first_line, f"the header is not valid YAML: {str(error).partition(chr(10))[0]}")
    if value is None or isinstance(value, dict):
        return value or {}, None
    return {}, Fault("broken-yaml", first_line, "the header is not a list of `key: value` lines")
