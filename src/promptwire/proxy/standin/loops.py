"""Notices an agent that will not take the stand-in's sentence for an answer, and finds the tool that ends its task."""

import re
from collections.abc import Iterator

from msgspec import Struct

from promptwire.model.request import Request, ToolCall
from promptwire.proxy.standin.schema import example
from promptwire.wire.tool_schemas import schemas
from promptwire.wire.values import mapping

# A test may well send one message a dozen times over. Past this many, it is a program that will not stop.
MAX_REPEATS = 20
# For an agent with tools whose reminder differs each time. No person needs this many answers that say nothing.
MAX_AGENT_TURNS = 250
# Anything else, such as one request sent again and again, may be a batch or a load test.
MAX_REQUESTS = 2500
_OPENING = 40  # characters by which a reminder is known, since a clock or a step count may follow
_MAX_CONVERSATIONS = 10_000
_HELD = 0

_FINISHING = re.compile(
    r"(?i)(?:attempt|mark|signal)?_?(?:task_?)?(?:completion|completed?|finish(?:ed)?|done|submit|exit|terminate|final)"
    r"(?:_?(?:and_exit|answer|result|response|output|task|turn|run))?"
)


class Looping(Exception):
    """The stand-in will answer this conversation no further."""


class Progress(Struct):
    """Of one conversation. It is counted here, since a looping agent drops old turns as its context fills."""

    requests: int = 0
    turns: int = 0  # requests that offered tools and followed an answer of ours
    repeats: int = 0  # how many of the last ones met that answer with the same words
    opening: int = 0  # a hash of its first request

    @property
    def excess(self) -> int:
        """Above 0 in a loop."""
        return max(self.repeats - MAX_REPEATS, self.turns - MAX_AGENT_TURNS, self.requests - MAX_REQUESTS)


class Loops:
    def __init__(self, sentence: str, one_program: bool) -> None:
        """Unless the requests are from `one_program`, the same opening again is another caller's."""
        self._mark = sentence[-20:]  # its end has nothing that a carrier would escape
        self._one_program = one_program
        self._conversations: dict[int, Progress] = {}

    def count(self, request: Request) -> Progress:
        if len(self._conversations) > _MAX_CONVERSATIONS:
            self._conversations.clear()
        reminders = list(self._reminders(request))
        first = next((block.text for block in request.blocks if block.role == "user"), "")
        # Where the server holds the history, neither the opening nor our answers can be seen.
        held = bool(request.continues) and not reminders
        key = _HELD if held else hash(first.partition(self._mark)[0])
        progress = self._conversations.setdefault(key, Progress())
        if not (reminders or held or any(block.role == "assistant" for block in request.blocks)):
            opening = hash(tuple(block.text for block in request.blocks))
            again = self._one_program and opening == progress.opening
            progress = self._conversations[key] = Progress(progress.requests if again else 0, opening=opening)
            self._conversations.pop(_HELD, None)
        progress.requests += 1
        progress.turns += bool((reminders or held) and request.tool_names)
        same = len(reminders) > 1 and reminders[-1] == reminders[-2]
        progress.repeats = progress.repeats + 1 if same else len(reminders[-1:])
        return progress

    def _reminders(self, request: Request) -> Iterator[str]:
        """The opening of what followed each of our answers: the next message, or the rest of a scratchpad."""
        answered = False
        for block in (each for each in request.blocks if each.role != "tools"):
            if block.role == "assistant":
                answered = answered or self._mark in block.text
            elif answered:
                answered = False
                yield block.text[:_OPENING]
            else:
                yield from (rest.strip().partition("\n")[0][:_OPENING] for rest in block.text.split(self._mark)[1:])


def finishing_call(request: Request, sentence: str, only_if_named: bool) -> ToolCall | None:
    """A call of the offered tool whose name says that it ends the task. No other is called, since it would run."""
    latest = next((block.text for block in reversed(request.blocks) if block.role != "tools"), "")
    for name, schema in schemas(request).items():
        if _FINISHING.fullmatch(name) and (not only_if_named or _is_named(name, latest)):
            return ToolCall(name, mapping(example(schema, sentence)))
    return None


def _is_named(name: str, text: str) -> bool:
    """A name that is a plain word, such as `done`, counts only in quotes or before "tool"."""
    return name in text if "_" in name else bool(re.search(rf"[`'\"]{name}[`'\"]|\b{name} tool", text))
