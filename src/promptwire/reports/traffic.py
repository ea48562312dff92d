"""A set of recorded requests that a question is asked of, and where its failures gather."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from promptwire.model.history import Record
from promptwire.reports.coverage.ledger import IndexedHistory


class Gathering(Struct, frozen=True):
    by: str  # user, model, release, agent or conversation
    name: str
    lost: int
    of: int
    names: int  # how many of this `by` have a failure


class Traffic:
    """The store's own requests. A fleet's stand for many each."""

    MOST_NAMES = 10

    def __init__(self, history: IndexedHistory, records: Sequence[Record]) -> None:
        self.history = history
        self.records = records
        self.notes: list[str] = []
        self.uncounted = 0

    def period(self, record: Record) -> tuple[float, float]:
        return record.time, record.time

    def trace_id(self, record: Record) -> str:
        return ""

    def gatherings(self, failed: Sequence[Record], judged: Sequence[Record], labels: Sequence[str]) -> list[Gathering]:
        found = []
        for label in labels:
            lost, of = self._counts(failed, label), self._counts(judged, label)
            names = sorted(lost, key=lambda name: (-lost[name], name))[: self.MOST_NAMES]
            found += [Gathering(label, name, lost[name], of[name], len(lost)) for name in names]
        return found

    def _counts(self, records: Sequence[Record], label: str) -> Counter[str]:
        counts, releases = Counter[str](), dict[tuple[int, int], str]()
        for record in records:
            key = record.run, record.snapshot
            if label == "release" and key not in releases:
                releases[key] = self.history.exchange(record.id).release
            counts[releases[key] if label == "release" else getattr(record, label)] += record.weight
        return counts
