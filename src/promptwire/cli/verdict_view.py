"""A verdict, as text."""

import textwrap
from typing import TextIO

from promptwire.cli.output import Part, Style, say, width
from promptwire.model.history import Record
from promptwire.model.verdict import Lines, Proof, Step, Verdict
from promptwire.text.display import excerpt
from promptwire.trace.scene import Scene

_LABELS = {
    "source": "written",
    "deploy": "deployed",
    "load": "loaded",
    "assemble": "assembled",
    "route": "routed",
    "sent": "sent",
}
_MARKS: dict[str, tuple[str, Style]] = {"ok": ("ok", "green"), "lost": ("LOST", "red"), "unknown": ("?", "yellow")}
_HEADLINES: dict[str, tuple[str, Style]] = {
    "sent": ("sent", "green"),
    "partial": ("partly sent", "yellow"),
    "lost": ("not sent", "red"),
    "unknown": ("cannot tell if it was sent", "yellow"),
}
_WIDEST_STEP = 72


def describe(record: Record) -> str:
    """`request 1 (hermes, "how deep is it here?")`"""
    facts = [record.harness or record.model, "" if record.kind == "main" else f"{record.kind}: {record.agent}"]
    facts.append(f'"{excerpt(record.question, 48)}"' if record.question else "")
    known = ", ".join(filter(None, facts))
    return f"request {record.id}" + (f" ({known})" if known else "")


def _wrapped(text: str, columns: int | None) -> list[str]:
    if columns is None:
        return [text]
    return textwrap.wrap(text, max(columns, 16), break_long_words=False, break_on_hyphens=False) or [""]


def _print_steps(steps: tuple[Step, ...], columns: int | None, stream: TextIO | None) -> None:
    room = min(columns - 21, _WIDEST_STEP) if columns else None
    details = [_wrapped(step.detail, room) for step in steps]
    padded = min(max(len(line) for lines in details for line in lines), _WIDEST_STEP)
    for step, lines in zip(steps, details, strict=True):
        say((f"  {_LABELS[step.stage]:<11}", "dim"), f"{lines[0]:<{padded}}   ", _MARKS[step.state], stream=stream)
        for line in lines[1:]:
            say(" " * 13 + line, stream=stream)


def _print_note(label: Part, text: str, columns: int | None, stream: TextIO | None) -> None:
    size = len(label if isinstance(label, str) else label[0])
    first, *more = text.split("\n")
    # A second line, such as "from FILE", lines up under the quotation that it belongs to.
    hang = size or (first.find(': "') + 2 if more and ': "' in first else 0)
    lines = _wrapped(first, columns and columns - 2 - max(size, hang)) + more
    say("  ", label, lines[0], stream=stream)
    for line in lines[1:]:
        say(" " * (2 + hang) + line, stream=stream)


def _range(lines: Lines) -> str:
    return f"Line {lines.line}" if lines.line == lines.end_line else f"Lines {lines.line}-{lines.end_line}"


def _print_proof(proof: Proof, stream: TextIO | None) -> None:
    if proof.tried:
        say(stream=stream)
    for tried in proof.tried:
        say("  ", ("arrived  ", "green") if tried.arrived else ("absent   ", "dim"), tried.change, stream=stream)
    if proof.patch:
        say(stream=stream)
        for line in proof.patch.removesuffix("\n").split("\n"):
            say(line, stream=stream)


def print_verdict(scene: Scene | None, verdict: Verdict, stream: TextIO | None = None) -> None:
    columns = width()
    columns = columns and min(columns, 110)
    where = f" in {describe(scene.record)}" if scene else ""
    cause: list[Part] = [": ", (verdict.cause, "bold")] if verdict.cause and verdict.verdict != "unknown" else []
    cause += [(", proven", "green")] if verdict.basis == "proven" else []
    say(_HEADLINES[verdict.verdict], where, *cause, stream=stream)
    if verdict.steps:
        say(stream=stream)
        _print_steps(verdict.steps, columns, stream)
    shown = {step.detail.lower().rstrip(".") for step in verdict.steps}
    notes: list[tuple[Part, str]] = [("", line) for line in verdict.evidence if line.lower().rstrip(".") not in shown]
    if len({lines.cause for lines in verdict.lines if lines.cause}) > 1:
        notes += [("", f"{_range(each)}, {each.cause}: {each.reason}") for each in verdict.lines if each.cause]
    warnings: list[tuple[Part, str]] = [((f"{each.code}: ", "yellow"), each.message) for each in verdict.warnings]
    label: Part = "" if verdict.verdict == "sent" else ("fix: ", "bold")
    for group in (notes, warnings, [(label, verdict.fix)] if verdict.fix else []):
        if group:
            say(stream=stream)
        for lead, text in group:
            _print_note(lead, text, columns, stream)
    if verdict.proof:
        _print_proof(verdict.proof, stream)
