"""Findings for machines: SARIF 2.1.0, and the workflow commands that GitHub Actions shows as annotations."""

import os
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from promptwire.lint.finding import Finding, Report
from promptwire.lint.rules import RULES
from promptwire.text.display import safe

# In a SARIF message, brackets make a link and braces an argument.
_IN_SARIF = str.maketrans({"[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})
_IN_MESSAGE = "%\r\n"
_IN_PROPERTY = "%\r\n:,"


def _relative(path: str, root: str) -> str | None:
    prefix = root.rstrip(os.sep) + os.sep
    return path[len(prefix) :].replace(os.sep, "/") if path.startswith(prefix) else None


def _location(path: str, root: str, **region: int) -> dict[str, Any]:
    relative = _relative(path, root)
    artifact = (
        {"uri": quote(os.fsencode(relative)), "uriBaseId": "ROOT"} if relative else {"uri": PurePath(path).as_uri()}
    )
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def _result(finding: Finding, rules: list[str], root: str) -> dict[str, Any]:
    text = f"{finding.message}. Fix: {finding.fix}".translate(_IN_SARIF)
    region = {"startLine": finding.line, "startColumn": finding.column, "endLine": finding.end_line}
    related = enumerate(finding.related)
    return {
        "ruleId": finding.rule,
        "ruleIndex": rules.index(finding.rule),
        "level": finding.severity,
        "message": {"text": text},
        "locations": [_location(finding.path, root, **region)],
        "relatedLocations": [{"id": n, **_location(place.path, root, startLine=place.line)} for n, place in related],
    }


def sarif(report: Report, root: str) -> dict[str, Any]:
    rules = [
        {
            "id": rule.name,
            "shortDescription": {"text": rule.summary},
            "help": {"text": rule.explanation, "markdown": rule.explanation},
            "defaultConfiguration": {"level": rule.severity},
        }
        for rule in RULES.values()
    ]
    return sarif_of(report.findings, rules, report.notes, root)


def sarif_of(findings: list[Finding], rules: list[dict[str, Any]], remarks: list[str], root: str) -> dict[str, Any]:
    from importlib.metadata import version

    notes = [{"level": "note", "message": {"text": note}} for note in remarks]
    run = {
        "tool": {"driver": {"name": "promptwire", "version": version("promptwire"), "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "originalUriBaseIds": {"ROOT": {"uri": PurePath(root).as_uri().removesuffix("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding, [rule["id"] for rule in rules], root) for finding in findings],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _escaped(text: str, special: str) -> str:
    return safe("".join(f"%{ord(character):02X}" if character in special else character for character in text))


def annotation(finding: Finding, root: str) -> str:
    """One line, whatever the finding holds: a line break in it would let a prompt file issue workflow commands."""
    properties = {
        "title": f"promptwire ({finding.rule})",
        "file": _relative(finding.path, root) or finding.path,
        "line": finding.line,
        "endLine": finding.end_line,
    }
    listed = ",".join(f"{name}={_escaped(str(value), _IN_PROPERTY)}" for name, value in properties.items())
    return f"::{finding.severity} {listed}::" + _escaped(f"{finding.message}\nfix: {finding.fix}", _IN_MESSAGE)
