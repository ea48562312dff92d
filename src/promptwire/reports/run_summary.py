"""What became of each instruction file in a run."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Literal

from msgspec import Struct

from promptwire.harnesses.base import Entry
from promptwire.model.causes import Cause
from promptwire.model.errors import PromptwireError
from promptwire.model.history import Record
from promptwire.model.passage import Place
from promptwire.model.verdict import Verdict
from promptwire.reports.coverage.ledger import IndexedHistory, Ledger
from promptwire.reports.coverage.scan import Scan
from promptwire.reports.coverage.tally import Tally
from promptwire.sources.project import is_prose
from promptwire.trace.scene import Scene
from promptwire.why.ask import why
from promptwire.why.files import judge_file
from promptwire.why.other_requests import OtherRequests

# The report is printed as the agent exits, so it must be quick however many skills there are.
MOST_FILES = 60


class FileFate(Struct, frozen=True):
    path: str
    fate: Literal["whole", "cut", "not sent", "sometimes", "unknown"]
    cause: Cause | None = None
    reason: str = ""


class Summary(Struct, frozen=True):
    request: int
    files: list[FileFate]
    left_out: int


def _is_reported(entry: Entry) -> bool:
    return entry.kind not in ("skill-file", "setting", "supplier") and not entry.foreign


def _used_files(*scenes: Scene) -> Iterator[str]:
    matchings = (each.matching(index) for each in scenes for index in range(len(each.request.blocks)))
    for match in (match for matching in matchings for match in matching.matches):
        yield from (piece.path for piece in match.source.passage.pieces if not piece.value)


def instruction_files(scene: Scene, used: Iterable[str] = ()) -> list[str]:
    """A harness's files; or, for any other program, the files that it was seen to use and their neighbours."""
    targets = {target.path: target.sources for target in scene.plan.targets if target.rendered} if scene.plan else {}
    if scene.harness:
        entries = sorted(
            filter(_is_reported, scene.entries.values()), key=lambda e: e.loads != "always" and not e.losses
        )
        paths = [entry.path for entry in entries]
        paths += [path for path in targets if is_prose(path) and scene.snapshot.file(path) is None]
    else:
        paths = list(used)
        paths += [cut.path for receipt in scene.receipts for cut in receipt.losses]
        paths += [path for path in scene.snapshot.files if _looks_like_a_prompt(path, scene.snapshot.setting.root)]
        paths = [path for path in paths if path and is_prose(path)]
    return list(dict.fromkeys(source for path in paths for source in targets.get(path, (path,))))


def _looks_like_a_prompt(path: str, root: str) -> bool:
    name = path.removeprefix(root).lower()
    return "prompt" in name or name.endswith("skill.md")


def _fate(scene: Scene, path: str, verdict: Verdict, first_checkpoints: set[str]) -> FileFate:
    if verdict.verdict == "sent":
        return FileFate(path, "whole")
    reason = verdict.steps[-1].detail
    if verdict.verdict == "unknown":
        return FileFate(path, "unknown", None, reason)
    if verdict.verdict == "lost" and verdict.cause == "dropped" and verdict.checkpoint in first_checkpoints:
        # Nothing shows that this file was ever meant for the pipeline.
        return FileFate(path, "not sent", "unknown", reason)
    # A skill that was only listed has not been cut.
    is_listed = verdict.cause == "not-triggered" and (path in scene.entries or path.endswith("SKILL.md"))
    is_cut = verdict.verdict == "partial" and not is_listed
    return FileFate(path, "cut" if is_cut else "not sent", verdict.cause, reason)


class _Gap(Struct, frozen=True):
    """A file's standing line that some requests held and others lacked."""

    sent: int
    of: int
    request: int  # the last that lacked it
    line: int


def _gaps(history: IndexedHistory, records: Sequence[Record]) -> dict[str, _Gap]:
    """For each file, the standing line that was missing most often."""
    scan = Scan(history, Ledger(0), None, tools=False)
    scan.enter(records, lambda done, total: None)
    ledger = scan.ledger
    records = [record for record in records if record.id in ledger.pattern_of]
    if len({ledger.pattern_of[record.id] for record in records}) < 2:
        return {}
    scan.take_stock(records)
    standing = frozenset[int]().union(*(holding.standing for holding in ledger.holdings))
    files = sorted({file for holding in ledger.holdings for file in holding.used})
    tally, gaps = Tally(ledger, records, dict.fromkeys(files, standing), {}), {}
    for file in files:
        versions = {record.id: ledger.stocks[ledger.stock_of[record.snapshot]][file] for record in records}
        lines = {
            each: {key: n for n, key in enumerate(ledger.versions[each].keys, 1)}
            for each in set(versions.values())
            if each
        }
        keys = [key for numbers in lines.values() for key in numbers if key in standing]
        key = max(keys, key=lambda key: tally.of[key] - tally.sent[key], default=0)
        for record in reversed(records) if tally.sent[key] < tally.of[key] else ():
            pattern, line = ledger.pattern_of[record.id], lines.get(versions[record.id], {}).get(key)
            if line and not ledger.patterns[pattern].incomplete and key not in ledger.held(pattern):
                gaps[ledger.path(file)] = _Gap(tally.sent[key], tally.of[key], record.id, line)
                break
    return gaps


def _now_and_then(scene: Scene, path: str, gap: _Gap) -> FileFate:
    cause = why(scene.at(gap.request), Place(path, gap.line)).cause
    reason = f"line {gap.line} was in {gap.sent:,} of {gap.of:,} requests, and not in request {gap.request}"
    return FileFate(path, "sometimes", cause, reason)


def summarise(history: IndexedHistory, run: int) -> Summary:
    """As of the main agent's last request, which holds all that loaded on the way; and what its others lacked."""
    records = history.records(run=run)
    main = [record for record in records if record.kind == "main"] or records
    scene = Scene(history, main[-1].id)
    gaps = _gaps(history, main) if len(main) > 1 else {}
    used = _used_files(scene.at(main[0].id), scene)
    paths = list(dict.fromkeys([*instruction_files(scene, used), *filter(is_prose, gaps)]))
    paths.sort(key=lambda path: path not in gaps)
    others, fates = OtherRequests(history, scene.record), []
    first_checkpoints = set({point.agent: point.name for point in reversed(history.checkpoints(run))}.values())
    for path in paths[:MOST_FILES]:
        file = scene.snapshot.file(path)
        with suppress(PromptwireError):  # it holds no text, so there is nothing to lose
            if path in gaps:
                fates.append(_now_and_then(scene, path, gaps[path]))
            elif file and file.problem:
                fates.append(FileFate(path, "unknown", None, f"it could not be read: {file.problem}"))
            elif file:
                fates.append(_fate(scene, path, judge_file(scene, path, others), first_checkpoints))
    return Summary(scene.record.id, fates, len(paths[MOST_FILES:]))
