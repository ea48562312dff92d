"""Claude Code logs each request as a shape and a list of messages. Older versions log only the conversation."""

import json
from collections.abc import Iterator
from hashlib import sha256
from typing import Any

from msgspec.structs import replace

from promptwire.model.request import Reply
from promptwire.record.transcripts.finding import Transcript
from promptwire.record.transcripts.turns import Rows, Turn, time_of
from promptwire.wire.formats.anthropic import Anthropic
from promptwire.wire.values import Json, count, dig, listed, mapping, mappings, string

_PATH = "/v1/messages"
_ONLY_TALK = ("its transcript holds the conversation, but not all that Claude Code adds to it",)


def _headers(row: Json) -> dict[str, str]:
    headers = {
        "x-claude-code-session-id": string(row.get("sessionId")),
        "user-agent": f"claude-cli/{row.get('version')}",
    }
    return headers | ({"x-claude-code-agent-id": agent} if (agent := string(row.get("agentId"))) else {})


def _with_part(reply: Reply | None, message: Any) -> Reply:
    """Each part of a reply has a row of its own."""
    part = Anthropic().reply([mapping(message)])
    return replace(part, text=reply.text + part.text, tool_calls=reply.tool_calls + part.tool_calls) if reply else part


def _forms(last: Json, message: Json) -> list[Json]:
    """As it is sent: alone, or joined to the rows of its role before it. Such a message has no blob."""
    role, content = message.get("role"), message.get("content")
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else listed(content)
    earlier = last["content"] if last and last["role"] == role else []
    return [{"role": role, "content": each} for each in (content, parts, [*earlier, *parts])]


def _hash(message: Json) -> str:
    text = json.dumps(message, sort_keys=True, ensure_ascii=False, separators=(",", ":"))
    return sha256(text.encode("utf-8", "replace")).hexdigest()


def turns(transcript: Transcript) -> Iterator[Turn]:
    rows, found = Rows(transcript.path), dict[str, Turn]()
    shapes: dict[str, Json] = {}
    blobs: dict[str, Any] = {}
    last: Json = {}  # the latest message
    lists: dict[str, list[str | None]] = {}  # each request's messages, by their hashes
    talk: dict[str, tuple[str, list[Any]]] = {}  # by row: the row before it, and its messages
    agent = transcript.path.rpartition("agent-")[2].removesuffix(".jsonl") if "subagents" in transcript.path else ""
    for row in rows:
        kind, row = row.get("type"), {"agentId": agent, **row}
        if kind == "api-request-shape":
            shapes[string(row.get("shapeHash"))] = mapping(row.get("shape"))
        elif kind == "api-request-blob":
            blobs[string(row.get("hash"))] = row.get("message")
        elif kind == "api-request":
            key, keep = string(row.get("id")), count(row.get("keep"))
            kept = lists.get(string(row.get("base")), [None] * min(keep, 1))[:keep]
            lists[key] = hashes = [*kept, *map(string, listed(row.get("tail")))]
            shape, messages = shapes.get(string(row.get("shapeHash"))), [blobs.get(each or "") for each in hashes]
            is_whole = shape is not None and None not in messages and dig(row, "thread", "type") in (None, "none")
            body = {**mapping(row.get("params")), **(shape or {}), "messages": list(filter(None, messages))}
            gaps = rows.gaps if is_whole else ("its transcript lacks a part of this request",)
            found[key] = Turn(key, time_of(row), _PATH, body, _headers(row), gaps=gaps)
        elif "uuid" in row:
            if kind == "assistant" and dig(row, "message", "model") != "<synthetic>":
                key = string(row.get("requestRef") or dig(row, "message", "id"))
                if key not in found:
                    body = {"model": dig(row, "message", "model"), "messages": _before(talk, row)}
                    found[key] = Turn(key, time_of(row), _PATH, body, _headers(row), gaps=_ONLY_TALK)
                found[key].reply = _with_part(found[key].reply, row.get("message"))
            if isinstance(message := row.get("message"), dict):
                forms = _forms(last, message)
                blobs |= {_hash(form): form for form in forms}
                last = forms[-1]
            talk[string(row["uuid"])] = string(row.get("parentUuid")), _said(row)
    return iter(found.values())


def _said(row: Json) -> list[Any]:
    if isinstance(message := row.get("message"), dict):
        return [{"role": message.get("role"), "content": message.get("content")}]
    return [{"role": "user", "content": each.get("content")} for each in mappings(row.get("rendered"))]


def _before(talk: dict[str, tuple[str, list[Any]]], row: Json) -> list[Any]:
    """Back to the start, or to a compaction, which breaks the chain."""
    parts, parent = list[list[Any]](), string(row.get("parentUuid"))
    while parent in talk and len(parts) < len(talk):
        parent, messages = talk[parent]
        parts.append(messages)
    return [message for messages in reversed(parts) for message in messages]
