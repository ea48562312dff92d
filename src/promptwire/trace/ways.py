"""Whether text in a block has arrived at all, and in what way. An echo is no arrival."""

import os
from collections.abc import Sequence
from typing import Literal

from promptwire.harnesses.base import Entry, Harness
from promptwire.model.request import Block
from promptwire.text.fold import Folded, fold
from promptwire.trace.catalog import ALWAYS, DEPLOYED, ON_TRIGGER, OVERLOOKED
from promptwire.trace.matching.attribution import NAMING_REACH
from promptwire.trace.matching.runs import Run
from promptwire.trace.matching.source import Source

# On every turn; or because a skill or rule fired; or only because a file was read.
Way = Literal["standing", "conditional", "incidental"]
WAYS: tuple[Way, ...] = ("standing", "conditional", "incidental")
# Who wrote a block. A `person` types to a known harness; of any other program, a user block may be its own prompt.
Voice = Literal["program", "person", "model", "tool"]

# A literal that makes up this share of a message is the message, and is not just quoted in it.
SCRIPTED_SHARE = 0.9


def voice_of(block: Block, harness: Harness | None) -> Voice:
    if block.role in ("assistant", "tool"):
        return "model" if block.role == "assistant" else "tool"
    return "person" if block.role == "user" and harness and not harness.is_own_text(block.text) else "program"


def fills_message(run: Run, wire: Folded) -> bool:
    return run.source.kind in ("literal", "value") and run.until - run.at >= SCRIPTED_SHARE * len(wire.text)


def _is_brought(run: Run, wire: Folded) -> bool:
    """Whether the harness put this file into the person's message, as for a slash command or an @mention."""
    source, start = run.source, wire.start(run.at)
    if source.kind == "receipt":
        return True
    if run.units.start > 0 or not (wire.breaks_at(run.at) or wire.text[run.at - 1] == ">"):
        return False
    standing = source.standing - DEPLOYED * (source.kind == "deployed")
    if standing == ON_TRIGGER or (standing == ALWAYS and len(run.units) == len(source.units) > 1):
        return True
    heading = wire.original[max(start - NAMING_REACH, 0) : start]
    return os.path.basename(source.path) in heading and len(run.units) == len(source.units)


def not_typed(runs: list[Run], wire: Folded, command: Sequence[str]) -> list[Run]:
    """Of the runs in a person's message, those that the person did not type or paste."""
    brought = {run.source.path for run in runs if _is_brought(run, wire)}
    if brought and wire.text.strip() in map(fold, command):
        return []
    return [run for run in runs if run.source.path in brought]


def way_of(block: Block, source: Source, start: int, entry: Entry | None, is_harness: bool) -> Way:
    """`start` is where the text stands in the source, folded."""
    is_prompt = block.instructs or block.role == "tools"
    if block.deferred:
        return "conditional"
    if not is_harness or source.kind == "receipt":
        if block.role != "tool":
            return "standing"
        return "conditional" if source.kind == "literal" or source.path.endswith("SKILL.md") else "incidental"
    if entry is None or source.standing == OVERLOOKED:
        return "standing" if is_prompt else "incidental"
    if entry.loads == "always":
        return "incidental" if block.role == "tool" else "standing"
    if entry.kind in ("agent", "supplier") and is_prompt:
        return "standing"
    offset = source.base + source.folded.start(start)
    is_listed = source.is_header or (entry.description is not None and offset < entry.description[1])
    return "standing" if is_listed and block.role != "tool" else "conditional"
