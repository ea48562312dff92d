"""It is there only because a file was read, or someone said it."""

from promptwire.why.presence import Presence

_WAYS = {"assistant": "the model's own earlier reply", "tool": "the result of a tool call", "user": "a user message"}


def examine(presence: Presence) -> str | None:
    # Text from an older version of a file has no entry by which to tell how it was loaded.
    if presence.hit.manner != "incidental" or presence.former:
        return None
    return f"it is there only as part of {_WAYS[presence.block.role]}; nothing loads it as an instruction"
