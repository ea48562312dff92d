"""A rule of this harness passes over that name or place."""

from promptwire.why.missing_text import Finding, MissingText


def examine(missing: MissingText) -> Finding | None:
    return missing.told("not-discovered")
