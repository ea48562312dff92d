"""Parses a turn of a long conversation without parsing again the messages that an earlier turn had.

The bytes of those messages are taken out of the body, the rest is parsed as usual, and their blocks are put back.
The result is used only if its outline is the one that was recorded from the whole body.
"""

from array import array
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from promptwire.model.outline import outline
from promptwire.model.request import Exchange, Request
from promptwire.wire.registry import parse_request

FEWEST_MESSAGES = 48  # a shorter conversation is parsed whole as quickly
_HEAD, _TAIL = 4, 8  # messages at each end that are always parsed, since clocks and cache marks move there
_MOST_ADDED = 96  # blocks; beyond this it pays to start from a later request
_PROBE_BYTES = 256
# What the server clears depends on the size of the whole conversation, which an outline does not show.
_CLEARS_BY_SIZE = b'"clear_tool_uses'

_fields = msgspec.json.Decoder(dict[str, msgspec.Raw] | list[msgspec.Raw]).decode


def _middle(body: bytes) -> bytes:
    """The longest list of the body, less the items at its ends. Empty if it is short."""
    try:
        value = _fields(body)
        while isinstance(value, dict):
            value = _fields(max(value.values(), key=len))
    except (ValueError, RecursionError):
        return b""
    if len(value) < FEWEST_MESSAGES:
        return b""
    return body[body.find(value[_HEAD]) : body.rfind(value[-_TAIL])]


def _has_losses(request: Request) -> bool:
    return any(block.losses for block in request.blocks)


class Abridger:
    """Made from one request that was parsed whole."""

    def __init__(self, exchange: Exchange, whole: Request) -> None:
        self._middle = b"" if _has_losses(whole) else _middle(exchange.body)
        self._whole = whole.blocks
        ends = self._ends(exchange)
        self._ends_before = ends.blocks if ends else ()
        # The head ends where the two part. Tool definitions may differ sooner, if a search in the middle loaded them.
        pairs = enumerate(zip(self._ends_before, whole.blocks, strict=False))
        parting = (at for at, (end, block) in pairs if end != block and not end.role == block.role == "tools")
        self._start = next(parting, len(self._ends_before))
        self._end = self._start + len(whole.blocks) - len(self._ends_before)
        self._middle_keys = array("q", outline(whole.blocks[self._start : self._end]))

    def _ends(self, exchange: Exchange) -> Request | None:
        body = exchange.body
        at = body.find(self._middle[:_PROBE_BYTES])
        if not self._middle or at < 0 or not body.startswith(self._middle, at):
            return None
        rest = body[:at] + body[at + len(self._middle) :]
        return None if _CLEARS_BY_SIZE in rest else parse_request(replace(exchange, body=rest))

    def parse(self, exchange: Exchange, recorded: Sequence[int]) -> Request | None:
        """None if it has to be parsed whole. `recorded` is its outline."""
        ends = self._ends(exchange) if len(recorded) - len(self._whole) <= _MOST_ADDED else None
        if ends is None or ends.gaps or _has_losses(ends):
            return None
        # A block that is as it was takes its earlier reading, which had the middle to name its tool or load it.
        earlier = zip(self._ends_before, self._whole[: self._start] + self._whole[self._end :], strict=True)
        blocks = [
            read if block == before else block for block, (before, read) in zip(ends.blocks, earlier, strict=False)
        ]
        blocks += ends.blocks[len(blocks) :]
        head, tail = blocks[: self._start], blocks[self._start :]
        if array("q", outline(head)) + self._middle_keys + array("q", outline(tail)) != array("q", recorded):
            return None
        return replace(ends, blocks=(*head, *self._whole[self._start : self._end], *tail))
