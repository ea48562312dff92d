"""It is there only because a file was read, or someone said it."""

from promptwire.why.sent_text import SentText

_WAYS = {"tool": "the result of a tool call", "user": "a user message"}


def examine(sent: SentText) -> str | None:
    # Text from an older version of a file has no entry by which to tell how it was loaded.
    if sent.hit.way != "incidental" or sent.former:
        return None
    return f"it is there only as part of {_WAYS[sent.block.role]}; nothing loads it as an instruction"
