"""Amazon Bedrock's Converse API."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from promptwire.model.request import Reply, Request, Role
from promptwire.wire import base, streams
from promptwire.wire.blocks import Blocks, attachment_text, role_named, strings_in
from promptwire.wire.values import Json, as_text, count, dig, load, mapping, mappings, string

_TEXT_DOCUMENTS = ("txt", "md", "csv", "html")


class BedrockConverse(base.Format):
    name = "bedrock-converse"
    paths = r"/model/.+/converse(-stream)?"
    usual_path = "/model/{model}/converse"
    key_variables = ("AWS_BEARER_TOKEN_BEDROCK",)
    caching = base.Caching(tools_first=True, needs_marks=True)

    def fits(self, body: Json) -> bool:
        parts = [part for message in mappings(body.get("messages")) for part in mappings(message.get("content"))]
        return bool(parts) and not any("type" in part for part in parts)

    def request(self, body: Json, path: str) -> Request:
        blocks, model = Blocks(), model_in(path) or string(body.get("modelId"))
        for tool in mappings(dig(body, "toolConfig", "tools")):
            if spec := mapping(tool.get("toolSpec") or tool.get("systemTool")):
                blocks.tool(spec.get("name"), spec.get("description"), dig(spec, "inputSchema", "json"))
            _read_mark(blocks, tool)
        _read_content(blocks, "system", body.get("system"))
        if ":prompt/" in model:
            blocks.gaps.append("it uses a managed prompt, whose text only the provider has")
            _read_content(blocks, "system", list(mapping(body.get("promptVariables")).values()))
        for message in mappings(body.get("messages")):
            _read_content(blocks, role_named(message.get("role")), message.get("content"))
        schema = string(dig(body, "outputConfig", "textFormat", "structure", "jsonSchema", "schema"))
        blocks.reply_schema(schema)
        return Request(
            self.name,
            model,
            blocks.finish(),
            stream=is_streamed(path),
            metadata=base.labels(body.get("requestMetadata")),
            reply_schema=mapping(load(schema)) if schema else None,
            gaps=tuple(blocks.gaps),
        )

    def reply(self, events: list[Json]) -> Reply:
        text: list[str] = []
        calls: dict[int, tuple[Json, list[str]]] = {}
        usage: Json = {}
        for event in events:
            usage = mapping(event.get("usage") or dig(event, "metadata", "usage")) or usage
            for index, part in enumerate(mappings(dig(event, "output", "message", "content"))):
                text.append(string(part.get("text")))
                if call := mapping(part.get("toolUse")):
                    calls[index] = call, [as_text(call.get("input"))]
            step = mapping(event.get("contentBlockStart") or event.get("contentBlockDelta"))
            index = count(step.get("contentBlockIndex"))
            text.append(string(dig(step, "delta", "text")))
            if call := mapping(dig(step, "start", "toolUse")):
                calls[index] = call, []
            if index in calls:
                calls[index][1].append(string(dig(step, "delta", "toolUse", "input")))
        read, written = count(usage.get("cacheReadInputTokens")), count(usage.get("cacheWriteInputTokens"))
        return Reply(
            "".join(text),
            tuple(
                base.tool_call(call.get("name"), "".join(rest), call.get("toolUseId")) for call, rest in calls.values()
            ),
            base.usage(count(usage.get("inputTokens")) + read + written, usage.get("outputTokens"), read, written),
        )

    def answer(self, body: Json, path: str, reply: Reply) -> streams.Answer:
        content: list[Json] = [{"text": reply.text}] if reply.text else []
        for call in reply.tool_calls:
            call_id = call.id or base.new_id("tooluse_")
            content.append({"toolUse": {"toolUseId": call_id, "name": call.name, "input": base.object_arguments(call)}})
        used = reply.usage or base.NO_USAGE
        usage = {
            "inputTokens": used.prompt - used.cache_read - used.cache_write,
            "cacheReadInputTokens": used.cache_read,
            "cacheWriteInputTokens": used.cache_write,
            "outputTokens": used.output,
            "totalTokens": used.prompt + used.output,
        }
        stop = {"stopReason": "tool_use" if reply.tool_calls else "end_turn"}
        metadata = {"usage": usage, "metrics": {"latencyMs": 0}}
        if is_streamed(path):
            return streams.as_event_stream([*_content_events(content), ("messageStop", stop), ("metadata", metadata)])
        return streams.as_json({"output": {"message": {"role": "assistant", "content": content}}, **stop, **metadata})

    def instruct(self, body: Json, text: str) -> bool:
        body["system"] = [{"text": text}]
        return True

    def disarm(self, body: Json) -> list[str]:
        hosted = base.remove_tools(mapping(body.get("toolConfig")), lambda tool: "systemTool" not in tool)
        if hosted and "tools" not in body["toolConfig"]:
            del body["toolConfig"]
        return hosted


def model_in(path: str) -> str:
    return unquote(path.partition("?")[0].partition("/model/")[2].rpartition("/")[0])


def is_streamed(path: str) -> bool:
    return path.partition("?")[0].endswith("-stream")


def _read_content(blocks: Blocks, role: Role, content: Any) -> None:
    for part in mappings(content):
        if "text" in part:
            blocks.text(role, part["text"])
        elif call := mapping(part.get("toolUse")):
            blocks.call(call.get("name"), call.get("input"), call.get("toolUseId"))
        elif result := mapping(part.get("toolResult")):
            blocks.result("\n".join(map(_result_text, mappings(result.get("content")))), result.get("toolUseId"))
        elif "reasoningContent" in part:
            blocks.reasoning(dig(part, "reasoningContent", "reasoningText", "text"))
        elif document := mapping(part.get("document")):
            blocks.media(role, "document", _document_text(document))
        elif label := next((label for label in ("image", "video", "audio") if label in part), None):
            blocks.media(role, label)
        elif "cachePoint" in part:
            _read_mark(blocks, part)
        else:
            blocks.other(role, part)


def _result_text(part: Json) -> str:
    if "document" in part:
        return _document_text(mapping(part["document"])) or "[document]"
    return as_text(part.get("text", part.get("json"))) or "\n".join(strings_in(part))


def _document_text(document: Json) -> str:
    source = mapping(document.get("source"))
    if "bytes" in source:
        return attachment_text("text/" if document.get("format") in _TEXT_DOCUMENTS else "", source["bytes"])
    return "\n".join(strings_in([source.get("text"), source.get("content")]))


def _read_mark(blocks: Blocks, part: Json) -> None:
    if "cachePoint" in part:
        blocks.mark_cache(3600 if dig(part, "cachePoint", "ttl") == "1h" else 300)


def _content_events(content: list[Json]) -> Iterator[tuple[str, Json]]:
    yield "messageStart", {"role": "assistant"}
    for index, part in enumerate(content):
        at = {"contentBlockIndex": index}
        if call := part.get("toolUse"):
            yield (
                "contentBlockStart",
                {**at, "start": {"toolUse": {"toolUseId": call["toolUseId"], "name": call["name"]}}},
            )
            yield "contentBlockDelta", {**at, "delta": {"toolUse": {"input": as_text(call["input"])}}}
        for piece in base.pieces(part.get("text", "")):
            yield "contentBlockDelta", {**at, "delta": {"text": piece}}
        yield "contentBlockStop", at
