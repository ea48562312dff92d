"""Copilot CLI, Hermes and Gemini CLI log a conversation, from which each request is rebuilt without its tools."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

from msgspec.structs import replace

from promptwire.model.request import Reply
from promptwire.record.transcripts.finding import Transcript
from promptwire.record.transcripts.turns import Rows, Turn, time_of
from promptwire.sources.databases import read_only
from promptwire.wire import base
from promptwire.wire.formats.openai_chat import OpenAIChat
from promptwire.wire.traces.base import chat_call
from promptwire.wire.values import Json, dig, listed, load, mapping, mappings, string

_CHAT = "/v1/chat/completions"
_NO_SYSTEM = "its transcript does not hold the system prompt"


def chat_turn(
    key: Any, time: float, model: Any, system: Any, talk: list[Json], said: Json, gaps: tuple[str, ...]
) -> Turn:
    body = {"model": model, "messages": [*([{"role": "system", "content": system}] if system else []), *talk]}
    reply = OpenAIChat().reply([{"choices": [{"message": said}]}])
    return Turn(str(key), time, _CHAT, body, {}, reply, gaps + (() if system else (_NO_SYSTEM,)), True)


def copilot(transcript: Transcript) -> Iterator[Turn]:
    rows, talk, gaps = Rows(transcript.path), list[Json](), tuple[str, ...]()
    system = skill = ""
    for row in rows:
        kind, data = row.get("type"), mapping(row.get("data"))
        if row.get("agentId") or data.get("parentToolCallId"):
            continue  # a sub-agent's, whose prompt is not logged
        if kind == "system.message":
            system = string(data.get("content"))
        elif kind == "user.message":
            talk.append({"role": "user", "content": data.get("transformedContent") or data.get("content")})
        elif kind == "tool.execution_complete":
            content = dig(data, "result", "content") or dig(data, "error", "message")
            talk.append({"role": "tool", "tool_call_id": data.get("toolCallId"), "content": content})
        elif kind == "skill.invoked":
            skill = string(data.get("content"))
        elif kind == "skill.context_delivered_ref":
            talk.append({"role": "user", "content": string(data.get("prefix")) + skill + string(data.get("suffix"))})
        elif kind == "system.notification":
            talk.append({"role": "user", "content": data.get("content")})
        elif kind in ("session.compaction_complete", "session.truncation"):
            talk = [{"role": "user", "content": data.get("summaryContent")}]
            gaps = ("its transcript does not say what was kept at a compaction",)
        elif kind == "assistant.message":
            asked = mappings(data.get("toolRequests"))
            calls = [chat_call(each.get("toolCallId"), each.get("name"), each.get("arguments")) for each in asked]
            said = {"role": "assistant", "content": data.get("content"), "tool_calls": calls}
            turn = chat_turn(row.get("id"), time_of(row), data.get("model"), system, talk, said, gaps + rows.gaps)
            yield replace(turn, reply=turn.reply and replace(turn.reply, id=string(data.get("apiCallId"))))
            talk.append(said)


def hermes(transcript: Transcript) -> Iterator[Turn]:
    import sqlite3

    with closing(read_only(transcript.path)) as database:
        database.row_factory = sqlite3.Row
        session = dict(database.execute("SELECT * FROM sessions WHERE id = ?", [transcript.session]).fetchone())
        query = "SELECT * FROM messages WHERE session_id = ? ORDER BY id"
        rows = [dict(row) for row in database.execute(query, [transcript.session])]
    if session.get("source") == "subagent":
        return  # its task is added to its prompt unlogged
    contexts = _hermes_contexts(rows)
    gaps = ("Hermes compacted this conversation",) * (len(contexts) > 1)
    for context in contexts:
        talk: list[Json] = []
        system = session.get("system_prompt") if context is contexts[-1] else None  # it keeps only the latest
        for row, is_carried in context:
            message = {"role": row["role"], "content": row.get("api_content") or row["content"]}
            message |= {"tool_call_id": row.get("tool_call_id"), "tool_calls": load(row.get("tool_calls") or "[]")}
            if row["role"] == "assistant" and not is_carried:
                yield chat_turn(row["id"], row["timestamp"], session.get("model"), system, talk, message, gaps)
            talk.append(message)


def _hermes_contexts(rows: list[Json]) -> list[list[tuple[Json, bool]]]:
    """A compaction writes its summary and the messages that it carries over as new rows. Each says if it is one."""
    contexts: list[list[tuple[Json, bool]]] = [[]]
    seen, was_carried = set(), False
    for row in (row for row in rows if row.get("active", 1) or row.get("compacted")):
        key = row["role"], row["timestamp"], row["content"], row.get("tool_call_id")
        is_carried = key in seen or string(row["content"]).startswith("[CONTEXT COMPACTION")
        if is_carried and not was_carried:
            contexts.append([])
        contexts[-1].append((row, is_carried))
        seen.add(key)
        was_carried = is_carried
    return contexts


def gemini(transcript: Transcript) -> Iterator[Turn]:
    messages: dict[str, Json] = {}  # a later row with the same id replaces the earlier
    is_sub_agent = False
    for row in Rows(transcript.path):
        is_sub_agent |= row.get("kind") == "subagent"
        if "$rewindTo" in row or is_sub_agent:
            break
        if "messages" in mapping(row.get("$set")):
            yield from _gemini_turns(list(messages.values()))
            messages = {string(each.get("id")): {**each, "kept": True} for each in mappings(row["$set"]["messages"])}
        elif row.get("type") in ("user", "gemini"):
            messages[string(row.get("id"))] = row
    yield from _gemini_turns(list(messages.values()))


def _gemini_turns(messages: list[Json]) -> Iterator[Turn]:
    contents: list[Json] = []
    for row in messages:
        parts = [{"text": part} if isinstance(part, str) else part for part in listed(row.get("content")) if part]
        calls = [
            base.tool_call(each.get("name"), each.get("args"), each.get("id"))
            for each in mappings(row.get("toolCalls"))
        ]
        if row.get("type") == "gemini" and not row.get("kept"):
            used = mapping(row.get("tokens"))
            usage = base.usage(used.get("input"), used.get("output"), used.get("cached"))
            reply = Reply(string(row.get("content")), tuple(calls), usage)
            path = f"/v1beta/models/{row.get('model')}:generateContent"
            yield Turn(
                string(row.get("id")), time_of(row), path, {"contents": list(contents)}, {}, reply, (_NO_SYSTEM,)
            )
        parts += [{"functionCall": {"name": call.name, "args": base.object_arguments(call)}} for call in calls]
        contents.append({"role": "model" if row.get("type") == "gemini" else "user", "parts": parts})
