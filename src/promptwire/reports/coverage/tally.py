"""Counts, for each line, the requests that held it and the requests that could have."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence, Set

from promptwire.model.history import Record, weight_of
from promptwire.reports.coverage.ledger import Ledger, line_keys

_SLACK_SECONDS = 2.0
_MOST_HISTORIES = 50

# For each commit of a file, oldest first: its time and the keys of its lines.
Commits = list[tuple[float, frozenset[int]]]


def alike(ledger: Ledger, records: Sequence[Record]) -> dict[tuple[int, int], list[Record]]:
    """By their stock and their pattern."""
    classes: dict[tuple[int, int], list[Record]] = {}
    for record in records:
        classes.setdefault((ledger.stock_of[record.snapshot], ledger.pattern_of[record.id]), []).append(record)
    return classes


class Tally:
    """`wanted` has the keys of the lines to count, by file. In an incomplete record only what is there counts."""

    def __init__(
        self, ledger: Ledger, records: Sequence[Record], wanted: Mapping[int, Set[int]], commits: Mapping[int, Commits]
    ) -> None:
        self.sent: Counter[int] = Counter()
        self.of: Counter[int] = Counter()
        self.cut: Counter[int] = Counter()
        self.omitted: Counter[int] = Counter()
        self.with_losses = 0
        patterns: Counter[int] = Counter()
        stocks: Counter[int] = Counter()
        for (stock, pattern), members in alike(ledger, records).items():
            patterns[pattern] += (count := weight_of(members))
            stocks[stock] += 0 if ledger.patterns[pattern].incomplete else count
        for pattern, count in patterns.items():
            self._count_pattern(ledger, pattern, count)
        versions: Counter[tuple[int, int]] = Counter()
        for stock, count in stocks.items():
            versions.update({(file, ledger.stocks[stock][file]): count for file in wanted})
        for (file, version), count in versions.items():
            if version:
                self.of.update(dict.fromkeys(wanted[file] & set(ledger.versions[version].keys), count))
        for file in commits.keys() & wanted.keys():
            self._discount(ledger, records, file, commits[file])

    def _count_pattern(self, ledger: Ledger, number: int, count: int) -> None:
        pattern, held = ledger.patterns[number], ledger.held(number)
        self.sent.update(dict.fromkeys(held, count))
        if pattern.incomplete:
            self.of.update(dict.fromkeys(held, count))
        if pattern.omitted:
            self.with_losses += count
            self.omitted.update(dict.fromkeys(pattern.omitted, count))
            self.cut.update(dict.fromkeys(ledger.cut(number) - held, count))

    def _discount(self, ledger: Ledger, records: Sequence[Record], file: int, commits: Commits) -> None:
        """An import sees today's file. A line that the commit of the time lacks was not yet written."""
        times = [time for time, _ in commits]
        eras: Counter[tuple[int, int, int]] = Counter()
        for record in records:
            version, pattern = ledger.stocks[ledger.stock_of[record.snapshot]][file], ledger.pattern_of[record.id]
            if _is_older(ledger, record, version) and not ledger.patterns[pattern].incomplete:
                eras[bisect_right(times, record.time), version, pattern] += record.weight
        for (era, version, pattern), count in eras.items():
            if era:
                unwritten = set(ledger.versions[version].keys) - commits[era - 1][1] - ledger.held(pattern)
                self.of.subtract(dict.fromkeys(unwritten, count))


def _is_older(ledger: Ledger, record: Record, version: int) -> bool:
    is_dated_import = record.imported and record.dated
    return is_dated_import and version != 0 and ledger.versions[version].modified > record.time + _SLACK_SECONDS


def changed_after_import(ledger: Ledger, records: Sequence[Record], files: Sequence[int]) -> list[int]:
    """The files that are newer than some imported request."""
    firsts: dict[int, Record] = {}
    for record in records:
        if record.imported and record.dated and record.time <= firsts.get(record.snapshot, record).time:
            firsts[record.snapshot] = record
    stocks = [(record, ledger.stocks[ledger.stock_of[snapshot]]) for snapshot, record in firsts.items()]
    return [file for file in files if any(_is_older(ledger, record, stock[file]) for record, stock in stocks)]


def commits_of(ledger: Ledger, files: Sequence[int], root: str) -> dict[int, Commits]:
    from promptwire.sources.git import versions

    paths = {file: ledger.path(file) for file in files if ledger.path(file).startswith(root)}
    return {
        file: sorted(
            ((version.time, frozenset(line_keys(path, version.text))) for version in reversed(versions(path, root))),
            key=lambda commit: commit[0],
        )
        for file, path in list(paths.items())[:_MOST_HISTORIES]
    }
