"""Any other format: every string of the body is a block, with its role guessed from the names around it."""

from typing import Any

from promptwire.model.request import Reply, Request, Role
from promptwire.wire import base, streams
from promptwire.wire.blocks import Blocks, is_encoded, role_named
from promptwire.wire.values import Json, dig, mapping, mappings, string

_SETTINGS = frozenset({"model", "role", "type", "id", "stop", "user", "metadata", "tool_choice", "signature"})
_INSTRUCTIONS = ("system", "instruction", "preamble")
_REPLY_FIELDS = ("text", "completion", "generation", "generated_text", "outputText", "response", "content")


class Unknown(base.Format):
    name = "unknown"
    paths = r"/(v\d\w*|deployments/[^/]+|fim|agents)/completions|/v[12]/(chat|generate|complete)"

    def request(self, body: Json, path: str) -> Request:
        blocks = Blocks()
        pending: list[tuple[Any, Role]] = [(body, "user")]
        while pending:
            value, role = pending.pop()
            if isinstance(value, list):
                pending += [(item, role) for item in reversed(value)]
            elif isinstance(value, dict) and role == "tools" and "name" in value:
                rest = {key: item for key, item in value.items() if key not in ("name", "description", "type")}
                blocks.tool(value["name"], value.get("description"), rest or None)
            elif isinstance(value, dict):
                role = role_named(value["role"]) if "role" in value else role
                pending += [
                    (item, _role_under(key, role)) for key, item in reversed(value.items()) if key not in _SETTINGS
                ]
            elif isinstance(value, str) and not is_encoded(value):
                blocks.text(role, value)
        blocks.messages.sort(key=lambda block: not block.instructs)
        held = [key for key, value in body.items() if value and key.startswith(("previous_", "conversation"))]
        return Request(
            self.name,
            string(body.get("model")),
            blocks.finish(),
            stream=bool(body.get("stream")),
            gaps=tuple(f"its `{key}` names history that the server holds" for key in held if string(body[key])),
        )

    def reply(self, events: list[Json]) -> Reply:
        text, usage = [], None
        for event in events:
            counts = mapping(event.get("usage"))
            usage = base.usage(counts.get("prompt_tokens"), counts.get("completion_tokens")) or usage
            holders = [event, *mappings(event.get("choices") or event.get("results") or event.get("outputs"))[:1]]
            holders += mappings(dig(event, "message", "content") or dig(event, "delta", "message", "content"))
            text += [string(holder.get(field)) for holder in holders for field in _REPLY_FIELDS]
        return Reply("".join(text), usage=usage)

    def answer(self, body: Json, path: str, reply: Reply) -> streams.Answer:
        """A plain text completion, the commonest of the formats that have no file of their own."""
        completion = {
            "id": base.new_id("cmpl-"),
            "object": "text_completion",
            "created": 0,
            "model": body.get("model", ""),
            "choices": [{"index": 0, "text": reply.text, "finish_reason": "stop"}],
        }
        return streams.as_sse([completion], done=True) if body.get("stream") else streams.as_json(completion)


def _role_under(key: str, role: Role) -> Role:
    if key in ("tools", "functions"):
        return "tools"
    return "system" if any(word in key.lower() for word in _INSTRUCTIONS) else role
