"""An audit as text, as Markdown for a comment, and as findings for a code host."""

import re
from collections.abc import Iterator

from promptwire.cli.output import say, say_json
from promptwire.cli.table import print_table
from promptwire.model.workspace import Setting
from promptwire.reports.audit.changes import Change
from promptwire.reports.audit.report import Audit
from promptwire.reports.audit.table import Cell
from promptwire.text.display import plural, short_path

Table = tuple[list[str], list[list[str]]]


def _cell(cells: list[Cell]) -> str:
    cell, tokens = cells[0], sum(each.tokens for each in cells)
    words = cell.verdict + (f": {cell.cause}" if cell.cause and cell.cause != "unknown" else "")
    return words + (f" {tokens:,}" if tokens else "") + "*" * all(each.basis != "inferred" for each in cells)


def _files(report: Audit) -> Table:
    by_path = {row.path: row.by for row in report.files}
    rows = [
        [group.label, *(_cell([by_path[path][name] for path in group.paths]) for name in report.harnesses)]
        for group in report.groups
    ]
    totals = [f"{sum(row.by[name].tokens for row in report.files):,}" for name in report.harnesses]
    return ["", *report.harnesses], [*rows, ["tokens in every request", *totals]]


def _effect(change: Change) -> str:
    stopped = f"{plural(len(change.stopped), 'line')} newly lost ({change.cause})" if change.stopped else ""
    started = f"{plural(len(change.started), 'line')} newly sent" if change.started else ""
    return ", ".join(filter(None, (stopped, started)))


def _changes(changes: list[Change], setting: Setting) -> Table:
    return ["file", "agent", "before", "after", "tokens", "effect"], [
        [
            short_path(each.path, setting.root, setting.home),
            *(each.harness, each.before or "-", each.after or "-", f"{each.tokens:+,}", _effect(each)),
        ]
        for each in sorted(changes, key=lambda each: not each.is_new_loss)
    ]


def _advice(report: Audit, setting: Setting) -> Iterator[str]:
    if report.changes is None:
        for mend in report.mends:
            yield f"{mend.label}, for {', '.join(mend.harnesses)}: {mend.reason}. Fix: {mend.fix}."
    for change in (change for change in report.changes or () if change.is_new_loss):
        place = f"{short_path(change.path, setting.root, setting.home)}:{change.stopped[0]}"
        yield f"{place}, for {change.harness}: {change.reason}. Fix: {change.fix}."


def _markdown(text: str) -> str:
    """A file's name must not become a link, a mention or a cell of its own."""
    return re.sub(
        r"[\\`*_\[\]<>|@#&~]", lambda mark: f"&#{ord(mark[0])};" + "&#8203;" * (mark[0] == "@"), " ".join(text.split())
    )


def print_audit(report: Audit, form: str, setting: Setting) -> None:
    if form in ("github", "sarif"):
        return _print_findings(report, form, setting.root)
    if not report.files and not report.changes:
        return say("No instruction files were found here. Run this in a project, or name an agent with --harness.")
    heads, rows = _files(report) if report.changes is None else _changes(report.changes, setting)
    if not rows:
        return say("No agent gets anything other than before.")
    if form == "markdown":
        for row in (heads, None, *rows):
            say("| " + " | ".join(["---"] * len(heads) if row is None else map(_markdown, row)) + " |")
    else:
        print_table(heads, rows, right=(4,) if report.changes else ())
    lines = list(_advice(report, setting))
    legend = "Numbers are tokens in every request. * was seen in a request; `audit --run` checks the rest."
    notes = [*[legend] * (report.changes is None), *(f"Note: {note}." for note in report.notes)]
    for part, lead in ((lines, "- "), (notes, "")):
        if part:
            say()
        for line in part:
            say(lead + (_markdown(line) if form == "markdown" else line))
    return None


def _print_findings(report: Audit, form: str, root: str) -> None:
    from promptwire.lint.finding import Finding
    from promptwire.lint.formats import annotation, sarif_of

    def finding(path: str, line: int, name: str, cause: str | None, reason: str, fix: str) -> Finding:
        return Finding(cause or "unknown", "error", path, line, f"{name}: {reason}", fix, line, 1, "", (0, 0))

    if report.changes is None:
        cells = ((row.path, name, cell) for row in report.files for name, cell in row.by.items())
        lost = [each for each in cells if each[2].verdict in ("lost", "partial")]
        findings = [
            finding(path, min(c.lost_lines, default=1), name, c.cause, c.reason, c.fix) for path, name, c in lost
        ]
    else:
        new = (each for each in report.changes if each.is_new_loss)
        findings = [
            finding(each.path, each.stopped[0], each.harness, each.cause, each.reason, each.fix) for each in new
        ]
    if form == "sarif":
        say_json(
            sarif_of(
                findings, [{"id": rule} for rule in dict.fromkeys(each.rule for each in findings)], report.notes, root
            )
        )
    for each in findings if form == "github" else ():
        say(annotation(each, root))
