"""HTTP archives, as browsers and debugging proxies save them."""

import binascii
from time import time
from typing import Any

from promptwire.model.request import Exchange
from promptwire.record.importers.fields import Unreadable, as_bytes, header_map, host_and_path, seconds
from promptwire.wire import sockets
from promptwire.wire.registry import SOCKET, format_for
from promptwire.wire.values import Json, count, dig, mapping, mappings, string


def entries(value: Any) -> list[Json] | None:
    """None if this is not an archive."""
    found = dig(value, "log", "entries")
    return mappings(found) if isinstance(found, list) else None


def is_dated(entry: Json) -> bool:
    return bool(entry.get("startedDateTime"))


def exchanges(entry: Json) -> list[Exchange]:
    """The model calls in one entry: none, one, or as many as a WebSocket carried."""
    request, response = mapping(entry.get("request")), mapping(entry.get("response"))
    host, path = host_and_path(string(request.get("url")))
    messages = mappings(entry.get("_webSocketMessages"))
    method = SOCKET if messages else string(request.get("method")).upper()
    body = _content(request.get("postData"))
    if not format_for(method, path, body):
        return []
    exchange = Exchange(
        seconds(entry["startedDateTime"]) if is_dated(entry) else time(),
        method,
        host,
        path,
        header_map(request.get("headers")),
        body,
        count(response.get("status")),
        string(dig(response, "content", "mimeType")),
        _content(response.get("content")),
    )
    if not messages:
        return [exchange]
    follower, found = sockets.follower(exchange), []
    for message in messages:
        sent_at = seconds(message.get("time") or exchange.time)
        found += follower.message(message.get("type") == "send", string(message.get("data")), sent_at)
    return found + follower.close()


def _content(holder: Any) -> bytes:
    text = string(dig(holder, "text"))
    try:
        return binascii.a2b_base64(text) if dig(holder, "encoding") == "base64" else as_bytes(text)
    except ValueError:
        raise Unreadable("its content is marked as base64, and is not") from None
