"""OpenClaw logs the conversation. Of its system prompt it keeps the text only if that is short, and else the sizes."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

import zstandard
from msgspec.structs import replace

from promptwire.record.transcripts.chats import chat_turn
from promptwire.record.transcripts.finding import Transcript
from promptwire.record.transcripts.turns import MAX_ROW_BYTES, Turn, time_of
from promptwire.sources.databases import read_only
from promptwire.wire.traces.base import chat_call
from promptwire.wire.values import Json, count, dig, listed, load, mapping, mappings, string

_PARTLY = "its transcript may lack parts of the system prompt"
_EVENTS = "SELECT event_json, event_zstd FROM transcript_events WHERE session_id = ? ORDER BY seq"
_PROMPTS = """SELECT run_id, json_extract(event_json, '$.data.systemPrompt') FROM trajectory_runtime_events
    WHERE session_id = ? AND json_type(event_json, '$.data.systemPrompt') = 'text' ORDER BY seq"""
_LATEST = "SELECT entry_json FROM session_nodes WHERE current_session_id = ?"


def _event(text: str | None, packed: bytes | None) -> Json:
    try:
        return mapping(load(zstandard.decompress(packed, MAX_ROW_BYTES) if packed else text or ""))
    except zstandard.ZstdError:
        return {}


def _as_chat(message: Json) -> Json:
    parts = [
        {"type": "text", "text": part} if isinstance(part, str) else part for part in listed(message.get("content"))
    ]
    text = "\n".join(string(part.get("text")) for part in mappings(parts) if part.get("type") == "text")
    if message.get("role") == "toolResult":
        return {"role": "tool", "tool_call_id": message.get("toolCallId"), "content": text}
    asked = (part for part in mappings(parts) if part.get("type") == "toolCall")
    calls = [chat_call(part.get("id"), part.get("name"), part.get("arguments")) for part in asked]
    return {"role": message.get("role"), "content": text, "tool_calls": calls}


def _talk_after(event: Json, talk: list[Json]) -> list[Json]:
    if event.get("type") == "compaction":
        return [{"role": "user", "content": event.get("summary")}]
    if dig(event, "data", "prunedToolResults"):
        return [message for message in talk if message["role"] != "tool"]
    is_said = dig(event, "message", "role") in ("user", "assistant", "toolResult")
    return [*talk, _as_chat(event["message"])] if is_said else talk


def _reported_cuts(entry: Any) -> Iterator[str]:
    for file in mappings(dig(entry, "systemPromptReport", "injectedWorkspaceFiles")):
        if file.get("truncated"):
            sizes = f"{count(file.get('injectedChars')):,} of the {count(file.get('rawChars')):,}"
            yield f"OpenClaw reports that it sent only {sizes} characters of {file.get('name')}"


def turns(transcript: Transcript) -> Iterator[Turn]:
    with closing(read_only(transcript.path)) as database:
        events = [_event(*row) for row in database.execute(_EVENTS, [transcript.session])]
        prompts = dict(database.execute(_PROMPTS, [transcript.session]).fetchall())
        entry = next((load(text) for (text,) in database.execute(_LATEST, [transcript.session])), None)
    runs = [dig(event, "message", "__openclaw", "runId") for event in events]
    last_run = next(filter(None, reversed(runs)), None)
    talks: dict[str, list[Json]] = {}  # after each event; one that was rewound has no later event that rests on it
    for event, run in zip(events, runs, strict=True):
        before, message = talks.get(string(event.get("parentId")), []), mapping(event.get("message"))
        talks[string(event.get("id"))] = _talk_after(event, before)
        if message.get("role") == "assistant" and message.get("usage"):
            # The list of skills and the report are those of the last run.
            latest = entry if run == last_run else None
            system = prompts.get(run) or string(dig(latest, "skillsSnapshot", "prompt"))
            gaps = (*[_PARTLY] * bool(system), *_reported_cuts(latest))
            turn = chat_turn(
                event.get("id"), time_of(event), message.get("model"), system, before, _as_chat(message), gaps
            )
            yield replace(turn, reply=turn.reply and replace(turn.reply, id=string(message.get("responseId"))))
