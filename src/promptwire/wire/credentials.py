"""Takes keys out of an exchange before it is stored."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

import msgspec
from msgspec.structs import replace

from promptwire.model.request import Exchange
from promptwire.wire.values import Json, encode, load

REMOVED = "[removed]"

_KEPT_HEADERS = re.compile(
    r"""accept | content-type | host | user-agent | traceparent | version | originator
    | anthropic-(beta|version) | openai-(beta|intent) | editor-(plugin-)?version
    | x-(app|title|initiator|interaction-type|client-request-id|goog-api-client|promptwire-user)
    | x-stainless-(lang|package-version|retry-count|runtime)
    # The ids and labels by which a harness tells its conversations and agents apart.
    | ([a-z-]+-)? ( (session|thread|conversation|agent|window|interaction|task|integration)[-_]id
                  | session-affinity | subagent | agent-type | turn-metadata )
    """,
    re.VERBOSE,
)
_KEPT_QUERY = frozenset({"alt", "api-version", "beta", "deployment", "intent", "model"})

_SECRET_NAME = (
    r"[\w-]{0,40}(authorization|api[-_]?key|(access|secret|account)[-_]?key([-_]?id)?|secret|password|credentials?"
    r"|connection[-_]?string|(auth|authorization|access|refresh|session|security|bearer|api|id)[-_]?token)|token"
)
_SECRET_FIELD = re.compile(_SECRET_NAME + r"|(\w+_|http)?headers|authentication|auth", re.IGNORECASE)
_SECRET_IN_TEXT = re.compile(
    rf'(?P<field>"(?:{_SECRET_NAME})"\s*:\s*")(?:[^"\\]|\\.)*|(?P<headers>"\w{{0,40}}headers"\s*:\s*\{{)[^}}]*'.encode(),
    re.IGNORECASE,
)
_URL_FIELDS = frozenset({"url", "server_url", "api_base", "base_url", "endpoint"})
# What the model reads stays as it was sent, whatever its fields are called.
_PROMPT_FIELDS = frozenset(
    {"messages", "contents", "system", "instructions", "systemInstruction", "system_instruction", "prompt"}
    | {"content", "output", "arguments", "action", "properties", "input_schema", "input_examples", "inputSchema"}
    | {"functionDeclarations", "function_declarations", "function", "schema", "$defs", "definitions"}
)
# Lists of conversation items, which hold a key only in the definition of a remote tool.
_ITEM_FIELDS = ("input", "items")
_SHORTEST_KEY = 8

_split_fields = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


def scrub(exchange: Exchange) -> Exchange:
    """Only allow-listed headers and query parameters, and credential fields blanked. Else it is byte for byte."""
    keys: list[str] = []
    headers = {}
    for name, value in exchange.headers.items():
        if _KEPT_HEADERS.fullmatch(name.lower()):
            headers[name.lower()] = value
        elif re.search("auth|key|token|secret|protocol", name.lower()):
            keys += re.split(r"[\s,]+|api-key\.", value)
    path = _without_keys(exchange.path, keys)
    body = _scrub_body(exchange.body, keys) if exchange.body else b""
    # Errors quote the key that was refused, and some replies repeat the request's tools.
    reply_body, failure = exchange.reply_body, exchange.failure
    for key in sorted(set(keys), key=len, reverse=True):
        if len(key) >= _SHORTEST_KEY:
            failure = failure.replace(key, REMOVED)
            # A local server's key may be an ordinary word, which a model is free to use.
            if exchange.status >= 400 or len(key) >= 2 * _SHORTEST_KEY:
                reply_body = reply_body.replace(encode(key)[1:-1], REMOVED.encode())
    host = exchange.host.rpartition("@")[2]
    return replace(exchange, host=host, path=path, headers=headers, body=body, reply_body=reply_body, failure=failure)


def _without_keys(url: str, keys: list[str]) -> str:
    address, _, query = url.partition("?")
    if login := re.match(r"(\w+://)([^/]*)@", address):
        keys.append(login[2].rpartition(":")[2])
        address = login[1] + address[login.end() :]
    kept = []
    for pair in filter(None, query.split("&")):
        name, _, value = pair.partition("=")
        if name.lstrip("$") in _KEPT_QUERY:
            kept.append(pair)
        else:
            keys += {value, unquote(value)}
    return f"{address}?{'&'.join(kept)}" if kept else address


def _scrub_body(body: bytes, keys: list[str]) -> bytes:
    """The fields that hold no key keep their bytes, unless the body is not strict JSON."""
    with suppress(RecursionError):
        with suppress(ValueError):
            fields = _split_fields(body)
            changed: Json = {}
            for name, raw in fields.items():
                if _may_hold_key(name, raw) and _blank(field := {name: load(bytes(raw))}, keys):
                    changed |= field
            return encode(fields | changed) if changed else body
        if (value := load(body)) is not None:
            return encode(value) if _blank(value, keys) else body
    return _SECRET_IN_TEXT.sub(lambda found: found["field"] or found["headers"], body)


def _may_hold_key(name: str, raw: msgspec.Raw) -> bool:
    """The conversation and the tools are most of a body, so they are loaded only when they have to be."""
    if name in _ITEM_FIELDS:
        return b'"mcp"' in bytes(raw)
    return name not in _PROMPT_FIELDS and _holds_key(name, bytes(raw))


@lru_cache(16)
def _holds_key(name: str, value: bytes) -> bool:
    return _blank({name: load(value)}, [])


@lru_cache(256)
def _is_secret_field(name: str) -> bool:
    return _SECRET_FIELD.fullmatch(name) is not None


def _blank(value: Any, keys: list[str], secret: bool = False) -> bool:
    """Blanks credentials in place, adds them to `keys`, and says whether there were any."""
    if not isinstance(value, dict | list):
        return False
    changed = False
    for name, item in list(value.items() if isinstance(value, dict) else enumerate(value)):
        if name in _PROMPT_FIELDS and not secret:
            continue
        hidden = secret or (isinstance(name, str) and _is_secret_field(name))
        if not isinstance(item, str):
            changed |= _blank(item, keys, hidden)
        elif hidden and item not in ("", REMOVED):
            keys += [item, item.rpartition(" ")[2]]
            value[name], changed = REMOVED, True
        elif name in _URL_FIELDS and (clean := _without_keys(item, keys)) != item:
            value[name], changed = clean, True
    return changed
