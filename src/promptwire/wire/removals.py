"""What was taken out of a request after it left, as its reply or a later hop shows."""

from collections.abc import Iterator

from msgspec.structs import replace

from promptwire.model.causes import Cause, Loss
from promptwire.model.request import Block, Exchange, Removal, Request
from promptwire.text.fold import fold
from promptwire.wire import streams
from promptwire.wire.values import count, dig, listed, load, mappings, string

# A shorter line may be reformatted on the way, and is likely to stand elsewhere by chance.
SHORTEST_LINE = 8
_FIXES: dict[Cause, str] = {
    "truncated": "raise the server's context window, or put the text in the system prompt",
    "dropped": "send it in the first system message",
}


def removals(request: Request, passed_on: str, by: str) -> tuple[Removal, ...]:
    """The stretches of lines that `passed_on` lacks. `by` names what made that text from the request."""
    folded, found = fold(passed_on), list[Removal]()
    for index, block in enumerate(request.blocks):
        is_compared = block.role in ("system", "developer", "user", "tool") and block.kind != "media"
        if block.kind == "tool-definition" and not block.deferred and block.name not in passed_on:
            found.append(Removal(index, 0, len(block.text), by))  # its schema is always laid out anew
        elif is_compared and not block.losses and block.text.strip() not in passed_on:
            found += (Removal(index, start, end, by) for start, end in _absent(block.text, folded))
    return tuple(found)


def _absent(text: str, folded: str) -> Iterator[tuple[int, int]]:
    start, gap = 0, None
    for line in text.split("\n"):
        if len(said := fold(line)) >= SHORTEST_LINE:
            if said not in folded:
                gap = gap[0] if gap else start, start + len(line)
            elif gap:
                yield gap
                gap = None
        start += len(line) + 1
    if gap:
        yield gap


def with_removals(request: Request, exchange: Exchange) -> Request:
    losses = [*_as_losses(request, exchange.removals), *_cleared(request, exchange)]
    if not losses:
        return request
    blocks = list(request.blocks)
    for index, loss in losses:
        blocks[index] = replace(blocks[index], losses=(*blocks[index].losses, loss))
    return replace(request, blocks=tuple(blocks))


def _as_losses(request: Request, found: tuple[Removal, ...]) -> Iterator[tuple[int, Loss]]:
    gone = {each.block for each in found}
    for each in (each for each in found if each.block < len(request.blocks)):
        block = request.blocks[each.block]
        # A server makes room by leaving out the oldest turns, and keeps the system prompt.
        earlier = (index for index, other in enumerate(request.blocks[: each.block]) if other.role == "user")
        is_oldest = each.is_rendering and block.role in ("user", "tool") and gone.issuperset(earlier)
        cause: Cause = "truncated" if is_oldest else "dropped"
        reason = f"it is in the request, and {each.by} left it out{' to fit its context window' * is_oldest}"
        fix = _FIXES[cause] if each.is_rendering and block.role != "tools" else f"check the settings of {each.by}"
        yield each.block, Loss(cause, reason, fix, each.start, each.end, observed=True, checkpoint=each.by)


def _cleared(request: Request, exchange: Exchange) -> Iterator[tuple[int, Loss]]:
    """Anthropic clears the oldest tool results, and its reply says how many."""
    if b"cleared_tool_uses" not in exchange.reply_body:
        return
    events = streams.events(exchange.reply_body)
    applied = [edit for event in events for edit in mappings(dig(event, "context_management", "applied_edits"))]
    asked = mappings(dig(load(exchange.body), "context_management", "edits"))
    kept = {string(name) for edit in asked for name in listed(edit.get("exclude_tools"))}

    def may_go(block: Block) -> bool:
        return block.kind == "tool-result" and block.name not in kept and not block.losses

    results = [index for index, block in enumerate(request.blocks) if may_go(block)]
    reason = "the provider cleared this tool result, as the request's `context_management` asks"
    loss = Loss(
        "compacted", reason, "list the tool under `exclude_tools`, or put the text in the system prompt", observed=True
    )
    yield from (
        (index, loss) for index in results[: max((count(each.get("cleared_tool_uses")) for each in applied), default=0)]
    )
