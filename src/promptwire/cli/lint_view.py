"""Lint findings as text: the rule and the reason, the place, the line, and the fix."""

import unicodedata

from promptwire.cli.output import Style, say, shown
from promptwire.lint.finding import Finding, Report
from promptwire.text.display import plural, safe

_LEAST_GROUP, _NAMED = 3, 5


def print_report(report: Report) -> None:
    alike: dict[tuple[str, str], list[Finding]] = {}
    for finding in report.findings:
        alike.setdefault((finding.rule, finding.message), []).append(finding)
    for finding in report.findings:
        group = alike[finding.rule, finding.message]
        if len(group) < _LEAST_GROUP or finding is group[0]:
            _print_finding(finding, group[1:] if len(group) >= _LEAST_GROUP else [])
    for note in report.notes:
        say(("note: ", "cyan"), note)
    if not report.files and not report.findings:
        say("No prompt files found; run this in the agent's folder, or name the files.")
        return
    errors = sum(finding.severity == "error" for finding in report.findings)
    counts = [
        plural(number, noun)
        for number, noun in ((errors, "error"), (len(report.findings) - errors, "warning"))
        if number
    ]
    summary = f"{' and '.join(counts) or 'No findings'} in {plural(report.files, 'file')}"
    summary += f", for {', '.join(report.harnesses)}" if report.harnesses else ""
    summary += f", with {plural(report.requests, 'recorded request')}" if report.requests else ""
    summary += f"; {report.ignored:,} switched off in the config" if report.ignored else ""
    say((f"{summary}.", "bold"), " `promptwire lint --explain RULE` says more." if report.findings else "")


def _print_finding(finding: Finding, others: list[Finding]) -> None:
    colour: Style = "red" if finding.severity == "error" else "yellow"
    margin = " " * len(str(finding.line))
    say((f"{finding.severity}[{finding.rule}]", colour), (f": {finding.message}", "bold"))
    via = f" (deployed as {shown(finding.via)})" if finding.via else ""
    say((f"{margin}--> ", "blue"), f"{shown(finding.path, finding.line)}:{finding.column}", (via, "dim") if via else "")
    start, end = finding.underline
    if finding.excerpt.strip("- "):
        line = finding.excerpt.replace("\t", " ")
        say((f"{finding.line} | ", "blue"), line)
        if end > start:
            say(
                (f"{margin} | ", "blue"),
                " " * _columns(line[:start]),
                ("^" * max(_columns(line[start:end]), 1), colour),
            )
    say((f"{margin} = ", "blue"), ("fix: ", "cyan"), finding.fix)
    if others:
        places = ", ".join(shown(each.path, each.line) for each in others[:_NAMED])
        more = f" and {len(others) - _NAMED:,} more; --json lists them" * (len(others) > _NAMED)
        say((f"{margin} = ", "blue"), ("also: ", "cyan"), places + more)
    say()


def _columns(text: str) -> int:
    printed = (character for character in safe(text) if unicodedata.category(character) not in ("Mn", "Cf"))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in printed)
