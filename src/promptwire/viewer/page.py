"""The viewer as one self-contained file, for a bug report."""

from collections.abc import Callable, Sequence
from typing import Any, cast

from msgspec import Struct
from msgspec.structs import replace

from promptwire.model.causes import STAGE_OF
from promptwire.model.errors import PromptwireError
from promptwire.model.history import History, Record
from promptwire.record.export import masker_for
from promptwire.reports.cost.prices import Prices
from promptwire.reports.cost.report import Cost, Costing
from promptwire.reports.coverage.ledger import IndexedHistory
from promptwire.reports.coverage.measure import coverage
from promptwire.text.display import plural
from promptwire.viewer.answers import Answers
from promptwire.viewer.archive import Archive
from promptwire.viewer.assets import single_file
from promptwire.viewer.redaction import Redaction

MAX_REQUESTS = 2_000
EXPLAINED_SKILLS = 20
TIMELINE_COLUMNS = 240


class Page(Struct, frozen=True):
    html: str
    contents: tuple[str, ...]  # what the file holds, in sentences; the page shows them too


def _contents(requests: int, files: int, conversation: bool) -> tuple[str, ...]:
    if conversation:
        held = "system prompts, tool definitions, every message, tool calls, tool results and replies"
        rest = "Whatever was said in the conversation is in this file."
    else:
        held = "tool definitions, the system prompt that the main agent began with, and instruction files"
        rest = "Questions, replies, tool calls and results are left out. What a system prompt says of people stays."
    return (
        f"{plural(requests, 'request')}, with {held}.",
        rest,
        f"The text of {plural(files, 'source file')} as recorded, with their paths.",
        "No HTTP headers. A secret is masked if its shape, its name or a key file shows it, so read before sharing.",
    )


def _add_request(archive: Archive, answers: Answers, request_id: int, redaction: Redaction | None) -> list[str]:
    request, diff, assembly = answers.request(request_id), answers.diff(request_id, None), answers.assembly(request_id)
    if redaction:
        request = redaction.request(answers.scene(request_id), request)
        assembly = redaction.assembly(assembly)
    unexplained = set([file.path for file in request.files if file.state == "listed"][EXPLAINED_SKILLS:])
    for file in request.files:
        view = (answers.listed_file if file.path in unexplained else answers.file)(request_id, file.path)
        archive.add("file", request_id, file.path, answer=redaction.file(view) if redaction else view)
    for name, answer in (("request", request), ("diff", diff), ("assembly", assembly)):
        archive.add(name, request_id, answer=answer)
    return [file.path for file in request.files]


class _Selection:
    """A history that lists only the exported requests."""

    def __init__(self, history: History, records: Sequence[Record]) -> None:
        self._history = history
        self._ids = {record.id for record in records}

    def records(self, **choice: Any) -> list[Record]:
        return [record for record in self._history.records(**choice) if record.id in self._ids]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._history, name)


def _add_reports(
    archive: Archive,
    answers: Answers,
    records: Sequence[Record],
    costs: Cost,
    paths: set[str],
) -> None:
    timeline = answers.timeline(records[-TIMELINE_COLUMNS:], costs.breaks)
    covered = coverage(cast(IndexedHistory, _Selection(answers.history, records)))
    covered = replace(covered, files=[file for file in covered.files if file.path in paths])
    archive.add("cost", answer=costs)
    archive.add("timeline", answer=timeline)
    archive.add("coverage", answer=covered)


def export_html(
    history: IndexedHistory,
    records: Sequence[Record],
    *,
    conversation: bool = True,
    prices: Prices | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Page:
    """`records` are in order of id. `progress` hears how many of them are done."""
    if not records:
        raise PromptwireError("there are no requests to export", "see `promptwire log` for what is recorded")
    if len(records) > MAX_REQUESTS:
        problem = f"{len(records):,} requests are over a page's limit of {MAX_REQUESTS:,}"
        raise PromptwireError(problem, "choose fewer, or export JSON Lines")
    redaction = None if conversation else Redaction()
    mask = masker_for(history, records).text
    archive = Archive(mask, redaction.fields) if redaction else Archive(mask)
    answers = Answers(history, within={record.id for record in records})
    paths: set[str] = set()
    opened = []
    costing = Costing(answers.scene(records[0].id), prices, answers.counting)
    for done, record in enumerate(records, 1):
        try:
            paths.update(_add_request(archive, answers, record.id, redaction))
            opened.append(record)
        except PromptwireError as error:  # damaged
            for name in ("request", "diff", "assembly"):
                archive.add(name, record.id, answer={"problem": error.problem, "fix": error.fix})
        costing.add([record])  # now, while the request is still open
        if progress:
            progress(done, len(records))
    latest = next((record for record in reversed(opened) if record.kind == "main"), None) or (opened or records)[-1]
    _add_reports(archive, answers, records, costing.report(len(records)), paths)
    archive.add("records", answer=list(reversed(records)))
    contents = _contents(len(records), len(paths), conversation)
    status = {"latest": latest.id, "setting": history.snapshot(latest.snapshot).setting, "stages": STAGE_OF}
    archive.add("status", answer={**status, "contents": contents})
    return Page(single_file(archive.as_json(), "\n".join(("Exported by promptwire. It holds:", *contents))), contents)
