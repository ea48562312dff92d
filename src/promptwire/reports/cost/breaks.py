"""Cache breaks: text that the provider had already read, and had to read again."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise, repeat

from msgspec import Struct

from promptwire.model.history import Record
from promptwire.model.passage import Place
from promptwire.reports.cost.divergence import Divergence, Reason, is_standing
from promptwire.reports.cost.ledger import Ledger, Sheet
from promptwire.reports.cost.prices import MILLION, Prices
from promptwire.reports.counting import Counting
from promptwire.reports.diff.align import shared_length
from promptwire.text import tokens
from promptwire.trace.scene import Scene
from promptwire.wire.quirks import cache_minimum

# Providers cache in steps, and never the very end, so a smaller shortfall than this is no miss.
_LEAST_MISS, _LEAST_MISS_SHARE = 256, 0.2
_KEPT_CONVERSATIONS = 64
_KEPT_PROMPTS = 16
_KEPT_PREFIXES = 200_000


class Break(Struct, frozen=True):
    request: int
    path: str | None  # the first changed place, where it has a source
    line: int | None
    tokens: int
    reason: Reason
    detail: str
    previous: int  # the request that had sent this text
    estimated: bool = True  # False where `tokens` rests on the provider's counts
    dollars: float | None = None  # what it cost beyond a cache hit
    block: int | None = None
    offset: int | None = None


def cache_breaks(scene: Scene, records: Sequence[Record], counting: Counting | None = None) -> list[Break]:
    """`scene` is any scene of the history."""
    finder = BreakFinder()
    return [found for sheet in Ledger(scene, Prices(), counting).sheets(records) if (found := finder.follow(sheet))]


class BreakFinder:
    """Give it sheets in the order sent."""

    def __init__(self) -> None:
        self._conversations: dict[tuple[str, str], Sheet] = {}
        self._prompts: list[Sheet] = []  # the last request with each distinct prompt, newest first
        self._cached: dict[int, float] = {}  # until when each prefix can be counted on
        self._latest: tuple[list[int], float] = [], 0.0  # not entered there yet: the next turn mostly renews them all

    def follow(self, sheet: Sheet) -> Break | None:
        record = sheet.record
        conversation = record.conversation, record.agent
        alike = next((other for other in self._prompts if _has_same_prompt(other, sheet)), None)
        previous = self._conversations.pop(conversation, None) or alike
        found = self._compare(previous, sheet) if previous else None
        self._conversations[conversation] = sheet
        self._prompts = [sheet, *(other for other in self._prompts if other is not alike)][:_KEPT_PROMPTS]
        if len(self._conversations) > _KEPT_CONVERSATIONS:
            del self._conversations[next(iter(self._conversations))]
        if len(self._cached) > _KEPT_PREFIXES:
            self._cached.clear()
        if _by_marks(sheet):
            self._cached |= {sheet.prefixes[at]: record.time + sheet.blocks[at].cache_seconds for at in sheet.marks}
        else:
            prefixes, until = self._latest
            if (
                sheet.prefixes[len(prefixes) - 1 : len(prefixes)] != prefixes[-1:]
                or record.time + sheet.lifetime < until
            ):
                self._enter_latest()
            self._latest = sheet.prefixes, record.time + sheet.lifetime
        return found

    def _enter_latest(self) -> None:
        self._cached.update(zip(self._latest[0], repeat(self._latest[1])))
        self._latest = [], 0.0

    def _compare(self, previous: Sheet, sheet: Sheet) -> Break | None:
        position = shared_length(previous.keys, sheet.keys)
        if previous.record.model != sheet.record.model:
            detail = f"the model changed from {previous.record.model} to {sheet.record.model}"
            lost = self._lost(previous, sheet, self._kept(sheet), _reusable(previous, sheet, 0))
            return lost and _priced(previous, sheet, lost, "model", detail)
        end = _reusable(previous, sheet, position)
        # What follows the last mark is never cached, which makes it the right place for a clock.
        if _by_marks(sheet):
            end = min(end, sheet.marks[-1] + 1)
        if end <= position:
            return _unexplained(previous, sheet, position)
        old, new = previous.blocks[position].text, sheet.blocks[position].text
        offset = shared_length(old, new)
        kept = self._kept(sheet)
        if not _by_marks(sheet):
            kept = max(kept, sheet.starts[position] + tokens.count(new[:offset]))
        lost = self._lost(previous, sheet, kept, end)
        if lost is None:
            return None
        divergence = Divergence(previous, sheet, position, offset)
        return _priced(previous, sheet, lost, *divergence.reason(), divergence.place, sheet.order[position], offset)

    def _kept(self, sheet: Sheet) -> int:
        """The tokens of the longest prefix that any earlier request left in the cache."""
        self._enter_latest()
        for position in reversed(range(len(sheet.prefixes))):
            if self._cached.get(sheet.prefixes[position], -1) >= sheet.record.time:
                return sheet.starts[position + 1]
        return 0

    def _lost(self, previous: Sheet, sheet: Sheet, kept: int, end: int) -> tuple[int, bool] | None:
        """The tokens read again, and whether that is only an estimate."""
        reusable = sheet.starts[end] * sheet.scale
        if sheet.usage and sheet.shows_caching and _by_marks(sheet):
            reusable = min(reusable, sheet.usage.cache_read + sheet.usage.cache_write)
        if sheet.usage and (sheet.shows_caching or previous.shows_caching):
            lost = round(min(reusable, sheet.usage.prompt)) - sheet.usage.cache_read
            return (lost, False) if lost > 0 and kept < sheet.starts[end] else None
        lost = sheet.starts[end] - kept
        return (lost, True) if lost > 0 else None


def _by_marks(sheet: Sheet) -> bool:
    return sheet.caching.needs_marks and bool(sheet.marks)


@lru_cache(2 * _KEPT_PROMPTS)
def _word_pairs(text: str) -> frozenset[int]:
    return frozenset(map(hash, pairwise(["", *text.split()])))


def _alike(old: str, new: str) -> bool:
    """Whether two texts are one text with changes."""
    if old == new:
        return True
    before, after = _word_pairs(old), _word_pairs(new)
    return 2 * len(before & after) >= max(len(before), len(after))


def _has_same_prompt(other: Sheet, sheet: Sheet) -> bool:
    """Conversations share a cache as far as their prompts agree. A wholly different prompt breaks nothing."""
    same_model = (other.record.host, other.record.model) == (sheet.record.host, sheet.record.model)
    return same_model and _alike(other.instructions, sheet.instructions)


def _reusable(previous: Sheet, sheet: Sheet, position: int) -> int:
    """Up to which position the request repeats the previous one, but for changes from `position` on."""
    if position >= min(len(previous.keys), len(sheet.keys)):
        return position
    old, new = previous.blocks[position], sheet.blocks[position]
    revised = old.role == new.role and _alike(old.text, new.text)
    if not (is_standing(old) or is_standing(new)):
        # Two questions may be alike by chance. A long message with a changed line in it is a template.
        revised = revised and min(len(old.text), len(new.text)) > 400
        if previous.record.conversation != sheet.record.conversation and not revised:
            return position
    end, unused = position + revised, Counter(previous.keys[position:])
    for later in range(position, len(sheet.keys)):
        if unused[sheet.keys[later]] > 0:
            unused[sheet.keys[later]] -= 1
            end = later + 1
    return end


def _unexplained(previous: Sheet, sheet: Sheet, position: int) -> Break | None:
    """A miss, whole or partial, that the provider reports though nothing changed."""
    if not (sheet.usage and previous.usage and previous.shows_caching):
        return None
    if previous.record.conversation != sheet.record.conversation:
        return None
    before = previous.usage
    held = before.cache_read + before.cache_write if sheet.caching.needs_marks else before.prompt
    if position < len(previous.keys):
        held = min(held, before.cache_read, round(sheet.starts[position] * sheet.scale))
    lost = min(held, sheet.usage.prompt) - sheet.usage.cache_read
    if lost < max(_LEAST_MISS, held * _LEAST_MISS_SHARE):
        return None
    if _expired(previous, sheet):
        idle = (sheet.record.time - previous.record.time) / 60
        return _priced(
            previous,
            sheet,
            (lost, False),
            "expired",
            f"nothing changed, and the cache sat idle for {idle:,.0f} minutes",
        )
    return _priced(previous, sheet, (lost, False), "missed", "no text changed: a setting did, or the provider lost it")


def _expired(previous: Sheet, sheet: Sheet) -> bool:
    return sheet.record.dated and sheet.record.time - previous.record.time > previous.lifetime


def _priced(
    previous: Sheet,
    sheet: Sheet,
    lost: tuple[int, bool],
    reason: Reason,
    detail: str,
    place: Place | None = None,
    block: int | None = None,
    offset: int | None = None,
) -> Break:
    count, estimated = lost
    # An estimate does not show that the provider would have had the text cached.
    dollars = count * (sheet.write_rate - sheet.price.cache_read) / MILLION if sheet.price and not estimated else None
    if sheet.caching.needs_marks and not sheet.marks:
        detail += "; with no cache mark, nothing is cached anyway"
    elif sheet.prompt_tokens < (least := cache_minimum(sheet.record.model)) and not sheet.shows_caching:
        detail, dollars = detail + f"; this model caches no prompt under {least:,} tokens anyway", None
    elif block is not None and _by_marks(sheet) and _expired(previous, sheet):
        detail, dollars = detail + "; the cache had expired anyway", None
    path, line = (place.path, place.line) if place else (None, None)
    return Break(
        sheet.record.id, path, line, count, reason, detail, previous.record.id, estimated, dollars, block, offset
    )
