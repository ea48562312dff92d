"""The report that `run` ends with."""

import sys

from promptwire.cli.output import Style, say, shown
from promptwire.reports.coverage.ledger import IndexedHistory
from promptwire.reports.run_summary import summarise
from promptwire.text.display import plural

_STYLES: dict[str, Style] = {
    "whole": "green",
    "cut": "yellow",
    "not sent": "red",
    "sometimes": "red",
    "unknown": "yellow",
}
_MOST_WAITING = 5


def print_run_report(history: IndexedHistory, run: int) -> None:
    records = history.records(run=run)
    harnesses = ", ".join(sorted({record.harness for record in records if record.harness}))
    say(stream=sys.stderr)
    say(
        ("promptwire: ", "bold"),
        f"recorded {plural(len(records), 'request')}",
        harnesses and f" from {harnesses}",
        stream=sys.stderr,
    )
    if not records:
        return
    summary = summarise(history, run)
    waiting = [file for file in summary.files if file.cause == "not-triggered"][_MOST_WAITING:]
    rows = [file for file in summary.files if file not in waiting]
    room = max((len(shown(file.path)) for file in rows), default=0)
    for file in rows:
        # A skill that waits for its trigger is working as meant.
        style = "dim" if file.cause == "not-triggered" else _STYLES[file.fate]
        detail = file.cause or file.reason
        if file.fate == "sometimes":
            detail = file.reason + (f": {file.cause}" if file.cause not in (None, "unknown") else "")
        say((f"  {file.fate:<10}", style), f"{shown(file.path):<{room}}  {detail}".rstrip(), stream=sys.stderr)
    if waiting:
        say((f"  and {len(waiting):,} more not-triggered", "dim"), stream=sys.stderr)
    if summary.left_out:
        say(
            (f"  and {plural(summary.left_out, 'file')} not checked; see `promptwire coverage`", "dim"),
            stream=sys.stderr,
        )
    say((f'  next: promptwire why "some text" | promptwire blame {summary.request}', "dim"), stream=sys.stderr)
