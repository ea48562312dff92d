"""The AI SDK's own attributes, up to its version 6, restated in the GenAI convention."""

from typing import Any

from msgspec.structs import replace

from promptwire.wire.traces.base import Traced
from promptwire.wire.values import Json, dig, listed, load, mapping, mappings, string

_CALLS = (".doGenerate", ".doStream")


def _loaded(value: Any) -> Any:
    return load(value) if isinstance(value, str) else value


def _part(part: Any) -> Any:
    kind = dig(part, "type")
    if kind == "tool-call":
        arguments = part.get("input", part.get("args"))
        return {"type": "tool_call", "id": part.get("toolCallId"), "name": part.get("toolName"), "arguments": arguments}
    if kind == "tool-result":
        output = dig(part, "output", "value") or part.get("output") or part.get("result")
        return {"type": "tool_call_response", "id": part.get("toolCallId"), "response": output}
    return (
        {"type": "file"} if kind == "image" else {**part, "content": part.get("text")} if kind == "reasoning" else part
    )


def _tool(tool: Json) -> Json:
    schema = tool.get("inputSchema") or tool.get("parameters")
    return {"name": tool.get("name"), "description": tool.get("description"), "parameters": schema}


def restated(traced: Traced) -> Traced:
    """A span of another kind is returned as it is."""
    attributes = traced.attributes
    if not string(attributes.get("ai.operationId")).endswith(_CALLS) or "gen_ai.input.messages" in attributes:
        return traced
    given = attributes.get("ai.prompt.messages")
    messages = [
        {"role": each.get("role"), "parts": list(map(_part, listed(each.get("content"))))}
        for each in mappings(_loaded(given))
    ]
    calls = (
        _part({**call, "type": "tool-call"}) for call in mappings(_loaded(attributes.get("ai.response.toolCalls")))
    )
    said = attributes.get("ai.response.text") or attributes.get("ai.response.object")
    stated = {
        "gen_ai.operation.name": "chat",
        "gen_ai.input.messages": messages or given,  # if it is cut short, that is noticed there
        "gen_ai.tool.definitions": [
            _tool(mapping(_loaded(each))) for each in listed(attributes.get("ai.prompt.tools"))
        ],
        "gen_ai.output.messages": [{"role": "assistant", "parts": [*filter(None, [said]), *calls]}],
    }
    return replace(traced, attributes={"gen_ai.request.model": attributes.get("ai.model.id"), **attributes, **stated})
