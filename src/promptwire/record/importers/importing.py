"""Imports files, keeping every record that can be read and naming each one that cannot."""

import os
from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from promptwire.model.errors import PromptwireError
from promptwire.model.receipt import Checkpoint, Note
from promptwire.record.importers import har, lines, otlp
from promptwire.record.importers.documents import Document, documents
from promptwire.record.importers.fields import Found, Unreadable
from promptwire.record.recorder import Recorder
from promptwire.sources.disk import find_setting
from promptwire.wire.values import encode

MAX_PROBLEMS = 1000  # in one file, after which it is plainly something else


class Problem(Struct, frozen=True):
    path: str
    line: int | None
    message: str
    fix: str


class Imported(Struct):
    added: list[int] = []  # the new requests' ids
    known: int = 0  # records that were in the store already
    skipped: int = 0  # records that are not model calls
    incomplete: int = 0  # of those added, how many have a gap
    problems: list[Problem] = []


def import_files(paths: list[str], recorder: Recorder, progress: Callable[[int], None] | None = None) -> Imported:
    result = Imported()
    for found in _Reader(result).read(paths):
        is_home = found.exported_as and recorder.holds(found.exported_as, found.exchange)
        request_id = None if is_home else recorder.add(found.exchange, found.fingerprint, found.dated)
        if request_id is None:
            result.known += 1
        else:
            result.added.append(request_id)
            if found.notes:
                root = find_setting().root
                recorder.add_notes(_moved(note, found.root, root) for note in found.notes)
            result.incomplete += bool(found.exchange.gaps)
        if progress:
            progress(len(result.added) + result.known)
    return result


def _moved(note: Note, old: str, new: str) -> Note:
    """With its paths in this checkout, in place of the one that made it."""

    def move(item: Any) -> Any:
        is_inside = item and old and item.path.startswith(os.path.join(old, ""))
        return replace(item, path=new + item.path.removeprefix(old)) if is_inside else item

    if isinstance(note, Checkpoint):
        return replace(note, place=move(note.place))
    return replace(note, **{name: tuple(map(move, getattr(note, name))) for name in ("spans", "once_spans", "losses")})


class _Reader:
    def __init__(self, result: Imported) -> None:
        self._result = result
        self._traces = otlp.Traces()

    def read(self, paths: list[str]) -> Iterator[Found]:
        for path in paths:
            try:
                yield from self._file(path)
            except PromptwireError as error:
                self._result.problems.append(Problem(path, None, error.problem, error.fix))
        yield from self._traces.found()
        self._result.skipped += self._traces.others

    def _file(self, path: str) -> Iterator[Found]:
        problems, place = self._result.problems, 0
        before = len(problems)
        for place, document in enumerate(documents(path), 1):
            for label, part in self._parts(document):
                try:
                    yield from self._records(part, f"{place} {label} ".encode())
                except (Unreadable, RecursionError) as error:
                    reason = str(error) if isinstance(error, Unreadable) else "it is nested too deeply"
                    line = None if document.binary else document.line
                    fix = "mend it where it stands and import the file again"
                    problems.append(Problem(path, line, f"{label}: {reason}" if label else reason, fix))
                if len(problems) - before >= MAX_PROBLEMS:
                    raise PromptwireError(
                        f"{path} has {MAX_PROBLEMS:,} unreadable records, so the rest of it was not read",
                        "give JSON Lines of requests, a HAR file or OTLP",
                    )
        if not place:
            raise PromptwireError(f"{path} is empty", "check that the program which wrote it made a model call")

    def _parts(self, document: Document) -> Iterator[tuple[str, Document]]:
        """The records of a document, each with the words that place it there."""
        value = document.value
        entries = har.entries(value)
        if entries is not None:
            listed: list[Any] = [_Entry(entry) for entry in entries]
        elif isinstance(value, list):
            listed = value
        else:
            yield "", document
            return
        for number, item in enumerate(listed, 1):
            yield f"entry {number}", Document(document.line, b"", item)

    def _records(self, document: Document, place: bytes) -> Iterator[Found]:
        value = document.value
        if document.problem:
            raise Unreadable(document.problem)
        if document.binary or otlp.is_export(value):
            for export in otlp.from_protobuf(document.data) if document.binary else [value]:
                self._traces.add(export)
            return
        if isinstance(value, _Entry):
            dated, found = har.is_dated(value.fields), []
            for each in har.exchanges(value.fields):
                call = f"{each.time if dated else ''} {each.path} ".encode("utf-8", "replace")
                found.append(Found(each, place + call + each.body, dated))
        elif isinstance(value, dict):
            one = lines.read(value, document.data, place + (document.data or encode(value)))
            found = [one] if one else []
        else:
            raise Unreadable("it is not a JSON object")
        self._result.skipped += not found
        yield from found


class _Entry(Struct):
    """An entry of an HTTP archive."""

    fields: dict[str, Any]
