"""The server's side of a Realtime session. It answers in text, and does not listen to audio."""

from msgspec.structs import replace

from promptwire.model.request import Exchange
from promptwire.wire import base
from promptwire.wire.formats.openai_responses import output_events, response_object
from promptwire.wire.registry import parse_request
from promptwire.wire.sockets.base import Responder, StandIn
from promptwire.wire.sockets.realtime import Session
from promptwire.wire.values import Json, as_text, encode, mapping


class RealtimeStandIn(StandIn):
    def __init__(self, handshake: Exchange, respond: Responder) -> None:
        super().__init__(handshake, respond)
        self._session = Session(handshake.path)
        self._session.settings |= {"id": base.new_id("sess_"), "type": "realtime", "object": "realtime.session"}

    def greeting(self) -> list[str]:
        return [as_text(_stamped({"type": "session.created", "session": self._session.settings}))]

    def answer(self, kind: str, event: Json) -> list[Json]:
        return [_stamped(answer) for answer in self._events(kind, event)]

    def _events(self, kind: str, event: Json) -> list[Json]:
        if kind == "session.update":
            self._session.apply(event)
            return [{"type": "session.updated", "session": self._session.settings}]
        if kind == "conversation.item.create":
            return self._add(mapping(event.get("item")), event.get("previous_item_id"))
        if kind == "conversation.item.delete":
            self._session.apply(event)
            return [{"type": "conversation.item.deleted", "item_id": event.get("item_id")}]
        if kind == "input_audio_buffer.commit":
            item = {"id": base.new_id("item_"), "type": "message", "role": "user", "content": [{"type": "input_audio"}]}
            return [{"type": "input_audio_buffer.committed", "item_id": item["id"]}, *self._add(item)]
        if kind == "input_audio_buffer.clear":
            return [{"type": "input_audio_buffer.cleared"}]
        return self._response(mapping(event.get("response"))) if kind == "response.create" else []

    def _add(self, item: Json, after: object = None) -> list[Json]:
        item = {**item, "id": item.get("id") or base.new_id("item_"), "object": "realtime.item", "status": "completed"}
        after = after or (self._session.items[-1].get("id") if self._session.items else None)
        self._session.put(item, after)
        return [
            {"type": f"conversation.item.{step}", "previous_item_id": after, "item": item} for step in ("added", "done")
        ]

    def _response(self, asked: Json) -> list[Json]:
        body = self._session.body(asked)
        reply = self.respond(parse_request(replace(self.handshake, body=encode(body))))
        calls = tuple(replace(call, arguments=base.object_arguments(call)) for call in reply.tool_calls)
        whole = response_object(body, replace(reply, tool_calls=calls))
        usage = whole["usage"]
        usage["input_token_details"] = usage.pop("input_tokens_details")
        response = {"id": whole["id"], "object": "realtime.response", "metadata": asked.get("metadata")}
        events = [{"type": "response.created", "response": {**response, "status": "in_progress", "output": []}}]
        events += [{**event, "response_id": whole["id"]} for event in output_events(whole["output"])]
        for item in whole["output"] if asked.get("conversation") != "none" else ():
            events += self._add(item)
        done = {**response, "status": "completed", "output": whole["output"], "usage": usage}
        return [*events, {"type": "response.done", "response": done}]


def _stamped(event: Json) -> Json:
    return {**event, "event_id": base.new_id("event_")}
