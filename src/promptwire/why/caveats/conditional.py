"""It came only because a skill or rule fired."""

from promptwire.why.presence import Presence


def examine(presence: Presence) -> str | None:
    if presence.hit.manner != "conditional" or any(hit.manner == "standing" and hit.location for hit in presence.hits):
        return None
    if presence.block.deferred:
        return f"the tool {presence.block.name} is deferred: the model sees this only after it searches for the tool"
    entry = presence.scene.entries.get(presence.location.source.path) if presence.location else None
    reason = (
        f"it loads only when {entry.trigger}" if entry and entry.trigger else "it came in the result of a tool call"
    )
    return f"{reason}; other turns go without it"
