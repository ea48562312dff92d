"""Each request as its provider's cache sees it: blocks in cache order, with their tokens, sources and prices."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from msgspec import Struct

from promptwire.model.errors import PromptwireError
from promptwire.model.history import Record
from promptwire.model.outline import outline
from promptwire.model.request import Block, Usage
from promptwire.reports.cost.prices import MILLION, Price, Prices
from promptwire.text import tokens
from promptwire.trace.blame import trace_block
from promptwire.trace.scene import Scene
from promptwire.wire import quirks, registry

Progress = Callable[[int, int], None]

DAY = 86_400
SHORTEST_SAMPLE = 3_600  # seconds of traffic, below which a daily figure would be invented
# Another maker's vocabulary can give this many times our count. Beyond it, the tokens are of something not recorded.
_MOST_SCALE = 1.7
_KEPT_BLOCKS = 100_000

HARNESS, TOOLS, CONVERSATION = "harness text", "tool definitions", "conversation"


class Holder(Struct, frozen=True):
    """Whom some tokens are charged to: a file, or else one of the kinds of text that have none."""

    name: str
    is_file: bool = False
    conditional: bool = False


class Sheet:
    """One request. Positions count its blocks in cache order."""

    def __init__(self, scene: Scene, ledger: "Ledger") -> None:
        self.scene = scene
        self.record = scene.record
        self.caching = registry.caching(scene.request)
        self.order = registry.cache_order(scene.request)
        self.blocks: list[Block] = [scene.request.blocks[index] for index in self.order]
        self.keys = outline(self.blocks)
        self.usage: Usage | None = None if self.record.stand_in else self.record.usage
        self._ledger = ledger

    @cached_property
    def starts(self) -> list[int]:
        """How many tokens come before each position, and lastly in all."""
        return list(accumulate(self._ledger.sizes(self), initial=0))

    @cached_property
    def prefixes(self) -> list[int]:
        """For each position, a key for all the blocks up to and including it."""
        return list(accumulate(self.keys, lambda prefix, key: hash((prefix, key)), initial=hash(self.record.model)))[1:]

    @cached_property
    def instructions(self) -> str:
        return self.scene.request.instructions

    @cached_property
    def marks(self) -> list[int]:
        return [position for position, block in enumerate(self.blocks) if block.cache_seconds]

    @property
    def lifetime(self) -> int:
        return max((self.blocks[mark].cache_seconds for mark in self.marks), default=self.caching.seconds)

    @property
    def prompt_tokens(self) -> int:
        return self.usage.prompt if self.usage else self.starts[-1]

    @property
    def scale(self) -> float:
        """The provider's tokens for each of ours."""
        return min(self.prompt_tokens / max(self.starts[-1], 1), _MOST_SCALE)

    @property
    def shows_caching(self) -> bool:
        return bool(self.usage and self.usage.cache_read + self.usage.cache_write)

    @cached_property
    def price(self) -> Price | None:
        return self._ledger.prices.of(self.record, self.prompt_tokens, quirks.is_billed_by_token(self.scene.request))

    @property
    def write_rate(self) -> float:
        """What a million tokens cost when they miss the cache and enter it."""
        if self.price is None:
            return 0
        if self.usage and not self.usage.cache_write:
            return self.price.input
        return self.price.long_cache_write if self.lifetime >= 3_600 else self.price.cache_write

    def dollars_until(self, billed: float) -> float:
        """The cost of the first `billed` tokens. Cached tokens come first, then those written to the cache."""
        if self.price is None:
            return 0
        usage = self.usage or Usage(0)
        read = min(billed, usage.cache_read)
        written = min(billed - read, usage.cache_write)
        plain = billed - read - written
        return (read * self.price.cache_read + written * self.write_rate + plain * self.price.input) / MILLION

    def token_price(self, position: int) -> float:
        """Dollars for one of our tokens in the block at this position."""
        start, end = self.starts[position], max(self.starts[position + 1], self.starts[position] + 1)
        return (self.dollars_until(end * self.scale) - self.dollars_until(start * self.scale)) / (end - start)


class Ledger:
    """Counts and traces each distinct block once. `scene` is any scene of the history."""

    def __init__(self, scene: Scene, prices: Prices) -> None:
        self.prices = prices
        self.unreadable = 0
        self._scene = scene
        self._sizes: dict[int, int] = {}
        self._shares: dict[tuple[int, str | None, int], list[tuple[Holder, int]]] = {}

    def sheets(self, records: Sequence[Record], progress: Progress | None = None) -> Iterator[Sheet]:
        """Requests that the provider refused cost nothing and are left out. Damaged ones are counted."""
        for done, record in enumerate(records):
            if progress:
                progress(done, len(records))
            if record.status >= 400:
                continue
            try:
                sheet = Sheet(self._scene.at(record.id), self)
            except PromptwireError:
                self.unreadable += 1
                continue
            if sheet.blocks and (sheet.scene.request.generates or sheet.usage):
                yield sheet

    def sizes(self, sheet: Sheet) -> list[int]:
        if len(self._sizes) > _KEPT_BLOCKS:
            self._sizes.clear()
        fresh = {key: block.text for key, block in zip(sheet.keys, sheet.blocks, strict=True) if key not in self._sizes}
        self._sizes.update(zip(fresh, tokens.count_each(list(fresh.values())), strict=True))
        return [self._sizes[key] for key in sheet.keys]

    def shares(self, sheet: Sheet, position: int) -> list[tuple[Holder, int]]:
        """The tokens of one block, by holder."""
        key = sheet.record.snapshot, sheet.record.harness, sheet.keys[position]
        if key not in self._shares:
            if len(self._shares) > _KEPT_BLOCKS:
                self._shares.clear()
            block, spans = sheet.blocks[position], trace_block(sheet.scene, sheet.order[position])
            counts = tokens.count_each([block.text[span.start : span.end] for span in spans])
            shares: Counter[Holder] = Counter()
            for span, count in zip(spans, counts, strict=True):
                unsourced = TOOLS if block.role == "tools" else HARNESS if span.origin == "harness" else CONVERSATION
                conditional = span.conditional if span.path else unsourced == CONVERSATION
                shares[Holder(span.path or unsourced, bool(span.path), conditional)] += count
            self._shares[key] = list(shares.items())
        return self._shares[key]


def days_covered(records: Sequence[Record]) -> float | None:
    """How many days of traffic these requests stand for. None if they are undated or too close together to say."""
    times = [record.time for record in records]
    if len(times) < 2 or not all(record.dated for record in records) or max(times) - min(times) < SHORTEST_SAMPLE:
        return None
    # Each request stands for the average wait between two, the last one too.
    return (max(times) - min(times)) * len(times) / (len(times) - 1) / DAY


def daily_caveat(records: Sequence[Record], days: float | None) -> list[str]:
    if days is not None:
        return [f"Daily figures are scaled up from {days * 24:.1f} hours of traffic."] if days < 0.95 else []
    if len(records) < 2:
        return ["One request gives no daily figure."]
    if not all(record.dated for record in records):
        return ["Some requests were imported with no time, so there is no daily figure."]
    return ["Less than an hour of traffic gives no daily figure."]
