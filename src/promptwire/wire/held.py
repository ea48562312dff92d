"""Rebuilds history that the server holds, from the earlier exchanges that gave it to the server.

A store indexes each exchange under `names(request, reply)`. The exchange before a request is the latest earlier
one that has the request's `continues` among its names. Followed back, those make the chain that `rebuild` takes.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from promptwire.model.request import Block, Reply, Request
from promptwire.wire.blocks import in_order
from promptwire.wire.values import as_text

_CONVERSATION = "conv_"


def names(request: Request, reply: Reply | None) -> list[str]:
    """The values of `continues` by which a later request goes on from this exchange."""
    found = [reply.id] if reply and reply.id else []
    # A conversation keeps its name as it grows. A request that was refused adds nothing to it.
    if request.continues.startswith(_CONVERSATION) and (found or not (reply and reply.error)):
        found.append(request.continues)
    return found


def rebuild(request: Request, chain: Iterable[tuple[Request, Reply | None]]) -> Request:
    """The request with all that the server put in front of it, or with a gap where a link is missing.

    `chain` gives the earlier exchanges as they were parsed, newest first, and ends where the record does.
    """
    if not request.continues:
        return request
    turns: list[list[Block]] = []
    gaps, wanted = list(request.gaps), request.continues
    for earlier, reply in chain:
        kept = [block for block in earlier.blocks if not block.transient]
        turns.append([block if block.held else replace(block, held=True) for block in kept] + _said(reply))
        gaps += earlier.gaps
        if earlier.generates and (reply is None or reply.error):
            gaps.append("an earlier reply that the server holds was not recorded whole")
        wanted = earlier.continues
        if not wanted:
            break
    if wanted:
        gaps.append(f"it continues {wanted}, which the server holds and which was not recorded")
    blocks = [block for block in request.blocks if block.transient]
    blocks += [block for turn in reversed(turns) for block in turn]
    blocks += [block for block in request.blocks if not block.transient]
    messages = _with_tool_names([block for block in blocks if block.role != "tools"])
    tools = [block for block in blocks if block.role == "tools"]
    return replace(request, blocks=in_order(messages, tools), gaps=tuple(dict.fromkeys(gaps)))


def _said(reply: Reply | None) -> list[Block]:
    if reply is None:
        return []
    return ([Block("assistant", reply.text, held=True)] if reply.text else []) + [
        Block("assistant", as_text(call.arguments), "tool-call", call.name, call.id, held=True)
        for call in reply.tool_calls
    ]


def _with_tool_names(blocks: list[Block]) -> list[Block]:
    """A result names only its call, which may be in an earlier exchange."""
    called = {block.call_id: block.name for block in blocks if block.kind == "tool-call"}
    return [
        replace(block, name=called.get(block.call_id, "")) if block.kind == "tool-result" and not block.name else block
        for block in blocks
    ]
