"""Tokens and money by source, over many requests."""

from collections.abc import Sequence

from msgspec import Struct

from promptwire.model.history import Record
from promptwire.reports.cost.breaks import Break, BreakFinder
from promptwire.reports.cost.ledger import Ledger, Progress, daily_caveat, days_covered
from promptwire.reports.cost.prices import Prices
from promptwire.reports.cost.totals import Account, Holder, Totals
from promptwire.reports.counting import Counting
from promptwire.text.display import plural
from promptwire.trace.scene import Scene


class Charge(Struct, frozen=True):
    """Averages over the requests that are not side calls. Money is None where it cannot be known."""

    path: str | None  # the place to edit
    name: str
    tokens_per_request: int
    always_on_tokens: int
    conditional_tokens: int
    tokens_per_day: int | None
    dollars_per_request: float | None
    dollars_per_day: float | None
    always_on_dollars_per_request: float | None
    requests: int  # how many the averages are over
    harnesses: list[str]  # those that sent it, if some other did not; the averages are over their requests alone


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


class Costing:
    """Adds up requests, given in the order sent. `scene` is any scene of the history."""

    def __init__(self, scene: Scene, prices: Prices | None = None, counting: Counting | None = None) -> None:
        self.ledger = Ledger(scene, prices or Prices(), counting)
        self._finder, self._totals = BreakFinder(), Totals()
        self._breaks: list[Break] = []

    def add(self, records: Sequence[Record], progress: Progress | None = None) -> None:
        for sheet in self.ledger.sheets(records, progress):
            self._totals.add(sheet)
            if found := self._finder.follow(sheet):
                self._breaks.append(found)

    def report(self, given: int) -> Cost:
        """`given` is how many requests were chosen, with those that cost nothing."""
        totals, counted = self._totals, self._totals.records
        days = days_covered(counted)
        charges = {holder: _charge(totals, holder, account, days) for holder, account in totals.accounts.items()}
        ranked = sorted(charges.items(), key=lambda item: _rank(item[1]))
        paid = [account.dollars for account in totals.accounts.values() if account.priced]
        dollars = sum(map(sum, paid)) if paid else None
        return Cost(
            requests=totals.requests.total(),
            side_calls=len(counted) - totals.requests.total(),
            days=days,
            estimated=bool(totals.uncounted),
            prompt_tokens=totals.prompt,
            cached_tokens=totals.cached,
            output_tokens=totals.output,
            dollars=dollars,
            dollars_per_day=dollars / days if dollars is not None and days else None,
            sources=[charge for holder, charge in ranked if holder.path],
            others=[charge for holder, charge in ranked if not holder.path],
            breaks=self._breaks,
            notes=_notes(totals, given, self.ledger.unreadable) + (daily_caveat(counted, days) if counted else []),
        )


def cost(
    scene: Scene, records: Sequence[Record], prices: Prices | None = None, progress: Progress | None = None
) -> Cost:
    """`scene` is any scene of the history."""
    costing = Costing(scene, prices)
    costing.add(records, progress)
    return costing.report(len(records))


def _rank(charge: Charge) -> tuple[float, int, str]:
    dollars = (charge.dollars_per_request or 0) * charge.requests
    return -dollars, -charge.tokens_per_request * charge.requests, charge.name


def _charge(totals: Totals, holder: Holder, account: Account, days: float | None) -> Charge:
    senders = account.harnesses if holder.path else totals.requests.keys()
    requests = max(sum(totals.requests[harness] for harness in senders), 1)
    count, dollars, priced = sum(account.tokens), sum(account.dollars), account.priced
    return Charge(
        path=holder.path,
        name=holder.name,
        tokens_per_request=round(count / requests),
        always_on_tokens=round(account.tokens[0] / requests),
        conditional_tokens=round(count / requests) - round(account.tokens[0] / requests),
        tokens_per_day=round(count / days) if days else None,
        dollars_per_request=dollars / requests if priced else None,
        dollars_per_day=dollars / days if priced and days else None,
        always_on_dollars_per_request=account.dollars[0] / requests if priced else None,
        requests=requests,
        harnesses=sorted(name or "your own program" for name in senders) if len(senders) < len(totals.requests) else [],
    )


def _notes(totals: Totals, given: int, unreadable: int) -> list[str]:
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
