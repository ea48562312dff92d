"""OpenAI Responses: also on Azure, behind a ChatGPT login, and over a WebSocket."""

import time
from collections.abc import Iterator
from typing import Any

from promptwire.model.request import Reply, Request, Role, ToolCall
from promptwire.wire import base, streams
from promptwire.wire.blocks import Blocks, attachment_text, role_named, strings_in
from promptwire.wire.values import Json, as_text, dig, listed, mapping, mappings, string

_CLIENT_TOOLS = ("function", "custom", "namespace", "local_shell", "apply_patch", "computer", "computer_use_preview")
_MEDIA = {"input_image": "image", "input_file": "file", "input_audio": "audio", "output_audio": "audio"}


class OpenAIResponses(base.Format):
    name = "openai-responses"
    paths = r"/responses(/compact)?"
    usual_path = "/v1/responses"
    caching = base.Caching(tools_first=True)

    def fits(self, body: Json) -> bool:
        if "model" not in body and "prompt" not in body:
            return False
        return "input" in body or "previous_response_id" in body or "id" in mapping(body.get("prompt"))

    def request(self, body: Json, path: str) -> Request:
        blocks = Blocks()
        blocks.text("system", body.get("instructions"))
        _read_stored_prompt(blocks, mapping(body.get("prompt")))
        _read_tools(blocks, body.get("tools"))
        blocks.make_transient()
        read_items(blocks, body.get("input"), bool(body.get("context_management")))
        reply_format = mapping(dig(body, "text", "format"))
        blocks.reply_schema(reply_format.get("schema"))
        wants_json = reply_format.get("type") in ("json_schema", "json_object")
        conversation = string(dig(body, "conversation", "id") or body.get("conversation"))
        return Request(
            self.name,
            string(body.get("model")),
            blocks.finish(),
            stream=bool(body.get("stream")) or body.get("type") == "response.create",
            continues=string(body.get("previous_response_id")) or conversation,
            user=string(body.get("user") or body.get("safety_identifier")),
            metadata=base.labels(
                body.get("client_metadata"), body.get("metadata"), {"cache_key": body.get("prompt_cache_key")}
            ),
            reply_schema=mapping(reply_format.get("schema")) if wants_json else None,
            gaps=tuple(blocks.gaps),
            generates=body.get("generate") is not False and not dig(body, "prompt_cache_options", "prewarm"),
        )

    def reply(self, events: list[Json]) -> Reply:
        response: Json = {}
        items: list[Json] = []
        unfinished: list[str] = []
        error = ""
        for event in events:
            kind = string(event.get("type"))
            if kind.endswith(("text.delta", "transcript.delta")) and "reasoning" not in kind:
                unfinished.append(string(event.get("delta")))
            elif kind == "response.output_item.done":
                items += mappings(event.get("item"))
                unfinished.clear()
            elif kind == "error":
                error = string(event.get("message"))
            elif "response" in event or "output" in event:
                response = mapping(event.get("response", event))
        # Some backends leave the last event's `output` empty, having sent each item already.
        if whole := mappings(response.get("output")):
            items, unfinished = whole, []
        text = [_plain(item.get("content"), "") for item in items if item.get("type") == "message"]
        usage = mapping(response.get("usage"))
        details = mapping(usage.get("input_tokens_details") or usage.get("input_token_details"))
        return Reply(
            "\n\n".join(filter(None, [*text, "".join(unfinished)])),
            tuple(call for item in items if (call := _call(item))),
            base.usage(
                usage.get("input_tokens"),
                base.output_tokens(usage, "input_tokens", "output_tokens"),
                details.get("cached_tokens"),
                details.get("cache_write_tokens"),
            ),
            string(response.get("id")),
            error or base.error_in(response) or base.error_in(mapping(response.get("status_details"))),
        )

    def answer(self, body: Json, path: str, reply: Reply) -> streams.Answer:
        if path.partition("?")[0].endswith("/compact"):
            asked = [item for item in mappings(body.get("input")) if item.get("role") == "user"]
            compacted = {"object": "response.compaction", "output": [*asked, _compaction()]}
            return streams.as_json({**response_object(body, reply), **compacted})
        if body.get("stream"):
            return streams.as_sse(answer_events(body, reply), named=True)
        return streams.as_json(response_object(body, reply))

    def instruct(self, body: Json, text: str) -> bool:
        body["instructions"] = text
        return True

    def absorb(self, body: Json, earlier: Json, reply: Reply) -> bool:
        said = response_object(body, reply)["output"]
        for item in said:
            del item["id"]
        body["input"] = [*as_items(earlier.get("input", earlier.get("items"))), *said, *as_items(body.get("input"))]
        base.remove_fields(body, "previous_response_id", "conversation")
        return True

    def disarm(self, body: Json) -> list[str]:
        if base.remove_fields(body, "type", "stream_id", "generate"):
            body["stream"] = True
        body["store"] = False
        holders = [body, *(item for item in mappings(body.get("input")) if "tools" in item)]
        hosted = [name for holder in holders for name in base.remove_tools(holder, _runs_on_client)]
        return hosted + base.remove_fields(body, "background")


def as_items(given: Any) -> list[Any]:
    return [{"role": "user", "content": given}] if isinstance(given, str) else listed(given)


def _runs_on_client(tool: Json) -> bool:
    local = tool.get("execution") == "client" or dig(tool, "environment", "type") == "local"
    return local or tool.get("type") in _CLIENT_TOOLS


def _read_stored_prompt(blocks: Blocks, prompt: Json) -> None:
    if prompt:
        blocks.gaps.append(f"it uses the stored prompt {string(prompt.get('id'))}, whose text only the provider has")
        for value in mapping(prompt.get("variables")).values():
            _read_part(blocks, "system", value)


def _read_tools(blocks: Blocks, tools: Any) -> None:
    for tool in mappings(tools):
        name = tool.get("name") or tool.get("server_label") or tool.get("type")
        description = tool.get("description") or tool.get("server_description")
        schema = tool.get("parameters") or tool.get("input_schema") or tool.get("format")
        if tool.get("type") == "mcp":
            blocks.unseen("a remote MCP server")
        if tool.get("type") == "namespace":
            blocks.tool_group(name, description)
        else:
            blocks.tool(name, description, schema, tool.get("defer_loading"))
        _read_tools(blocks, tool.get("tools"))


def read_items(blocks: Blocks, items: Any, server_compacts: bool = False) -> None:
    for item in listed(items):
        if not isinstance(item, dict):
            blocks.text("user", item)
            continue
        kind = string(item.get("type")) or ("message" if "role" in item else "item_reference")
        if kind == "message":
            role = role_named(item.get("role"))
            for part in listed(item.get("content")):
                _read_part(blocks, role, part)
        elif "tools" in item:
            _read_tools(blocks, item["tools"])
        elif kind == "reasoning":
            blocks.reasoning(_plain(listed(item.get("summary")) + listed(item.get("content"))))
        elif kind == "item_reference":
            blocks.gaps.append(f"it refers to the stored item {string(item.get('id'))}, which is not in the request")
        elif kind.endswith("_output"):
            blocks.result(_plain(item.get("output")), item.get("call_id") or item.get("id"))
        elif kind.endswith("_call"):
            blocks.call(item.get("name") or kind.removesuffix("_call"), _arguments(item), item.get("call_id"))
            if outcome := item.get("output") or item.get("outputs") or item.get("results"):
                blocks.result(_plain(outcome), item.get("call_id"))
        elif "encrypted_content" in item:
            # `/responses/compact` returns the user's messages in front of its item, and those are read.
            has_turns = any(block.role in ("assistant", "tool") and block.kind != "media" for block in blocks.messages)
            if kind.startswith("compaction") and (server_compacts or has_turns):
                blocks.compact("a compaction item")
            blocks.media("assistant", f"encrypted {kind}")
        else:
            blocks.other(role_named(item.get("role")), item)


def _read_part(blocks: Blocks, role: Role, part: Any) -> None:
    if not isinstance(part, dict):
        blocks.text(role, part)
    elif "text" in part or part.get("transcript"):
        blocks.text(role, part.get("text") or part.get("transcript"))
    elif label := _MEDIA.get(string(part.get("type"))):
        blocks.media(role, label, attachment_text("", part.get("file_data")))
        if part["type"] == "input_file" and (part.get("file_id") or part.get("file_url")):
            blocks.unseen("a stored or linked file")
    else:
        blocks.other(role, part)


def _plain(content: Any, separator: str = "\n") -> str:
    if isinstance(content, str):
        return content
    return separator.join(string(dig(part, "text")) or "\n".join(strings_in(part)) for part in listed(content))


def _arguments(item: Json) -> Any:
    return next((item[key] for key in ("arguments", "input", "action", "operation", "code") if key in item), None)


def _call(item: Json) -> ToolCall | None:
    kind = string(item.get("type"))
    if not kind.endswith("_call") or "call_id" not in item:
        return None
    name = string(item.get("name")) or kind.removesuffix("_call")
    if kind == "custom_tool_call":
        return ToolCall(name, string(item.get("input")), string(item["call_id"]), string(item.get("namespace")))
    return base.tool_call(name, _arguments(item), item["call_id"], item.get("namespace"))


def _compaction() -> Json:
    return {"type": "compaction", "id": base.new_id("cmp_"), "encrypted_content": "none"}


def response_object(body: Json, reply: Reply) -> Json:
    output: list[Json] = []
    if reply.text:
        content = [{"type": "output_text", "text": reply.text, "annotations": [], "logprobs": []}]
        output.append({"type": "message", "id": base.new_id("msg_"), "role": "assistant", "content": content})
    for call in reply.tool_calls:
        item = {"name": call.name, "call_id": call.id or base.new_id("call_")}
        if call.namespace:
            item["namespace"] = call.namespace
        if isinstance(call.arguments, str):
            output.append({"type": "custom_tool_call", "id": base.new_id("ctc_"), "input": call.arguments, **item})
        else:
            arguments = as_text(call.arguments)
            output.append({"type": "function_call", "id": base.new_id("fc_"), "arguments": arguments, **item})
    if any(item.get("type") == "compaction_trigger" for item in mappings(body.get("input"))):
        output = [_compaction()]
    used = reply.usage or base.NO_USAGE
    return {
        "id": reply.id or base.new_id("resp_"),
        "object": "response",
        "created_at": int(time.time()),
        "status": "completed",
        "model": body.get("model", ""),
        "output": [{**item, "status": "completed"} for item in output],
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": used.prompt,
            "input_tokens_details": {"cached_tokens": used.cache_read, "cache_write_tokens": used.cache_write},
            "output_tokens": used.output,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": used.prompt + used.output,
        },
    }


def answer_events(body: Json, reply: Reply) -> list[Json]:
    response = response_object(body, reply)
    started: Json = {**response, "status": "in_progress", "output": [], "usage": None}
    events = [
        {"type": "response.created", "response": started},
        {"type": "response.in_progress", "response": started},
        *output_events(response["output"]),
        {"type": "response.completed", "response": response},
    ]
    return [{**event, "sequence_number": number} for number, event in enumerate(events)]


def output_events(output: list[Json]) -> Iterator[Json]:
    for index, item in enumerate(output):
        at: Json = {"output_index": index, "item_id": item["id"]}
        field = next(field for field in ("content", "arguments", "input", "encrypted_content") if field in item)
        opened = {**item, "status": "in_progress", field: [] if field == "content" else ""}
        yield {"type": "response.output_item.added", "output_index": index, "item": opened}
        if field == "content":
            part, at = item["content"][0], {**at, "content_index": 0}
            yield {"type": "response.content_part.added", **at, "part": {**part, "text": ""}}
            for piece in base.pieces(part["text"]):
                yield {"type": "response.output_text.delta", **at, "delta": piece, "logprobs": []}
            yield {"type": "response.output_text.done", **at, "text": part["text"], "logprobs": []}
            yield {"type": "response.content_part.done", **at, "part": part}
        elif "call_id" in item:
            stem = f"response.{item['type']}_{field}"
            yield {"type": f"{stem}.delta", **at, "delta": item[field]}
            yield {"type": f"{stem}.done", **at, field: item[field], "name": item["name"], "call_id": item["call_id"]}
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
