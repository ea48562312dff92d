"""Puts a `Coverage` together."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence, Set
from functools import cached_property

import msgspec
from msgspec.structs import replace

from promptwire.model.causes import Cause
from promptwire.model.errors import PromptwireError
from promptwire.model.history import Record, weight_of
from promptwire.model.workspace import Workspace
from promptwire.reports.coverage.expected import counted_lines, setting_lines
from promptwire.reports.coverage.ledger import Holding, IndexedHistory, line_keys, read_ledger, version_key
from promptwire.reports.coverage.reasons import leading_causes
from promptwire.reports.coverage.report import (
    Coverage,
    FileCoverage,
    Group,
    Grouping,
    LineCoverage,
    Loss,
    Skill,
    cause_of,
    state_of,
)
from promptwire.reports.coverage.scan import Progress, Scan
from promptwire.reports.coverage.tally import Commits, Tally, changed_after_import, commits_of
from promptwire.sources.project import is_prose
from promptwire.text.display import excerpt, plural
from promptwire.text.secrets import mask_like

NOBODY = "(none)"

# The lines of one file to report, by key: each one's number and text.
Rows = dict[int, tuple[int, str]]


def coverage(
    history: IndexedHistory,
    *,
    by: Grouping | None = None,
    since: float | None = None,
    side_calls: bool = False,
    paths: Sequence[str] = (),
    harness_name: str | None = None,
    today: Workspace | None = None,
    progress: Progress = lambda done, total: None,
    among: Sequence[Record] | None = None,
) -> Coverage:
    """`paths` are absolute, of files or folders. Given `today`, lines are numbered as the files are now."""
    given = history.records(since=since) if among is None else among
    every = [replace(record, question="") for record in given]  # most of a record's size
    if not every:
        history.record()  # says that the store is empty, if it is
        raise PromptwireError("no request is that recent", "give an earlier `--since`; `promptwire log` has the times")
    records = every if side_calls else [record for record in every if record.kind != "side"] or every
    name = f"coverage {harness_name or ''}"
    scan = Scan(history, read_ledger(history.recall(name)), harness_name)
    try:
        scan.enter(records, progress)
        readable = [record for record in records if record.id in scan.ledger.pattern_of]
        if not readable:
            raise PromptwireError("none of the requests can be opened", "see why with `promptwire blame`")
        report = _Measurement(scan, readable, paths, today).report(by, progress)
    finally:
        if scan.changed:
            history.remember(name, msgspec.msgpack.encode(scan.ledger))
    notes = []
    if damaged := weight_of(records) - weight_of(readable):
        notes.append(f"left out because the store cannot open them: {plural(damaged, 'request')}")
    if side := weight_of(every) - weight_of(records):
        notes.append(f"left out: {plural(side, 'side call')}, which `--side-calls` would count")
    return replace(report, notes=notes + report.notes)


class _Measurement:
    def __init__(self, scan: Scan, records: Sequence[Record], paths: Sequence[str], today: Workspace | None) -> None:
        self._scan = scan
        self._ledger = ledger = scan.ledger
        self._records = records
        self._paths = paths
        self._today = today
        self._notes: list[str] = []
        self._patterns = Counter[int]()
        for record in records:
            self._patterns[ledger.pattern_of[record.id]] += record.weight
        self._lasts = {record.snapshot: record for record in records}
        self._setups = [ledger.setups[number] for number in {ledger.setup_of[snapshot] for snapshot in self._lasts}]

    @cached_property
    def _all(self) -> Holding:
        """All that any request held."""
        numbers = {number for pattern in self._patterns for number in self._ledger.patterns[pattern].holdings}
        columns = zip(*(msgspec.structs.astuple(self._ledger.holdings[number]) for number in numbers), strict=True)
        return Holding(*(frozenset().union(*column) for column in columns))

    def report(self, by: Grouping | None, progress: Progress) -> Coverage:
        ledger, records = self._ledger, self._records
        files = self._files()
        self._scan.take_stock(records)
        rows = {file: found for file in files if (found := self._rows(file))}
        for path in self._paths:
            if not any(_is_under(ledger.path(file), path) for file in rows):
                raise PromptwireError(f"{path} held no prompt text at any recorded request", "name another file")
        commits = self._commits(list(rows))
        tally = Tally(ledger, records, {file: lines.keys() for file, lines in rows.items()}, commits)
        skills = {file: name for setup in self._setups for file, name in setup.skills}
        fired = {name for file, name in skills.items() if file in self._all.fired}  # a shadowed copy shares its name
        unfired = [
            Skill(name, ledger.path(file)) for file, name in skills.items() if file in rows and name not in fired
        ]
        causes = self._causes(rows, tally, skills.keys(), progress)
        covered = self._covered(rows, tally, causes)
        counted = [line.sent > 0 for file in covered for line in file.lines if line.of]
        groups = self._groups(by, rows, tally, causes, commits) if by else []
        self._note_limits()
        return Coverage(
            weight_of(records),
            100 * sum(counted) / len(counted) if counted else None,
            covered,
            by,
            groups,
            tally.with_losses,
            self._losses(tally),
            sorted(unfired, key=lambda skill: skill.name),
            sorted(self._all.offers - self._all.calls),
            self._notes,
        )

    def _files(self) -> list[int]:
        ledger = self._ledger
        omitted = {number for pattern in self._patterns for number in ledger.patterns[pattern].omitted}
        files = set(self._all.used).union(
            *(setup.expected for setup in self._setups),
            *(ledger.holdings[ledger.omitted[number].holding].used for number in omitted),
        )
        if self._paths:
            files = {file for file in files if any(_is_under(ledger.path(file), path) for path in self._paths)}
            files.update(map(self._scan.number, self._paths))
        return sorted(files, key=ledger.path)

    @cached_property
    def _newest_stocks(self) -> list[tuple[Record, tuple[int, ...]]]:
        newest = sorted(self._lasts.values(), key=lambda record: -record.id)
        return [(record, self._ledger.stocks[self._ledger.stock_of[record.snapshot]]) for record in newest]

    def _rows(self, file: int) -> Rows:
        ledger, path = self._ledger, self._ledger.path(file)
        record, key = next(((each, stock[file]) for each, stock in self._newest_stocks if stock[file]), (None, 0))
        if record is None:
            return {}
        version = ledger.versions[key]
        if version.counted is None:
            scene, self._scan.changed = self._scan.scene(record.id), True
            version.counted = counted_lines(scene, path)
            version.settings = frozenset(version.keys[line - 1] for line in setting_lines(scene, path))
        counted = {version.keys[line - 1] for line in version.counted if line <= len(version.keys)}
        counted |= self._all.lines.intersection(version.keys) - version.settings
        now = self._today and self._today.file(path)
        if not now or now.problem:
            now = self._scan.scene(record.id).sources.file(path)
            assert now
            if now.problem:
                self._notes.append(f"{path} could not be read: {now.problem}")
        keys, text = version.keys, now.text
        if version_key(path, text) != key:
            then = self._scan.scene(record.id).snapshot.file(path)
            keys = line_keys(path, text := mask_like(then.text if then else "", text))
            written = set(version.keys) if is_prose(path) else set(keys)
            lines = zip(keys, text.split("\n"), strict=True)
            counted.update(each for each, line in lines if each not in written and any(map(str.isalnum, line)))
        numbered = enumerate(zip(keys, text.split("\n"), strict=True), 1)
        return {each: (number, line) for number, (each, line) in numbered if each and each in counted}

    def _commits(self, files: list[int]) -> dict[int, Commits]:
        changed = changed_after_import(self._ledger, self._records, files)
        if not changed:
            return {}
        self._notes.append(
            f"{plural(len(changed), 'file')} changed after some of the imported requests were made, so a line may be "
            "counted from before it was written; `import --rev` explains requests against the commit that served them"
        )
        setting = (self._today or self._scan.scene(self._records[-1].id).snapshot).setting
        changed.sort(key=lambda file: file not in self._all.used)
        return commits_of(self._ledger, changed, setting.root) if setting.git else {}

    def _causes(self, rows: Mapping[int, Rows], tally: Tally, skills: Set[int], progress: Progress) -> dict[int, Cause]:
        causes: dict[int, Cause] = {}
        wanted = {}
        waiting = {file for setup in self._setups for file in setup.waiting} - self._all.fired
        for file, lines in rows.items():
            lacking = {key for key in lines if tally.sent[key] < tally.of[key]}
            is_listed = file not in skills or any(tally.sent[key] == tally.of[key] > 0 for key in lines)
            if file in waiting and is_listed:  # of a thousand skills, most are just this
                causes.update(dict.fromkeys(lacking, "not-triggered"))
            elif lacking:
                wanted[file] = lacking
        causes |= leading_causes(self._scan, self._records, wanted, self._all.lines, progress)
        for number in tally.omitted:
            omitted = self._ledger.omitted[number]
            causes.update(dict.fromkeys(self._ledger.holdings[omitted.holding].lines, omitted.cause))
        return causes

    def _covered(self, rows: Mapping[int, Rows], tally: Tally, causes: Mapping[int, Cause]) -> list[FileCoverage]:
        always = {file for setup in self._setups for file in setup.always}

        def line(file: int, key: int, number: int, text: str) -> LineCoverage:
            sent, of = tally.sent[key], tally.of[key]
            cause = causes.get(key, "unknown") if sent < of else None
            standing = file in always or key in self._all.standing
            return LineCoverage(number, sent, of, state_of(sent, of), cause, tally.cut[key], excerpt(text), standing)

        files = {file: [line(file, key, *row) for key, row in lines.items()] for file, lines in rows.items() if lines}
        return [FileCoverage(self._ledger.path(file), lines, cause_of(lines)) for file, lines in files.items()]

    def _groups(
        self,
        by: Grouping,
        rows: Mapping[int, Rows],
        overall: Tally,
        causes: Mapping[int, Cause],
        commits: Mapping[int, Commits],
    ) -> list[Group]:
        ledger = self._ledger
        naming: dict[Grouping, Callable[[Record], str]] = {
            "conversation": lambda record: record.conversation,
            "agent": lambda record: record.agent,
            "model": lambda record: record.model,
            "user": lambda record: ledger.patterns[ledger.pattern_of[record.id]].owner or record.user,
        }
        members = defaultdict(list)
        for record in self._records:
            members[naming[by](record) or NOBODY].append(record)
        if by == "user" and members.keys() == {NOBODY}:
            self._notes.append(
                "no request names its user; give `memory()` an owner, set the request's user field, "
                "or send the header X-Promptwire-User"
            )
        varying = {
            file: {
                key: row for key, row in lines.items() if 0 < overall.sent[key] < overall.of[key] or overall.cut[key]
            }
            for file, lines in rows.items()
        }
        wanted = {file: lines.keys() for file, lines in varying.items() if lines}
        groups = []
        for name, records in members.items():
            tally = Tally(ledger, records, wanted, commits)
            # What was cut for one group was only someone else's text for another.
            own = {key: causes[key] for keys in wanted.values() for key in keys if key in causes}
            own = {key: cause for key, cause in own.items() if tally.cut[key] or not overall.cut[key]}
            files = self._covered(varying, tally, own)
            groups.append(Group(name, weight_of(records), files, tally.with_losses, self._losses(tally)))
        return groups

    def _losses(self, tally: Tally) -> list[Loss]:
        losses: dict[tuple[str, Cause, int], Loss] = {}
        for number, count in tally.omitted.most_common():
            each = self._ledger.omitted[number]
            before = losses.get(key := (each.text, each.cause, each.path))
            path = self._ledger.path(each.path)
            losses[key] = Loss(
                each.text, each.cause, each.reason, path, each.line, count + (before.requests if before else 0)
            )
        return list(losses.values())

    def _note_limits(self) -> None:
        patterns = self._ledger.patterns
        if incomplete := sum(count for pattern, count in self._patterns.items() if patterns[pattern].incomplete):
            self._notes.append(
                f"recorded only in part, so counted only for what they held: {plural(incomplete, 'request')}"
            )
        if weight_of(self._records) == 1:
            self._notes.append("there is only one request, so no line can show as `sometimes`")
        self._notes += sorted({omission for setup in self._setups for omission in setup.omissions})


def _is_under(path: str, chosen: str) -> bool:
    return path == chosen or path.startswith(chosen.rstrip(os.sep) + os.sep)
