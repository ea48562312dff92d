"""A diff, for the terminal."""

from collections.abc import Iterator
from itertools import groupby

from promptwire.cli.output import Part, Style, say, shown, width
from promptwire.model.history import Record
from promptwire.reports.diff.align import Marks
from promptwire.reports.diff.report import Change, Diff, Kind
from promptwire.text.display import excerpt, plural

_SIGNS: dict[Kind, tuple[str, Style]] = {
    "left": ("-", "red"),
    "changed": ("~", "yellow"),
    "entered": ("+", "green"),
    "moved": (">", "blue"),
}
_LINES = 6
_MESSAGES = 6
_CONTEXT = 50


def _source(change: Change) -> str:
    if change.path:
        return shown(change.path, change.line) + (f"-{change.end_line}" if change.end_line != change.line else "")
    return change.origin


def _speaker(change: Change) -> str:
    role = f"{change.old_role} → {change.role}" if change.old_role else change.role
    return f"{role} {change.name}".strip()


def _marked(text: str, marks: Marks, style: Style, full: bool) -> Iterator[Part]:
    """The differing words stand out, and long stretches between them are left out."""
    position = 0
    for number, (start, end) in enumerate((*marks, (len(text), len(text)))):
        between = text[position:start]
        if not full and len(between) > 3 * _CONTEXT:
            between = f"{between[:_CONTEXT] if number else ''}…{between[-_CONTEXT:] if number < len(marks) else ''}"
        yield between
        if start < end:
            yield text[start:end], style
        position = end


def _print_change(change: Change, full: bool) -> None:
    sign, style = _SIGNS[change.kind]
    cause: Part = (f"  {change.cause}", "red") if change.cause else ""
    say((f"{change.kind:<9}", style), (_source(change), "bold"), (f"  ({_speaker(change)})", "dim"), cause)
    if change.old_text is not None:
        # Where words only came or only went, the other wording is shown around the same place.
        place = tuple((start, start) for start, _ in (change.marks or change.old_marks)[:1])
        say(("  - ", "red"), *_marked(change.old_text, change.old_marks or place, "red", full))
        say(("  + ", "green"), *_marked(change.text, change.marks or place, "green", full))
        return
    lines = change.text.split("\n")
    most = len(lines) if full else 1 if change.kind == "moved" else _LINES
    for line in lines[:most]:
        say((f"  {sign} ", style), line if full else excerpt(line, 400))
    if len(lines) > most:
        say((f"    … {plural(len(lines) - most, 'more line')}", "dim"))
    if change.fix:
        say(("  fix: ", "bold"), change.fix)


def _print_brief(kind: Kind, changes: list[Change]) -> None:
    """Messages and tool definitions take a row each."""
    firsts = list({change.block: change for change in reversed(changes)}.values())[::-1]
    if len(firsts) > _MESSAGES:
        noun = "earlier " + ("tool" if firsts[0].role == "tools" else "message")
        say((f"{kind:<9}", _SIGNS[kind][1]), (plural(len(firsts) - _MESSAGES, noun), "dim"))
    for change in firsts[-_MESSAGES:]:
        speaker = f"{_speaker(change)}: "
        room = max((width() or 110) - len(speaker) - 10, 20)
        say((f"{kind:<9}", _SIGNS[kind][1]), (speaker, "dim"), excerpt(change.text, room))


def _brief_kind(change: Change) -> tuple[Kind, bool] | None:
    is_minor = change.origin == "harness" and change.role in ("tools", "user") and change.kind != "changed"
    return (change.kind, change.role == "tools") if change.origin == "conversation" or is_minor else None


def print_diff(report: Diff, after: Record, full: bool) -> None:
    question = f' ("{excerpt(after.question, 50)}")' if after.question else ""
    say((f"request {report.before} → {report.after}", "bold"), question)
    say()
    for brief, changes in groupby(report.changes, _brief_kind):
        if brief and not full:
            group = list(changes)
            _print_brief(group[0].kind, group)
            continue
        for change in changes:
            _print_change(change, full)
            say()
    if not report.changes:
        say("no difference in the words that the model was given")
    same = [
        (report.unchanged_messages, "message"),
        (report.unchanged_blocks - report.unchanged_messages, "prompt block"),
    ]
    if counts := [plural(number, noun) for number, noun in same if number]:
        say((f"{'same':<9}{', '.join(counts)}", "dim"))
    for note in report.notes:
        say(("note: ", "yellow"), note)
