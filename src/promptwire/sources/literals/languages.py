"""What differs between languages: how a string is quoted, and which calls change one."""

import re
from collections.abc import Callable
from functools import partial

from msgspec import Struct

from promptwire.sources.escapes import unescape
from promptwire.sources.literals.fields import BRACES, DOLLAR, PERCENT, PRINTF, Fields
from promptwire.sources.literals.segments import Literal, decoded, dedented, docstring, stripped


class Quote(Struct, frozen=True):
    """One way to write a string. Group 1 of `opener` is as long as the closing mark."""

    opener: bytes
    escapes: Callable[[str], str] = str
    drops: str = ""  # a pattern for layout that is no part of the value
    dedents: bool = False
    doubles_braces: bool = False


class Call(Struct, frozen=True):
    """A call that makes a string from the one at `position`: 0 is the receiver, and 1 the first argument."""

    position: int
    change: Callable[[Literal], Literal] = list
    fields: Fields | None = None  # the placeholders that it fills


class Language(Struct, frozen=True):
    grammar: str  # `module:function`
    strings: tuple[str, ...]  # node types
    quotes: tuple[Quote, ...]  # the first that matches counts; a string that matches none is not text
    calls: dict[str, Call]
    has_docstrings: bool = False


def _only(letters: str) -> Callable[[str], str]:
    """Undoes a backslash before one of these letters, and keeps any other."""
    return lambda raw: re.sub(rf"\\[{letters}]", lambda found: found[0][1].strip("\n"), raw)


def _each(names: str, call: Call) -> dict[str, Call]:
    return dict.fromkeys(names.split(), call)


_C = partial(unescape, like_c=True)
_PYTHON = partial(unescape, like_c=True, keep_unknown=True)
_PYTHON_QUOTE = rb"""("{3}|'{3}|"|')"""
_STRIP, _SAME = Call(0, stripped), Call(0)
_DEDENT = Call(1, dedented)


def _verbatim(raw: str) -> str:
    return raw.replace('""', '"')


def _script(grammar: str) -> Language:
    return Language(
        grammar,
        ("string", "template_string"),
        (Quote(rb"(?<=String\.raw)(`)"), Quote(rb"""(["'`])""", unescape)),
        {"trim": _STRIP, "raw": Call(1), **_each("dedent outdent stripIndent stripIndents", _DEDENT)},
    )


LANGUAGES = {
    "python": Language(
        "tree_sitter_python:language",
        ("string",),
        (
            Quote(rb"(?i:r[ft]|[ft]r)" + _PYTHON_QUOTE, doubles_braces=True),
            Quote(rb"(?i:[ft])" + _PYTHON_QUOTE, _PYTHON, doubles_braces=True),
            Quote(rb"(?i:r)" + _PYTHON_QUOTE),
            Quote(rb"(?i:u?)" + _PYTHON_QUOTE, _PYTHON),
        ),
        {
            "%": Call(0, fields=PERCENT),
            **_each("format format_map", Call(0, fields=BRACES)),
            **_each("substitute safe_substitute", Call(0, fields=DOLLAR)),
            "strip": _STRIP,
            "dedent": _DEDENT,
            "cleandoc": Call(1, docstring),
            "Template": Call(1),
        },
        has_docstrings=True,
    ),
    "javascript": _script("tree_sitter_javascript:language"),
    "typescript": _script("tree_sitter_typescript:language_typescript"),
    "tsx": _script("tree_sitter_typescript:language_tsx"),
    "go": Language(
        "tree_sitter_go:language",
        ("interpreted_string_literal", "raw_string_literal"),
        (Quote(rb"(`)"), Quote(rb'(")', _C)),
        {
            **_each("Sprintf Printf Errorf", Call(1, fields=PRINTF)),
            "Fprintf": Call(2, fields=PRINTF),
            "TrimSpace": Call(1, stripped),
            **_each("Dedent Doc", _DEDENT),
        },
    ),
    "rust": Language(
        "tree_sitter_rust:language",
        ("string_literal", "raw_string_literal"),
        (Quote(rb'r(#*")'), Quote(rb'(")', unescape, drops=r"(?<=(?<!\\)\\\n)\s+")),
        {
            **_each("format print println", Call(1, fields=BRACES)),
            **_each("write writeln", Call(2, fields=BRACES)),
            "indoc": _DEDENT,
            "formatdoc": Call(1, dedented, BRACES),
            "trim": _STRIP,
            "from": Call(1),
            **_each("to_string to_owned into", _SAME),
        },
    ),
    "java": Language(
        "tree_sitter_java:language",
        ("string_literal",),
        (Quote(rb'(""")', _C, drops=r"\A[ \t]*\n|(?<=\n)[ \t]+\Z", dedents=True), Quote(rb'(")', _C)),
        {
            "formatted": Call(0, fields=PRINTF),
            **_each("format printf", Call(1, fields=PRINTF)),
            **_each("strip trim", _STRIP),
            "stripIndent": Call(0, dedented),
        },
    ),
    "c_sharp": Language(
        "tree_sitter_c_sharp:language",
        ("string_literal", "verbatim_string_literal", "raw_string_literal", "interpolated_string_expression"),
        (
            Quote(rb'\$*("{3,})', drops=r"\A[ \t]*\n|\n[ \t]*\Z", dedents=True),
            Quote(rb'(?:\$@|@\$)(")', _verbatim, doubles_braces=True),
            Quote(rb'@(")', _verbatim),
            Quote(rb'\$(")', _C, doubles_braces=True),
            Quote(rb'(")', _C),
        ),
        {**_each("Format AppendFormat", Call(1, fields=BRACES)), "Trim": _STRIP},
    ),
    "ruby": Language(
        "tree_sitter_ruby:language",
        ("string", "heredoc_beginning"),
        (
            Quote(rb"<<~'()", drops=r"\A\n|(?<=\n)[ \t]+\Z", dedents=True),
            Quote(rb"<<~()", _C, drops=r"\A\n|(?<=\n)[ \t]+\Z", dedents=True),
            Quote(rb"<<-?'()", drops=r"\A\n|(?<=\n)[ \t]+\Z"),
            Quote(rb"<<()", _C, drops=r"\A\n|(?<=\n)[ \t]+\Z"),
            Quote(rb"(?:%q|(?='))(.)", _only(r"\\'")),
            Quote(rb"(?:%Q?)?(.)", _C),
        ),
        {
            "%": Call(0, fields=PRINTF),
            **_each("format sprintf", Call(1, fields=PRINTF)),
            "strip": _STRIP,
            **_each("freeze chomp squish", _SAME),
        },
    ),
    "bash": Language(
        "tree_sitter_bash:language",
        ("string", "raw_string", "ansi_c_string", "heredoc_start"),
        (
            Quote(rb"""<<-\s*['"\\]()""", drops=r"(?m)^\t+"),
            Quote(rb"<<-()", _only(r"\\$`\n"), drops=r"(?m)^\t+"),
            Quote(rb"""<<\s*['"\\]()"""),
            Quote(rb"<<()", _only(r"\\$`\n")),
            Quote(rb"\$(')", _PYTHON),
            Quote(rb"(')"),
            Quote(rb'(")', _only(r'\\$`"\n')),
        ),
        {"printf": Call(1, partial(decoded, escapes=_PYTHON), PRINTF)},
    ),
}
