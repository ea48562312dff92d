"""Gemini's Interactions API. The server holds earlier steps, but not their instructions or tools."""

from collections.abc import Iterator
from typing import Any

from promptwire.model.request import Reply, Request, Role
from promptwire.wire import base, streams
from promptwire.wire.blocks import Blocks, attachment_text, role_named, strings_in
from promptwire.wire.formats.gemini import Gemini
from promptwire.wire.values import Json, as_text, count, dig, listed, mapping, mappings, string

_SPEAKERS: dict[str, Role] = {"user_input": "user", "system_input": "system", "model_output": "assistant"}
_MEDIA = ("image", "audio", "video", "document")


class GeminiInteractions(base.Format):
    name = "gemini-interactions"
    paths = r"/v1\w*(/projects/[^/]+/locations/[^/]+)?/interactions"
    usual_path = "/v1beta/interactions"
    key_variables = Gemini.key_variables

    def fits(self, body: Json) -> bool:
        return "input" in body and ("system_instruction" in body or "previous_interaction_id" in body)

    def request(self, body: Json, path: str) -> Request:
        blocks = Blocks()
        blocks.text("system", body.get("system_instruction"))
        _read_tools(blocks, body.get("tools"))
        blocks.make_transient()
        _read_steps(blocks, "user", body.get("input"))
        wanted = next((each for each in mappings(body.get("response_format")) if "schema" in each), {})
        blocks.reply_schema(wanted.get("schema"))
        if body.get("agent") or body.get("cached_content"):
            blocks.gaps.append("it uses a managed agent or a cache, whose text only the provider has")
        return Request(
            self.name,
            string(body.get("model") or body.get("agent")).rpartition("/")[2],
            blocks.finish(),
            stream=bool(body.get("stream")),
            continues=string(body.get("previous_interaction_id")),
            metadata=base.labels(body.get("labels")),
            reply_schema=mapping(wanted["schema"]) if wanted else None,
            gaps=tuple(blocks.gaps),
        )

    def reply(self, events: list[Json]) -> Reply:
        interaction: Json = {}
        steps: dict[int, Json] = {}
        deltas: dict[int, list[str]] = {}
        for event in events:
            index = count(event.get("index"))
            if "step" in event:
                steps[index] = mapping(event["step"])
            elif "delta" in event:
                piece = dig(event, "delta", "text") or dig(event, "delta", "arguments")
                deltas.setdefault(index, []).append(string(piece))
            else:
                interaction |= mapping(event.get("interaction") if "event_type" in event else event)
        text, calls = [], []
        for index, step in (steps or dict(enumerate(mappings(interaction.get("steps"))))).items():
            streamed = "".join(deltas.get(index, ()))
            if step.get("type") == "model_output":
                text += [*(string(part.get("text")) for part in mappings(step.get("content"))), streamed]
            elif step.get("type") == "function_call":
                calls.append(base.tool_call(step.get("name"), streamed or step.get("arguments"), step.get("id")))
        used = mapping(interaction.get("usage"))
        output = count(used.get("total_output_tokens")) + count(used.get("total_thought_tokens"))
        usage = base.usage(used.get("total_input_tokens"), output, used.get("total_cached_tokens"))
        return Reply("".join(text), tuple(calls), usage, string(interaction.get("id")))

    def answer(self, body: Json, path: str, reply: Reply) -> streams.Answer:
        used = reply.usage or base.NO_USAGE
        interaction = {
            "id": reply.id or base.new_id("v1_"),
            "model": body.get("model", ""),
            "status": "requires_action" if reply.tool_calls else "completed",
            "usage": {
                "total_input_tokens": used.prompt,
                "total_cached_tokens": used.cache_read,
                "total_output_tokens": used.output,
                "total_tokens": used.prompt + used.output,
            },
        }
        if body.get("stream"):
            return streams.as_sse(_events(interaction, _steps(reply)), done=True)
        return streams.as_json({**interaction, "steps": _steps(reply)})

    def instruct(self, body: Json, text: str) -> bool:
        body["system_instruction"] = text
        return True

    def absorb(self, body: Json, earlier: Json, reply: Reply) -> bool:
        body["input"] = [*_as_steps(earlier.get("input")), *_steps(reply), *_as_steps(body.get("input"))]
        base.remove_fields(body, "previous_interaction_id")
        return True

    def key_headers(self, key: str, host: str) -> dict[str, str]:
        return Gemini().key_headers(key, host)

    def disarm(self, body: Json) -> list[str]:
        body["store"] = False
        hosted = base.remove_tools(body, lambda tool: tool.get("type") in ("function", "computer_use"))
        return hosted + base.remove_fields(body, "agent", "environment", "background", "webhook_config")


def _read_tools(blocks: Blocks, tools: Any) -> None:
    for tool in mappings(tools):
        name = tool.get("name") or tool.get("type")
        blocks.tool(name, tool.get("description"), tool.get("parameters"), tool.get("defer_loading"))


def _read_steps(blocks: Blocks, role: Role, given: Any) -> None:
    """The input is a string, or pieces of content, or steps that hold such pieces."""
    for step in listed(given):
        kind = string(dig(step, "type"))
        if not isinstance(step, dict):
            blocks.text(role, step)
        elif kind in _SPEAKERS or "role" in step:
            _read_steps(blocks, _SPEAKERS.get(kind) or role_named(step["role"]), step.get("content"))
            _read_tools(blocks, step.get("added_tools"))
        elif kind == "text":
            blocks.text(role, step.get("text"))
        elif kind in _MEDIA:
            blocks.media(role, kind, attachment_text(step.get("mime_type"), step.get("data")))
        elif kind == "thought":
            blocks.reasoning("\n".join(strings_in(step.get("summary"))))
        elif kind.endswith("_call"):
            blocks.call(step.get("name") or kind.removesuffix("_call"), step.get("arguments"), step.get("id"))
        elif kind.endswith("_result"):
            result = step.get("result")
            text = "\n".join(strings_in(result)) if isinstance(result, list) else result
            blocks.result(text, step.get("call_id"), step.get("name"))
        else:
            blocks.other(role, step)


def _as_steps(given: Any) -> list[Any]:
    parts = [{"type": "text", "text": given}] if isinstance(given, str) else listed(given)
    is_content = any(dig(part, "type") in ("text", *_MEDIA) for part in parts)
    return [{"type": "user_input", "content": parts}] if is_content else parts


def _steps(reply: Reply) -> list[Json]:
    steps: list[Json] = []
    if reply.text:
        steps.append({"type": "model_output", "content": [{"type": "text", "text": reply.text}]})
    for call in reply.tool_calls:
        named = {"id": call.id or base.new_id("call_"), "name": call.name}
        steps.append({"type": "function_call", **named, "arguments": base.object_arguments(call)})
    return steps


def _events(interaction: Json, steps: list[Json]) -> Iterator[Json]:
    yield {"event_type": "interaction.created", "interaction": {"id": interaction["id"], "status": "in_progress"}}
    for index, step in enumerate(steps):
        if step["type"] == "model_output":
            opened: Json = {"type": "model_output"}
            deltas = [{"type": "text", "text": piece} for piece in base.pieces(step["content"][0]["text"])]
        else:
            opened = {**step, "arguments": {}}
            deltas = [{"type": "arguments_delta", "arguments": as_text(step["arguments"])}]
        yield {"event_type": "step.start", "index": index, "step": opened}
        yield from ({"event_type": "step.delta", "index": index, "delta": delta} for delta in deltas)
        yield {"event_type": "step.stop", "index": index}
    yield {"event_type": "interaction.completed", "interaction": interaction}
