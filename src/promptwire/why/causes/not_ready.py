"""Its MCP server had not answered when the request was built."""

from promptwire.why.missing_text import Finding, MissingText


def examine(missing: MissingText) -> Finding | None:
    """The request has nothing from the server, and a later one of the same run has this text."""
    entry = missing.entry
    is_silent = entry is not None and entry.channel == "mcp" and any(loss.cause == "unknown" for loss in entry.losses)
    later = missing.next_sent if is_silent and not missing.last_sent else None
    if entry is None or later is None or later.record.run != missing.scene.record.run:
        return missing.told("not-ready")
    reason = f"the server {entry.name} had not answered yet: nothing of it is in this request"
    fix = "make the server start sooner, or put what the first turn needs in a standing file"
    return Finding("not-ready", "observed", reason, fix)
