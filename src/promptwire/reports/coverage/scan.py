"""Enters requests in the ledger, opening as few as it can.

A conversation's last request holds nearly all of its blocks, so they are taken newest first, and one whose outline
has no new block is never opened.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import groupby

from promptwire.model.errors import PromptwireError
from promptwire.model.history import Record
from promptwire.model.outline import outline
from promptwire.model.receipt import Cut, Receipt
from promptwire.reports.coverage.expected import setup_of
from promptwire.reports.coverage.holding import Reader
from promptwire.reports.coverage.ledger import (
    Holding,
    IndexedHistory,
    Ledger,
    Numbering,
    Omitted,
    Pattern,
    Version,
    line_keys,
    version_key,
)
from promptwire.text.display import excerpt, safe
from promptwire.trace.scene import Scene

Progress = Callable[[int, int], None]
_NOTHING = Holding()
_MOST_BLOCKS = 100_000


class Scan:
    def __init__(self, history: IndexedHistory, ledger: Ledger, harness_name: str | None, tools: bool = True) -> None:
        """Without `tools`, what tools returned is not read."""
        self.tools = tools
        self.history = history
        self.ledger = ledger
        self.changed = False
        self._harness_name = harness_name
        self._last: Scene | None = None

    def scene(self, request_id: int) -> Scene:
        if self._last is None:
            self._last = Scene(self.history, request_id, self._harness_name)
        elif self._last.record.id != request_id:
            self._last = self._last.at(request_id)
        return self._last

    @cached_property
    def _paths(self) -> Numbering[bytes]:
        return Numbering(self.ledger.paths)

    def number(self, path: str) -> int:
        return self._paths(path.encode("utf-8", "surrogatepass"))

    def enter(self, records: Iterable[Record], progress: Progress) -> None:
        """A request that cannot be opened is passed over, and stays out of the ledger."""
        ledger = self.ledger
        fresh = [record for record in records if record.id not in ledger.pattern_of]
        if not fresh:
            return
        fresh.sort(key=lambda record: (record.snapshot, record.harness or "", record.conversation, -record.id))
        numberings = Numbering(ledger.holdings), Numbering(ledger.omitted)
        patterns, setups, done = Numbering(ledger.patterns), Numbering(ledger.setups), 0
        for (snapshot, _), together in groupby(fresh, lambda record: (record.snapshot, record.harness)):
            blocks, conversation = _Blocks(self, *numberings), ""
            for record in together:
                try:
                    if snapshot not in ledger.setup_of:
                        ledger.setup_of[snapshot] = setups(setup_of(self.scene(record.id), self.number))
                    ledger.pattern_of[record.id] = patterns(blocks.pattern(record, record.conversation != conversation))
                    self.changed, conversation = True, record.conversation
                except PromptwireError:
                    pass
                progress(done := done + 1, len(fresh))

    def take_stock(self, records: Iterable[Record]) -> None:
        """Note which version of each file each of these requests was made under."""
        ledger = self.ledger
        stocks = Numbering(ledger.stocks)
        for snapshot, request_id in {record.snapshot: record.id for record in records}.items():
            stock = ledger.stocks[ledger.stock_of[snapshot]] if snapshot in ledger.stock_of else ()
            if snapshot in ledger.stock_of and len(stock) == len(ledger.paths):
                continue
            scene, versions = self.scene(request_id), []
            for path in map(ledger.path, range(len(stock), len(ledger.paths))):
                file = scene.snapshot.file(path) if os.path.isabs(path) else scene.sources.file(path)
                versions.append(version_key(path, file.text) if file else 0)
                if file and versions[-1] not in ledger.versions:
                    ledger.versions[versions[-1]] = Version(line_keys(path, file.text), file.modified)
            ledger.stock_of[snapshot], self.changed = stocks((*stock, *versions)), True


class _Blocks:
    """The distinct blocks of the requests that share a snapshot."""

    def __init__(self, scan: Scan, holdings: Numbering[Holding], omitted: Numbering[Omitted]) -> None:
        self._scan = scan
        self._holdings = holdings
        self._omitted = omitted
        self._reader = Reader(scan.number)
        self._seen: set[int] = set()
        self._holding_of: dict[int, int] = {}  # for the few blocks that hold anything
        self._cuts: dict[Cut, int] = {}
        self._runs: dict[int, bool] = {}

    def pattern(self, record: Record, is_last: bool) -> Pattern:
        history = self._scan.history
        if record.run not in self._runs:
            self._runs[record.run] = history.has_receipts(record.run)
        keys = None if is_last or self._runs[record.run] else history.outline(record.id)
        if keys is not None and self._seen.issuperset(keys := list(keys)):
            return Pattern(self._known(keys))
        scene = self._scan.scene(record.id)
        keys = outline(scene.request.blocks)
        if len(self._seen) > _MOST_BLOCKS:
            self._seen, self._holding_of = set(), {}
        for index, key in enumerate(keys):
            if key not in self._seen:
                is_read = self._scan.tools or scene.request.blocks[index].role != "tool"
                if is_read and (holding := self._reader.holding(scene, index)) != _NOTHING:
                    self._holding_of[key] = self._holdings(holding)
                self._seen.add(key)
        holdings = self._known(keys)
        # Any other reply's calls are in the history of the request after it.
        if is_last and scene.reply and scene.reply.tool_calls:
            holdings |= {self._holdings(Holding(calls=frozenset(call.name for call in scene.reply.tool_calls)))}
        receipt = _own_receipt(scene)
        cuts = [cut for cut in receipt.losses if cut.cause not in ("not-triggered", "overwritten")] if receipt else []
        omitted = tuple(self._omission(scene, cut) for cut in cuts)
        return Pattern(holdings, omitted, receipt.owner if receipt else "", bool(scene.request.gaps))

    def _known(self, keys: Sequence[int]) -> frozenset[int]:
        return frozenset(map(self._holding_of.__getitem__, filter(self._holding_of.__contains__, keys)))

    def _omission(self, scene: Scene, cut: Cut) -> int:
        if cut not in self._cuts:
            holding = self._holdings(self._reader.of_text(scene, cut.text))
            path = self._scan.number(cut.path)
            self._cuts[cut] = self._omitted(
                Omitted(safe(excerpt(cut.text)), cut.cause, cut.reason, path, cut.line, holding)
            )
        return self._cuts[cut]


def _own_receipt(scene: Scene) -> Receipt | None:
    """One person's prompt may be part of another's, so the fullest wins, and of those the newest."""
    if not scene.receipts:
        return None
    user, instructions = scene.record.user, scene.request.instructions

    def fit(receipt: Receipt) -> tuple[bool, bool, int]:
        return bool(user) and receipt.owner == user, receipt.text.strip() in instructions, len(receipt.text)

    return max(scene.receipts, key=fit)
