"""Changes a recorded request in its own format, so that it can be sent again."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from msgspec.structs import replace

from promptwire.model.errors import PromptwireError
from promptwire.model.request import Exchange, Reply, Request
from promptwire.wire.formats.openai_realtime import OpenAIRealtime
from promptwire.wire.registry import format_of, parse_request
from promptwire.wire.values import Json, as_text, encode, load, mapping

_RESENT_HEADERS = ("anthropic-version", "anthropic-beta")
_MODEL_IN_PATH = r"(?<=/models/)[^/:]+(?=:)|(?<=/model/).+(?=/)|(?<=/deployments/)[^/]+"
_NOTHING = "(empty)"

Slot = tuple[Any, Any]  # a list or an object, and an index or a key in it


class Draft:
    """A request being made ready. `request` is what it would say if sent now."""

    def __init__(self, exchange: Exchange) -> None:
        self._exchange = exchange
        self._body: Json = mapping(load(exchange.body))
        self.format = format_of(exchange.path, self._body)
        if isinstance(self.format, OpenAIRealtime):
            raise PromptwireError("a Realtime response cannot be sent again by itself", "replay another request")
        if not self._body:
            raise PromptwireError("this request's body is not a JSON object", "replay another request")
        self._path = exchange.path

    @property
    def exchange(self) -> Exchange:
        headers = {name: value for name, value in self._exchange.headers.items() if name in _RESENT_HEADERS}
        path = self._path or self.format.usual_path.format(model=quote(as_text(self._body.get("model")), safe=""))
        return Exchange(0, "POST", self._exchange.host, path, headers, encode(self._body))

    @property
    def request(self) -> Request:
        return parse_request(replace(self.exchange, path=self._path))

    def use_model(self, model: str) -> None:
        if "model" in self._body or not self._path:
            self._body["model"] = model
        self._path = re.sub(_MODEL_IN_PATH, quote(model, safe=""), self._path)

    def absorb(self, earlier: Exchange, reply: Reply) -> bool:
        return self.format.absorb(self._body, mapping(load(earlier.body)), reply)

    def disarm(self) -> list[str]:
        return self.format.disarm(self._body)

    def unsign(self) -> bool:
        return self.format.unsign(self._body)

    def instruct(self, text: str) -> bool:
        return self.format.instruct(self._body, text)

    def rewrite(self, block_text: str, copy: int, edits: list[tuple[int, int, str]]) -> bool:
        """Apply edits to a block, which is the `copy`-th with this text. False if one fits in no string of the body.

        A block is one string of the body, or several that were joined, or JSON that holds them.
        """
        trails = list(_trails(self._body))
        whole = [trail for trail in trails if _value(trail) == block_text]
        if whole:
            places = [(whole[min(copy, len(whole) - 1)], 0, False)]
        else:
            edits = [_without_separators(block_text, *edit) for edit in edits]
            places = [
                (trail, at, form != _value(trail))
                for trail in trails
                for form in {_value(trail), encode(_value(trail)).decode()[1:-1]}
                for at in _occurrences(form, block_text, edits)
            ]
            places.sort(key=lambda place: -len(_value(place[0])))
        pending = sorted(edits, reverse=True)
        for trail, at, escaped in places:
            text = encode(_value(trail)).decode()[1:-1] if escaped else _value(trail)
            inside = [edit for edit in pending if at <= edit[0] and edit[1] <= at + len(text)]
            for start, end, new in inside:
                text = text[: start - at] + (encode(new).decode()[1:-1] if escaped else new) + text[end - at :]
            if inside and isinstance(value := load(f'"{text}"') if escaped else text, str):
                _store(trail, value)
                pending = [edit for edit in pending if edit not in inside]
        return not pending


def _without_separators(text: str, start: int, end: int, new: str) -> tuple[int, int, str]:
    """The line break after a removed line may be one that joins two strings, and is in neither."""
    return start, start + len(text[start:end].rstrip("\n")), new


def _occurrences(form: str, text: str, edits: list[tuple[int, int, str]]) -> set[int]:
    """Where a string of the body stands in a block, around one of the edits."""
    found = (text.find(form, max(end - len(form), 0), start + len(form)) for start, end, _ in edits)
    return {at for at in found if at >= 0} if form else set()


def _trails(value: Any, trail: tuple[Slot, ...] = ()) -> Iterator[tuple[Slot, ...]]:
    """The way down to each string."""
    if isinstance(value, str):
        yield trail
    elif isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from _trails(value[key], (*trail, (value, key)))


def _value(trail: tuple[Slot, ...]) -> str:
    holder, key = trail[-1]
    return str(holder[key])


def _store(trail: tuple[Slot, ...], text: str) -> None:
    """Providers refuse empty parts and messages, so those go. A tool's result must stay, since its call needs it."""
    holder, key = trail[-1]
    holder[key] = text
    is_message = key == "content" and holder.get("role") in ("system", "developer", "user")
    if text.strip() or not (is_message or key == "text" or len(trail) == 1):
        return
    owner = mapping(trail[-3][0]) if key == "text" and len(trail) > 3 else None
    if owner and (owner.get("role") == "tool" or not ("role" in owner or "parts" in owner)):
        holder[key] = _NOTHING
        return
    for holder, key in reversed(trail):
        if isinstance(holder, list) or holder is trail[0][0]:
            del holder[key]
            if holder:
                return
