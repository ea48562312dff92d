"""What a rule's check yields, and what the user is given."""

from typing import Literal

from msgspec import Struct

from promptwire.model.passage import Place

Severity = Literal["error", "warning"]


class Hit(Struct, frozen=True):
    place: Place  # where to edit
    message: str
    fix: str
    quote: str = ""  # the words to underline
    end_line: int = 0
    related: tuple[Place, ...] = ()
    harnesses: tuple[str, ...] = ()
    via: str | None = None  # the deployed copy that the harness reads
    lost: tuple[tuple[int, int], ...] = ()  # the first and last line of each stretch that does not arrive
    severity: Severity | None = None  # if not the rule's own


class Finding(Struct, frozen=True):
    """Field names are the JSON keys."""

    rule: str
    severity: Severity
    path: str
    line: int
    message: str
    fix: str
    end_line: int
    column: int  # from 1, in code points
    excerpt: str  # the line, or the part of it around the fault
    underline: tuple[int, int]  # a start and an end in `excerpt`; equal when the fault is not in particular words
    related: tuple[Place, ...] = ()
    harnesses: tuple[str, ...] = ()
    via: str | None = None
    lost: tuple[tuple[int, int], ...] = ()


class Report(Struct, frozen=True):
    findings: list[Finding]
    files: int
    harnesses: list[str]
    requests: int = 0  # recorded requests that were consulted
    ignored: int = 0  # findings that the config switches off
    notes: list[str] = []  # what was not checked, and files that are switched off on purpose
