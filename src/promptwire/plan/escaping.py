"""How a value is spelt at one place in one format, so that the format's reader gets the value back."""

import json
import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

from promptwire.plan.profile import ProfileValue
from promptwire.sources.data import outline_of
from promptwire.sources.data.outline import Scalar
from promptwire.text.template import Placeholder

Values = Sequence[ProfileValue | None]  # one for each mark; None where nothing is filled in

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_UNSAFE_IN_PLAIN_YAML = re.compile(r":(\s|$)|\s#|[,?\[\]{}]|\s$")
_FLOW_SIGN = re.compile(r"[,?\[\]{}]")
_WORDS = re.compile(r"[^\W\d_][\w./-]*+(?: [\w./-]++)*+")
_YAML_WORDS = frozenset({"true", "false", "yes", "no", "on", "off", "null", "y", "n"})
_CLOSED_STRING = re.compile(r"""\\.|"(?:[^"\\]|\\.)*+"|'[^']*+'|(["']).*""")
_SHELL = frozenset({".sh", ".bash", ".zsh", ".env"})
_SCRIPT = frozenset({".py", ".js", ".mjs", ".cjs", ".ts"})
_MARKUP = frozenset({".xml", ".html", ".htm", ".svg", ".plist"})
CODE_SUFFIXES = _SHELL | _SCRIPT | _MARKUP | {".csv"}


def in_double_quotes(text: str) -> str:
    """The escapes that JSON, YAML and TOML have in common."""
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False)[1:-1])


def _line_before(text: str, mark: Placeholder) -> str:
    start = max(mark.start - 4000, 0)  # keeps one very long line of placeholders linear
    return text[text.rfind("\n", start, mark.start) + 1 or start : mark.start]


def _open_quote(text: str, mark: Placeholder) -> str:
    return "".join(_CLOSED_STRING.findall(_line_before(text, mark)))


def spell_in_markdown(text: str, mark: Placeholder, value: str) -> str:
    """A model reads the raw text, so only what would break a table's row is escaped."""
    if ("|" in value or "\n" in value) and _line_before(text, mark).lstrip(" \t>").startswith("|"):
        return " ".join(value.replace("|", "\\|").splitlines())
    return value


def spell_in_code(text: str, mark: Placeholder, value: str, suffix: str) -> str:
    if suffix in _MARKUP:
        from html import escape

        return escape(value)
    quote = _open_quote(text, mark)
    if suffix == ".csv":
        doubled = value.replace('"', '""')
        inside = _line_before(text, mark).count('"') % 2
        return doubled if inside or not re.search('[",;\r\n]', value) else f'"{doubled}"'
    if suffix in _SHELL:
        from shlex import quote as shell_word

        if quote == "'":
            return value.replace("'", "'\\''")
        return re.sub(r'[\\"$`]', r"\\\g<0>", value) if quote else shell_word(value)
    if suffix in _SCRIPT and quote:
        return in_double_quotes(value).replace("'", "\\'") if quote == "'" else in_double_quotes(value)
    return value


def spell_in_data(text: str, marks: Sequence[Placeholder], values: Values, syntax: str) -> tuple[str, list[str]]:
    """The text, with other quotes around any string whose own could not hold its values, and each value's spelling."""
    if syntax == "yaml" and all(
        value and _is_harmless(value.text) and isinstance(value.value, str) for value in values
    ):
        return text, [value.text for value in values if value]
    # Digits are a valid scalar in every format, and keep every offset.
    parts: list[str] = []
    position = 0
    for mark in marks:
        parts += text[position : mark.start], "1" * (mark.end - mark.start)
        position = mark.end
    scalars = outline_of("".join(parts) + text[position:], syntax).scalars
    spellings = [""] * len(marks)
    groups: dict[Scalar, list[int]] = {}
    for index, (mark, value) in enumerate(zip(marks, values, strict=True)):
        at = bisect_right(scalars, mark.start, key=lambda scalar: scalar.start) - 1
        if at >= 0 and mark.end <= scalars[at].end:
            groups.setdefault(scalars[at], []).append(index)
        elif value:
            spellings[index] = _in_key_or_comment(text, mark, value.text, syntax)

    parts, position = [], 0
    for scalar, indexes in groups.items():
        inside, filled = [marks[index] for index in indexes], [values[index] for index in indexes]
        if not scalar.quote and filled[0] and (inside[0].start, inside[0].end) == (scalar.start, scalar.end):
            spellings[indexes[0]] = _whole(filled[0], syntax)
            continue
        quote = _quote_for(text, scalar, inside, filled, syntax)
        if quote != scalar.quote:
            opening = text.rindex(scalar.quote, 0, scalar.start)
            parts += text[position:opening], quote, text[opening + len(scalar.quote) : scalar.start]
            parts += _requoted(text, scalar, inside, quote, syntax), quote
            position = scalar.end + len(scalar.quote)
        for index, mark, value in zip(indexes, inside, filled, strict=True):
            spellings[index] = _in_quotes(text, mark, value.text, quote, syntax) if value else ""
    return "".join(parts) + text[position:], spellings


def _is_harmless(text: str) -> bool:
    """Words that mean the same anywhere in YAML, which spares most files the parser."""
    return _WORDS.fullmatch(text) is not None and text.lower() not in _YAML_WORDS


def _is_plain(text: str) -> bool:
    unsafe = _UNSAFE_IN_PLAIN_YAML.search(text) or _UNPRINTABLE.search(text) or text.lower() in _YAML_WORDS
    return text[:1].isalpha() and not unsafe


def _whole(value: ProfileValue, syntax: str) -> str:
    """A placeholder that stands alone, without quotes, takes the value's own type."""
    if value.numeric or (syntax == "yaml" and isinstance(value.value, str) and _is_plain(value.text)):
        return value.text
    return _literal(value.text if isinstance(value.value, str) else value.value, syntax)


def _literal(value: Any, syntax: str) -> str:
    if isinstance(value, dict):
        sign = " =" if syntax == "toml" else ":"
        members = (f"{_literal(key, syntax)}{sign} {_literal(item, syntax)}" for key, item in value.items())
        return "{" + ", ".join(members) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(_literal(item, syntax) for item in value) + "]"
    return json.dumps(value) if isinstance(value, int | float | None) else f'"{in_double_quotes(str(value))}"'


def _quote_for(text: str, scalar: Scalar, marks: Sequence[Placeholder], values: Values, syntax: str) -> str:
    texts = [value.text for value in values if value]
    unprintable = any(_UNPRINTABLE.search(each) for each in texts)
    if syntax == "toml" and (unprintable or any("'" in each for each in texts)):
        return scalar.quote.replace("'", '"')
    if syntax != "yaml" or scalar.quote not in ("", "'") or not texts:
        return scalar.quote
    if unprintable:
        return '"'
    filled, position = "", scalar.start
    for mark, value in zip(marks, values, strict=True):
        filled += text[position : mark.start] + (value.text if value else "x")
        position = mark.end
    filled += text[position : scalar.end]
    # Commas and brackets are safe outside a [list] or {table}, as the author's own show themselves to be.
    if not any(map(_FLOW_SIGN.search, texts)):
        filled = _FLOW_SIGN.sub("-", filled)
    return scalar.quote or ("" if _is_plain(re.sub(r"\r?\n", " ", filled)) else "'")


def _requoted(text: str, scalar: Scalar, marks: Sequence[Placeholder], quote: str, syntax: str) -> str:
    def own(words: str) -> str:
        words = words.replace("''", "'") if scalar.quote and syntax == "yaml" else words
        return words.replace("'", "''") if quote == "'" else words.replace("\\", "\\\\").replace('"', '\\"')

    parts: list[str] = []
    position = scalar.start
    for mark in marks:
        parts += own(text[position : mark.start]), text[mark.start : mark.end]
        position = mark.end
    return "".join([*parts, own(text[position : scalar.end])])


def _in_quotes(text: str, mark: Placeholder, value: str, quote: str, syntax: str) -> str:
    if quote.startswith('"'):
        return in_double_quotes(value)
    if quote == "'" and syntax != "toml":
        return value.replace("'", "''") if syntax == "yaml" else in_double_quotes(value).replace("'", "\\'")
    if quote in ("|", ">"):
        line = _line_before(text, mark)
        return value.replace("\n", "\n" + line[: len(line) - len(line.lstrip(" "))])
    return value


def _in_key_or_comment(text: str, mark: Placeholder, value: str, syntax: str) -> str:
    value = " ".join(value.splitlines())
    if re.search(r"(^|\s)(#|//|/\*)", _CLOSED_STRING.sub("", _line_before(text, mark))):
        return value
    if quote := _open_quote(text, mark):
        return _in_quotes(text, mark, value, quote, syntax)
    return value if re.fullmatch(r"[\w-]+", value, re.ASCII) and syntax != "json" else _literal(value, syntax)
