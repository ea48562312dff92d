"""What `blame` and `why` answer. Field names are the JSON keys."""

from typing import Literal

from msgspec import Struct

from promptwire.model.causes import Basis, Cause, Stage
from promptwire.model.files import Channel
from promptwire.model.passage import Place
from promptwire.model.request import Role

Origin = Literal["file", "harness", "conversation", "unknown"]
Outcome = Literal["sent", "partial", "lost", "unknown"]


class Span(Struct, frozen=True):
    """Code points `start` to `end` of one block, and where they came from. A block's spans tile its text."""

    block: int
    role: Role
    start: int
    end: int
    tokens: int
    origin: Origin
    path: str | None = None
    line: int | None = None
    end_line: int | None = None
    via: Place | None = None  # the deployed copy that the harness read
    also: tuple[Place, ...] = ()  # other sources that hold the same text
    conditional: bool = False  # here only because a skill or rule fired, or a file was read
    channel: Channel | None = None
    supplier: str = ""  # the server, plugin or hook that gave it, where that is known


class Caveat(Struct, frozen=True):
    """A warning on a verdict."""

    code: str
    message: str


class Step(Struct, frozen=True):
    """One stage on the text's way to the model."""

    stage: Stage | Literal["sent"]
    detail: str
    state: Literal["ok", "lost", "unknown"]
    place: Place | None = None


class Tried(Struct, frozen=True):
    change: str
    arrived: bool


class Proof(Struct, frozen=True):
    reproduced: bool
    tried: tuple[Tried, ...] = ()
    patch: str | None = None  # brings the text, and loses no line that arrived before


class Verdict(Struct, frozen=True):
    request: int | None
    verdict: Outcome
    source: Place | None = None
    stage: Stage | None = None
    cause: Cause | None = None
    basis: Basis | None = None
    checkpoint: str | None = None
    evidence: tuple[str, ...] = ()
    fix: str | None = None
    warnings: tuple[Caveat, ...] = ()
    steps: tuple[Step, ...] = ()
    lines: tuple["Lines", ...] = ()  # for a whole file: each stretch of lines with one fate
    channel: Channel | None = None
    proof: Proof | None = None


class Lines(Struct, frozen=True):
    line: int
    end_line: int
    verdict: Outcome
    cause: Cause | None = None
    reason: str = ""
    fix: str | None = None
