"""Sends the arms in turn, and counts the replies that pass."""

import re
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from promptwire.model.errors import PromptwireError
from promptwire.model.history import Record
from promptwire.model.request import Exchange, Reply
from promptwire.replay import chance
from promptwire.replay.arms import Arm
from promptwire.reports.cost.prices import MILLION, Prices
from promptwire.text import tokens
from promptwire.text.fold import fold
from promptwire.wire.quirks import is_billed_by_token, reaches_prompt
from promptwire.wire.registry import parse_request
from promptwire.wire.values import as_text


class Check:
    """A reply passes if it holds everything expected and nothing rejected, in any case."""

    def __init__(self, expected: list[str], rejected: list[str], regex: bool = False) -> None:
        self._regex = regex
        self._expected, self._rejected = ([self._compiled(text) for text in texts] for texts in (expected, rejected))

    def _compiled(self, text: str) -> re.Pattern[str]:
        if not fold(text):
            raise PromptwireError("--expect and --reject need some text", "give the words to look for in a reply")
        try:
            return re.compile(text if self._regex else re.escape(fold(text)), re.IGNORECASE)
        except re.error as error:
            raise PromptwireError(
                f"{text!r} is not a regular expression ({error})", "mend it, or drop --regex"
            ) from None

    def passes(self, said: str) -> bool:
        said = said if self._regex else fold(said)
        return all(each.search(said) for each in self._expected) and not any(
            each.search(said) for each in self._rejected
        )

    def verdict(self, reply: Reply) -> bool | None:
        """None for an error, and for a reply with no answer: a tool call shows only what it does hold."""
        said = _said(reply)
        if reply.error:
            return None
        if reply.text.strip():
            return self.passes(said)
        shown = said if self._regex else fold(said)
        if any(each.search(shown) for each in self._rejected):
            return False
        return self.passes(said) if self._expected and said else None


def _said(reply: Reply) -> str:
    return "\n".join(filter(None, [reply.text, *(f"{c.name}({as_text(c.arguments)})" for c in reply.tool_calls)]))


class Estimate(Struct, frozen=True):
    calls: int
    model: str
    prompt_tokens: int
    output_tokens: int | None  # None when the recorded request has no reply to go by
    dollars: float | None  # with no cache discount


class Answer(Struct, frozen=True):
    text: str
    passed: bool


class Tally(Struct):
    label: str
    replies: int = 0
    passed: int = 0
    rate: float | None = None
    interval: tuple[float, float] | None = None
    errors: list[str] = []  # calls that gave no whole reply, which count neither way
    answers: list[Answer] = []


class Outcome(Struct, frozen=True):
    arms: list[Tally]
    p_value: float | None
    could_be_chance: bool | None
    stopped: str | None  # why it ended early
    notes: list[str]


def estimate(record: Record, arms: list[Arm], times: int, host: str, prices: Prices) -> Estimate:
    requests = [parse_request(replace(arm.exchange, host=host)) for arm in arms]
    sizes = [sum(tokens.count_each([b.text for b in request.blocks if reaches_prompt(b)])) for request in requests]
    calls, prompt = times * len(arms), times * sum(sizes)
    output = calls * record.usage.output if record.usage and not record.stand_in else None
    priced = replace(record, model=requests[0].model, host=host)
    price = prices.of(priced, max(sizes), is_billed_by_token(requests[0]))
    dollars = (prompt * price.input + (output or 0) * price.output) / MILLION if price else None
    return Estimate(calls, priced.model, prompt, output, dollars)


def run_trial(
    arms: list[Arm], times: int, check: Check, send: Callable[[Exchange], Reply], progress: Callable[[int, int], None]
) -> Outcome:
    """The arms alternate, so that a server's changing mood falls on both. What was paid for is kept if it stops."""
    tallies, stopped = [Tally(arm.label) for arm in arms], None
    try:
        for call in range(times * len(arms)):
            progress(call, times * len(arms))
            _count(tallies[call % len(arms)], send(arms[call % len(arms)].exchange), check)
    except KeyboardInterrupt:
        stopped = "interrupted"
    except PromptwireError as error:
        if not any(tally.replies for tally in tallies):
            raise
        stopped = str(error)
    if not stopped and not any(tally.replies for tally in tallies):
        raise PromptwireError(f"no call gave a reply ({tallies[0].errors[0]})", "check --url and --model")
    counts = [number for tally in tallies if tally.replies for number in (tally.passed, tally.replies)]
    p_value = chance.p_value(*counts) if len(counts) == 4 else None
    notes = []
    if all(tally.replies > 1 and len(set(tally.answers)) == 1 for tally in tallies):
        notes.append("Each request drew the same reply every time, so the repeats are one trial and not many.")
    could_be_chance = None if p_value is None else p_value >= chance.SIGNIFICANT
    return Outcome(tallies, p_value, could_be_chance, stopped, notes)


def _count(tally: Tally, reply: Reply, check: Check) -> None:
    if (passed := check.verdict(reply)) is None:
        tally.errors.append(reply.error or "it gave no answer in words")
        return
    tally.answers.append(Answer(_said(reply), passed))
    tally.replies += 1
    tally.passed += tally.answers[-1].passed
    tally.rate, tally.interval = tally.passed / tally.replies, chance.interval(tally.passed, tally.replies)
