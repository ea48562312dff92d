"""The OpenInference convention."""

from promptwire.model.request import Reply
from promptwire.wire import base
from promptwire.wire.registry import format_of_body
from promptwire.wire.traces.base import Call, Traced, chat_call, in_index_order, indexed, limit_gaps
from promptwire.wire.values import Json, dig, load, mapping, string


def read(traced: Traced) -> Call | None:
    attributes = traced.attributes
    if string(attributes.get("openinference.span.kind")).upper() != "LLM":
        return None
    reply = _reply(attributes)
    # Most instrumentations also keep the call's own arguments, which no limit on the number of attributes touches.
    sent = mapping(load(string(attributes.get("input.value"))))
    if sent.get("model") and ("messages" in sent or "input" in sent) and format_of_body(sent):
        return Call(sent, reply, whole=True)
    settings = mapping(load(string(attributes.get("llm.invocation_parameters"))))
    messages = [_message(item) for item in indexed(attributes, "llm.input_messages")]
    messages += [
        {"role": "user", "content": dig(item, "prompt", "text")} for item in indexed(attributes, "llm.prompts")
    ]
    schemas = [string(dig(item, "tool", "json_schema")) for item in indexed(attributes, "llm.tools")]
    body = {
        "model": settings.get("model") or attributes.get("llm.model_name"),
        "messages": messages,
        "tools": [_tool(schema) for schema in schemas] or settings.get("tools"),
        "user": settings.get("user"),
        "response_format": settings.get("response_format"),
    }
    gaps = limit_gaps(traced, [messages, schemas])
    if any(settings.get(field) for field in ("previous_response_id", "conversation", "prompt", "cached_content")):
        gaps.append("it continues from text that the server holds")
    return Call({key: value for key, value in body.items() if value}, reply, gaps)


def _tool(schema: str) -> Json:
    tool = mapping(load(schema)) or {"description": schema}
    spec = mapping(tool.get("function")) or {**tool, "parameters": tool.get("parameters") or tool.get("input_schema")}
    return {"type": "function", "function": spec}


def _message(item: Json) -> Json:
    given = mapping(item.get("message"))
    parts = [mapping(part.get("message_content")) for part in in_index_order(given.get("contents"))]
    content = [{"type": "text", "text": part["text"]} if "text" in part else {"type": "image_url"} for part in parts]
    calls = [mapping(call.get("tool_call")) for call in in_index_order(given.get("tool_calls"))]
    message = {
        "role": given.get("role") or "user",
        "content": given.get("content") or content,
        "tool_call_id": given.get("tool_call_id"),
        "tool_calls": [
            chat_call(call.get("id"), dig(call, "function", "name"), dig(call, "function", "arguments"))
            for call in calls
        ],
    }
    return {key: value for key, value in message.items() if value}


def _reply(attributes: Json) -> Reply:
    messages = [_message(item) for item in indexed(attributes, "llm.output_messages")]
    contents = [message.get("content", "") for message in messages]
    parts = [part for content in contents for part in (content if isinstance(content, list) else [{"text": content}])]
    counts = ("prompt", "completion", "prompt_details.cache_read", "prompt_details.cache_write")
    return Reply(
        "".join(string(dig(part, "text")) for part in parts),
        tuple(
            base.tool_call(call["function"]["name"], call["function"]["arguments"], call["id"])
            for message in messages
            for call in message.get("tool_calls", ())
        ),
        base.usage(*(attributes.get(f"llm.token_count.{name}") for name in counts)),
        string(dig(load(string(attributes.get("output.value"))), "id")),
    )
