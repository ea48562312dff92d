"""The conversations that are going on, and which of them a request's history continues."""

from array import array
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from promptwire.harnesses.speakers import Voice
from promptwire.model.history import Record
from promptwire.model.outline import CALLER, MODEL, speaker, text_key
from promptwire.model.request import Reply, Request

MAX_THREADS = 2_000
_TIPS = 8
_COMPARED = 24


def echo_of(reply: Reply | None) -> int | None:
    """A key for the part of a reply that the next turn sends back."""
    said = reply and (next((call.id for call in reply.tool_calls if call.id), "") or reply.text.strip())
    return text_key(said) if said else None


class Turns:
    """A request's history, without its instructions and tools."""

    def __init__(self, request: Request, outline: Sequence[int]) -> None:
        self.keys = turn_keys(outline)
        self.distinct = set(self.keys)
        latest = [block for block in request.blocks[-64:] if block.role == "assistant"][-_TIPS:]
        self.echoes = {text_key(block.call_id or block.text.strip()) for block in latest}

    @cached_property
    def answers(self) -> list[int]:
        return [key for key in self.keys if speaker(key) == MODEL]


def turn_keys(outline: Sequence[int]) -> list[int]:
    return [key for key in outline if key & CALLER]  # the model's keys have that bit too


class Thread:
    """One agent's conversation, as of its last request."""

    def __init__(self, last: Record, keys: Sequence[int], echo: int | None, session: str | None) -> None:
        self.last = last
        self.keys = array("q", keys)
        self.echo = echo
        self.session = session
        self.first_id = int(last.conversation[1:])
        self.voice: Voice | None = None  # not known of a conversation from an earlier run
        self.failed = last.status >= 400
        self.waiting: list[str] | None = None  # if its last reply called tools: quotations of their arguments
        self.task = ""  # quotations: of its first question, its last question and its last reply
        self.asked = ""
        self.said = ""
        self.summarises: str | None = None  # the conversation that this side call was given
        self.blind = False  # it asked for a summary, and the record does not have the answer

    @property
    def tips(self) -> set[int]:
        return {*self.keys[-_TIPS:], *([self.echo] if self.echo else [])}

    def fit(self, turns: Turns) -> tuple[int, ...] | None:
        """How well this history continues it, to compare with others. None if it does not."""
        keys = self.keys.tolist()
        if keys and turns.keys[: len(keys)] == keys and MODEL in map(speaker, turns.keys[len(keys) :]):
            return 1, int(self.echo in turns.echoes), 0, len(set(keys))  # the usual next turn
        if keys == turns.keys:
            # The same again is a retry, unless it is an opening that was answered: any two may begin alike.
            return (0, 0, 0, 0) if self.failed or self.last.id != self.first_id else None
        own = set(self.keys)
        answers = [key for key in self.keys if speaker(key) == MODEL]
        shared, answered = len(own & turns.distinct), self.echo in turns.echoes
        under_way = self.last.id != self.first_id
        # Examples and greetings are in every request of a program. Only a new answer shows that a turn has passed.
        if len(turns.answers) <= len(answers) and own.issuperset(turns.answers):
            if self.failed and len(turns.keys) > len(self.keys) and own <= turns.distinct:
                return 0, 0, 0, shared
            kept_answer = bool(turns.answers) and answers[-1] in turns.distinct
            return (0, 0, -len(own - turns.distinct), shared) if under_way and kept_answer and shared > 1 else None
        last_answer = max((at for at, key in enumerate(self.keys) if speaker(key) == MODEL), default=-1)
        asked = not turns.distinct.isdisjoint(self.keys[last_answer + 1 :])
        if asked or (answered and (shared or self.said)) or (under_way and shared > 2):
            return int(asked), int(answered), -len(own - turns.distinct), shared
        return None


class Threads:
    """The most recent ones, indexed by their last few blocks."""

    def __init__(self) -> None:
        self.by_name: dict[str, Thread] = {}  # least recent first
        self._by_tip: dict[int, dict[str, None]] = {}

    def put(self, thread: Thread) -> None:
        name = thread.last.conversation
        self._drop(name)
        if len(self.by_name) >= MAX_THREADS:
            self._drop(next(iter(self.by_name)))
        self.by_name[name] = thread
        for tip in thread.tips:
            self._by_tip.setdefault(tip, {})[name] = None

    def _drop(self, name: str) -> None:
        if thread := self.by_name.pop(name, None):
            for tip in thread.tips:
                del self._by_tip[tip][name]
                if not self._by_tip[tip]:
                    del self._by_tip[tip]

    def recent(self, count: int = 16) -> list[Thread]:
        return [thread for thread, _ in zip(reversed(self.by_name.values()), range(count), strict=False)]

    def continued_by(self, turns: Turns, run: int) -> list[Thread]:
        """Best first. Of equals, one of this run, and then the latest."""
        hits: Counter[str] = Counter()
        for tip in self._by_tip.keys() & (turns.distinct | turns.echoes):
            hits.update(self._by_tip[tip].keys())

        def missing(name: str) -> int:
            thread = self.by_name[name]
            return len(thread.tips) - hits[name]

        names = sorted(hits, key=lambda name: (missing(name), -hits[name]))[:_COMPARED] if hits else []
        fits = []
        for thread in map(self.by_name.__getitem__, names):
            if (fit := thread.fit(turns)) is not None:
                here = thread.last.run == run
                fits.append(((*fit, here, thread.last.id), thread))
        return [thread for _, thread in sorted(fits, key=lambda pair: pair[0], reverse=True)]
