"""What the library tells the recorder about a prompt that it assembled."""

from msgspec import Struct

from promptwire.model.causes import Cause
from promptwire.model.passage import Piece, Place

# `run` names a folder here. Each process appends its notes, as JSON Lines, to a `*.jsonl` file of its own in it.
SPOOL_VARIABLE = "PROMPTWIRE_SPOOL"


class Cut(Struct, frozen=True):
    """Text that was left out, and why. It began at `line` of `path`."""

    cause: Cause
    text: str
    reason: str
    path: str = ""
    line: int = 0
    owner: str = ""
    fix: str = ""


class Receipt(Struct, frozen=True, tag="receipt"):
    """An assembled text, the source of each part of it, and all that was cut.

    The body of a listed skill is a loss too, as `not-triggered`, though a tool's result may hold it.
    """

    text: str
    spans: tuple[Piece, ...]
    losses: tuple[Cut, ...] = ()
    owner: str = ""
    described_tools: tuple[str, ...] = ()
    once: str = ""  # the one-turn text, which travels in a message of its own
    once_spans: tuple[Piece, ...] = ()
    time: float = 0.0


class Checkpoint(Struct, frozen=True, tag="checkpoint"):
    """What a stage of the user's own pipeline held."""

    name: str
    text: str
    agent: str = ""
    place: Place | None = None
    time: float = 0.0
    tools: tuple[str, ...] = ()  # the tools that this stage means the agent to have
    partial: bool = False  # a limit cut the walk through an object short, so an absence proves nothing


Note = Receipt | Checkpoint
