"""OpenTelemetry's GenAI convention, in each of its forms.

Content is in whole lists of messages (on the span or on an event), in one event for each message, or in numbered
attributes.
"""

import re
from typing import Any

from msgspec.structs import replace

from promptwire.model.request import Reply
from promptwire.wire import base
from promptwire.wire.formats.openai_chat import OpenAIChat
from promptwire.wire.traces.base import Call, Event, Traced, chat_call, in_index_order, indexed, limit_gaps
from promptwire.wire.values import Json, as_text, dig, listed, load, mapping, mappings, string

_OPERATIONS = ("chat", "generate_content", "text_completion")
_MESSAGE_EVENT = re.compile(r"gen_ai\.(\w+)\.message")
_USAGE = (
    ("input_tokens", "prompt_tokens"),
    ("output_tokens", "completion_tokens"),
    ("cache_read.input_tokens", "cache_read_input_tokens"),
    ("cache_write.input_tokens", "cache_creation.input_tokens", "cache_creation_input_tokens"),
)


def read(traced: Traced) -> Call | None:
    attributes = dict(traced.attributes)
    for event in traced.events:
        if not _MESSAGE_EVENT.fullmatch(event.name) and event.name != "gen_ai.choice":
            attributes |= event.attributes
    gaps: list[str] = []

    def listing(name: str) -> list[Any]:
        value = attributes.get(name)
        if not isinstance(value, str):
            return listed(value)
        if isinstance(parsed := load(value), list | dict):
            return listed(parsed)
        if value.startswith(("[{", "[ {", "[\n", '{"')):
            gaps.append(f"the trace's {name} is cut short")
        return [value]

    instructions = listing("gen_ai.system_instructions")
    messages = _messages({"role": "system", "parts": instructions}) if instructions else []
    turns = [
        each for given in listing("gen_ai.input.messages") or listing("gen_ai.prompt") for each in _messages(given)
    ]
    turns = turns or [_from_event(event) for event in traced.events if _MESSAGE_EVENT.fullmatch(event.name)]
    turns = turns or [_from_numbered(item) for item in indexed(attributes, "gen_ai.prompt")]
    operation = attributes.get("gen_ai.operation.name") or attributes.get("llm.request.type")
    if operation not in _OPERATIONS and (operation or not turns):
        return None
    tools = [mapping(tool) or {"description": tool} for tool in listing("gen_ai.tool.definitions")]
    tools = [mapping(tool.get("function")) or tool for tool in tools or indexed(attributes, "llm.request.functions")]
    if messages and not turns:
        gaps.append("the trace holds the instructions but not the messages")
    if any(tool.get("type") == "function" and not (tool.get("description") or "parameters" in tool) for tool in tools):
        gaps.append("the trace names the tools but leaves out their descriptions")
    if any(
        not message.get("content") and not message.get("tool_calls") and message["role"] != "tool" for message in turns
    ):
        gaps.append("the trace leaves out the text of some messages; turn on content capture")
    if any(
        name.startswith("gen_ai.") and ("previous_response" in name or name.endswith("_ref")) for name in attributes
    ):
        gaps.append("the trace refers to content that is kept elsewhere")
    body = {
        "model": attributes.get("gen_ai.request.model") or attributes.get("gen_ai.response.model"),
        "messages": messages + turns,
    }
    if tools:
        body["tools"] = [{"type": "function", "function": tool} for tool in tools]
    gaps += limit_gaps(traced, body)
    return Call(body, _reply(attributes, traced.events), gaps)


def _messages(given: Any) -> list[Json]:
    """One message as Chat messages: each tool result in it becomes a message of its own."""
    if not isinstance(given, dict):
        return [{"role": "user", "content": given}]
    role = given.get("role") or "user"
    if "parts" not in given:
        return [{**given, "role": role}]
    results, content, calls, reasoning = [], [], [], []
    for part in listed(given["parts"]):
        kind = string(dig(part, "type"))
        if kind.endswith("tool_call_response"):
            result = next((part[key] for key in ("response", "result", "server_tool_call_response") if key in part), "")
            results.append({"role": "tool", "tool_call_id": part.get("id"), "content": as_text(result)})
        elif kind.endswith("tool_call"):
            calls.append(chat_call(part.get("id"), part.get("name"), part.get("arguments")))
        elif kind in ("blob", "file", "uri"):
            content.append({"type": "file"})
        elif kind in ("reasoning", "thinking"):
            reasoning.append(as_text(part.get("content")))
        else:
            text = part.get("content", part.get("text", part)) if isinstance(part, dict) else part
            content.append({"type": "text", "text": as_text(text)})
    message = {"role": role, "content": content, "tool_calls": calls, "reasoning_content": "\n".join(reasoning)}
    said = bool(content or calls) or not (results or reasoning)
    return results + ([{key: value for key, value in message.items() if value}] if said else [])


def _event_fields(event: Event) -> Json:
    packed = event.body or event.attributes.get("gen_ai.event.content")
    return mapping(load(packed) if isinstance(packed, str) else packed) or event.attributes


def _from_event(event: Event) -> Json:
    fields = _event_fields(event)
    message = {
        "content": fields.get("content"),
        "tool_calls": fields.get("tool_calls"),
        "tool_call_id": fields.get("id"),
    }
    return {"role": fields.get("role") or event.name.split(".")[1]} | {
        key: each for key, each in message.items() if each
    }


def _from_numbered(item: Json) -> Json:
    calls = [
        chat_call(call.get("id"), call.get("name"), call.get("arguments"))
        for call in in_index_order(item.get("tool_calls"))
    ]
    return {**item, "role": item.get("role") or "user", "tool_calls": calls}


def _reply(attributes: Json, events: list[Event]) -> Reply:
    output = attributes.get("gen_ai.output.messages")
    messages = [
        each for given in mappings(load(output) if isinstance(output, str) else output) for each in _messages(given)
    ]
    messages += [mapping(_event_fields(event).get("message")) for event in events if event.name == "gen_ai.choice"]
    messages += [_from_numbered(item) for item in indexed(attributes, "gen_ai.completion")]
    reply = OpenAIChat().reply(
        [{"id": attributes.get("gen_ai.response.id"), "choices": [{"message": each} for each in messages[:1]]}]
    )
    counts = (next(filter(None, (attributes.get(f"gen_ai.usage.{name}") for name in names)), 0) for names in _USAGE)
    return replace(reply, usage=base.usage(*counts))
