"""Tokens and money by source, over many requests."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec import Struct

from promptwire.model.history import Record
from promptwire.reports.cost.breaks import Break, BreakFinder
from promptwire.reports.cost.ledger import Holder, Ledger, Progress, Sheet, daily_caveat, days_covered
from promptwire.reports.cost.prices import MILLION, Prices
from promptwire.text.display import plural
from promptwire.trace.scene import Scene

SIDE_CALLS, REPLIES, UNRECORDED = "side calls", "replies", "images and text not recorded"


class Charge(Struct, frozen=True):
    """Averages over the requests that are not side calls. Money is None where it cannot be known."""

    path: str | None
    name: str
    tokens_per_request: int
    always_on_tokens: int
    conditional_tokens: int
    tokens_per_day: int | None
    dollars_per_request: float | None
    dollars_per_day: float | None
    always_on_dollars_per_request: float | None


class Cost(Struct, frozen=True):
    requests: int
    side_calls: int
    days: float | None  # how much traffic the daily figures rest on
    estimated: bool  # whether any request lacks the provider's counts
    prompt_tokens: int
    cached_tokens: int
    output_tokens: int
    dollars: float | None
    dollars_per_day: float | None
    sources: list[Charge]  # files, dearest first
    others: list[Charge]
    breaks: list[Break]
    notes: list[str]


class _Totals:
    def __init__(self) -> None:
        self.tokens: Counter[Holder] = Counter()
        self.dollars: dict[Holder, float] = defaultdict(float)
        self.records: list[Record] = []
        self.unpriced: Counter[str] = Counter()
        self.priced: set[str] = set()  # the holders' names, where some request of theirs has a price
        self.uncounted = self.prompt = self.cached = self.output = 0
        self._openings: dict[str, tuple[int, frozenset[str]]] = {}  # by conversation: its first snapshot and holders

    def add(self, sheet: Sheet, ledger: Ledger) -> None:
        self.records.append(sheet.record)
        self.prompt += sheet.prompt_tokens
        self.uncounted += sheet.usage is None
        if sheet.price is None:
            self.unpriced[sheet.record.model or "a model with no name"] += 1
        whole = sheet.dollars_until(sheet.prompt_tokens)
        if sheet.record.kind == "side":
            self._charge(sheet, Holder(SIDE_CALLS, conditional=True), sheet.prompt_tokens, whole)
        else:
            self._add_blocks(sheet, ledger, whole)
        if sheet.usage:
            self.cached += sheet.usage.cache_read
            self.output += sheet.usage.output
            dollars = sheet.usage.output * (sheet.price.output if sheet.price else 0) / MILLION
            self._charge(sheet, Holder(REPLIES, conditional=True), sheet.usage.output, dollars)

    def _add_blocks(self, sheet: Sheet, ledger: Ledger, whole: float) -> None:
        blocks = [ledger.shares(sheet, position) for position in range(len(sheet.blocks))]
        latecomers = self._latecomers(
            sheet, {holder.name for shares in blocks for holder, _ in shares if holder.is_file}
        )
        for position, shares in enumerate(blocks):
            size = sheet.starts[position + 1] - sheet.starts[position]
            each = sheet.token_price(position) * size / max(sum(count for _, count in shares), 1)
            for holder, count in shares:
                charged = Holder(holder.name, True, conditional=True) if holder.name in latecomers else holder
                self._charge(sheet, charged, count, count * each)
        explained = sheet.starts[-1] * sheet.scale
        if (beyond := round(sheet.prompt_tokens - explained)) > 0:
            self._charge(sheet, Holder(UNRECORDED, conditional=True), beyond, whole - sheet.dollars_until(explained))

    def _latecomers(self, sheet: Sheet, files: set[str]) -> set[str]:
        """Files that a conversation began without, though they were written by then: a mode's wording, for one."""
        record = sheet.record
        snapshot, first = self._openings.setdefault(record.conversation, (record.snapshot, frozenset(files)))
        if record.harness or not (later := files - first):
            return set()
        written = sheet.scene.history.snapshot(snapshot).files
        return {path for path in later if path in written}

    def _charge(self, sheet: Sheet, holder: Holder, count: int, dollars: float) -> None:
        if sheet.price:
            self.priced.add(holder.name)
        self.tokens[holder] += count
        self.dollars[holder] += dollars


def cost(
    scene: Scene, records: Sequence[Record], prices: Prices | None = None, progress: Progress | None = None
) -> Cost:
    """`scene` is any scene of the history."""
    ledger, finder, totals, breaks = Ledger(scene, prices or Prices()), BreakFinder(), _Totals(), []
    for sheet in ledger.sheets(records, progress):
        totals.add(sheet, ledger)
        if found := finder.follow(sheet):
            breaks.append(found)
    counted = totals.records
    side_calls = sum(record.kind == "side" for record in counted)
    days, priced = days_covered(counted), totals.unpriced.total() < len(counted)
    names = dict.fromkeys((holder.name, holder.is_file) for holder in totals.tokens)
    charges = [_charge(totals, *name, max(len(counted) - side_calls, 1), days) for name in names]
    charges.sort(key=lambda charge: (-(charge.dollars_per_request or 0), -charge.tokens_per_request, charge.name))
    dollars = sum(totals.dollars.values()) if priced else None
    return Cost(
        requests=len(counted) - side_calls,
        side_calls=side_calls,
        days=days,
        estimated=bool(totals.uncounted),
        prompt_tokens=totals.prompt,
        cached_tokens=totals.cached,
        output_tokens=totals.output,
        dollars=dollars,
        dollars_per_day=dollars / days if dollars is not None and days else None,
        sources=[charge for charge in charges if charge.path],
        others=[charge for charge in charges if not charge.path],
        breaks=breaks,
        notes=_notes(totals, len(records), ledger.unreadable) + (daily_caveat(counted, days) if counted else []),
    )


def _charge(totals: _Totals, name: str, is_file: bool, requests: int, days: float | None) -> Charge:
    priced = name in totals.priced
    always, sometimes = Holder(name, is_file, False), Holder(name, is_file, True)
    count = totals.tokens[always] + totals.tokens[sometimes]
    dollars = totals.dollars[always] + totals.dollars[sometimes]
    return Charge(
        path=name if is_file else None,
        name=name,
        tokens_per_request=round(count / requests),
        always_on_tokens=round(totals.tokens[always] / requests),
        conditional_tokens=round(count / requests) - round(totals.tokens[always] / requests),
        tokens_per_day=round(count / days) if days else None,
        dollars_per_request=dollars / requests if priced else None,
        dollars_per_day=dollars / days if priced and days else None,
        always_on_dollars_per_request=totals.dollars[always] / requests if priced else None,
    )


def _notes(totals: _Totals, given: int, unreadable: int) -> list[str]:
    notes, counted = [], len(totals.records)
    if totals.uncounted:
        which = (
            "No request has" if totals.uncounted == counted else f"{totals.uncounted:,} of {counted:,} requests lack"
        )
        money = ", at the full input price and with no reply" if totals.unpriced.total() < counted else ""
        notes.append(f"{which} the provider's usage, so their tokens are estimated{money}.")
    notes += [
        f"No price is known for {model}, so there are only tokens for its {plural(count, 'request')}; "
        "set one under [prices] in promptwire.toml."
        for model, count in totals.unpriced.most_common()
    ]
    if left_out := given - counted - unreadable:
        notes.append(f"Left out: {plural(left_out, 'request')} that the provider refused, or with no prompt to answer.")
    if unreadable:
        notes.append(f"Left out: {plural(unreadable, 'damaged request')}.")
    return notes
