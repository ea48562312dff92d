"""OpenAI Chat Completions, as served by OpenAI, Azure and most other providers and local servers."""

import time
from typing import Any

from promptwire.model.request import Block, Reply, Request, Role, Usage
from promptwire.wire import base, streams
from promptwire.wire.blocks import Blocks, attachment_text, role_named, strings_in
from promptwire.wire.values import Json, as_text, count, dig, listed, mapping, mappings, string

_CLIENT_TOOLS = (None, "function", "custom")


class OpenAIChat(base.Format):
    name = "openai-chat"
    paths = r"/chat/completions"
    usual_path = "/v1/chat/completions"
    caching = base.Caching(tools_first=True)

    def fits(self, body: Json) -> bool:
        return any("role" in message for message in mappings(body.get("messages")))

    def request(self, body: Json, path: str) -> Request:
        blocks = Blocks()
        for tool in mappings(body.get("tools")) + mappings(body.get("functions")):
            read_tool(blocks, tool)
        for message in mappings(body.get("messages")):
            role, content = message.get("role"), message.get("content")
            if len(message) == 2 and role in ("user", "assistant") and content and isinstance(content, str):
                blocks.messages.append(Block(role, content))  # most of a long history, so it is worth a short cut
            else:
                read_message(blocks, message)
        reply_format = mapping(body.get("response_format"))
        blocks.reply_schema(reply_format.get("json_schema"))
        wants_json = reply_format.get("type") in ("json_schema", "json_object")
        return Request(
            self.name,
            string(body.get("model")) or path.partition("/deployments/")[2].partition("/")[0],
            blocks.finish(),
            stream=bool(body.get("stream")),
            user=string(body.get("user") or body.get("safety_identifier")),
            metadata=base.labels(body.get("metadata"), {"cache_key": body.get("prompt_cache_key")}),
            reply_schema=mapping(dig(reply_format, "json_schema", "schema")) if wants_json else None,
        )

    def reply(self, events: list[Json]) -> Reply:
        text: list[str] = []
        calls: dict[int, list[str]] = {}  # a call's id, its name, and the pieces of its arguments
        usage, reply_id = None, ""
        for event in events:
            reply_id = string(event.get("id")) or reply_id
            if counted := event.get("usage") or dig(event, "x_groq", "usage"):
                usage = _usage(mapping(counted)) or usage
            for choice in mappings(event.get("choices")):
                if choice.get("index"):
                    continue
                message = mapping(choice.get("delta") or choice.get("message"))
                text.append(_plain(message.get("content") or message.get("refusal")))
                if pieces := message.get("tool_calls") or message.get("function_call"):
                    for call in mappings(pieces):
                        _add_piece(calls, call)
        tool_calls = [base.tool_call(name, "".join(rest), call_id) for call_id, name, *rest in calls.values()]
        return Reply("".join(text), tuple(tool_calls), usage, reply_id)

    def answer(self, body: Json, path: str, reply: Reply) -> streams.Answer:
        head = {"id": reply.id or base.new_id("chatcmpl-"), "created": int(time.time()), "model": body.get("model", "")}
        calls = [
            {
                "id": call.id or base.new_id("call_"),
                "type": "function",
                "function": {"name": call.name, "arguments": as_text(call.arguments)},
            }
            for call in reply.tool_calls
        ]
        finish = "tool_calls" if calls else "stop"
        used = reply.usage or base.NO_USAGE
        usage = {
            "prompt_tokens": used.prompt,
            "completion_tokens": used.output,
            "total_tokens": used.prompt + used.output,
            "prompt_tokens_details": {"cached_tokens": used.cache_read, "cache_write_tokens": used.cache_write},
        }
        if not body.get("stream"):
            message = {"role": "assistant", "content": reply.text, **({"tool_calls": calls} if calls else {})}
            choice = {"index": 0, "message": message, "finish_reason": finish}
            return streams.as_json({**head, "object": "chat.completion", "choices": [choice], "usage": usage})
        head["object"] = "chat.completion.chunk"
        deltas: list[Json] = [{"role": "assistant", "content": ""}]
        deltas += [{"content": piece} for piece in base.pieces(reply.text)]
        deltas += [{"tool_calls": [{"index": index, **call}]} for index, call in enumerate(calls)]
        chunks = [
            {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": None if delta else finish}]}
            for delta in [*deltas, {}]
        ]
        if dig(body, "stream_options", "include_usage"):
            chunks.append({**head, "choices": [], "usage": usage})
        return streams.as_sse(chunks, done=True)

    def instruct(self, body: Json, text: str) -> bool:
        body["messages"] = [{"role": "system", "content": text}, *listed(body.get("messages"))]
        return True

    def disarm(self, body: Json) -> list[str]:
        hosted = base.remove_tools(body, lambda tool: tool.get("type") in _CLIENT_TOOLS)
        return hosted + base.remove_fields(body, "web_search_options", "data_sources", "plugins")


def read_tool(blocks: Blocks, tool: Json) -> None:
    spec = mapping(tool.get("function") or tool.get("custom")) or tool
    blocks.tool(
        spec.get("name") or tool.get("type"), spec.get("description"), spec.get("parameters") or spec.get("format")
    )


def read_message(blocks: Blocks, message: Json) -> None:
    role, content = role_named(message.get("role")), message.get("content")
    if role == "tool":
        blocks.result(_plain(content), message.get("tool_call_id"), message.get("name") or message.get("tool_name"))
        return
    if role == "assistant":
        blocks.reasoning(message.get("reasoning_content") or message.get("reasoning") or message.get("thinking"))
    if isinstance(content, str):
        blocks.text(role, content)
    else:
        for part in listed(content or message.get("parts") or message.get("refusal")):
            _read_part(blocks, role, part)
    for call in mappings(message.get("tool_calls") or message.get("function_call")):
        spec = mapping(call.get("function") or call.get("custom")) or call
        blocks.call(spec.get("name"), spec.get("arguments", spec.get("input")), call.get("id"))


def _read_part(blocks: Blocks, role: Role, part: Any) -> None:
    if not isinstance(part, dict):
        blocks.text(role, part)
    elif "text" in part:
        blocks.text(role, part["text"])
    elif part.get("type") == "file":
        blocks.media(role, "file", attachment_text("", dig(part, "file", "file_data")))
    elif part.get("type") in ("image_url", "input_audio", "video_url"):
        blocks.media(role, part["type"].removeprefix("input_").removesuffix("_url"))
    else:
        blocks.other(role, part)


def _plain(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(string(dig(part, "text")) or "\n".join(strings_in(part)) for part in content)
    return as_text(content)


def _add_piece(calls: dict[int, list[str]], call: Json) -> None:
    spec = mapping(call.get("function") or call.get("custom")) or call
    call_id, name = string(call.get("id")), string(spec.get("name"))
    index = call.get("index")
    if not isinstance(index, int):
        index = len(calls) if name else len(calls) - 1
    elif name and call_id and calls.get(index, [call_id])[0] not in ("", call_id):
        # Some servers give every call the index 0.
        index = len(calls)
    parts = calls.setdefault(index, ["", ""])
    parts[:2] = parts[0] or call_id, parts[1] or name
    parts.append(as_text(spec.get("arguments", spec.get("input"))))


def _usage(usage: Json) -> Usage | None:
    details = mapping(usage.get("prompt_tokens_details"))
    return base.usage(
        usage.get("prompt_tokens"),
        base.output_tokens(usage, "prompt_tokens", "completion_tokens"),
        count(details.get("cached_tokens")) or usage.get("prompt_cache_hit_tokens") or usage.get("cached_tokens"),
        count(details.get("cache_write_tokens")) or usage.get("cache_creation_input_tokens"),
    )
