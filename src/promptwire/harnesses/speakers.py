"""Tells main, sub-agent and side calls apart in a program that no harness describes.

Calling a main request something else hides it from `why` and `coverage`, so each other kind needs evidence.
"""

import re
from collections.abc import Iterable
from itertools import takewhile
from zlib import crc32

from msgspec import Struct

from promptwire.model.request import Request, ToolCall

_SAMPLED_LINES = 48
_SHORT_PROMPT = 4_000  # compared by sentence, since it may be one line
_QUOTE = 48
_CHORE = (
    r"\b(?:title|summar(?:y|i[sz]e|i[sz]ation|i[sz]er)|classif(?:y|ier|ication)|extract|moderat(?:e|ion)|follow-up)"
)
_ANY_CHORE = re.compile(_CHORE, re.IGNORECASE)
_CHORE_ON_A_CHAT = re.compile(
    rf"{_CHORE}[^.\n]{{0,60}}\b(?:conversation|chat|session|thread)|\b(?:conversation|chat|session|thread) title",
    re.IGNORECASE,
)
_HAND_OFF = re.compile(r"(?:transfer|hand_?off|hand_?over)(?:_back)?_to_(\w+)", re.IGNORECASE)

_WORD = re.compile(r"\w+")
_ESCAPE = re.compile(r"\\+[nrt]")


class Voice(Struct, frozen=True):
    """Enough of an agent's instructions and tools to know it again, though a clock or a name in them has changed."""

    lines: frozenset[int]
    tools: frozenset[str]

    def reads_like(self, other: "Voice") -> bool:
        shared = len(self.lines & other.lines)
        return self.lines == other.lines or shared * 2 > max(len(self.lines), len(other.lines))

    def is_like(self, other: "Voice") -> bool:
        return self.reads_like(other) and bool(self.tools) == bool(other.tools)


def voice_of(instructions: str, tools: Iterable[str]) -> Voice:
    text = instructions[:100_000].encode("utf-8", "replace")
    lines = set(map(crc32, (text if len(text) > _SHORT_PROMPT else text.replace(b". ", b"\n")).splitlines())) - {0}
    return Voice(frozenset(sorted(lines)[:_SAMPLED_LINES]), frozenset(tools))


def _bare(text: str) -> str:
    return " ".join(_WORD.findall(_ESCAPE.sub(" ", text) if "\\" in text else text))


def quotation(text: str, shortest: int = 12) -> str:
    """A piece from the middle of a text, by which to know it inside another. Empty if it would match by chance."""
    bare = _bare(text[:2000])
    middle = max((len(bare) - _QUOTE) // 2, 0)
    return bare[middle : middle + _QUOTE] if len(bare) >= shortest else ""


def argument_quotations(calls: Iterable[ToolCall]) -> list[str]:
    given = (call.arguments.values() if isinstance(call.arguments, dict) else [call.arguments] for call in calls)
    return [quoted for values in given for value in values if isinstance(value, str) and (quoted := quotation(value))]


def searchable(texts: Iterable[str]) -> str:
    """The form in which a `quotation` is found."""
    return _bare(" ".join(text if len(text) < 40_000 else text[:20_000] + text[-20_000:] for text in texts))


def _task(request: Request) -> str:
    """Where a request says what it wants: the start of its instructions, and both ends of its last message."""
    first = next((block.text for block in request.blocks[:4] if block.instructs), "")
    last = next((block.text for block in reversed(request.blocks) if block.role == "user"), "")
    return "\n".join([first[:300], last[:200], last[-200:]])


def handed_to(request: Request) -> str | None:
    """The agent that the latest tool calls pass the conversation to."""
    latest = takewhile(lambda block: block.role != "user", reversed(request.blocks[-16:]))
    return next((found[1] for block in latest if block.call_id and (found := _HAND_OFF.fullmatch(block.name))), None)


def mentions_summary(request: Request) -> bool:
    return any("summar" in block.text.lower() for block in request.blocks if block.role != "tools")


def ends_with_chore_on_a_chat(request: Request) -> bool:
    """Some frameworks put a side call's instructions after the system prompt that came with the history."""
    return bool(_CHORE_ON_A_CHAT.search(request.instructions[-200:]))


def is_chore(request: Request) -> bool:
    """Whether it reads like housekeeping: a title, a summary, a label."""
    return bool(_ANY_CHORE.search(_task(request)))


def is_chore_on_a_chat(request: Request) -> bool:
    return bool(_CHORE_ON_A_CHAT.search(_task(request)))
