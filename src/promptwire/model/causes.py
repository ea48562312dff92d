"""The stages that an instruction passes through, and the ways in which it is lost."""

from typing import Literal

from msgspec import Struct

from promptwire.model.passage import Place

Stage = Literal["source", "deploy", "load", "assemble", "route"]
Basis = Literal["proven", "observed", "inferred"]
Cause = Literal[
    "not-written",
    "not-deployed",
    "not-discovered",
    "shadowed",
    "malformed",
    "blocked",
    "disabled",
    "not-ready",
    "discarded",
    "not-triggered",
    "stale",
    "unrendered",
    "altered",
    "truncated",
    "starved",
    "stripped",
    "overwritten",
    "compacted",
    "dropped",
    "other-agent",
    "unknown",
]

# In order: when several causes apply, the first is the answer.
STAGE_OF: dict[Cause, Stage | None] = {
    "not-written": "source",
    "not-deployed": "deploy",
    "not-discovered": "load",
    "shadowed": "load",
    "malformed": "load",
    "blocked": "load",
    "disabled": "load",
    "not-ready": "load",
    "discarded": "load",
    "not-triggered": "load",
    "stale": "load",
    "unrendered": "assemble",
    "altered": "assemble",
    "truncated": "assemble",
    "starved": "assemble",
    "stripped": "assemble",
    "overwritten": "assemble",
    "compacted": "assemble",
    "dropped": "assemble",
    "other-agent": "route",
    "unknown": None,
}


class Loss(Struct, frozen=True):
    """Part of a file that a harness leaves out: predicted from its rules, or read off a marker in a request."""

    cause: Cause
    reason: str  # one sentence, for people
    fix: str  # names the file to change
    start: int = 0  # code points in the file's text
    end: int | None = None  # None: to the end of the file
    at: Place | None = None  # where to point: the cut, the offending word, the broken header line
    observed: bool = False
    checkpoint: str | None = None  # the named step that lost it, such as a gateway

    @property
    def whole(self) -> bool:
        return self.start == 0 and self.end is None

    def touches(self, start: int, end: int) -> bool:
        return self.start < end and (self.end is None or start < self.end)
