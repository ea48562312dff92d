"""The framings of a reply: one JSON value, server-sent events, JSON Lines, and Amazon's binary event stream."""

import re
import struct
import zlib
from collections.abc import Iterable, Iterator

from promptwire.wire.values import Json, encode, load, mappings

JSON = "application/json"
SSE = "text/event-stream"
JSON_LINES = "application/x-ndjson"
EVENT_STREAM = "application/vnd.amazon.eventstream"

Answer = tuple[str, list[bytes]]  # a content type, and the chunks of the body

_PRELUDE = struct.Struct(">III")  # the frame's length, its headers' length, and a checksum of those two
_STRING_HEADER = 7
_FIXED_HEADER_SIZES = {0: 0, 1: 0, 2: 1, 3: 2, 4: 4, 5: 8, 8: 8, 9: 16}


def events(body: bytes) -> list[Json]:
    """The objects of a reply, up to where it broke off. The bytes decide the framing: content types often lie."""
    if body.startswith(b"\0"):
        return list(_binary_events(body))
    body = body.removeprefix(b"\xef\xbb\xbf").lstrip()
    if not body.startswith((b"{", b"[")):
        return _sse_events(body)
    if (whole := load(body)) is not None:
        return mappings(whole)
    if body.startswith(b"["):
        return list(_unfinished_array(body))
    return [event for line in body.splitlines() for event in mappings(load(line))]


def _sse_events(body: bytes) -> list[Json]:
    # Nearly always each line is one object, and then all can be loaded at once.
    lines = [line[5:] for line in body.splitlines() if line.startswith(b"data:") and not line.endswith(b"[DONE]")]
    if len(found := mappings(load(b"[%s]" % b",".join(lines)))) == len(lines):
        return found
    return [event for data in _sse_data(body) for event in mappings(load(data))]


def _sse_data(body: bytes) -> Iterator[bytes]:
    data: list[bytes] = []
    for line in [*body.splitlines(), b""]:
        if line.startswith(b"data:"):
            data.append(line[5:])
        elif data and not line:
            # Some servers leave out the blank line between events.
            yield from data if len(data) == 1 or load(data[0]) is not None else [b"\n".join(data)]
            data = []


def _unfinished_array(body: bytes) -> Iterator[Json]:
    import json

    text, position, decoder, separator = body.decode("utf-8", "replace"), 1, json.JSONDecoder(), re.compile(r"[\s,]*")
    while skipped := separator.match(text, position):
        try:
            value, position = decoder.raw_decode(text, skipped.end())
        except (ValueError, RecursionError):
            return
        yield from mappings(value)


def _binary_events(body: bytes) -> Iterator[Json]:
    """Each frame as `{event type: payload}`."""
    start = 0
    while start + _PRELUDE.size <= len(body):
        length, headers_length, _ = _PRELUDE.unpack_from(body, start)
        payload, end = start + _PRELUDE.size + headers_length, start + length
        if not payload + 4 <= end <= len(body):
            return
        headers = _frame_headers(body[start + _PRELUDE.size : payload])
        if event_type := headers.get(":event-type"):
            yield {event_type: load(body[payload : end - 4])}
        else:
            yield {"error": load(body[payload : end - 4]) or headers.get(":error-message") or "the stream failed"}
        start = end


def _frame_headers(data: bytes) -> dict[str, str]:
    headers, position = {}, 0
    while position < len(data) and (name_end := position + 1 + data[position]) < len(data):
        name, kind = data[position + 1 : name_end], data[name_end]
        if kind in _FIXED_HEADER_SIZES:
            position = name_end + 1 + _FIXED_HEADER_SIZES[kind]
        else:
            position = name_end + 3 + int.from_bytes(data[name_end + 1 : name_end + 3])
            headers[name.decode("latin-1")] = data[name_end + 3 : position].decode("utf-8", "replace")
    return headers


def as_json(value: Json) -> Answer:
    return JSON, [encode(value)]


def as_json_lines(values: Iterable[Json]) -> Answer:
    return JSON_LINES, [encode(value) + b"\n" for value in values]


def as_sse(values: Iterable[Json], *, named: bool = False, done: bool = False) -> Answer:
    chunks = [
        (f"event: {value['type']}\n".encode() if named else b"") + b"data: " + encode(value) + b"\n\n"
        for value in values
    ]
    return SSE, [*chunks, b"data: [DONE]\n\n"] if done else chunks


def as_event_stream(values: Iterable[tuple[str, Json]]) -> Answer:
    return EVENT_STREAM, [_frame(event_type, encode(payload)) for event_type, payload in values]


def _frame(event_type: str, payload: bytes) -> bytes:
    headers = b"".join(
        bytes([len(name)]) + name.encode() + struct.pack(">BH", _STRING_HEADER, len(value)) + value.encode()
        for name, value in ((":event-type", event_type), (":content-type", JSON), (":message-type", "event"))
    )
    lengths = struct.pack(">II", _PRELUDE.size + len(headers) + len(payload) + 4, len(headers))
    frame = lengths + zlib.crc32(lengths).to_bytes(4) + headers + payload
    return frame + zlib.crc32(frame).to_bytes(4)
