"""Each request as its provider's cache sees it: blocks in cache order, with their tokens, sources and prices."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, chain
from operator import xor

from msgspec.structs import replace

from promptwire.model.errors import PromptwireError
from promptwire.model.history import Record
from promptwire.model.request import Block, Usage
from promptwire.reports.cost.prices import Price, Prices
from promptwire.reports.counting import BATCH_BLOCKS, Batch, Counting
from promptwire.trace.scene import Scene
from promptwire.wire import billing, quirks, registry

Progress = Callable[[int, int], None]

DAY = 86_400
HOUR = 3_600
SHORTEST_SAMPLE = HOUR  # of traffic, below which a daily figure would be invented
# Another maker's vocabulary can give this many times our count. Beyond it, the tokens are of something not recorded.
MOST_SCALE = 1.7


class _Columns:
    """What a sheet needs of a batch, in lists that are quick to join."""

    def __init__(self, batch: Batch) -> None:
        self.blocks = [each.block for each in batch.blocks]
        self.keys = [each.key for each in batch.blocks]
        self._sizes = [each.tokens for each in batch.blocks]
        self._ends: list[int] = []
        self.marks = [offset for offset, block in enumerate(self.blocks) if block.cache_seconds]
        self.instructions = [block.text for block in self.blocks if block.instructs]
        self.keeps_order = all(each.in_prompt and each.block.role != "tools" for each in batch.blocks)

    def ends_from(self, start: int) -> list[int]:
        """The tokens up to the end of each block. In the next turn the batch mostly starts where it did."""
        if self._ends[:1] != [start + size for size in self._sizes[:1]]:
            self._ends = list(accumulate(self._sizes, initial=start))[1:]
        return self._ends


class Sheet:
    """One request. Positions count its blocks in cache order."""

    def __init__(self, scene: Scene, ledger: "Ledger") -> None:
        self.scene = scene
        self.record = scene.record
        self.caching = registry.caching(scene.request)
        self._ledger = ledger
        batches = ledger.counting.batches(scene)
        # Only the batches up to the last tool definition are put in another order.
        cut = max((at for at, batch in enumerate(batches, 1) if not ledger.columns(batch).keeps_order), default=0)
        head = [each for batch in batches[:cut] for each in batch.blocks]
        order = registry.cache_order(replace(scene.request, blocks=scene.request.blocks[: len(head)]))
        self._head_order, self._head_size = order, len(head)
        ordered = [head[index] for index in order]
        self.batches = [Batch(ordered[at : at + BATCH_BLOCKS]) for at in range(0, len(ordered), BATCH_BLOCKS)]
        self._columns = [*map(_Columns, self.batches), *map(ledger.columns, batches[cut:])]
        self.batches += batches[cut:]
        # Tools that a search loaded have no position. Their tokens count as the first, which are cached.
        self.appended = Batch([each for each in head if each.in_prompt and each.block.appended])
        self.keys: list[int] = []
        self.starts = [self.appended.tokens]  # before each position, and lastly in all
        for each in self._columns:
            self.keys += each.keys
            self.starts += each.ends_from(self.starts[-1])
        self.passes = _passes(scene)
        self.usage: Usage | None = self.passes[0].usage if self.passes else None

    @cached_property
    def order(self) -> list[int]:
        return [*self._head_order, *range(self._head_size, len(self.scene.request.blocks))]

    @cached_property
    def blocks(self) -> list[Block]:
        return list(chain.from_iterable(each.blocks for each in self._columns))

    @cached_property
    def prefixes(self) -> list[int]:
        """For each position, a key for all the blocks up to and including it."""
        return self._ledger.prefixes(self.record.model, self.keys)

    @cached_property
    def instructions(self) -> str:
        return "\n\n".join(text for each in self._columns for text in each.instructions)

    @cached_property
    def marks(self) -> list[int]:
        firsts = accumulate((len(each.keys) for each in self._columns), initial=0)
        return [first + mark for first, each in zip(firsts, self._columns, strict=False) for mark in each.marks]

    @property
    def lifetime(self) -> int:
        """Of the whole cached prefix, in seconds. An earlier mark may have a longer one."""
        return self.blocks[self.marks[-1]].cache_seconds if self.marks else self.caching.seconds

    @property
    def prompt_tokens(self) -> int:
        return self.usage.prompt if self.usage else self.starts[-1]

    @cached_property
    def scale(self) -> float:
        """The provider's tokens for each of ours."""
        return min(self.prompt_tokens / max(self.starts[-1], 1), MOST_SCALE)

    @property
    def shows_caching(self) -> bool:
        return bool(self.usage and self.usage.cache_read + self.usage.cache_write)

    def price_of(self, billed: billing.Pass) -> Price | None:
        listed = quirks.is_billed_by_token(self.scene.request)
        return self._ledger.prices.of(self.record, billed.usage.prompt, listed, billed.model, billed.tier)

    @cached_property
    def price(self) -> Price | None:
        return self.price_of(self.passes[0] if self.passes else billing.Pass(Usage(self.prompt_tokens)))

    @cached_property
    def long_cache_write(self) -> float:
        """How many of the tokens written to the cache stay there for an hour. They come before the others."""
        if self.usage is None:
            return 0
        if (told := self.passes[0].long_cache_write) is not None:
            return min(told, self.usage.cache_write)
        long = [mark for mark in self.marks if self.blocks[mark].cache_seconds >= HOUR]
        if not long or long[-1] == self.marks[-1]:
            return self.usage.cache_write if long else 0
        return min(max(self.starts[long[-1] + 1] * self.scale - self.usage.cache_read, 0), self.usage.cache_write)

    @property
    def write_rate(self) -> float:
        """What a million tokens cost, on average, when they miss the cache and enter it."""
        if self.price is None:
            return 0
        if self.usage and not self.usage.cache_write:
            return self.price.input
        long = self.long_cache_write / self.usage.cache_write if self.usage else self.lifetime >= HOUR
        return long * self.price.long_cache_write + (1 - long) * self.price.cache_write

    @cached_property
    def rate_changes(self) -> list[float]:
        """The counts of our tokens at which the price of the next one changes."""
        usage = self.usage or Usage(0)
        ends = usage.cache_read, usage.cache_read + self.long_cache_write, usage.cache_read + usage.cache_write
        return [end / (self.scale or 1) for end in ends]

    def dollars_until(self, billed: float) -> float:
        """The cost of the provider's first `billed` tokens."""
        return self.price.of_prompt(self.usage or Usage(0), self.long_cache_write, billed) if self.price else 0

    def token_price(self, start: int, end: int) -> float:
        """Dollars for one of our tokens between these two counts of them."""
        end = max(end, start + 1)
        return (self.dollars_until(end * self.scale) - self.dollars_until(start * self.scale)) / (end - start)


def _passes(scene: Scene) -> list[billing.Pass]:
    """Read from the reply and not from the record, which holds only the totals."""
    record = scene.record
    if record.stand_in or record.usage is None:
        return []
    return billing.passes(scene.history.exchange(record.id)) or [billing.Pass(record.usage)]


class Ledger:
    """`scene` is any scene of the history."""

    def __init__(self, scene: Scene, prices: Prices, counting: Counting | None = None) -> None:
        self.prices = prices
        self.counting = counting or Counting()
        self.columns = lru_cache(1024)(_Columns)
        self.unreadable = 0
        self._scene = scene
        self._last: tuple[str, list[int], list[int]] = "", [], []

    def prefixes(self, model: str, keys: list[int]) -> list[int]:
        """Only those that the request before did not have are worked out."""
        last_model, last_keys, known = self._last
        same = len(last_keys) if model == last_model and keys[: len(last_keys)] == last_keys else 0
        fresh = accumulate(map(hash, enumerate(keys[same:], same)), xor, initial=known[-1] if same else hash(model))
        self._last = model, keys, known[:same] + list(fresh)[1:]
        return self._last[2]

    def sheets(self, records: Sequence[Record], progress: Progress | None = None) -> Iterator[Sheet]:
        """Damaged requests are counted, and left out."""
        for done, record in enumerate(records):
            if progress:
                progress(done, len(records))
            try:
                sheet = self.sheet(self._scene.at(record.id))
            except PromptwireError:
                self.unreadable += 1
                continue
            if sheet:
                yield sheet

    def sheet(self, scene: Scene) -> Sheet | None:
        """None for a request that cost nothing: one that the provider refused, or with no prompt to answer."""
        if scene.record.status >= 400:
            return None
        sheet = Sheet(scene, self)
        return sheet if sheet.keys and (scene.request.generates or sheet.usage) else None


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
