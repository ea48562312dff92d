"""One example of each kind, in a scratch store, standing for all the spans of its kind."""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from msgspec.structs import asdict

from promptwire.fleet.engines import Row
from promptwire.fleet.kinds import LABELS, MOST_NEEDLES, Kinds, needles_of
from promptwire.fleet.tables import open_table
from promptwire.model import span_marks
from promptwire.model.errors import PromptwireError
from promptwire.model.history import Cohort, Record
from promptwire.model.request import Exchange
from promptwire.record.recorder import Recorder
from promptwire.reports.coverage.measure import coverage
from promptwire.reports.traffic import Gathering, Traffic
from promptwire.sources.git import versions
from promptwire.store.store import Store
from promptwire.text.display import plural
from promptwire.text.secrets import mask
from promptwire.trace.scene import Scene
from promptwire.wire import traces

MOST_KINDS = 2_000
MOST_GROUPS = 100_000
_FIRST_LOOK = 50  # kinds, to learn which files take part
_MOST_HISTORIES = 50
_MOST_COUNTS = 3  # each reads the whole table


def exchange_of(example: Sequence[Any]) -> Exchange | None:
    time, _, _, strings, numbers, release, receipt = example
    counts = {name: int(value) for name, value in strings.items() if "token" in name and value.isdecimal()}
    counts |= {name: int(value) for name, value in numbers.items() if "token" in name}
    marks = {span_marks.RELEASE: release, span_marks.RECEIPT: receipt}
    return traces.exchange_of(
        traces.Traced(time, {name: value for name, value in (strings | counts | marks).items() if value})
    )


class Fleet(Traffic):
    def __init__(self, kinds: Kinds, store: Store, harness_name: str | None) -> None:
        super().__init__(store, [])
        self._kinds = kinds
        self._store = store
        self._harness_name = harness_name
        self._rows: dict[int, Row] = {}  # by the example's id

    def enter(self, rows: Sequence[Row]) -> None:
        recorder = Recorder(self._store, harness_name=self._harness_name, imported=True, overrides=True)
        for row in sorted(rows, key=lambda row: row["example"][0]):
            if (exchange := exchange_of(row["example"])) and (request_id := recorder.add(exchange)):
                self._rows[request_id] = row
        recorder.close()
        self.records = [self._cohort(record, self._rows[record.id]["n"]) for record in self._store.records()]
        if left := (rows[0]["total"] - sum(row["n"] for row in rows) if rows else 0):
            self.uncounted = left
            self.notes.append(f"left out, as of more than {MOST_KINDS:,} kinds: {plural(left, 'request')}; use --since")

    def _cohort(self, record: Record, size: int, **changes: Any) -> Cohort:
        return Cohort(**(asdict(record) | changes | dict[str, Any](size=size)))

    def period(self, record: Record) -> tuple[float, float]:
        return self._rows[record.id]["first"], self._rows[record.id]["last"]

    def trace_id(self, record: Record) -> str:
        return str(self._rows[record.id]["example"][1])

    def split(self, by: str | None) -> Sequence[Record]:
        if by not in LABELS:
            return self.records
        by_kind = {self._rows[record.id]["kind"]: record for record in self.records}
        rows = self._kinds.split(by, MOST_GROUPS + 1)
        if len(rows) > MOST_GROUPS:
            raise PromptwireError(f"--by {by} gives more than {MOST_GROUPS:,} groups", "ask about less with --since")
        known = (row for row in rows if row["kind"] in by_kind)
        found = (self._cohort(by_kind[row["kind"]], row["n"], **{by: mask(row["name"])}) for row in known)
        return sorted(found, key=lambda record: record.id)

    def gatherings(self, failed: Sequence[Record], judged: Sequence[Record], labels: Sequence[str]) -> list[Gathering]:
        lost, of = ([self._rows[record.id]["kind"] for record in records] for records in (failed, judged))
        there = [label for label in labels if label in LABELS]
        rows = self._kinds.spread(lost, of, there, self.MOST_NAMES) if there else []
        found = [Gathering(row["label"], mask(row["name"]), row["lost"], row["of"], row["names"]) for row in rows]
        return found + super().gatherings(failed, judged, [label for label in labels if label not in there])


def _files_in_play(fleet: Fleet, paths: Sequence[str]) -> tuple[list[str], list[str]]:
    """The files that the examples use or should, and their text in each release."""
    files = list(paths)
    with suppress(PromptwireError):
        files += [file.path for file in coverage(fleet.history, side_calls=True).files]
    examples = {record.snapshot: record.id for record in fleet.records}.values()
    catalogs = [Scene(fleet.history, request_id).sources for request_id in examples]
    files = list(dict.fromkeys(files))
    return files, [source.passage.text for path in files for catalog in catalogs for source in catalog.of(path)]


def _edits(fleet: Fleet, files: Sequence[str]) -> list[float]:
    """The times at which these files changed."""
    root = fleet.history.snapshot(fleet.records[0].snapshot).setting.root if files and fleet.records else ""
    older = (version.time for path in files[:_MOST_HISTORIES] if root for version in versions(path, root))
    return list({*older, *(os.path.getmtime(path) for path in files if os.path.isfile(path))})


def _count_all(kinds: Kinds) -> list[Row]:
    rows = kinds.count(MOST_KINDS)
    if rows and kinds.frequent and rows[0]["total"] > sum(row["n"] for row in rows):
        kinds.frequent = []  # they vary too freely, so only the project's own lines tell spans apart
        return kinds.count(MOST_KINDS)
    return rows


@contextmanager
def open_fleet(
    place: str,
    since: float | None,
    progress: Callable[[int], None],
    texts: Sequence[str] = (),
    paths: Sequence[str] = (),
    harness_name: str | None = None,
) -> Iterator[Fleet]:
    """`texts` and `paths` are what will be asked about, beside the files that the traffic uses."""
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="promptwire-", ignore_cleanup_errors=True))
        kinds = Kinds(open_table(place, scratch, progress), since)
        kinds.learn_frequent_lines()
        rows, needles = kinds.count(_FIRST_LOOK, sampled=True), list[str]()
        # A count may bring up a release or a file that the one before did not, and then its lines are looked for too.
        for counts in range(_MOST_COUNTS + 1):
            store = stack.enter_context(Store.open(os.path.join(scratch, f"count-{counts}"), create=True))
            (fleet := Fleet(kinds, store, harness_name)).enter(rows)
            files, written = _files_in_play(fleet, paths)
            needles = list(dict.fromkeys([*needles, *needles_of([*texts, *written])]))
            if counts == _MOST_COUNTS or (counts and needles[:MOST_NEEDLES] == kinds.needles):
                break
            kinds.needles, kinds.edits = needles[:MOST_NEEDLES], _edits(fleet, files)
            rows = _count_all(kinds)
        if needles != kinds.needles:
            fleet.notes.append(
                "too many lines to search for: one that few requests hold may be miscounted; name its file"
            )
        yield fleet


def fetch_trace(place: str, trace: str, progress: Callable[[int], None]) -> list[tuple[Exchange, str]]:
    """Each model call of one trace, with its span's key."""
    with tempfile.TemporaryDirectory(prefix="promptwire-", ignore_cleanup_errors=True) as scratch:
        examples = [row["example"] for row in Kinds(open_table(place, scratch, progress), None).of_trace(trace)]
    found = [(exchange, example[1] + example[2]) for example in examples if (exchange := exchange_of(example))]
    if not found:
        raise PromptwireError(f"no model call has the trace id {trace}", "copy one from `promptwire test --recorded`")
    return found
