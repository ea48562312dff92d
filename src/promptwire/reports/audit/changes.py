"""What a change to the files does to each agent."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from promptwire.harnesses.base import Harness
from promptwire.model.causes import Cause
from promptwire.model.workspace import Workspace
from promptwire.reports.audit.table import Cell, CellVerdict, Row, table, text_lines


class Change(Struct, frozen=True):
    path: str
    harness: str
    before: CellVerdict | None  # None: there was no such file
    after: CellVerdict | None
    tokens: int  # always on, more than before
    stopped: list[int]  # the lines, as they are numbered now, that do not arrive and were not lost before
    started: list[int]
    is_new_loss: bool
    cause: Cause | None = None
    reason: str = ""
    fix: str = ""


def _lines(workspace: Workspace, path: str, cell: Cell | None) -> tuple[dict[int, str], dict[int, str]]:
    """Those that arrive, at least on a trigger, and those that do not."""
    file = workspace.file(path)
    lines = {number: text for number, (_, text) in text_lines(file).items()} if file and cell else {}
    lost = set(lines) if cell and cell.verdict == "lost" else set(cell.lost_lines if cell else ())
    return {n: text for n, text in lines.items() if n not in lost}, {n: text for n, text in lines.items() if n in lost}


def changes(base: Workspace, today: Workspace, harnesses: Sequence[Harness]) -> Iterator[Change]:
    """Both sides are predicted, so that an old record cannot pass for a change."""
    old, new = ({row.path: row for row in table(each, harnesses, {})} for each in (base, today))
    for path in sorted(old.keys() | new.keys()):
        was, now = base.file(path), today.file(path)
        if old.get(path) != new.get(path) or (was and was.data) != (now and now.data):
            yield from filter(
                None, (_change(base, today, old.get(path), new.get(path), path, each.name) for each in harnesses)
            )


def _change(base: Workspace, today: Workspace, old: Row | None, new: Row | None, path: str, name: str) -> Change | None:
    before, after = old.by[name] if old else None, new.by[name] if new else None
    (had, lacked), (has, lacks) = _lines(base, path, before), _lines(today, path, after)
    lost_texts, had_texts = set(lacked.values()), set(had.values())
    stopped = [number for number, text in lacks.items() if text not in lost_texts]
    started = [number for number, text in has.items() if text not in had_texts]
    # Text in a file that is meant for another agent is no loss, unless no agent gets it.
    is_unread = new is not None and all(cell.verdict == "lost" for cell in new.by.values())
    is_loss = bool(stopped) and bool((before and before.verdict != "lost") or has or (is_unread and old is None))
    is_demoted = bool(before and after and before.verdict in ("sent", "partial") and after.verdict == "on-trigger")
    tokens = (after.tokens if after else 0) - (before.tokens if before else 0)
    verdicts = before.verdict if before else None, after.verdict if after else None
    if not (is_loss or started or tokens or is_demoted or (had and not has)):
        return None
    change = Change(path, name, *verdicts, tokens, stopped if is_loss else [], started, is_loss)
    return replace(change, cause=after.cause, reason=after.reason, fix=after.fix) if after else change
