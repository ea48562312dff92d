"""A Realtime session, followed so as to know what was in force for each response."""

from urllib.parse import parse_qs

from msgspec import Struct

from promptwire.model.request import Exchange
from promptwire.wire.sockets.base import CLOSED_EARLY, Follower
from promptwire.wire.values import Json, dig, encode, mapping, mappings, string

_IN_FORCE = ("model", "instructions", "prompt", "tools")
# The server's event that confirms each of the client's changes.
_CONFIRMS = {
    "session.updated": "session.update",
    "conversation.item.added": "conversation.item.create",
    "conversation.item.created": "conversation.item.create",
    "conversation.item.deleted": "conversation.item.delete",
}


class Session:
    """The settings and the conversation that a Realtime server holds."""

    def __init__(self, path: str) -> None:
        query = parse_qs(path.partition("?")[2])
        self.settings: Json = {"model": (query.get("model") or query.get("deployment") or [""])[0]}
        self.items: list[Json] = []

    def apply(self, change: Json) -> None:
        """Take a client's change, or the server's confirmation of one, which has the same fields."""
        self.settings.update(mapping(change.get("session")))
        if "item_id" in change:
            self.items = [item for item in self.items if item.get("id") != change["item_id"]]
        if item := mapping(change.get("item")):
            self.put(item, change.get("previous_item_id"))

    def find(self, item_id: object) -> Json | None:
        return next((item for item in reversed(self.items) if item_id and item.get("id") == item_id), None)

    def put(self, item: Json, after: object = None) -> None:
        if known := self.find(item.get("id")):
            known.update(_without_media(item))
            return
        previous = self.find(after)
        position = 0 if after == "root" else self.items.index(previous) + 1 if previous else len(self.items)
        self.items.insert(position, _without_media(item))

    def body(self, asked: Json) -> Json:
        """What one response sees. A field that was given for it replaces the session's."""
        in_force = self.settings | {key: value for key, value in asked.items() if value is not None}
        items = self.items if asked.get("input") is None else mappings(asked["input"])
        return {key: in_force[key] for key in _IN_FORCE if in_force.get(key)} | {
            "input": [self._resolved(item) for item in items],
            "metadata": mapping(asked.get("metadata")) | {"session_id": self.settings.get("id")},
            "stream": True,
        }

    def _resolved(self, item: Json) -> Json:
        return self.find(item.get("id")) or item if item.get("type") == "item_reference" else item


def _without_media(item: Json) -> Json:
    parts = mappings(item.get("content"))
    kept = [{key: value for key, value in part.items() if key not in ("audio", "image_url")} for part in parts]
    return {**item, "content": kept} if parts else dict(item)


class _Response(Struct):
    time: float
    body: Json
    joins: bool  # whether its output enters the conversation
    events: list[Json] = []


class RealtimeFollower(Follower):
    def __init__(self, handshake: Exchange) -> None:
        super().__init__(handshake)
        self._session = Session(handshake.path)
        self._unconfirmed: list[Json] = []
        self._asked: list[tuple[float, Json]] = []
        self._open: dict[str, _Response] = {}
        self._speech_ended = False

    def from_client(self, kind: str, event: Json, data: bytes, time: float) -> None:
        if kind == "response.create":
            self._asked.append((time, event))
        if kind == "response.create" or kind in _CONFIRMS.values():
            self._unconfirmed.append(event)

    def from_server(self, kind: str, event: Json, time: float) -> list[Exchange]:
        if kind == "error":
            return self._refused(event)
        if kind == "response.created":
            self._begin(mapping(event.get("response")), time)
        elif kind.startswith("response."):
            return self._progress(kind, event)
        elif kind == "input_audio_buffer.speech_stopped":
            self._speech_ended = True
        elif kind in _CONFIRMS or kind in ("session.created", "conversation.item.done"):
            self._confirm(kind, event)
        elif kind.endswith(("transcription.completed", "item.truncated")):
            # Truncating speech also removes its transcript from the context.
            for part in mappings(dig(self._session.find(event.get("item_id")), "content")):
                if "audio" in string(part.get("type")):
                    part["transcript"] = event.get("transcript")
        return []

    def close(self) -> list[Exchange]:
        while self._asked:
            self._open[f"unanswered {len(self._asked)}"] = self._take(self._asked[0])
        responses, self._open = self._open.values(), {}
        return [self.exchange(each.time, encode(each.body), each.events, CLOSED_EARLY) for each in responses]

    def _confirm(self, kind: str, event: Json) -> None:
        item = mapping(event.get("item"))
        for change in self._unconfirmed:
            given = mapping(change.get("item"))
            same_item = all(given.get(key) in (None, item.get(key)) for key in ("id", "role", "call_id"))
            if change["type"] == _CONFIRMS.get(kind) and same_item:
                self._unconfirmed.remove(change)
                self._session.settings.update(mapping(change.get("session")))
                break
        self._session.apply(event)

    def _refused(self, event: Json) -> list[Exchange]:
        error = mapping(event.get("error"))
        culprit = error.get("event_id")
        # Without an id there is no telling which change failed. Those that did not will be confirmed.
        self._unconfirmed = [
            change
            for change in self._unconfirmed
            if change["type"] == "response.create" or (culprit and change.get("event_id") != culprit)
        ]
        about_response = error.get("code") == "conversation_already_has_active_response" or string(
            error.get("param")
        ).startswith("response.")
        for asked in self._asked:
            if asked[1].get("event_id") == culprit if culprit else about_response:
                response = self._take(asked)
                return [self.exchange(response.time, encode(response.body), [event])]
        return []

    def _begin(self, started: Json, time: float) -> None:
        """With voice detection the server starts responses that nobody asked for."""
        labels = started.get("metadata") or None
        matching = [asked for asked in self._asked if (dig(asked[1], "response", "metadata") or None) == labels]
        candidates = matching or ([] if self._speech_ended else self._asked)
        response = self._take(candidates[0]) if candidates else _Response(time, self._session.body({}), True)
        self._open[string(started.get("id"))] = response
        self._speech_ended = False

    def _take(self, asked: tuple[float, Json]) -> _Response:
        time, event = asked
        self._asked.remove(asked)
        # Events are handled in order, so an earlier change that drew no error is in force, confirmed or not.
        position = self._unconfirmed.index(event)
        earlier, self._unconfirmed = self._unconfirmed[:position], self._unconfirmed[position + 1 :]
        for change in earlier:
            self._session.apply(change)
        self._unconfirmed[:0] = [change for change in earlier if change["type"] == "response.create"]
        wanted = mapping(event.get("response"))
        return _Response(time, self._session.body(wanted), wanted.get("conversation") != "none")

    def _progress(self, kind: str, event: Json) -> list[Exchange]:
        response_id = string(event.get("response_id") or dig(event, "response", "id"))
        response = self._open.get(response_id)
        if response is None or kind.endswith("audio.delta"):
            return []
        response.events.append(event)
        if kind != "response.done":
            return []
        del self._open[response_id]
        for item in mappings(dig(event, "response", "output")):
            if response.joins and not dig(self._session.find(item.get("id")), "content"):
                self._session.put(item)
        return [self.exchange(response.time, encode(response.body), [event])]
