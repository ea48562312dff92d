"""A request with its sources in the margin, as text."""

import textwrap
from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct

from promptwire.cli.output import Style, complain, say, width
from promptwire.cli.verdict_view import describe
from promptwire.model.verdict import Span
from promptwire.text.display import excerpt, plural
from promptwire.trace.blame import totals
from promptwire.trace.scene import Scene

_WIDEST_MARGIN = 44
_PREVIEW = 72
_SCRAP = 24  # a bullet, a key or a value up to this long stays on the line that it is part of


class _Row(Struct):
    margin: str
    text: str
    style: Style | None = None
    note: str = ""


def _unsourced_rows(span: Span, text: str, unfold: bool) -> Iterator[_Row]:
    if unfold:
        for number, line in enumerate(text.strip("\r\n").split("\n")):
            yield _Row(span.origin if number == 0 else "", line.rstrip(), "dim")
    else:
        short = excerpt(text, _PREVIEW)
        size = f"[{plural(span.tokens, 'token')}]" if short.endswith("…") else ""
        yield _Row(span.origin, short, "dim" if span.origin == "harness" else None, size)


def _file_rows(name: str, line: int, end_line: int, text: str) -> Iterator[_Row]:
    is_escaped = "\n" not in text and line != end_line
    lines = [
        each.rstrip("\r") for each in (text.replace("\\n", "\n") if is_escaped else text).strip("\r\n").split("\n")
    ]
    # Where the wrapping changed on the way, only the span's range is known.
    line_for_line = len(lines) == end_line - line + 1
    for number, each in enumerate(lines):
        if line_for_line:
            yield _Row(f"{name}:{line + number}" if each.strip() else "", each)
        else:
            yield _Row(f"{name}:{line}{f'-{end_line}' if end_line != line else ''}" if number == 0 else "", each)


def _rows(scene: Scene, spans: list[Span], unfold: bool) -> list[_Row]:
    """A line that was put together from several files stays one line, with the other files named after it."""
    rows: list[_Row] = []
    is_open, prefix = False, ""
    for span in spans:
        text = scene.request.blocks[span.block].text[span.start : span.end]
        if span.path is None or span.line is None or span.end_line is None:
            ending, newline, opening = text.partition("\n") if is_open else ("", "\n", text)
            opening = opening.lstrip("\r\n")
            is_scrap = max(len(ending), len(opening)) <= _SCRAP and "\n" not in opening
            if is_scrap and not unfold and not (opening and span is spans[-1]):
                if ending:
                    rows[-1].text += ending.rstrip("\r")
                is_open, prefix = not newline, opening
            else:
                rows += _unsourced_rows(span, text, unfold)
                is_open = False
            continue
        first, *rest = _file_rows(scene.show(span.path), span.line, span.end_line, text)
        first.text, prefix = prefix + first.text, ""
        if is_open:
            rows[-1].text += first.text
            if first.margin and first.margin != rows[-1].margin:
                rows[-1].note += f", {first.margin}" if rows[-1].note else f"← {first.margin}"
        rows += rest if is_open else [first, *rest]
        is_open = not text.endswith(("\n", "\\n")) and not span.also
        if span.also:
            rows.append(_Row("", f"(the same text is in {', '.join(map(scene.show, span.also))})", "dim"))
    return rows


def _sections(scene: Scene, spans: list[Span], unfold: bool) -> Iterator[tuple[str, list[_Row]]]:
    blocks = scene.request.blocks
    sourced = {span.block for span in spans if span.path}

    def section(span: Span) -> int:
        """The harness's own tool definitions fold into one."""
        return -1 if span.role == "tools" and span.block not in sourced and not unfold else span.block

    for index, members in groupby(spans, key=section):
        group = list(members)
        if index < 0:
            names = excerpt(", ".join(blocks[span.block].name for span in group), _PREVIEW)
            size = plural(sum(span.tokens for span in group), "token")
            yield plural(len(group), "tool"), [_Row("harness", names, "dim", f"[{size}]")]
        else:
            block = blocks[index]
            title = block.role if block.kind == "text" else f"{block.kind.replace('-', ' ')} {block.name}".strip()
            yield title + (" (held by the server)" if block.held else ""), _rows(scene, group, unfold)


def _print_row(row: _Row, margin: int, columns: int | None) -> None:
    label = row.margin if len(row.margin) <= margin else "…" + row.margin[1 - margin :]
    room = max(columns - margin - 3, 10) if columns else None
    *full, last = (room and textwrap.wrap(row.text, room, drop_whitespace=False)) or [row.text]
    lines = [(text, "") for text in full]
    fits = room is None or not row.note or len(last) + len(row.note) + 2 <= room
    lines += [(last, row.note and f"  {row.note}")] if fits else [(last, ""), ("", row.note)]
    for text, note in lines:
        say((f"{label:>{margin}}", row.style or "cyan"), (" │ ", "dim"), (text, row.style), (note, "dim"))
        label = ""


def print_blame(scene: Scene, spans: list[Span], unfold: bool) -> None:
    whole = sum(span.tokens for span in spans)
    say((describe(scene.record), "bold"), f", about {plural(whole, 'token')}")
    sections = list(_sections(scene, spans, unfold))
    columns = width()
    margin = max((len(row.margin) for _, rows in sections for row in rows), default=0)
    margin = min(margin, _WIDEST_MARGIN, columns // 3) if columns else margin
    for title, rows in sections:
        say()
        say((title, "bold"))
        for row in rows:
            _print_row(row, margin, columns)
    say()
    say(("tokens by source", "bold"), (" (estimated)", "dim"))
    for total in totals(spans):
        say(
            f"{total.tokens:>9,}  {total.tokens / max(whole, 1):>4.0%}  ",
            scene.show(total.path) if total.path else total.origin,
        )
    for gap in scene.request.gaps:
        complain(f"the record is incomplete: {gap}")
    for path, file in scene.snapshot.files.items():
        if file.problem:
            complain(f"{scene.show(path)} was not matched: {file.problem}")
    for omission in scene.snapshot.omissions:
        complain(omission)
