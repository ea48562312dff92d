"""A span in plain values, and the call that a convention finds in it."""

from typing import Any

from msgspec import Struct

from promptwire.model.request import Reply
from promptwire.wire.blocks import strings_in
from promptwire.wire.values import Json, as_text

_SHORTEST_LIMIT = 100
_SHORTEST_SHARED_LIMIT = 32  # where two values end at one length, which is better evidence than a round number
_DEEPEST_NAME = 12


class Event(Struct, frozen=True):
    """A span's event, or a log record that names the span."""

    name: str
    attributes: Json
    body: Any = None


class Traced(Struct):
    time: float
    attributes: Json = {}
    events: list[Event] = []
    dropped: bool = False  # whether a limit cost it attributes or events
    error: str = ""


class Call(Struct):
    body: Json  # the request itself if `whole`, else rebuilt as Chat Completions
    reply: Reply
    gaps: list[str] = []
    whole: bool = False


def indexed(attributes: Json, prefix: str) -> list[Json]:
    """The list that was flattened into names such as `prefix.0.role`."""
    tree: Json = {}
    for name, value in attributes.items():
        if name.startswith(prefix + "."):
            *branches, leaf = name[len(prefix) + 1 :].split(".", _DEEPEST_NAME)
            node = tree
            for branch in branches:
                if not isinstance(node.get(branch), dict):
                    node[branch] = {}
                node = node[branch]
            node[leaf] = value
    return in_index_order(tree)


def in_index_order(tree: Any) -> list[Json]:
    keys = [key for key in tree if key.isdecimal()] if isinstance(tree, dict) else []
    return [tree[key] for key in sorted(keys, key=lambda key: (len(key), key)) if isinstance(tree[key], dict)]


def chat_call(call_id: Any, name: Any, arguments: Any) -> Json:
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": as_text(arguments)}}


def limit_gaps(traced: Traced, content: Any) -> list[str]:
    """An SDK drops and cuts values at its limits, and does not mark a cut. The length gives it away."""
    if traced.dropped:
        return ["the tracer dropped some of the span's attributes or events at its limit"]
    values = [value for value in traced.attributes.values() if isinstance(value, str)]
    longest = max(map(len, values), default=0)
    at_longest = {value for value in values if len(value) == longest}
    is_round = longest % 100 == 0 or longest.bit_count() == 1 or (longest + 1).bit_count() == 1
    is_limit = longest >= _SHORTEST_SHARED_LIMIT if len(at_longest) > 1 else longest >= _SHORTEST_LIMIT and is_round
    if is_limit and any(len(text) == longest for text in strings_in(content)):
        return [f"the tracer seems to have cut values at {longest:,} characters"]
    return []
