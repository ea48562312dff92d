"""Responses over a WebSocket. Each `response.create` is a request, and each lane answers its own in order."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from promptwire.model.request import Exchange, Reply, Request
from promptwire.wire import base, held
from promptwire.wire.formats.openai_responses import answer_events, as_items
from promptwire.wire.registry import parse_request
from promptwire.wire.sockets.base import CLOSED_EARLY, Follower, Responder, StandIn
from promptwire.wire.values import Json, dig, encode, load, mapping, string

_ENDS = ("response.completed", "response.incomplete", "response.failed", "error")


class _Turn(Struct):
    time: float
    body: bytes
    events: list[Json] = []


class ResponsesFollower(Follower):
    def __init__(self, handshake: Exchange) -> None:
        super().__init__(handshake)
        self._lanes: dict[str, list[_Turn]] = {}
        self._ended: dict[str, tuple[str, bytes]] = {}  # each lane's last response id, and its request
        self._offered: list[Json] = []  # steering that the server has not answered yet
        self._queued: dict[str, Json] = {}  # steering that it accepted, by its id

    def from_client(self, kind: str, event: Json, data: bytes, time: float) -> None:
        if kind == "response.create":
            self._lanes.setdefault(string(event.get("stream_id")), []).append(_Turn(time, data))
        elif kind == "response.steer":
            self._offered.append(event)

    def from_server(self, kind: str, event: Json, time: float) -> list[Exchange]:
        if kind.startswith("response.steer."):
            self._steer(kind, string(dig(event, "steer", "id")))
            return []
        lane = string(event.get("stream_id"))
        turns = self._lanes.setdefault(lane, [])
        if kind == "response.created":
            self._begin(lane, turns, time)
        if not turns or not (kind.startswith("response.") or kind == "error"):
            return []
        turns[0].events.append(event)
        if kind not in _ENDS:
            return []
        turn = turns.pop(0)
        self._ended[lane] = string(dig(event, "response", "id")), turn.body
        return [self.exchange(turn.time, turn.body, turn.events)]

    def close(self) -> list[Exchange]:
        turns = sorted((turn for lane in self._lanes.values() for turn in lane), key=lambda turn: turn.time)
        self._lanes.clear()
        return [self.exchange(turn.time, turn.body, turn.events, CLOSED_EARLY) for turn in turns]

    def _steer(self, kind: str, steer_id: str) -> None:
        if kind.endswith("accepted") and self._offered:
            self._queued[steer_id] = self._offered.pop(0)
        elif kind.endswith("failed") and self._queued.pop(steer_id, None) is None:
            del self._offered[:1]

    def _begin(self, lane: str, turns: list[_Turn], time: float) -> None:
        """Steering joins the next response: one that the client asked for, or one that the server starts itself."""
        if not self._queued:
            return
        parent, settings = self._ended.get(lane, ("", b""))
        body = mapping(load(turns[0].body if turns else settings))
        if not turns:
            body |= {"previous_response_id": parent, "input": []}
        due = [
            key
            for key, steer in self._queued.items()
            if steer.get("previous_response_id") == body.get("previous_response_id")
        ]
        if due:
            steering = [item for key in due for item in as_items(self._queued.pop(key).get("input"))]
            body["input"] = steering + as_items(body.get("input"))
            turns[:1] = [_Turn(turns[0].time if turns else time, encode(body))]


class ResponsesStandIn(StandIn):
    def __init__(self, handshake: Exchange, respond: Responder) -> None:
        super().__init__(handshake, respond)
        self._answered: dict[str, tuple[Request, Reply]] = {}

    def answer(self, kind: str, event: Json) -> list[Json]:
        if kind != "response.create":
            return []
        request = parse_request(replace(self.handshake, body=encode(event)))
        reply = self.respond(held.rebuild(request, self._chain(request))) if request.generates else Reply()
        calls = tuple(replace(call, id=call.id or base.new_id("call_")) for call in reply.tool_calls)
        reply = replace(reply, id=reply.id or base.new_id("resp_"), tool_calls=calls)
        self._answered[reply.id] = request, reply
        lane = {"stream_id": event["stream_id"]} if event.get("stream_id") else {}
        return [{**answer, **lane} for answer in answer_events(event, reply)]

    def _chain(self, request: Request) -> Iterator[tuple[Request, Reply]]:
        for _ in self._answered:
            if request.continues not in self._answered:
                return
            request, reply = self._answered[request.continues]
            yield request, reply
