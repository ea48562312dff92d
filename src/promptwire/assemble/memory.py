"""Facts about someone, packed into a budget so that pinned ones cannot crowd out fresh ones."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from functools import cached_property
from math import isnan

from msgspec import Struct

from promptwire.assemble.budget import Budget, budget_of
from promptwire.assemble.filling import Values
from promptwire.assemble.layers import Layer, Part
from promptwire.assemble.site import Site, call_site
from promptwire.model.errors import PromptwireError
from promptwire.model.passage import Passage, Piece
from promptwire.model.receipt import Cut
from promptwire.text.display import excerpt, plural


class Fact(Struct, frozen=True):
    """`at` is a date, a datetime, an ISO 8601 string or epoch seconds. Without it, later in the list is newer."""

    text: str
    pinned: bool = False
    at: date | float | str | None = None


class Memory(Layer):
    def __init__(
        self, facts: list[Fact], budget: Budget | None, share: float, heading: str, owner: str, strict: bool, site: Site
    ) -> None:
        self._facts = facts
        self._budget = budget
        self._share = share
        self._heading = f"{heading}\n" if heading else ""
        self._owner = owner
        self._strict = strict
        self._site = site
        self._can_cut = budget is not None
        self._lines = [f"- {fact.text.strip()}\n" for fact in facts]
        times = _times(facts)
        pinned = [index for index, fact in enumerate(facts) if fact.pinned]
        fresh = [index for index, fact in enumerate(facts) if not fact.pinned]
        self._pinned, self._fresh = (sorted(group, key=times.__getitem__)[::-1] for group in (pinned, fresh))

    def _parts(self, values: Values) -> Sequence[Part]:
        return (self._part,)

    @cached_property
    def _part(self) -> Part:
        text, cuts = self._fit(self._budget) if self._budget else (self._text(self._pinned, self._fresh), ())
        site = self._site
        passage = Passage(text, (Piece(0, len(text), site.path, site.line),) if text else ())
        return Part("memory", passage, site, written=text, cuts=cuts, owner=self._owner, strict=self._strict)

    def _text(self, pinned: list[int], fresh: list[int]) -> str:
        # Oldest first, so that a new fact changes only the end of the text.
        lines = "".join(self._lines[index] for group in (pinned, fresh) for index in reversed(group))
        return self._heading + lines[:-1] if lines else ""

    def _fit(self, budget: Budget) -> tuple[str, tuple[Cut, ...]]:
        could_fit = budget.in_tokens or sum(map(len, self._lines)) <= budget.limit + 1
        if could_fit and budget.holds(text := self._text(self._pinned, self._fresh)):
            return text, ()
        sizes = budget.sizes(self._lines)
        # The last line has no line end to pay for. Token counts do not quite add up, so the whole is measured.
        room = budget.limit - budget.size(self._heading) + 1
        while True:
            pinned, fresh = _pack(self._pinned, self._fresh, sizes, room, self._share)
            text = self._text(pinned, fresh)
            if (excess := budget.size(text) - budget.limit) <= 0:
                return text, self._cuts(pinned, fresh, sizes, budget)
            room -= excess

    def _cuts(self, pinned: list[int], fresh: list[int], sizes: list[int], budget: Budget) -> tuple[Cut, ...]:
        def tally(kind: str, kept: list[int], every: list[int]) -> str:
            return f"{len(kept):,} of {plural(len(every), f'{kind} fact')} ({sum(sizes[index] for index in kept):,})"

        site = self._site
        tallies = [
            tally(*group) for group in (("pinned", pinned, self._pinned), ("fresh", fresh, self._fresh)) if group[2]
        ]
        whose = f"the memory of {self._owner}" if self._owner else "the memory"
        reason = f"{whose} is over its budget of {budget}, which went to {' and '.join(tallies)}"
        remedy = "unpin or merge facts" if self._pinned else "merge or delete old facts"
        fix = f"{remedy}, or raise {budget.argument} at {site.path}:{site.line}"
        kept = {*pinned, *fresh}
        return tuple(
            Cut("starved", fact.text, reason, site.path, site.line, self._owner, fix)
            for index, fact in enumerate(self._facts)
            if index not in kept
        )


def _pack(
    pinned: list[int], fresh: list[int], sizes: list[int], room: int, share: float
) -> tuple[list[int], list[int]]:
    """Fresh facts take their share, pinned ones what is left, and fresh ones again whatever those did not need."""

    def newest(room: int) -> list[int]:
        # An unbroken run: an old fact without the newer one that corrects it would mislead.
        kept, left = [], room
        for index in fresh:
            if sizes[index] <= left:
                kept.append(index)
                left -= sizes[index]
            elif sizes[index] <= room:
                break
        return kept

    # A share too small for any fact would guarantee nothing, so it stretches to half the budget for one.
    first = next((sizes[index] for index in fresh if sizes[index] <= room // 2), 0)
    reserved = max(int(room * share), first) if share else 0
    left = room - sum(sizes[index] for index in newest(reserved))
    kept = []
    for index in pinned:
        if sizes[index] <= left:
            kept.append(index)
            left -= sizes[index]
    return kept, newest(room - sum(sizes[index] for index in kept))


def _times(facts: list[Fact]) -> list[float]:
    """A fact with no time is as old as the one before it in the list."""
    times, time = [], float("-inf")
    for fact in facts:
        time = time if fact.at is None else _seconds(fact)
        times.append(time)
    return times


def _seconds(fact: Fact) -> float:
    at = fact.at
    if isinstance(at, (int, float)) and not isnan(at):
        return at
    try:
        at = datetime.fromisoformat(at) if isinstance(at, str) else at
        if isinstance(at, date):
            return (at if isinstance(at, datetime) else datetime(at.year, at.month, at.day)).timestamp()
    except (ValueError, OverflowError, OSError):
        pass
    problem = f'the fact "{excerpt(fact.text, 40)}" has the time {fact.at!r}'
    raise PromptwireError(problem, "give a date, a datetime, an ISO 8601 string or epoch seconds")


def memory(
    facts: Iterable[Fact | str],
    *,
    max_chars: int | None = None,
    max_tokens: int | None = None,
    owner: str = "",
    fresh_share: float = 0.25,
    heading: str = "",
    strict: bool = False,
) -> Layer:
    """Facts, kept or dropped whole. Pinned ones count against the budget, and leave `fresh_share` of it to the rest."""
    if isinstance(facts, str | bytes | Mapping) or not isinstance(facts, Iterable):
        raise PromptwireError(f"memory() was given a {type(facts).__name__}", "pass a list of facts")
    if not (isinstance(fresh_share, int | float) and 0 <= fresh_share <= 1):
        raise PromptwireError(f"fresh_share is {fresh_share!r}", "give a fraction from 0 to 1")
    listed = [Fact(fact) if isinstance(fact, str) else fact for fact in facts]
    for fact in listed:
        if not (isinstance(fact, Fact) and isinstance(fact.text, str)):
            raise PromptwireError(f"{excerpt(repr(fact), 60)} is not a fact", "pass a string or Fact(text)")
    listed = [fact for fact in listed if fact.text.strip()]
    return Memory(listed, budget_of(max_chars, max_tokens), fresh_share, heading, str(owner), strict, call_site())
