"""The fields of a literal that is filled in later: `{name}`, `%s`, `$name`, `{{ name }}` and their like."""

import re

from promptwire.sources.literals.segments import Literal, edited, text_of

_NAME = r"[^\W\d]\w*+(?:\.\w++|\[\w++\])*+"
_CONVERSION = r"[-+#0]*+\d*+(?:\.\d++)?[sdrifgex]"

# A pattern whose group `name` is a field. Any other match is a doubled mark, which stands for itself.
Fields = re.Pattern[str]

BRACES = re.compile(r"\{\{|\}\}|\{(?P<name>[\w.\[\]]*+)(?:![rsa])?(?::(?:[^{}\n]|\{\w*+\})*+)?\}")
PERCENT = re.compile(rf"%%|%(?P<name>\([^()\n]{{1,80}}\)|){_CONVERSION}")
PRINTF = re.compile(r"%%|%(?P<name>\{\w++\}|<\w++>|)(?:(?<=\})|(?:\[\d+\]|\d+\$)?[-+#0,]*+\d*+(?:\.\d++)?[a-zA-Z])")
DOLLAR = re.compile(r"\$\$|\$(?P<name>\{\w++\}|[^\W\d]\w*+)")

_NAMED_FIELD = rf"\{{(?:{_NAME}|\d?)(?:![rsa])?(?::[^{{}}\s\"']*+)?\}}"
_FORMAT_STRING = re.compile(rf"(?:[^{{}}]++|\{{\{{|\}}\}}|{_NAMED_FIELD})*+")
_LIKELY_FIELD = re.compile(
    rf"(?<!\$)\{{\{{\s*+\.?(?P<double>{_NAME})\s*+\}}\}}|(?<!\{{)\$?\{{(?P<single>{_NAME})\}}"
    rf"|%\((?P<percent>\w++)\){_CONVERSION}|(?<![\d%])%[sdv]\b|\b__(?P<marked>[A-Z][A-Z_]*)__\b|<<(?P<angled>\w++)>>"
)


def with_fields(literal: Literal, syntax: Fields) -> Literal:
    """For a literal that the code is seen to fill in."""
    edits = [
        (found.start(), found.start() + 1, "")
        if found["name"] is None
        else (*found.span(), found["name"].strip("(){}<>") or "value")
        for found in syntax.finditer(text_of(literal))
    ]
    return edited(literal, edits)


def with_likely_fields(literal: Literal) -> Literal:
    """For any other literal: it may be filled in by another file, or by a framework."""
    text = text_of(literal)
    if not any(sign in text for sign in ("{", "%", "__", "<<")):
        return literal
    fields = list(_LIKELY_FIELD.finditer(text))
    unfilled = not any(segment.hole for segment in literal) and "${" not in text
    if unfilled and _FORMAT_STRING.fullmatch(text) and any(field["name"] for field in BRACES.finditer(text)):
        return with_fields(literal, BRACES)
    return edited(
        literal, [(*field.span(), field[field.lastgroup] if field.lastgroup else "value") for field in fields]
    )
