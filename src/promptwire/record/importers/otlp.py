"""OTLP traces and logs, in JSON or protobuf. A call's span and its log records may be in different files."""

import binascii
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from promptwire.model import span_marks
from promptwire.record.importers.fields import Found, Unreadable, seconds
from promptwire.wire import traces
from promptwire.wire.values import Json, as_text, count, dig, mapping, mappings, string

_FAILED = (2, "STATUS_CODE_ERROR")


def is_export(value: Any) -> bool:
    return any(_get(value, name) is not None for name in ("resourceSpans", "resourceLogs", "resourceMetrics"))


def from_protobuf(data: bytes) -> list[Json]:
    """As OTLP's JSON. The file is one message, or messages that each follow their length."""
    try:
        from google.protobuf.json_format import MessageToDict
        from google.protobuf.message import DecodeError
        from opentelemetry.proto.logs.v1.logs_pb2 import LogsData
        from opentelemetry.proto.trace.v1.trace_pb2 import TracesData
    except ImportError:
        raise Unreadable("it is protobuf, which needs `pip install 'promptwire[otlp]'`") from None
    exports = []
    for message in _unframed(data):
        # Nothing in the bytes says which signal they are. A log record read as a span has no valid span id.
        with suppress(DecodeError):
            spans = TracesData.FromString(message)
            scopes = [scope for resource in spans.resource_spans for scope in resource.scope_spans]
            if all(len(span.span_id) == 8 for scope in scopes for span in scope.spans):
                exports.append(MessageToDict(spans))
                continue
        try:
            exports.append(MessageToDict(LogsData.FromString(message)))
        except DecodeError:
            raise Unreadable("it is neither JSON nor whole OTLP protobuf") from None
    return exports


def _unframed(data: bytes) -> Iterator[bytes]:
    if data.startswith(b"\n"):
        yield data
        return
    start = 0
    while start < len(data):
        end = start + 4 + int.from_bytes(data[start : start + 4])
        yield data[start + 4 : end]
        start = end


class Traces:
    """Gathers spans and log records, and then gives the model calls among them, oldest first."""

    def __init__(self) -> None:
        self._calls: dict[str, traces.Traced] = {}
        self._logs: dict[str, list[traces.Event]] = {}
        self._parents: dict[str, str] = {}
        self._marks: dict[str, Json] = {}  # the library's, on spans that may be the parents of calls
        self._releases: dict[str, Any] = {}
        self.others = 0

    def add(self, export: Json) -> None:
        for resource in mappings(_get(export, "resourceSpans")):
            about = _attributes(dig(resource, "resource", "attributes"))
            release = next(filter(None, map(about.get, span_marks.RELEASE_NAMES)), "")
            for span in _records({"resourceSpans": [resource]}, "Spans", "spans"):
                self._add_span(span, release)
        logs: dict[str, list[traces.Event]] = {}
        for record in _records(export, "Logs", "logRecords"):
            attributes = _attributes(record.get("attributes"))
            name = string(_get(record, "eventName") or attributes.get("event.name"))
            if name.startswith("gen_ai."):
                time = _time(_get(record, "timeUnixNano")) or _time(_get(record, "observedTimeUnixNano"))
                key = _key(record) or f"log at {time}"
                logs.setdefault(key, []).append(traces.Event(name, attributes, _value(record.get("body"))))
                self._calls.setdefault(key, traces.Traced(time)).dropped |= _dropped(record)
        for key, events in logs.items():
            # The same records may be given twice, in two files.
            if events[0] not in self._logs.setdefault(key, []) or events[-1] not in self._logs[key]:
                self._logs[key] += events

    def _add_span(self, span: Json, release: Any) -> None:
        attributes = _attributes(span.get("attributes"))
        if span_marks.RECEIPT in attributes and _key(span):
            names = attributes.keys() & {span_marks.RECEIPT, span_marks.RELEASE}
            self._marks[_key(span)] = {name: attributes[name] for name in names}
        if not traces.is_relevant(list(attributes)):
            self.others += 1
            return
        time = _time(_get(span, "startTimeUnixNano"))
        key = _key(span) or f"span {len(self._calls)}"
        events = [
            traces.Event(string(event.get("name")), _attributes(event.get("attributes")))
            for event in mappings(span.get("events"))
        ]
        status = mapping(span.get("status"))
        error = (string(status.get("message")) or "the call failed") if status.get("code") in _FAILED else ""
        dropped = _dropped(span) or (key in self._calls and self._calls[key].dropped)
        self._calls[key] = traces.Traced(time, attributes, events, dropped, error)
        self._releases[key] = release
        self._parents[key] = _key({"traceId": _get(span, "traceId"), "spanId": _get(span, "parentSpanId")})

    def found(self) -> Iterator[Found]:
        exchanges = {}
        for key, traced in sorted(self._calls.items(), key=lambda item: item[1].time):
            traced.events += self._logs.get(key, ())
            above = self._marks.get(self._parents.get(key, ""), {})
            traced.attributes = {span_marks.RELEASE: self._releases.get(key), **above, **traced.attributes}
            if exchange := traces.exchange_of(traced):
                exchanges[key] = exchange
        # An SDK's own span inside an instrumentation's is the same call. The fuller one is kept.
        parents = Counter(self._parents.get(key) for key in exchanges)
        for key in list(exchanges):
            if key in exchanges and (parent := self._parents.get(key, "")) in exchanges and parents[parent] == 1:
                del exchanges[
                    min(key, parent, key=lambda each: (-len(exchanges[each].gaps), len(exchanges[each].body)))
                ]
        self.others += len(self._calls) - len(exchanges)
        for key, exchange in exchanges.items():
            yield Found(exchange, key.encode("utf-8", "replace") + exchange.body, dated=bool(self._calls[key].time))


def _get(value: Any, name: str) -> Any:
    """Protobuf's JSON may keep the fields' snake-case names."""
    found = dig(value, name)
    return dig(value, re.sub("(?=[A-Z])", "_", name).lower()) if found is None else found


def _records(export: Json, signal: str, name: str) -> Iterator[Json]:
    for resource in mappings(_get(export, f"resource{signal}")):
        for scope in mappings(_get(resource, f"scope{signal}") or _get(resource, f"instrumentationLibrary{signal}")):
            yield from mappings(_get(scope, name))


def _key(record: Json) -> str:
    """Ids are hexadecimal in OTLP's JSON, and base64 in protobuf's."""
    key = ""
    for name in ("traceId", "spanId"):
        text = string(_get(record, name))
        with suppress(ValueError):
            key += binascii.a2b_base64(text).hex() if text.endswith("=") else text.lower()
    return key if key.strip("0") else ""


def _time(nanoseconds: Any) -> float:
    return seconds(nanoseconds or 0)


def _dropped(record: Json) -> bool:
    return bool(count(_get(record, "droppedAttributesCount")) or count(_get(record, "droppedEventsCount")))


def _attributes(pairs: Any) -> Json:
    return {string(pair.get("key")): _value(pair.get("value")) for pair in mappings(pairs)}


def _value(holder: Any) -> Any:
    kind, value = next(iter(mapping(holder).items()), ("", None))
    if kind.startswith("array"):
        return [_value(item) for item in mappings(dig(value, "values"))]
    if kind.startswith("kvlist"):
        return _attributes(dig(value, "values"))
    if kind.startswith("int") and re.fullmatch(r"-?[0-9]{1,20}", as_text(value)):
        return int(as_text(value))
    return value
