"""One request as a JSON object: a line of a capture or of `export`, a request dump, or a bare body."""

import binascii
import time
from contextlib import suppress
from typing import Any

import msgspec

from promptwire.model.receipt import Note
from promptwire.model.request import Exchange, Removal
from promptwire.record.importers.fields import Found, Unreadable, as_bytes, header_map, host_and_path, seconds
from promptwire.text.display import excerpt
from promptwire.wire.codings import MAX_BODY_BYTES
from promptwire.wire.registry import SOCKET, could_be_call, format_for, format_of_body
from promptwire.wire.values import Json, as_text, count, dig, listed, mapping, string

_METHODS = {"POST", SOCKET, "GET", "HEAD", "PUT", "PATCH", "DELETE", "OPTIONS", "CONNECT"}
_split_fields = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


def read(record: Json, data: bytes, fingerprint: bytes) -> Found | None:
    """None for a request that is not a model call. `data` is the record's own bytes, where it has any."""
    when = record.get("time", record.get("timestamp"))
    request = record["request"] if "body" in mapping(record.get("request")) else record
    if any(field in request for field in ("body", "body_base64", "method", "path", "url")):
        exchange = _exchange(request, record, data if request is record else b"")
    elif "input" in record and "embed" in string(record.get("model")).lower():
        return None  # with no path, only the model's name tells an embedding from a prompt
    elif format_of_body(record):
        exchange, when = Exchange(0, "POST", "", "", {}, data or as_bytes(record)), None
    else:
        raise Unreadable('it is not a request: it has no "body", and no messages of its own')
    if len(exchange.body) > MAX_BODY_BYTES:
        raise Unreadable(f"its body is over the limit of {MAX_BODY_BYTES >> 20} MiB")
    exported = "gaps" in record
    if not (exported or format_for(exchange.method, exchange.path, exchange.body) or could_be_call(exchange)):
        return None
    if not exchange.body and not exported:
        raise Unreadable('its "body" is missing or empty')
    dated = when not in (None, "") and record.get("dated") is not False
    timed = msgspec.structs.replace(exchange, time=time.time() if when in (None, "") else seconds(when))
    if not exported:
        return Found(timed, fingerprint, dated)
    return Found(timed, fingerprint, dated, count(record.get("id")), _notes(record), string(record.get("root")))


def _exchange(request: Json, record: Json, data: bytes) -> Exchange:
    host, path = host_and_path(string(request.get("url") or request.get("path")).strip())
    headers = header_map(request.get("headers"))
    if session := string(record.get("session_id")):
        headers.setdefault("x-session-id", session)
        # Hermes names this path in its dumps, even where it spoke Anthropic's format.
        if path.endswith("/chat/completions") and "system" in mapping(request.get("body")):
            path = path.removesuffix("/chat/completions").removesuffix("/v1") + "/v1/messages"
    response = record.get("response")
    envelope = isinstance(response, dict) and (
        "body" in response or "body_base64" in response or isinstance(response.get("status"), int)
    )
    reply = mapping(response) if envelope else {"body": response}
    reply_body = _body(reply, _raw(data, "response") if envelope else b"")
    status = count(reply.get("status") or reply.get("status_code") or dig(record, "error", "status_code"))
    method = string(request.get("method")).strip().upper() or "POST"
    if method not in _METHODS:
        raise Unreadable(f"its method, {excerpt(method, 20)}, is not one of HTTP's")
    return Exchange(
        0,
        method,
        string(request.get("host")) or host or headers.get("host", ""),
        path,
        headers,
        _body(request, data),
        status or (200 if reply_body and "status" not in reply else 0),
        string(reply.get("content_type")) or header_map(reply.get("headers")).get("content-type", ""),
        reply_body,
        stand_in=record.get("stand_in") is True,
        failure=string(record.get("failure") or dig(record, "error", "message")),
        gaps=tuple(map(as_text, listed(record.get("gaps")))),
        removals=_removals(record),
        release=string(record.get("release")),
        receipt=string(record.get("receipt")),
    )


def _notes(record: Json) -> list[Note]:
    try:
        return msgspec.convert(record.get("notes", []), list[Note])
    except msgspec.ValidationError:
        raise Unreadable('its "notes" are not as `export` writes them') from None


def _removals(record: Json) -> tuple[Removal, ...]:
    try:
        return msgspec.convert(record.get("removals", ()), tuple[Removal, ...])
    except msgspec.ValidationError:
        raise Unreadable('its "removals" are not as `export` writes them') from None


def _raw(data: bytes, field: str) -> bytes:
    with suppress(ValueError, KeyError, RecursionError):
        return bytes(_split_fields(data)[field])
    return b""


def _body(holder: Json, data: bytes) -> bytes:
    """A body given as JSON keeps its own bytes where they can be had."""
    body: Any = holder.get("body")
    if "body_base64" in holder:
        try:
            return binascii.a2b_base64(string(holder["body_base64"]))
        except ValueError:
            raise Unreadable('its "body_base64" is not base64') from None
    return (isinstance(body, dict | list) and _raw(data, "body")) or as_bytes(body)
