"""Gemini's generateContent: also on Vertex, inside the Code Assist wrapper, and the call that creates a cache."""

import re
from functools import cache
from typing import Any

from promptwire.model.request import Reply, Request, Role, Usage
from promptwire.wire import base, streams
from promptwire.wire.blocks import Blocks, attachment_text, role_named
from promptwire.wire.values import Json, count, encode, listed, mapping, mappings, string


class Gemini(base.Format):
    name = "gemini"
    paths = r"(:|%3[Aa])(streamG|g)enerateContent|/cachedContents"
    usual_path = "/v1beta/models/{model}:generateContent"
    key_variables = ("GEMINI_API_KEY", "GOOGLE_API_KEY")

    def fits(self, body: Json) -> bool:
        inner = _unwrapped(body)
        has_parts = any("parts" in content for content in mappings(inner.get("contents")))
        return has_parts or ("contents" in inner and "model" in body)

    def request(self, body: Json, path: str) -> Request:
        inner, blocks = _unwrapped(body), Blocks()
        for content in listed(_field(inner, "systemInstruction")):
            _read_content(blocks, content, "system")
        for tool in mappings(inner.get("tools")):
            _read_tool(blocks, tool)
        for content in listed(inner.get("contents")):
            _read_content(blocks, content, role_named(mapping(content).get("role")))
        config = _field(inner, "generationConfig")
        schema = _field(config, "responseJsonSchema") or _field(config, "responseSchema")
        blocks.reply_schema(schema)
        model = string(body.get("model")) or re.split(":|%3[Aa]", path.partition("?")[0].partition("/models/")[2])[0]
        return Request(
            self.name,
            model.rpartition("/")[2],
            blocks.finish(),
            stream="streamGenerateContent" in path,
            continues=_cache_name(_field(inner, "cachedContent")),
            metadata=base.labels(
                inner.get("labels"), {"session_id": inner.get("session_id"), "prompt_id": body.get("user_prompt_id")}
            ),
            reply_schema=mapping(schema) if schema or _field(config, "responseMimeType") == streams.JSON else None,
            generates="/cachedContents" not in path,
        )

    def reply(self, events: list[Json]) -> Reply:
        text, calls, usage, reply_id, error = [], [], None, "", ""
        for event in events:
            event = mapping(event.get("response")) or event
            reply_id = _cache_name(event.get("name")) or string(_field(event, "responseId")) or reply_id
            if reason := string(_field(_field(event, "promptFeedback"), "blockReason")):
                error = f"the prompt was blocked: {reason}"
            usage = _usage(_field(event, "usageMetadata")) or usage
            for candidate in mappings(event.get("candidates"))[:1]:
                for part in mappings(_field(candidate.get("content"), "parts")):
                    if call := mapping(_field(part, "functionCall")):
                        calls.append(base.tool_call(call.get("name"), call.get("args"), call.get("id")))
                    elif not part.get("thought"):
                        text.append(string(part.get("text")))
        return Reply("".join(text), tuple(calls), usage, reply_id, error)

    def answer(self, body: Json, path: str, reply: Reply) -> streams.Answer:
        if "/cachedContents" in path:
            return streams.as_json({"name": base.new_id("cachedContents/"), "model": body.get("model", "")})
        streamed = "streamGenerateContent" in path
        texts = base.pieces(reply.text) if streamed else [reply.text] if reply.text else []
        parts: list[Json] = [{"text": text} for text in texts]
        parts += [
            {
                "functionCall": {
                    "id": call.id or base.new_id("call_"),
                    "name": call.name,
                    "args": base.object_arguments(call),
                }
            }
            for call in reply.tool_calls
        ]
        parts = parts or [{"text": ""}]
        reply_id = reply.id or base.new_id("")
        chunks: list[Json] = [
            {"candidates": [{"index": 0, "content": {"role": "model", "parts": group}}], "responseId": reply_id}
            for group in ([[part] for part in parts] if streamed else [parts])
        ]
        used = reply.usage or base.NO_USAGE
        chunks[-1]["candidates"][0]["finishReason"] = "STOP"
        chunks[-1]["usageMetadata"] = {
            "promptTokenCount": used.prompt,
            "cachedContentTokenCount": used.cache_read,
            "candidatesTokenCount": used.output,
            "totalTokenCount": used.prompt + used.output,
        }
        if _unwrapped(body) is not body:
            chunks = [{"response": chunk, "traceId": reply_id} for chunk in chunks]
        if not streamed:
            return streams.as_json(chunks[0])
        return streams.as_sse(chunks) if "alt=sse" in path else (streams.JSON, [encode(chunks)])

    def instruct(self, body: Json, text: str) -> bool:
        base.remove_fields(_unwrapped(body), "system_instruction")
        _unwrapped(body)["systemInstruction"] = {"parts": [{"text": text}]}
        return True

    def absorb(self, body: Json, earlier: Json, reply: Reply) -> bool:
        inner = _unwrapped(body)
        base.remove_fields(inner, "cachedContent", "cached_content")
        inner["contents"] = [*listed(earlier.get("contents")), *listed(inner.get("contents"))]
        inner |= {
            name: held for name in ("systemInstruction", "tools", "toolConfig") if (held := _field(earlier, name))
        }
        return True

    def key_headers(self, key: str, host: str) -> dict[str, str]:
        # Vertex takes an OAuth access token.
        return super().key_headers(key, host) if key.startswith("ya29.") else {"x-goog-api-key": key}

    def disarm(self, body: Json) -> list[str]:
        return base.remove_tools(_unwrapped(body), lambda tool: len(tool) == 1 and _declarations(tool) is not None)


def _unwrapped(body: Json) -> Json:
    return mapping(body.get("request")) or body


@cache
def _snake_case(name: str) -> str:
    return re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name)


def _field(value: Any, name: str) -> Any:
    """The API takes each field in camel case or in snake case."""
    return value.get(name, value.get(_snake_case(name))) if isinstance(value, dict) else None


def _usage(counts: Any) -> Usage | None:
    output = count(_field(counts, "candidatesTokenCount")) + count(_field(counts, "thoughtsTokenCount"))
    return base.usage(_field(counts, "promptTokenCount"), output, _field(counts, "cachedContentTokenCount"))


def _declarations(tool: Json) -> Any:
    return _field(tool, "functionDeclarations")


def _cache_name(name: Any) -> str:
    # Vertex takes a project's name and answers with its number, so only the end identifies the cache.
    return "/".join(string(name).split("/")[-2:])


def _read_tool(blocks: Blocks, tool: Json) -> None:
    for function in mappings(_declarations(tool)):
        schema = _field(function, "parametersJsonSchema") or function.get("parameters")
        blocks.tool(function.get("name"), function.get("description"), schema)
    for name in tool:
        if name not in ("functionDeclarations", "function_declarations"):
            blocks.tool(name, "", None)


def _read_content(blocks: Blocks, content: Any, role: Role) -> None:
    for part in listed(content.get("parts", content) if isinstance(content, dict) else content):
        if not isinstance(part, dict):
            blocks.text(role, part)
        elif part.get("thought"):
            blocks.reasoning(part.get("text"))
        elif "text" in part:
            blocks.text(role, part["text"])
        elif call := mapping(_field(part, "functionCall")):
            blocks.call(call.get("name"), call.get("args"), call.get("id"))
        elif result := mapping(_field(part, "functionResponse")):
            blocks.result(_sole_value(result.get("response")), result.get("id"), result.get("name"))
        elif media := mapping(_field(part, "inlineData") or _field(part, "fileData")):
            media_type = string(_field(media, "mimeType"))
            blocks.media(role, media_type or "file", attachment_text(media_type, media.get("data")))
        else:
            blocks.other(role, part)


def _sole_value(response: Any) -> Any:
    """A result must be an object, so plain text travels as its only field."""
    values = list(mapping(response).values())
    return values[0] if len(values) == 1 and isinstance(values[0], str) else response
