"""One file per cause. Each has `examine(inquiry)`, which gives a finding or None."""

from collections.abc import Callable

from promptwire.why.causes import (
    blocked,
    compacted,
    disabled,
    dropped,
    malformed,
    not_deployed,
    not_discovered,
    not_triggered,
    not_written,
    other_agent,
    overwritten,
    shadowed,
    stale,
    starved,
    stripped,
    truncated,
    unrendered,
)
from promptwire.why.inquiry import Finding, Inquiry

# Earliest stage first.
EXAMINERS: tuple[Callable[[Inquiry], Finding | None], ...] = (
    not_written.examine,
    not_deployed.examine,
    not_discovered.examine,
    shadowed.examine,
    malformed.examine,
    blocked.examine,
    disabled.examine,
    not_triggered.examine,
    stale.examine,
    unrendered.examine,
    truncated.examine,
    starved.examine,
    stripped.examine,
    overwritten.examine,
    compacted.examine,
    dropped.examine,
    other_agent.examine,
)
