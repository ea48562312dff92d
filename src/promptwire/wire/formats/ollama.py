"""Ollama's own API. Its `/v1` routes are the OpenAI and Anthropic formats."""

import time

from promptwire.model.request import Reply, Request
from promptwire.wire import base, streams
from promptwire.wire.blocks import Blocks, role_named
from promptwire.wire.formats.openai_chat import read_message, read_tool
from promptwire.wire.values import Json, dig, listed, mapping, mappings, string


class Ollama(base.Format):
    name = "ollama"
    paths = r"/api/(chat|generate)"
    usual_path = "/api/chat"
    key_variables = ("OLLAMA_API_KEY",)

    def fits(self, body: Json) -> bool:
        has_prompt = "messages" in body or "prompt" in body
        return has_prompt and "model" in body and ("options" in body or "keep_alive" in body)

    def request(self, body: Json, path: str) -> Request:
        blocks = Blocks()
        blocks.text("system", body.get("system"))
        for tool in mappings(body.get("tools")):
            read_tool(blocks, tool)
        for message in mappings(body.get("messages")):
            read_message(blocks, message)
            for _ in listed(message.get("images")):
                blocks.media(role_named(message.get("role")), "image")
        for field in ("template", "prompt", "suffix"):
            blocks.text("user", body.get(field))
        if body.get("context"):
            blocks.gaps.append("it carries earlier turns as token numbers, which cannot be read")
        reply_format = body.get("format")
        return Request(
            self.name,
            string(body.get("model")),
            blocks.finish(),
            stream=body.get("stream") is not False,
            reply_schema=mapping(reply_format) if reply_format else None,
            gaps=tuple(blocks.gaps),
            # With nothing to answer, the call only loads or unloads the model.
            generates=bool(blocks.messages),
        )

    def reply(self, events: list[Json]) -> Reply:
        text = "".join(string(dig(event, "message", "content") or event.get("response")) for event in events)
        calls = [
            base.tool_call(dig(call, "function", "name"), dig(call, "function", "arguments"), call.get("id"))
            for event in events
            for call in mappings(dig(event, "message", "tool_calls"))
        ]
        last = events[-1]
        return Reply(text, tuple(calls), base.usage(last.get("prompt_eval_count"), last.get("eval_count")))

    def answer(self, body: Json, path: str, reply: Reply) -> streams.Answer:
        head = {"model": body.get("model", ""), "created_at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())}

        def chunk(text: str, **more: object) -> Json:
            if "/api/generate" in path:
                return {**head, "response": text, "done": False}
            return {**head, "message": {"role": "assistant", "content": text, **more}, "done": False}

        calls = [
            {
                "id": call.id or base.new_id("call_"),
                "function": {"name": call.name, "arguments": base.object_arguments(call)},
            }
            for call in reply.tool_calls
        ]
        extra = {"tool_calls": calls} if calls else {}
        used = reply.usage or base.NO_USAGE
        end = {"done": True, "done_reason": "stop", "prompt_eval_count": used.prompt, "eval_count": used.output}
        if body.get("stream") is False:
            return streams.as_json(chunk(reply.text, **extra) | end)
        chunks = [chunk(piece) for piece in base.pieces(reply.text)] + ([chunk("", **extra)] if calls else [])
        return streams.as_json_lines([*chunks, chunk("") | end])

    def instruct(self, body: Json, text: str) -> bool:
        if "messages" in body:
            body["messages"] = [{"role": "system", "content": text}, *listed(body["messages"])]
        else:
            body["system"] = text
        return True
