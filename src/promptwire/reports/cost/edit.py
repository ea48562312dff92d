"""What a change to the sources would cost or save on recorded traffic."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from promptwire.model.files import File
from promptwire.model.history import Record
from promptwire.model.workspace import Workspace
from promptwire.reports.cost.earlier import rewound
from promptwire.reports.cost.ledger import Ledger, Progress, Sheet, daily_caveat, days_covered
from promptwire.reports.cost.prices import MILLION, Prices
from promptwire.reports.rewriting import Rewriter, spliced
from promptwire.sources.project import is_prose
from promptwire.text import tokens
from promptwire.trace.scene import Scene


class FileChange(Struct, frozen=True):
    path: str
    tokens_per_request: float  # above 0 where the change adds text
    requests: int  # how many requests it touches


class EditCost(Struct, frozen=True):
    """Savings are below 0 for a change that adds text. A figure is None where the record cannot give it."""

    requests: int
    days: float | None
    files: list[FileChange]
    unsent: list[str]  # changed files, of which no recorded request held the changed part
    saved_tokens_per_request: float
    saved_tokens_per_day: float | None
    full_price_sends_per_day: float | None  # a day's requests, each weighted by what the changed place cost in it
    saved_dollars_per_day: float | None
    live_caches: int
    rewrite_tokens: int | None  # the one-time cost, in tokens at the full input price
    rewrite_dollars: float | None
    days_to_repay: float | None
    notes: list[str]


def days_to_repay(rewrite_tokens: float, saved_tokens: float, full_price_sends_per_day: float) -> float | None:
    """None for a change that never repays."""
    daily = saved_tokens * full_price_sends_per_day
    return rewrite_tokens / daily if daily > 0 else None


class _BlockChange(Struct, frozen=True):
    offset: int  # tokens before the first difference
    growth: dict[str, int]  # by file


class _Changes:
    """How each distinct block differs between two versions of the sources."""

    def __init__(self, before: Workspace, after: Workspace) -> None:
        self._before = before
        self._rewound: dict[str | None, Scene] = {}  # by harness
        self._rewriters = Rewriter(before), Rewriter(after)
        self._known: dict[tuple[object, ...], _BlockChange | None] = {}

    def of(self, sheet: Sheet) -> dict[int, _BlockChange]:
        found = {}
        for position, block_key in enumerate(sheet.keys):
            key = sheet.record.snapshot, sheet.record.harness, sheet.record.kind, block_key
            if key not in self._known:
                self._known[key] = self._compare(sheet, position)
            if change := self._known[key]:
                found[position] = change
        return found

    def _compare(self, sheet: Sheet, position: int) -> _BlockChange | None:
        scene, index = sheet.scene, sheet.order[position]
        if not sheet.record.imported:
            return self._change(scene, index)
        # An import may have seen the edited files, and not those that served it. The better match tells which did.
        if sheet.record.harness not in self._rewound:
            self._rewound[sheet.record.harness] = rewound(scene, self._before)
        scenes = scene, self._rewound[sheet.record.harness].at(sheet.record.id)
        held = [sum(match.until - match.at for match in each.matching(index).matches) for each in scenes]
        best = (each for each, size in zip(scenes, held, strict=True) if size == max(held))
        return next(filter(None, (self._change(each, index) for each in best)), None)

    def _change(self, scene: Scene, index: int) -> _BlockChange | None:
        text = scene.request.blocks[index].text
        old, new = (rewriter.splices(scene, index) for rewriter in self._rewriters)
        differing = set(old) ^ set(new)
        if not differing:
            return None
        growth = {}
        for path in sorted({splice.path for splice in differing}):
            versions = [spliced(text, [splice for splice in each if splice.path == path]) for each in (old, new)]
            before, after = tokens.count_each(versions)
            growth[path] = after - before
        return _BlockChange(tokens.count(text[: min(differing).start]), growth)


def edit_cost(
    scene: Scene,
    records: Sequence[Record],
    before: Workspace,
    after: Workspace,
    prices: Prices | None = None,
    progress: Progress | None = None,
) -> EditCost:
    """`scene` is any scene of the history. The traffic may have been recorded with either version, or an older one."""
    changes, counted = _Changes(before, after), []
    growth: Counter[str] = Counter()
    touched: Counter[str] = Counter()
    dollars = sends = 0.0
    unpriced = uncounted = False
    latest: dict[tuple[str, str], tuple[Sheet, dict[int, _BlockChange]]] = {}
    caching: set[str] = set()  # the models that showed a cache
    for sheet in Ledger(scene, prices or Prices()).sheets(records, progress):
        counted.append(sheet.record)
        found = changes.of(sheet)
        latest = {
            key: each for key, each in latest.items() if each[0].record.time + each[0].lifetime >= sheet.record.time
        }
        if not found:
            continue
        latest[sheet.record.conversation, sheet.record.agent] = sheet, found
        caching.update([sheet.record.model] if sheet.shows_caching else [])
        unpriced, uncounted = unpriced or sheet.price is None, uncounted or sheet.usage is None
        touched.update({path for change in found.values() for path in change.growth})
        for position, change in found.items():
            growth.update(change.growth)
            dollars -= sum(change.growth.values()) * sheet.token_price(*sheet.starts[position : position + 2])
        if sheet.price and sheet.price.input:
            first = min(found)
            sends += sheet.token_price(*sheet.starts[first : first + 2]) * MILLION / sheet.price.input / sheet.scale
    days, requests = days_covered(counted), max(sum(record.kind != "side" for record in counted), 1)
    live = [each for each in latest.values() if each[0].record.model in caching]
    rewrite_tokens, rewrite_dollars = _rewrite(live)
    daily = dollars / days if days and touched and not unpriced else None
    sends_per_day = sends / days if days and daily is not None else None
    repays = None
    if daily and sends_per_day and not uncounted:
        # One rate for both sides, so that models of different prices add up.
        rate = rewrite_dollars / rewrite_tokens if rewrite_tokens else 1
        repays = days_to_repay(rewrite_tokens, daily / rate / sends_per_day, sends_per_day)
    notes = daily_caveat(counted, days) if touched else []
    if unpriced:
        notes.append(
            "No price is known for the model, so there are only tokens; set one under [prices] in promptwire.toml."
        )
    if uncounted:
        money = " Money is at the full input price." if daily is not None else ""
        notes.append(f"Some requests lack the provider's usage, so the one-time cost of the caches is unknown.{money}")
    return EditCost(
        requests=len(counted),
        days=days,
        files=[FileChange(path, growth[path] / requests, count) for path, count in sorted(touched.items())],
        unsent=[path for path in _changed(scene, before, after) if path not in touched],
        saved_tokens_per_request=-growth.total() / requests,
        saved_tokens_per_day=-growth.total() / days if days else None,
        full_price_sends_per_day=sends_per_day,
        saved_dollars_per_day=daily,
        live_caches=len(live),
        rewrite_tokens=None if uncounted else round(rewrite_tokens),
        rewrite_dollars=None if uncounted or unpriced else rewrite_dollars,
        days_to_repay=repays,
        notes=notes,
    )


def _changed(scene: Scene, before: Workspace, after: Workspace) -> list[str]:
    """The prompt files that differ between the two."""
    paths = [path for path in sorted(scene.snapshot.files) if is_prose(path)]
    return [path for path in paths if len({(each.file(path) or File(path, b"")).text for each in (before, after)}) > 1]


def _rewrite(live: list[tuple[Sheet, dict[int, _BlockChange]]]) -> tuple[float, float]:
    """What the change adds to these conversations' next requests, in full-price tokens and in dollars."""
    count = dollars = 0.0
    rewritten: set[int] = set()  # conversations that start alike share that part of the cache
    for sheet, found in live:
        first = min(found)
        start = sheet.starts[first] + found[first].offset
        if sheet.caching.needs_marks:
            start = max((sheet.starts[mark + 1] for mark in sheet.marks if mark < first), default=0)
        end = max(sheet.marks, default=-1) + 1 if sheet.caching.needs_marks else len(sheet.blocks)
        lost = sheet.scale * sum(
            max(sheet.starts[position + 1] - max(sheet.starts[position], start), 0)
            for position in range(end)
            if sheet.prefixes[position] not in rewritten
        )
        rewritten.update(sheet.prefixes[:end])
        if sheet.price and sheet.price.input:
            extra = sheet.write_rate - sheet.price.cache_read
            count, dollars = count + lost * extra / sheet.price.input, dollars + lost * extra / MILLION
        else:
            count += lost
    return count, dollars
