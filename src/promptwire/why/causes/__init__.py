"""One file per cause that can be read off a record. Each has `examine(missing)`, which gives a finding or None."""

from collections.abc import Callable

from promptwire.model.causes import STAGE_OF, Cause
from promptwire.why.causes import (
    altered,
    blocked,
    compacted,
    dropped,
    malformed,
    not_deployed,
    not_discovered,
    not_ready,
    not_triggered,
    not_written,
    other_agent,
    overwritten,
    stale,
    starved,
    stripped,
    truncated,
    unrendered,
)
from promptwire.why.missing_text import Finding, MissingText

_EXAMINERS: dict[Cause, Callable[[MissingText], Finding | None]] = {
    "not-written": not_written.examine,
    "not-deployed": not_deployed.examine,
    "not-discovered": not_discovered.examine,
    "malformed": malformed.examine,
    "blocked": blocked.examine,
    "not-ready": not_ready.examine,
    "not-triggered": not_triggered.examine,
    "stale": stale.examine,
    "unrendered": unrendered.examine,
    "altered": altered.examine,
    "truncated": truncated.examine,
    "starved": starved.examine,
    "stripped": stripped.examine,
    "overwritten": overwritten.examine,
    "compacted": compacted.examine,
    "dropped": dropped.examine,
    "other-agent": other_agent.examine,
}


def findings(missing: MissingText) -> list[Finding]:
    """Earliest stage first. A cause with no examiner leaves no mark in a request: a harness or receipt tells it."""
    if missing.removed_by_server:
        return [missing.removed_by_server]
    causes = (cause for cause in STAGE_OF if cause != "unknown")
    found = [_EXAMINERS[cause](missing) if cause in _EXAMINERS else missing.told(cause) for cause in causes]
    known = [finding for finding in found if finding]
    # Other words in its place are what any of the other causes may leave behind.
    return [finding for finding in known if finding.cause != "altered"] or known
