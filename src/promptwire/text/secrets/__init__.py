"""Finds secrets in text, and hides them without moving any offset or line.

`escapes` undoes what carriers did to the text. What is left is searched by shape (`shapes`), by name (`names`) and
for values that the caller knows (`known`). A secret's characters become `x`, so JSON, YAML and code parse as before.
Every pattern is bounded or reads each character once, so time is linear in the text.
"""

import re
from collections.abc import Iterable
from itertools import islice

from promptwire.text.secrets import escapes, names, shapes
from promptwire.text.secrets.escapes import Stretch
from promptwire.text.secrets.key_files import is_key_file, key_file_values, variable_values
from promptwire.text.secrets.known import Known
from promptwire.text.secrets.values import SHORTEST_DISTINCTIVE, is_distinctive

__all__ = [
    "Known",
    "hidden_values",
    "is_key_file",
    "key_file_values",
    "mask",
    "mask_bytes",
    "mask_command",
    "mask_like",
    "secret_lines",
    "variable_values",
]

_MOST_HIDDEN = 100  # masked values of one file that are looked up in its text of today
_HIDDEN = rf"""x(?:[&<>"'\\]?x){{{SHORTEST_DISTINCTIVE - 2},}}"""
_CONTEXT = 24  # characters on each side by which such a value is found


def _find(text: str, known: Known) -> list[Stretch]:
    """Where the secrets are, in order. `known` learns those that a name or a header shows, to find their repeats."""
    plain = escapes.Unescaped(text)
    named = [*names.find(plain.text), *shapes.private_keys(plain.text)]
    known.learn(plain.text[start:end] for start, end in named)
    # A key keeps its prefix whichever way it is found, so that a file and a request agree.
    found = [(shapes.after_prefix(plain.text, start, end), end) for start, end in [*named, *known.find(plain.text)]]
    return plain.in_original(sorted({*found, *shapes.find(plain.text)}))


def mask(text: str, known: Known | Iterable[str] = ()) -> str:
    """The text, of the same length, with its secrets hidden. A `Known` also learns from the text."""
    return escapes.hide(text, _find(text, known if isinstance(known, Known) else Known(known)))


def mask_bytes(data: bytes, known: Known | Iterable[str] = ()) -> bytes:
    """As `mask`, for any encoding that extends ASCII. The same object comes back if it holds no secret."""
    text = data.decode("utf-8", "surrogateescape")
    return data if (masked := mask(text, known)) == text else masked.encode("utf-8", "surrogateescape")


def mask_command(words: Iterable[str], known: Known | Iterable[str] = ()) -> tuple[str, ...]:
    """A command line, in which one word may name the next as a secret."""
    words = list(words)
    masked = iter(mask(" ".join(words), known) + " ")
    return tuple("".join(islice(masked, len(word) + 1))[:-1] for word in words)


def secret_lines(text: str) -> list[int]:
    """The numbers of the lines that hold a secret."""
    pairs = zip(text.split("\n"), mask(text).split("\n"), strict=True)
    return [number for number, (line, masked) in enumerate(pairs, 1) if line != masked]


def hidden_values(stored: str, text: str) -> set[str]:
    """The values of a text that stand masked in its stored copy, though nothing in it shows them to be secret."""
    values: set[str] = set()
    for run in islice(re.finditer(_HIDDEN, stored), _MOST_HIDDEN):
        before = stored[max(run.start() - _CONTEXT, 0) : run.start()].rpartition("\n")[2].rpartition("xx")[2]
        after = stored[run.end() : run.end() + _CONTEXT].partition("\n")[0].partition("xx")[0]
        pattern = rf"(?m){re.escape(before) or '^'}(\S{{{len(run[0])}}}){re.escape(after) or '$'}"
        values.update(filter(is_distinctive, re.findall(pattern, text)))
    return values


def mask_like(stored: str, text: str) -> str:
    """A file's text of today, masked so that it can be compared with its stored copy."""
    return mask(text, hidden_values(stored, text))
