"""Runs the rules over a workspace, and turns their hits into findings."""

import os
import re
from collections.abc import Callable, Collection, Sequence

from msgspec.structs import replace

from promptwire.lint.faults import faults, is_cargo
from promptwire.lint.finding import Finding, Hit, Report
from promptwire.lint.gather import gather
from promptwire.lint.judge import judged
from promptwire.lint.losses import is_by_default
from promptwire.lint.project import Project
from promptwire.lint.rule import Rule
from promptwire.lint.rules import RULES
from promptwire.lint.switches import Switches
from promptwire.lint.traffic import Traffic
from promptwire.model.history import History
from promptwire.model.workspace import Workspace
from promptwire.text.display import plural
from promptwire.text.secrets import mask

_EXCERPT = 160
_BEFORE_QUOTE = 40


def lint(
    disk: Workspace,
    paths: Sequence[str] = (),
    harnesses: Sequence[str] = (),
    history: History | None = None,
    rules: Collection[str] = RULES,
    judge: str = "",
) -> Report:
    """The whole project is read, since files bear on one another; `paths` choose whose findings are given."""
    project = gather(disk, harnesses, Traffic(history), [path for path in paths if disk.file(path)])
    switches = Switches(disk, project.plan.config if project.plan else None, RULES)
    chosen = _chooser(paths)
    if judge:  # it may cost money, so it reads only the files that were asked about
        project.judge = lambda each: judged(judge, each) if chosen(each.path, *each.sources) else []
    findings: dict[tuple[str, str, int, str], Finding] = {}
    lines: dict[str, list[str]] = {}
    ignored = 0
    for rule in (RULES[name] for name in rules if name not in switches.off):
        for hit in rule.check(project):
            if not chosen(hit.place.path, hit.via, *(place.path for place in hit.related)):
                continue
            key = rule.name, hit.place.path, hit.place.line, hit.message
            if switches.silences(rule.name, hit):
                ignored += 1
            elif key not in findings:
                findings[key] = _finding(rule, hit, _line(disk, hit, lines))
    return Report(
        findings=sorted(findings.values(), key=lambda finding: (finding.path, finding.line, finding.column)),
        files=sum(
            chosen(path, *each.sources) for path, each in project.by_path.items() if each.entry.kind != "setting"
        ),
        harnesses=[reader.harness.name for reader in project.in_use],
        requests=project.traffic.requests,
        ignored=ignored,
        notes=project.notes + _notes(project, chosen),
    )


def _chooser(paths: Sequence[str]) -> Callable[..., bool]:
    exact, folders = set(paths), tuple(path.rstrip(os.sep) + os.sep for path in paths if os.path.isdir(path))
    return lambda *files: not paths or any(file and (file in exact or file.startswith(folders)) for file in files)


def _line(disk: Workspace, hit: Hit, lines: dict[str, list[str]]) -> str:
    path = hit.place.path
    if path not in lines:
        file = disk.file(path)
        lines[path] = file.text.split("\n") if file and "\0" not in file.text else []
    return "".join(lines[path][hit.place.line - 1 : hit.place.line]).rstrip()


def _finding(rule: Rule, hit: Hit, line: str) -> Finding:
    quote = hit.quote.partition("\n")[0].strip()
    at = line.rfind(quote) if hit.lost and line.endswith(quote) else line.find(quote)
    at, size = (at, len(quote)) if quote and at >= 0 else (0, 0)
    start = at - _BEFORE_QUOTE if len(line) > _EXCERPT and at > _BEFORE_QUOTE else 0
    # Findings end up in CI logs. The margin lets a secret that straddles the edge be recognised.
    margin = min(start, _EXCERPT)
    excerpt = mask(line[start - margin : start + 2 * _EXCERPT])[margin : margin + _EXCERPT]
    excerpt = ("…" + excerpt[1:] if start else excerpt) + ("…" if len(line) > start + _EXCERPT else "")
    return Finding(
        rule=rule.name,
        severity=hit.severity or rule.severity,
        path=hit.place.path,
        line=hit.place.line,
        message=mask(hit.message),
        fix=hit.fix,
        end_line=max(hit.end_line, hit.place.line),
        column=at + 1,
        excerpt=excerpt,
        underline=(at - start, min(at - start + size, len(excerpt))),
        related=hit.related,
        harnesses=hit.harnesses,
        via=hit.via,
        lost=hit.lost,
    )


def _notes(project: Project, chosen: Callable[..., bool]) -> list[str]:
    notes = []
    for fault in faults(project, "disabled"):
        sources = fault.document.sources
        if chosen(fault.document.path, *sources) and not is_by_default(fault):
            notes.append(f"{project.show(sources[0])} is switched off: {fault.losses[0].reason}")
    unread = [each for each in project.documents if not (each.harnesses or each.for_program) and chosen(each.path)]
    shipped = [document for document in unread if is_cargo(project, document)]
    if shipped and all(reader.evidence in ("detected", "implied") for reader in project.readers):
        notes.append(
            f"no harness found here reads {plural(len(shipped), 'file')} such as {project.show(shipped[0].path)}, so "
            "no loss was predicted there; name the harness with --harness"
        )
    elif project.documents and not project.in_use and not all(each.for_program for each in project.documents):
        notes.append("no harness was recognised here, so few losses can be predicted; name one with --harness")
    return notes


def merged(reports: Sequence[Report]) -> Report:
    """The reports of several projects as one."""
    return replace(
        reports[0],
        findings=list(dict.fromkeys(finding for report in reports for finding in report.findings)),
        files=sum(report.files for report in reports),
        harnesses=list(dict.fromkeys(name for report in reports for name in report.harnesses)),
        requests=sum(report.requests for report in reports),
        ignored=sum(report.ignored for report in reports),
        notes=list(dict.fromkeys(note for report in reports for note in report.notes)),
    )


def newer_than(report: Report, base: Report) -> Report:
    """Without the findings that `base` has too. A line's number may have changed."""

    def key(finding: Finding) -> tuple[str, ...]:
        return finding.rule, finding.path, finding.excerpt, re.sub(r"[\d,]+", "", finding.message)

    old = set(map(key, base.findings))
    new = [finding for finding in report.findings if key(finding) not in old]
    known = len(report.findings) - len(new)
    return replace(
        report, findings=new, notes=report.notes + [f"the base has {plural(known, 'more finding')}"] * bool(known)
    )
