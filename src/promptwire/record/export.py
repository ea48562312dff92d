"""Recorded requests as JSON Lines: whole, in the form that `import` reads, or one row a span."""

import binascii
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

import msgspec

from promptwire.model.errors import PromptwireError
from promptwire.model.history import History, Record
from promptwire.model.outline import outline
from promptwire.model.receipt import Note
from promptwire.model.verdict import Span
from promptwire.record.masking import Masker
from promptwire.store.store import DamagedRecord
from promptwire.text import tokens
from promptwire.trace.blame import trace_block
from promptwire.trace.scene import Scene
from promptwire.wire.values import encode

Row = dict[str, object]
_MOST_BLOCKS = 20_000


def masker_for(history: History, records: Sequence[Record]) -> Masker:
    """A masker that knows the secrets of these requests' projects and conversations before it writes the first.

    A store may be older than today's rules, and a value may be named as a secret only after it was first sent.
    """
    masker = Masker()
    masker.learn_variables(os.environ)
    snapshots = [history.snapshot(number) for number in {record.run: record.snapshot for record in records}.values()]
    for setting, snapshot in {snapshot.setting: snapshot for snapshot in snapshots}.items():
        masker.learn_project(setting)
        masker.files(list(snapshot.files.values()))
    for name in dict.fromkeys(record.conversation for record in records):
        ids = [record.id for record in history.records(conversation=name)]
        earlier = b""
        # And the next request: a history in which a value is newly masked may count as another conversation.
        for request_id in [*ids, ids[-1] + 1]:
            with suppress(PromptwireError):
                exchange = history.exchange(request_id)
                masker.exchange(exchange)
                masker.learn_hidden(exchange.body, earlier)
                earlier = exchange.body
    return masker


def _about(record: Record, masker: Masker) -> Row:
    return {
        "time": datetime.fromtimestamp(record.time, UTC).isoformat(timespec="microseconds"),
        "model": record.model,
        "harness": record.harness,
        "conversation": record.conversation,
        "agent": record.agent,
        "kind": record.kind,
        "user": masker.text(record.user),
    }


def _body(data: bytes) -> Row:
    """As JSON where that keeps every byte, else as text, else in base64."""
    try:
        text = data.decode()
    except UnicodeDecodeError:
        return {"body_base64": binascii.b2a_base64(data, newline=False).decode()}
    if text.startswith("{") and text.endswith("}") and "\n" not in text and "\r" not in text:
        with suppress(ValueError, RecursionError):
            return {"body": msgspec.json.decode(data, type=msgspec.Raw)}
    return {"body": text}


class Requests:
    def __init__(self, history: History, masker: Masker) -> None:
        self._history = history
        self._masker = masker
        self._written: set[Note] = set()
        self._checkpoints = lru_cache(maxsize=4)(history.checkpoints)

    def _notes(self, record: Record) -> Row:
        """Each goes with the first request that it bears on."""
        passed = (point for point in self._checkpoints(record.run) if point.time <= record.time)
        found: list[Note] = [*self._history.receipts(record.id), *passed]
        notes = [note for note in found if note not in self._written]
        self._written.update(notes)
        root = self._history.snapshot(record.snapshot).setting.root if notes else ""
        return {"notes": msgspec.to_builtins(list(map(self._masker.note, notes))), "root": root} if notes else {}

    def __call__(self, record: Record) -> Iterator[Row]:
        masker = self._masker
        exchange = masker.exchange(self._history.exchange(record.id))
        response = {"status": exchange.status, "content_type": exchange.reply_type, **_body(exchange.reply_body)}
        yield {
            "id": record.id,
            **_about(record, masker),
            "tokens": record.tokens,
            "dated": record.dated,
            "method": exchange.method,
            "host": exchange.host,
            "path": exchange.path,
            "headers": exchange.headers,
            **_body(exchange.body),
            "response": response,
            "stand_in": exchange.stand_in,
            "failure": exchange.failure,
            "gaps": exchange.gaps,
            **({"removals": msgspec.to_builtins(exchange.removals)} if exchange.removals else {}),
            **{name: value for name in ("release", "receipt") if (value := getattr(exchange, name))},
            **self._notes(record),
        }


class Spans:
    """Each distinct block is traced, counted and masked once."""

    def __init__(self, history: History, masker: Masker, with_text: bool = False) -> None:
        self._history = history
        self._with_text = with_text
        self._masker = masker
        self._scene: Scene | None = None
        self._blocks: dict[tuple[int, str | None, int], list[Row]] = {}

    def __call__(self, record: Record) -> Iterator[Row]:
        scene = self._scene = self._scene.at(record.id) if self._scene else Scene(self._history, record.id)
        about = _about(record, self._masker)
        if len(self._blocks) > _MOST_BLOCKS:
            self._blocks.clear()
        for index, key in enumerate(outline(scene.request.blocks)):
            if (name := (record.snapshot, record.harness, key)) not in self._blocks:
                self._blocks[name] = self._rows(scene.request.blocks[index].text, trace_block(scene, index))
            for row in self._blocks[name]:
                yield {"request": record.id, **about, "block": index, **row}

    def _rows(self, text: str, spans: list[Span]) -> list[Row]:
        counts = tokens.count_each([text[span.start : span.end] for span in spans])
        masked = self._masker.text(text) if self._with_text else None
        fields = ("role", "start", "end", "origin", "path", "line", "end_line", "conditional")
        return [
            {name: getattr(span, name) for name in fields}
            | {"tokens": count}
            | ({} if masked is None else {"text": masked[span.start : span.end]})
            for span, count in zip(spans, counts, strict=True)
        ]


class Exported(msgspec.Struct):
    requests: int = 0
    rows: int = 0
    damaged: list[int] = []  # the requests that could not be opened


def export(
    records: Iterable[Record], rows_of: Callable[[Record], Iterator[Row]], write: Callable[[bytes], object]
) -> Exported:
    result = Exported()
    for record in records:
        try:
            lines = [encode(row) + b"\n" for row in rows_of(record)]
        except DamagedRecord:
            result.damaged.append(record.id)
        else:
            write(b"".join(lines))
            result.requests += 1
            result.rows += len(lines)
    return result
