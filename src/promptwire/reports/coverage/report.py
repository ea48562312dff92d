"""What `coverage` answers. Field names are the JSON keys."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from promptwire.model.causes import Cause

Grouping = Literal["conversation", "agent", "model", "user"]
State = Literal["always", "sometimes", "never", "new"]


class LineCoverage(Struct, frozen=True, gc=False):
    line: int
    sent: int
    of: int  # the requests made while the line was in its file; 0 for a `new` one
    state: State
    cause: Cause | None = None  # the leading one, where it was not sent
    cut: int = 0  # requests whose receipt says that a budget cut it
    text: str = ""
    standing: bool = False  # it should arrive on every turn

    @property
    def is_lost(self) -> bool:
        """A standing line that some request lacked, other than by design."""
        return self.standing and self.sent < self.of and self.cause not in ("not-triggered", "other-agent")


class FileCoverage(Struct, frozen=True):
    path: str
    lines: list[LineCoverage]
    cause: Cause | None = None  # the leading one among its lines


class Loss(Struct, frozen=True):
    """Text that the library's receipts say was cut."""

    text: str
    cause: Cause
    reason: str
    path: str
    line: int
    requests: int


class Group(Struct, frozen=True):
    name: str
    requests: int
    files: list[FileCoverage]  # only lines that were cut, or that some requests held and others did not
    requests_with_losses: int
    losses: list[Loss]


class Skill(Struct, frozen=True):
    name: str
    path: str


class Coverage(Struct, frozen=True):
    requests: int
    percent: float | None  # of the lines that any request could have held, those that one did
    files: list[FileCoverage]
    by: Grouping | None
    groups: list[Group]
    requests_with_losses: int
    losses: list[Loss]
    skills_never_fired: list[Skill]
    tools_never_called: list[str]
    notes: list[str]  # what was left out, and what there is too little data for


def state_of(sent: int, of: int) -> State:
    return "new" if not of else "always" if sent == of else "sometimes" if sent else "never"


def cause_of(lines: Sequence[LineCoverage]) -> Cause | None:
    """One line lost to a fault matters more than many that wait for a trigger."""
    counts = Counter(line.cause for line in lines if line.cause)
    return max(counts, key=lambda cause: (cause != "unknown", cause != "not-triggered", counts[cause]), default=None)


def lcov(coverage: Coverage) -> Iterator[str]:
    """The lines of an LCOV tracefile, in which a line's hits are the requests that held it."""
    for file in coverage.files:
        if "\n" not in file.path and (lines := [line for line in file.lines if line.of]):
            yield from ("TN:", f"SF:{file.path}")
            yield from (f"DA:{line.line},{line.sent}" for line in lines)
            yield from (f"LF:{len(lines)}", f"LH:{sum(line.sent > 0 for line in lines)}", "end_of_record")
