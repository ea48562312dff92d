"""Checks a test that has no `run` against recorded traffic."""

import time
from collections.abc import Hashable, Sequence
from typing import Literal

from msgspec import structs

from promptwire.check.testing.checks import UNDECIDED, Failure, judge
from promptwire.check.testing.runner import Outcome, Reach, of_its_agent
from promptwire.model.errors import PromptwireError
from promptwire.model.history import Record, weight_of
from promptwire.model.workspace import Workspace
from promptwire.plan.prompt_tests import Check, PromptTest
from promptwire.reports.coverage.ledger import read_ledger
from promptwire.reports.coverage.scan import Progress, Scan
from promptwire.reports.traffic import Traffic
from promptwire.text.fold import fold
from promptwire.trace.scene import Scene

# `assembled`: the record is incomplete, and the library's receipt shows no cut.
Fate = Literal["passed", "failed", "assembled", "undecided", "earlier"]


def _as_it_was(check: Check, scene: Scene, today: Workspace) -> Check | None:
    """The claim in terms of the files that served this request. None if its text was written later."""
    if not check.file:
        return check
    then, now = scene.snapshot.file(check.file), today.file(check.file)
    if then is None or now is None:
        return None if scene.release or (now and now.modified > scene.record.time) else check
    if not check.line or then.text == now.text:
        return check
    wanted, lines = now.text.split("\n")[check.line - 1].strip(), [line.strip() for line in then.text.split("\n")]
    return structs.replace(check, line=lines.index(wanted) + 1) if wanted in lines else None


def _is_later(failure: Failure, scene: Scene) -> bool:
    """Text that the release did not have, and that the project has now."""
    verdict = failure.why
    if not (scene.release and verdict and verdict.verdict == "lost" and verdict.source and scene.today):
        return False
    return verdict.cause in ("stale", "not-written") and scene.changed_today(verdict.source.path)


def _fate(test: PromptTest, scene: Scene, today: Workspace) -> tuple[Fate, list[Failure]]:
    checks = tuple(filter(None, (_as_it_was(check, scene, today) for check in test.checks)))
    found = list(judge(structs.replace(test, checks=checks), [scene]))
    faults = [failure for failure in found if not _is_later(failure, scene)]
    if len(checks) + len(faults) == len(found) and not test.tools:
        return "earlier", []
    unsure = [each for each in faults if UNDECIDED in each.message or (scene.request.gaps and not each.why)]
    if sure := [failure for failure in faults if failure not in unsure]:
        return "failed", sure
    is_vouched = scene.history.exchange(scene.record.id).receipt and all(each.check == "sent" for each in unsure)
    return "passed" if not unsure else "assembled" if is_vouched else "undecided", []


def _likeness(test: PromptTest, scan: Scan, record: Record) -> Hashable:
    """Equal for requests that the test must judge alike."""
    if test.max_tokens is not None or any(check.kind in ("last", "once") for check in test.checks):
        return record.id
    key = record.snapshot, record.harness, record.agent, scan.ledger.pattern_of[record.id]
    texts = [fold(check.text) for check in test.checks if check.text]
    if not (texts or test.tools):
        return key
    request = scan.history.request(record.id)
    blocks = [(block.role, fold(block.readable)) for block in request.blocks] if texts else []
    held = frozenset((text, role) for text in texts for role, block in blocks if text in block)
    return key, held, tuple(tool in request.tool_names for tool in test.tools)


def check_recorded(
    test: PromptTest, traffic: Traffic, today: Workspace, labels: Sequence[str], progress: Progress
) -> tuple[Outcome, dict[int, Scene]]:
    began, history = time.monotonic(), traffic.history
    records = of_its_agent(test, traffic.records)
    scan = Scan(history, read_ledger(history.recall("coverage ")), None)
    scan.enter(records, progress)
    first = Scene(history, records[0].id, today=today) if records else None
    known: dict[Hashable, tuple[Fate, list[Failure]]] = {}
    fates: dict[Fate, list[Record]] = {fate: [] for fate in ("passed", "failed", "assembled", "undecided", "earlier")}
    examples: dict[tuple[str, int], Failure] = {}
    for done, record in enumerate(reversed(records), 1):
        assert first
        try:
            key = _likeness(test, scan, record) if record.id in scan.ledger.pattern_of else None
            if key not in known:
                known[key] = _fate(test, first.at(record.id), today)
            fate, failures = known[key]
        except PromptwireError:
            fate, failures = "undecided", []
        fates[fate].append(record)
        for failure in failures:
            examples.setdefault((failure.check, failure.line), failure)
        progress(done, len(records))
    counts = {fate: weight_of(members) for fate, members in fates.items()}
    failed, judged = fates["failed"], fates["failed"] + fates["passed"] + fates["assembled"]
    reach = Reach(weight_of(judged), counts["failed"], counts["undecided"] + traffic.uncounted, counts["assembled"])
    outcome = Outcome(test.name, test.config_line, requests=reach.of, warnings=list(traffic.notes), reach=reach)
    outcome.passed = bool(judged) and (reach.of - reach.lost) / reach.of >= test.at_least
    if failed:
        reach.first, reach.last = min(map(traffic.period, failed))[0], max(traffic.period(each)[1] for each in failed)
    if not judged:
        problem = "every matching request is too incomplete to judge" if reach.undecided else "no request matches"
        outcome.failures = [Failure("recorded", test.config_line, f"{problem}; check --since, `agent` and the tracer")]
    elif not outcome.passed:
        outcome.failures = list(examples.values())
        reach.gatherings = [each for each in traffic.gatherings(failed, judged, labels) if each.name]
        reach.trace = traffic.trace_id(next(each for each in failed if each.id == outcome.failures[0].request))
    outcome.seconds = round(time.monotonic() - began, 3)
    return outcome, {each.request: first.at(each.request) for each in outcome.failures if first and each.request}
