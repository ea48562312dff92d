"""It came only because a skill or rule fired."""

from promptwire.why.sent_text import SentText


def examine(sent: SentText) -> str | None:
    if sent.hit.way != "conditional" or any(hit.way == "standing" and hit.location for hit in sent.hits):
        return None
    if sent.block.deferred:
        return f"the tool {sent.block.name} is deferred: the model sees this only after it searches for the tool"
    entry = sent.scene.sources.entry(sent.location.source.path) if sent.location else None
    reason = (
        f"it loads only when {entry.trigger}" if entry and entry.trigger else "it came in the result of a tool call"
    )
    return f"{reason}; other turns go without it"
