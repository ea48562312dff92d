"""One thing that `lint` looks for."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from promptwire.lint.finding import Hit, Severity
from promptwire.lint.project import Project


class Rule(Struct, frozen=True):
    name: str
    severity: Severity
    summary: str
    explanation: str  # Markdown: `--explain` prints it, and docs/lint.md holds it
    check: Callable[[Project], Iterable[Hit]]

    def page(self) -> str:
        return f"### {self.name}\n\n{self.severity.capitalize()}. {self.summary}\n\n{self.explanation}"
