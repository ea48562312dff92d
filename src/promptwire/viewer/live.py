"""The questions that the served page may ask of a store."""

import re
import threading
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext

from msgspec.structs import replace

from promptwire.check.proof.stored import stored_proof
from promptwire.model.errors import PromptwireError
from promptwire.model.verdict import Verdict
from promptwire.plan.config import load_config
from promptwire.reports.audit.report import Audit, audit
from promptwire.reports.audit.table import harnesses_of, latest_scenes
from promptwire.reports.cost.breaks import cache_breaks
from promptwire.reports.cost.prices import Prices
from promptwire.reports.cost.report import Cost, cost
from promptwire.reports.coverage.measure import coverage
from promptwire.sources.disk import Disk, find_setting
from promptwire.store.store import Store
from promptwire.trace.scene import Scene
from promptwire.viewer.answers import Answers
from promptwire.viewer.views import TimelineView
from promptwire.viewer.watch import Watch
from promptwire.why.ask import why
from promptwire.why.question import parse

TIMELINE_COLUMNS = 48
COSTED_REQUESTS = 2_000
_MOST_RECORDS = 5_000

Query = Mapping[str, str]


def _optional_number(query: Query, name: str) -> int | None:
    if name in query and not re.fullmatch("[0-9]{1,15}", query[name]):
        raise PromptwireError(f"{query[name][:20]!r} is not a request's id", "choose a request from the list")
    return int(query[name]) if name in query else None


def _id(query: Query) -> int:
    return _optional_number(query, "id") or 0


class Live:
    def __init__(self, open_store: Callable[[], Store], harness_name: str | None = None) -> None:
        self._harness_name = harness_name
        self._watch = Watch(open_store)
        self._answers = Answers(self._store, harness_name)
        # A report on the whole store may take minutes, and must not hold up the other views.
        one_request, whole_store, free = threading.Lock(), threading.Lock(), nullcontext()
        self._questions: dict[str, tuple[AbstractContextManager[object], Callable[[Query], object]]] = {
            "status": (free, self._status),
            "requests": (free, self._requests),
            "request": (one_request, lambda query: self._answers.request(_id(query))),
            "file": (one_request, lambda query: self._answers.file(_id(query), query.get("path", ""))),
            "diff": (one_request, lambda query: self._answers.diff(_id(query), _optional_number(query, "from"))),
            "assembly": (one_request, lambda query: self._answers.assembly(_id(query))),
            "timeline": (one_request, self._timeline),
            "why": (one_request, self._why),
            "coverage": (whole_store, lambda _: coverage(self._store, harness_name=harness_name, today=Disk())),
            "cost": (whole_store, self._cost),
            "audit": (whole_store, self._audit),
        }

    @property
    def _store(self) -> Store:
        return self._watch.store

    def knows(self, name: str) -> bool:
        return name in self._questions

    def answer(self, name: str, query: Query) -> object:
        turn, answer = self._questions[name]
        with turn:
            self._watch.look()
            if self._answers.history is not self._store:
                self._answers = Answers(self._store, self._harness_name)
            return answer(query)

    def _status(self, _: Query) -> object:
        latest = self._store.record().id if self._store.page(1) else None
        return {"count": self._watch.count, "edition": self._watch.edition, "latest": latest, "setting": find_setting()}

    def _requests(self, query: Query) -> object:
        limit = min(_optional_number(query, "limit") or 100, _MOST_RECORDS)
        records = self._store.page(limit + 1, before=_optional_number(query, "before"), search=query.get("search", ""))
        return {"records": records[:limit], "more": len(records) > limit}

    def _timeline(self, query: Query) -> TimelineView:
        """The latest requests if this is one of them, and else the fixed page of ids that it falls in."""
        request_id = self._store.record(_id(query)).id
        records = self._store.page(TIMELINE_COLUMNS)
        if request_id < records[-1].id:
            # Pages overlap by a request, so that the first of each has something to differ from.
            end = -(-request_id // (TIMELINE_COLUMNS - 1)) * (TIMELINE_COLUMNS - 1)
            records = self._store.page(TIMELINE_COLUMNS, before=end + 1)
        earlier = self._store.page(1, before=records[-1].id)
        later = self._store.id_after(records[0].id)
        records.reverse()
        answers = self._answers
        view = answers.timeline(records, cache_breaks(answers.scene(request_id), records, answers.counting))
        return replace(view, earlier=earlier[0].id if earlier else None, later=later)

    def _why(self, query: Query) -> Verdict:
        """A file's name and lines are those that the page shows: the request's, and not today's."""
        scene = Scene(self._store, _id(query), self._harness_name)
        question = parse(scene, query.get("text", "").strip())
        if isinstance(question, str):
            scene = Scene(self._store, _id(query), self._harness_name, Disk(scene.snapshot.setting.cwd))
        verdict = why(scene, question)
        return stored_proof(self._store, verdict) or verdict

    def _audit(self, _: Query) -> Audit:
        harnesses = harnesses_of(disk := Disk())
        return audit(disk, harnesses, latest_scenes(self._store, harnesses, disk.setting.cwd))

    def _cost(self, _: Query) -> Cost:
        *records, oldest = self._store.page(COSTED_REQUESTS + 1) or [self._store.record()]
        is_all = len(records) < COSTED_REQUESTS
        scene = Scene(self._store, harness_name=self._harness_name)
        report = cost(scene, ([oldest] if is_all else []) + records[::-1], Prices(load_config(Disk())))
        partial = f"These are the latest {COSTED_REQUESTS:,} requests; `promptwire cost` counts them all."
        return report if is_all else replace(report, notes=[partial, *report.notes])
