"""Makes the diff of two scenes."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from operator import attrgetter
from typing import get_args

from msgspec.structs import replace

from promptwire.model.errors import PromptwireError
from promptwire.model.history import History, Record
from promptwire.model.passage import Place
from promptwire.model.request import Role
from promptwire.model.verdict import Span
from promptwire.reports.diff.align import Alignment, align, differences, likeness
from promptwire.reports.diff.report import Change, Diff, Kind
from promptwire.reports.diff.rows import Row, lines_of, rows_of
from promptwire.trace.scene import Scene

_LIKE_ENOUGH = 0.5
_NEIGHBOURS = 12  # how many rows ahead a new wording is looked for
_EXPLAINED = 5
_NEARBY = 200
_MESSAGE_ROLES = ("user", "assistant", "tool")


def _candidates(history: History, record: Record) -> Iterator[Record]:
    """Earlier requests, likeliest first. Those just before it spare a large store from being listed."""
    nearby = []
    for request_id in range(record.id - 1, max(record.id - _NEARBY, 0), -1):
        with suppress(PromptwireError):  # pruned
            nearby.append(history.record(request_id))
            if nearby[-1].conversation == record.conversation:
                yield nearby[-1]
    yield from reversed(history.records(conversation=record.conversation))
    yield from nearby
    if record.id > _NEARBY:
        yield from reversed(history.records())


def predecessor(history: History, record: Record) -> Record | None:
    """The same agent's request before this one: in its conversation, or failing that in any."""
    earlier = (each for each in _candidates(history, record) if each.id < record.id)
    return next((each for each in earlier if (each.kind, each.agent) == (record.kind, record.agent)), None)


def pair_ending_at(history: History, request_id: int | None) -> tuple[int, int]:
    """A request and its predecessor; by default the main agent's last two."""
    record = history.record(request_id)
    if earlier := predecessor(history, record):
        return earlier.id, record.id
    raise PromptwireError(
        f"request {record.id} is the first of its agent, so there is nothing to compare it with",
        "record another turn, or name two requests from `promptwire log`",
    )


def align_blocks(before: Scene, after: Scene) -> Alignment:
    return align(before.request.blocks, after.request.blocks, attrgetter("role", "name", "text"))


def _change(kind: Kind, scene: Scene, row: Row, span: Span | None = None) -> Change:
    span = span or row.span()
    line, end_line = lines_of(scene, row, span)
    source = span.path, line, end_line
    lines_in = scene.record.id if span.path else None
    return Change(kind, row.index, row.block.role, span.origin, row.text, row.block.name, *source, lines_in=lines_in)


def _fit(old: Row, new: Row) -> float:
    """How likely it is that one row is a new wording of the other."""
    was, now = old.span(), new.span()
    if (old.block.role, old.block.name) != (new.block.role, new.block.name):
        return 0
    if "conversation" in (was.origin, now.origin) or (was.path and now.path and was.path != now.path):
        return 0
    return likeness(old.text, new.text)


def _rewordings(old: list[Row], new: list[Row], rows: Alignment) -> dict[int, int]:
    """For each entered row that rewords one that left from the same place, the index of that one."""
    left, entered, pairs = set(rows.left), set(rows.entered), {}
    for gone, come in rows.gaps:
        candidates = [index for index in gone if index in left]
        position = 0
        for index in filter(entered.__contains__, come):
            near = range(position, min(position + _NEIGHBOURS, len(candidates)))
            fit, best = max(((_fit(old[candidates[at]], new[index]), -at) for at in near), default=(0.0, 0))
            if fit >= _LIKE_ENOUGH:
                pairs[index], position = candidates[-best], 1 - best
    return pairs


def _forget_rewrapping(old: list[Row], new: list[Row], rows: Alignment) -> None:
    """Lines that were only joined or broken anew neither left nor entered."""

    def said(side: list[Row], gap: range) -> list[tuple[Role, str]]:
        return [(side[index].block.role, word) for index in gap for word in side[index].text.split()]

    rewrapped = [(gone, come) for gone, come in rows.gaps if gone and come and said(old, gone) == said(new, come)]
    rows.left = sorted(set(rows.left).difference(*(gone for gone, _ in rewrapped)))
    rows.entered = sorted(set(rows.entered).difference(*(come for _, come in rewrapped)))


def _reworded(before: Scene, after: Scene, old: Row, new: Row) -> Change:
    old_marks, marks = differences(old.text, new.text)
    # A value that changed is blamed on its profile, and one with no source on the template's line.
    span = new.span(*marks[0]) if marks else new.span()
    change = _change("changed", after, new, span if span.path else new.span())
    if change.path is None and old.span().path:
        change = replace(_change("changed", before, old), block=new.index, text=new.text)
    return replace(change, old_text=old.text, marks=marks, old_marks=old_marks)


def _row_changes(before: Scene, after: Scene, blocks: Alignment) -> Iterator[Change]:
    old = [row for index in blocks.left for row in rows_of(before, index)]
    new = [row for index in blocks.entered for row in rows_of(after, index)]
    # What people and tools say stays in its own message, even when it repeats a line from elsewhere.
    old_keys, new_keys = (
        [(row.text, row.block.name, row.span().origin == "conversation" and row.block.text) for row in rows]
        for rows in (old, new)
    )
    rows = align(old_keys, new_keys)
    _forget_rewrapping(old, new, rows)
    pairs = _rewordings(old, new, rows)
    reworded = set(pairs.values())
    yield from (_change("left", before, old[index]) for index in rows.left if index not in reworded)
    yield from (_reworded(before, after, old[was], new[now]) for now, was in pairs.items())
    yield from (_change("entered", after, new[index]) for index in rows.entered if index not in pairs)
    # A row that keeps its place among the rows has still moved if its role is another.
    gone, come = ({index for gap in rows.gaps for index in gap[side]} for side in (0, 1))
    kept = zip(sorted(set(range(len(old))) - gone), sorted(set(range(len(new))) - come), strict=True)
    for was, now in sorted([*rows.moved, *((a, b) for a, b in kept if old[a].block.role != new[b].block.role)]):
        role = old[was].block.role
        if any(map(str.isalnum, new[now].text)):
            yield replace(_change("moved", after, new[now]), old_role=None if role == new[now].block.role else role)
    for _, index in blocks.moved:
        yield from (_change("moved", after, row) for row in rows_of(after, index))


def _adjoins(last: Change, change: Change) -> bool:
    """Whether a row goes on from the last of its source, with at most a blank line between."""
    return change.kind != "changed" and (change.line or 0) - (last.end_line or 0) <= 2


def _merged(changes: Iterator[Change]) -> list[Change]:
    runs: list[list[Change]] = []
    open_runs: dict[object, list[Change]] = {}
    for change in changes:
        source = change.kind, change.block, change.origin, change.path, change.old_role
        if source in open_runs and _adjoins(open_runs[source][-1], change):
            open_runs[source].append(change)
        else:
            runs.append([change])
            open_runs[source] = runs[-1]
    return [
        replace(
            run[0],
            text="\n".join(row.text for row in run),
            line=min(row.line or 0 for row in run) or None,
            end_line=max(row.end_line or 0 for row in run) or None,
        )
        for run in runs
    ]


def _rank(change: Change) -> tuple[int, bool, int, bool]:
    origin, kind = ("file", "harness", "conversation").index(change.origin), get_args(Kind).index(change.kind)
    if change.origin == "conversation":
        return origin, False, kind, False
    return origin, change.role in ("assistant", "tool"), kind, change.role == "user"


def _explained(before: Scene, after: Scene, change: Change) -> Change:
    from promptwire.why.ask import why

    if change.path is None or change.line is None:
        return change
    then, now = before.snapshot.file(change.path), after.snapshot.file(change.path)
    # In an edited file the line's number may have gone to other text.
    same_file = then is not None and now is not None and then.data == now.data
    try:
        verdict = why(after, Place(change.path, change.line) if same_file else max(change.text.split("\n"), key=len))
    except PromptwireError:
        return change
    known = verdict.verdict == "lost" and verdict.cause != "unknown"
    lines_in = after.record.id if same_file else before.record.id
    return replace(change, cause=verdict.cause, fix=verdict.fix, lines_in=lines_in) if known else change


def _notes(before: Scene, after: Scene, blocks: Alignment) -> Iterator[str]:
    if any(after.request.blocks[index].instructs for index in blocks.entered):
        was, now = before.request.instructions, after.request.instructions
        if was != now and was.split() == now.split():
            yield "the system prompts differ in spacing or line breaks alone"
    for label in ("model", "agent", "conversation"):
        was, now = getattr(before.record, label), getattr(after.record, label)
        if was != now:
            yield "they are in different conversations" if label == "conversation" else f"{label}: {was} → {now}"
    for scene in (before, after):
        yield from (f"request {scene.record.id} may be incomplete: {gap}" for gap in scene.request.gaps)


def diff(before: Scene, after: Scene) -> Diff:
    blocks = align_blocks(before, after)
    changes = sorted(_merged(_row_changes(before, after, blocks)), key=_rank)
    for position, change in enumerate(changes[:_EXPLAINED]):
        if change.kind == "left" and before.record.id < after.record.id:
            changes[position] = _explained(before, after, change)
    differing = {*blocks.entered, *(index for _, index in blocks.moved)}
    same = Counter(map(attrgetter("role"), after.request.blocks))
    same.subtract(after.request.blocks[index].role for index in differing)
    messages, notes = sum(same[role] for role in _MESSAGE_ROLES), tuple(_notes(before, after, blocks))
    return Diff(before.record.id, after.record.id, tuple(changes), same.total(), messages, notes)
