"""Sources down, requests across: whether each request held each source whole, cut or not at all."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from promptwire.model.history import Record
from promptwire.model.verdict import Lines, Span
from promptwire.reports.file_states import Judge, body_line, is_listed, spans_by_path
from promptwire.reports.run_summary import instruction_files
from promptwire.sources.project import is_prose
from promptwire.text.display import excerpt, plural
from promptwire.trace.scene import Scene

MOST_ROWS = 60
_BEFORE_LITERAL = re.compile(r"""^[\w.\s:=(+]*(?=["'`])""")
_MOST_DESCRIPTIONS = 4
_MOST_STRETCHES = 6  # of one file

# `gone` is absent after the same agent sent it in the same conversation. `unknown` is absent from an incomplete record.
Cell = Literal["whole", "cut", "absent", "gone", "unknown"]


class Row(Struct, frozen=True):
    """A file, its description or body, or those of its lines that come and go by themselves."""

    path: str
    cells: tuple[Cell, ...]
    last_seen: int  # the request whose version of the file the lines refer to
    label: str = ""
    line: int | None = None
    end_line: int | None = None


class Timeline(Struct, frozen=True):
    requests: list[Record]
    rows: list[Row]
    omitted: int


class _Sightings(Struct):
    """The columns in which a file's parts and lines were seen. A line is known by its text, since edits move it."""

    parts: dict[str, dict[int, Cell]] = {}
    lines: dict[str, set[int]] = {}
    numbers: dict[str, int] = {}


def _cell(spans: list[Span], fates: Iterable[Lines]) -> Cell | None:
    return None if not spans else "whole" if all(fate.verdict == "sent" for fate in fates) else "cut"


class _Builder:
    def __init__(self) -> None:
        self.records: list[Record] = []
        self.incomplete: set[int] = set()
        self.files: dict[str, _Sightings] = {}
        self.judge = Judge()

    def add(self, scene: Scene, spans: list[Span]) -> None:
        column = len(self.records)
        self.records.append(scene.record)
        if scene.request.gaps:
            self.incomplete.add(column)
        for path, own in spans_by_path(spans).items():
            # A script's own questions and its tools' results are conversation, though they are literals too.
            own = [span for span in own if is_prose(path) or span.role in ("system", "developer", "tools")]
            if own and (file := scene.snapshot.file(path)):
                seen = self.files.setdefault(path, _Sightings())
                first = body_line(scene, path) if is_prose(path) else 1
                if is_prose(path):
                    self._add_parts(scene, path, own, first, column)
                lines = file.text.split("\n", max(span.end_line or 0 for span in own))
                for span in own:
                    for number in range(max(span.line or 1, first), min(span.end_line or 0, len(lines)) + 1):
                        if any(map(str.isalnum, text := lines[number - 1].strip())):
                            seen.lines.setdefault(text, set()).add(column)
                            seen.numbers[text] = number

    def _add_parts(self, scene: Scene, path: str, spans: list[Span], first: int, column: int) -> None:
        header = [span for span in spans if (span.line or 0) < first]
        body = [span for span in spans if (span.end_line or 0) >= first]
        fates = () if is_listed(scene, path, spans) else self.judge.fates(scene, path, spans)
        cells = {
            "description": _cell(header, (fate for fate in fates if fate.line < first)),
            "body" if first > 1 else "": _cell(body, (fate for fate in fates if fate.line >= first)),
        }
        for label, cell in cells.items():
            if cell:
                self.files[path].parts.setdefault(label, {})[column] = cell

    def row(self, path: str, held: dict[int, Cell], label: str, line: int | None = None, end: int | None = None) -> Row:
        cells: list[Cell] = []
        holders = set()
        for column, record in enumerate(self.records):
            thread = record.conversation, record.agent, record.kind
            if column in held:
                holders.add(thread)
            missing: Cell = "unknown" if column in self.incomplete else "gone" if thread in holders else "absent"
            cells.append(held.get(column, missing))
        return Row(path, tuple(cells), self.records[max(held, default=-1)].id, label, line, end)

    def rows(self, path: str, seen: _Sightings) -> Iterator[Row]:
        yield from (self.row(path, held, label) for label, held in seen.parts.items())
        everywhere = set[int]().union(*seen.lines.values())
        if not seen.parts and any(columns == everywhere for columns in seen.lines.values()):
            steady = sum(columns == everywhere for columns in seen.lines.values())
            yield self.row(path, dict.fromkeys(everywhere, "whole"), plural(steady, "line"))
        stretches = []
        for columns, group in groupby(sorted(seen.lines, key=seen.numbers.__getitem__), seen.lines.__getitem__):
            if columns != everywhere:
                first, *rest = group
                lines = seen.numbers[first], seen.numbers[rest[-1] if rest else first]
                label = excerpt(first if seen.parts else _BEFORE_LITERAL.sub("", first), 80)
                stretches.append(self.row(path, dict.fromkeys(columns, "whole"), label, *lines))
        yield from sorted(stretches, key=lambda row: "gone" not in row.cells)[:_MOST_STRETCHES]


def _with_descriptions_folded(rows: list[Row]) -> list[Row]:
    """Many skills that are listed together, and in the same requests, take one row."""
    alike = Counter(row.cells for row in rows if row.label == "description")
    folded, done = [], set()
    for row in rows:
        if row.label != "description" or alike[row.cells] <= _MOST_DESCRIPTIONS:
            folded.append(row)
        elif row.cells not in done:
            done.add(row.cells)
            folded.append(replace(row, label=f"description, and {alike[row.cells] - 1:,} more"))
    return folded


def timeline(traced: Iterable[tuple[Scene, list[Span]]]) -> Timeline:
    builder, last = _Builder(), None
    for last, spans in traced:
        builder.add(last, spans)
    rows = _with_descriptions_folded([row for path, seen in builder.files.items() for row in builder.rows(path, seen)])
    if last:
        unsent = (path for path in instruction_files(last) if path not in builder.files)
        rows += [builder.row(path, {}, "") for path in unsent if last.snapshot.file(path)]
    telling = sorted(rows, key=lambda row: ("gone" not in row.cells, len(set(row.cells)) == 1))
    kept = set(telling[:MOST_ROWS])
    return Timeline(builder.records, [row for row in rows if row in kept], len(rows) - len(kept))
