"""Anthropic Messages: also on Vertex, Azure and, inside `bedrock_invoke`, Bedrock."""

from collections.abc import Iterator
from typing import Any

from promptwire.model.request import Reply, Request, Role, Usage
from promptwire.wire import base, streams
from promptwire.wire.blocks import Blocks, role_named, strings_in
from promptwire.wire.values import Json, as_text, count, dig, listed, mapping, mappings, string

_CLIENT_TOOLS = ("custom", "bash_", "text_editor_", "computer_", "memory_", "tool_search_")
_OWN_PARTS = ("tool_use", "tool_result", "thinking", "redacted_thinking", "document", "image")


class Anthropic(base.Format):
    name = "anthropic"
    paths = r"/v1/messages|/publishers/anthropic/models/(?!count-tokens)[^/]+:(streamR|r)awPredict"
    usual_path = "/v1/messages"
    key_variables = ("ANTHROPIC_API_KEY",)
    caching = base.Caching(tools_first=True, needs_marks=True)

    def fits(self, body: Json) -> bool:
        if not isinstance(body.get("messages"), list):
            return False
        parts = (part for message in mappings(body["messages"]) for part in mappings(message.get("content")))
        return (
            "system" in body
            or "anthropic_version" in body
            or any("input_schema" in tool for tool in mappings(body.get("tools")))
            or any(part.get("type") in _OWN_PARTS for part in parts)
        )

    def request(self, body: Json, path: str) -> Request:
        blocks = Blocks()
        for tool in mappings(body.get("tools")):
            _read_tool(blocks, tool)
            _read_mark(blocks, tool)
        if body.get("mcp_servers"):
            blocks.unseen("a remote MCP server")
        _read_content(blocks, "system", body.get("system"))
        continues = string(dig(body, "thread", "previous_message_id"))
        if body.get("thread"):
            blocks.make_transient()
        if continues and not body.get("system"):
            blocks.gaps.append("it continues a thread with no system prompt, and the server may have kept one")
        for message in mappings(body.get("messages")):
            _read_content(blocks, role_named(message.get("role")), message.get("content"))
        _read_mark(blocks, body)
        schema = dig(body, "output_config", "format", "schema") or dig(body, "output_format", "schema")
        blocks.reply_schema(schema)
        metadata = base.labels(body.get("metadata"))
        user = metadata.get("user_id", "")
        return Request(
            self.name,
            string(body.get("model")) or path.partition("/models/")[2].partition(":")[0],
            blocks.finish(),
            stream=bool(body.get("stream")),
            continues=continues,
            # Some clients pack device and session ids into this field. That names no person.
            user="" if user.startswith("{") else user,
            metadata=metadata,
            reply_schema=mapping(schema) or None,
            gaps=tuple(blocks.gaps),
        )

    def reply(self, events: list[Json]) -> Reply:
        parts: dict[int, Json] = {}
        deltas: dict[int, list[str]] = {}
        usage: Json = {}
        reply_id = ""
        for event in events:
            message, index = mapping(event.get("message")) or event, count(event.get("index"))
            reply_id = string(message.get("id")) or reply_id
            # Counts in later events are running totals.
            usage.update({key: value for key, value in mapping(message.get("usage")).items() if value})
            parts.update(enumerate(mappings(message.get("content"))))
            if event.get("type") == "content_block_start":
                parts[index] = mapping(event.get("content_block"))
            elif event.get("type") == "content_block_delta":
                delta = mapping(event.get("delta"))
                deltas.setdefault(index, []).append(string(delta.get("text") or delta.get("partial_json")))
        text, calls = [], []
        for index, part in parts.items():
            streamed = "".join(deltas.get(index, ()))
            if part.get("type") == "text":
                text.append(string(part.get("text")) + streamed)
            elif part.get("type") == "tool_use":
                calls.append(base.tool_call(part.get("name"), streamed or part.get("input"), part.get("id")))
        return Reply("".join(text), tuple(calls), usage_of(usage), reply_id)

    def answer(self, body: Json, path: str, reply: Reply) -> streams.Answer:
        message = message_object(body, reply)
        return streams.as_sse(message_events(message), named=True) if body.get("stream") else streams.as_json(message)

    def instruct(self, body: Json, text: str) -> bool:
        body["system"] = text
        return True

    def absorb(self, body: Json, earlier: Json, reply: Reply) -> bool:
        said = {"role": "assistant", "content": message_object(body, reply)["content"]}
        body["messages"] = [*listed(earlier.get("messages")), said, *listed(body.get("messages"))]
        base.remove_fields(body, "thread")
        return True

    def key_headers(self, key: str, host: str) -> dict[str, str]:
        if host.endswith(".googleapis.com"):
            return super().key_headers(key, host)
        return {"x-api-key": key, "anthropic-version": "2023-06-01"}

    def unsign(self, body: Json) -> bool:
        found = False
        for message in mappings(body.get("messages")):
            parts = listed(message.get("content"))
            if len(kept := [each for each in parts if not string(dig(each, "type")).endswith("thinking")]) < len(parts):
                message["content"], found = kept or "(empty)", True
        return found

    def disarm(self, body: Json) -> list[str]:
        hosted = base.remove_tools(body, lambda tool: (string(tool.get("type")) or "custom").startswith(_CLIENT_TOOLS))
        return hosted + base.remove_fields(body, "mcp_servers", "container")


def usage_of(counts: Json) -> Usage | None:
    read, written = count(counts.get("cache_read_input_tokens")), count(counts.get("cache_creation_input_tokens"))
    return base.usage(count(counts.get("input_tokens")) + read + written, counts.get("output_tokens"), read, written)


def _read_tool(blocks: Blocks, tool: Json) -> None:
    schema = tool.get("input_schema")
    if "input_examples" in tool:
        schema = f"{as_text(schema)}\n{as_text(tool['input_examples'])}"
    blocks.tool(tool.get("name") or tool.get("type"), tool.get("description"), schema, tool.get("defer_loading"))


def _read_content(blocks: Blocks, role: Role, content: Any) -> None:
    for part in listed(content):
        if not isinstance(part, dict):
            blocks.text(role, part)
            continue
        kind = string(part.get("type"))
        if kind == "text":
            blocks.text(role, part.get("text"))
        elif kind.endswith("tool_use"):
            blocks.call(part.get("name"), part.get("input"), part.get("id"))
        elif kind.endswith("tool_result"):
            blocks.result(_result_text(blocks, part.get("content")), part.get("tool_use_id"))
        elif kind == "tool_addition" and (definition := mapping(dig(part, "tool", "definition"))):
            _read_tool(blocks, definition)
        elif kind == "tool_addition":
            blocks.undefer(dig(part, "tool", "name"))
        elif kind == "tool_removal":
            blocks.withdraw(dig(part, "tool", "name"))
        elif kind == "compaction":
            if part.get("content"):  # else it failed, and changes nothing
                blocks.compact("a compaction block")
                blocks.text(role, part["content"])
                _read_content(blocks, role, part.get("tool_changes"))
        elif kind.endswith("thinking"):
            blocks.reasoning(part.get("thinking"))
        elif kind in ("image", "document") and dig(part, "source", "type") not in ("text", "content"):
            blocks.media(role, kind)
            if kind == "document" and dig(part, "source", "type") in ("file", "url"):
                blocks.unseen("a stored or linked document")
        elif kind == "document":
            source = part["source"]
            blocks.other(role, [part.get("title"), part.get("context"), source.get("data"), source.get("content")])
        else:
            blocks.other(role, part)
        _read_mark(blocks, part)


def _result_text(blocks: Blocks, content: Any) -> str:
    if isinstance(content, str):
        return content
    texts = []
    for part in listed(content):
        kind = dig(part, "type")
        for found in mappings(part if kind == "tool_reference" else dig(part, "tool_references")):
            blocks.undefer(found.get("tool_name"))
        texts.append("[image]" if kind == "image" else string(dig(part, "text")) or "\n".join(strings_in(part)))
    return "\n".join(texts)


def _read_mark(blocks: Blocks, part: Json) -> None:
    if mark := part.get("cache_control"):
        blocks.mark_cache(3600 if dig(mark, "ttl") == "1h" else 300)


def message_object(body: Json, reply: Reply) -> Json:
    content: list[Json] = [{"type": "text", "text": reply.text}] if reply.text else []
    content += [
        {
            "type": "tool_use",
            "id": call.id or base.new_id("toolu_"),
            "name": call.name,
            "input": base.object_arguments(call),
        }
        for call in reply.tool_calls
    ]
    used = reply.usage or base.NO_USAGE
    return {
        "id": reply.id or base.new_id("msg_"),
        "type": "message",
        "role": "assistant",
        "model": body.get("model", ""),
        "content": content,
        "stop_reason": "tool_use" if reply.tool_calls else "end_turn",
        "stop_sequence": None,
        "usage": {
            "input_tokens": used.prompt - used.cache_read - used.cache_write,
            "cache_read_input_tokens": used.cache_read,
            "cache_creation_input_tokens": used.cache_write,
            "output_tokens": used.output,
        },
    }


def message_events(message: Json) -> Iterator[Json]:
    yield {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}
    for index, part in enumerate(message["content"]):
        if part["type"] == "text":
            opened = {**part, "text": ""}
            deltas = [{"type": "text_delta", "text": piece} for piece in base.pieces(part["text"])]
        else:
            opened = {**part, "input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": as_text(part["input"])}]
        yield {"type": "content_block_start", "index": index, "content_block": opened}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    stop = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": message["usage"]["output_tokens"]}}
    yield {"type": "message_stop"}
