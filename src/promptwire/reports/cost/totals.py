"""Shares out each request's tokens and bill among its sources."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from msgspec import Struct

from promptwire.model.history import Record
from promptwire.model.verdict import Span
from promptwire.reports.cost.ledger import Sheet
from promptwire.reports.cost.prices import MILLION
from promptwire.reports.counting import Batch


class Holder(Struct, frozen=True):
    """Whom some tokens are charged to: a source, or a kind of text that has none."""

    name: str
    path: str | None = None


HARNESS, TOOLS, CONVERSATION = Holder("harness text"), Holder("tool definitions"), Holder("conversation")
UNTRACED, UNRECORDED = Holder("text of unknown origin"), Holder("images and text not recorded")
SIDE_CALLS, REPLIES, PASSES = Holder("side calls"), Holder("replies"), Holder("further passes on the server")


class Account:
    """Each pair is what was always on, and what was conditional."""

    def __init__(self) -> None:
        self.tokens = [0, 0]
        self.dollars = [0.0, 0.0]
        self.priced = False
        self.harnesses: set[str | None] = set()


def _holder(span: Span) -> Holder:
    if span.path:
        return Holder(span.path, span.path)
    return (
        TOOLS if span.role == "tools" else {"harness": HARNESS, "conversation": CONVERSATION}.get(span.origin, UNTRACED)
    )


class Totals:
    def __init__(self) -> None:
        self.accounts: defaultdict[Holder, Account] = defaultdict(Account)
        self.records: list[Record] = []
        self.requests: Counter[str | None] = Counter()  # by harness, without side calls
        self.unpriced: Counter[str] = Counter()
        self.uncounted = self.prompt = self.cached = self.output = 0
        self._openings: dict[str, tuple[int, set[str]]] = {}  # by conversation: its first snapshot and files

    def add(self, sheet: Sheet) -> None:
        self.records.append(sheet.record)
        self.prompt += sheet.prompt_tokens
        self.uncounted += sheet.usage is None
        whole = sheet.dollars_until(sheet.prompt_tokens)
        if sheet.record.kind == "side":
            self._charge(sheet, SIDE_CALLS, True, sheet.prompt_tokens, whole)
        else:
            self.requests[sheet.record.harness] += 1
            self._add_blocks(sheet)
            explained = sheet.starts[-1] * sheet.scale
            if (beyond := round(sheet.prompt_tokens - explained)) > 0:
                self._charge(sheet, UNRECORDED, True, beyond, whole - sheet.dollars_until(explained))
        self._add_passes(sheet)

    def _add_passes(self, sheet: Sheet) -> None:
        unpriced = set() if sheet.price or sheet.passes else {sheet.record.model}
        for number, billed in enumerate(sheet.passes):
            usage, price = billed.usage, sheet.price_of(billed)
            if price is None:
                model = billed.model if number and billed.model else sheet.record.model
                unpriced.add(f"{model}:{billed.tier}" if billed.tier else model)
            self.cached += usage.cache_read
            self.output += usage.output
            self._charge(sheet, REPLIES, True, usage.output, usage.output * price.output / MILLION if price else 0)
            if number:
                self.prompt += usage.prompt
                dollars = price.of_prompt(usage, billed.long_cache_write or 0, usage.prompt) if price else 0
                self._charge(sheet, PASSES, True, usage.prompt, dollars)
        self.unpriced.update(model or "a model with no name" for model in unpriced)

    def _add_blocks(self, sheet: Sheet) -> None:
        batches = [sheet.appended, *sheet.batches]
        latecomers = self._latecomers(sheet, batches)
        start = 0
        for batch in batches:
            # A batch is charged as one unless the price changes inside it.
            parts: Iterable[tuple[Iterable[Span], int]] = [(batch.totals, batch.tokens)]
            if any(start < change < start + batch.tokens for change in sheet.rate_changes):
                parts = ((each.spans, each.tokens) for each in batch.blocks)
            for spans, size in parts:
                price = sheet.token_price(start, start + size)
                start += size
                for span in spans:
                    is_conditional = span.conditional or span.path in latecomers or span.origin == "conversation"
                    self._charge(sheet, _holder(span), is_conditional, span.tokens, span.tokens * price)

    def _latecomers(self, sheet: Sheet, batches: list[Batch]) -> set[str]:
        """Files that a conversation began without, though they were written by then: a mode's wording, for one."""
        record = sheet.record
        if record.harness:
            return set()
        files = {span.path for batch in batches for span in batch.totals if span.path}
        snapshot, first = self._openings.setdefault(record.conversation, (record.snapshot, files))
        return {path for path in files - first if path in sheet.scene.history.snapshot(snapshot).files}

    def _charge(self, sheet: Sheet, holder: Holder, is_conditional: bool, count: int, dollars: float) -> None:
        account = self.accounts[holder]
        account.tokens[is_conditional] += count
        account.dollars[is_conditional] += dollars
        account.priced |= sheet.price is not None
        account.harnesses.add(sheet.record.harness)
