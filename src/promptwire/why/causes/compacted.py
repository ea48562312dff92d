"""It was sent, and then history was cut or summarised."""

import re

from promptwire.text.display import excerpt
from promptwire.why.causes.overwritten import went_with_system_prompt
from promptwire.why.inquiry import Finding, Inquiry

_PRUNED = r"(?is)\W*[\[<(].{0,120}(?:pruned|cleared|compacted|summari[sz]ed|evicted|masked|removed).{0,300}"


def pruned_result(inquiry: Inquiry) -> str | None:
    """The marker that stands where a loaded skill was, if one does."""
    result = inquiry.load_result
    return excerpt(result.text) if result and re.fullmatch(_PRUNED, result.text.strip()) else None


def _finding(inquiry: Inquiry, reason: str) -> Finding:
    fix = f"if it must last, move it from {inquiry.where} to {inquiry.standing_home or 'the system prompt'}"
    return Finding("compacted", "observed", reason, "start a new conversation" if inquiry.in_description else fix)


def examine(inquiry: Inquiry) -> Finding | None:
    if inquiry.last_sent is None or went_with_system_prompt(inquiry):
        marker = pruned_result(inquiry)
        return (
            _finding(inquiry, f"the skill was loaded, and {marker} now stands in its place")
            if marker
            else inquiry.told("compacted")
        )
    sighting, first_without = inquiry.last_sent
    block, later = sighting.request.blocks[sighting.block], inquiry.surroundings.request(first_without)
    if later is None or block.role == "tools" or block.transient:
        return None
    kept = {other.text for other in later.blocks}
    history = [other for other in sighting.request.blocks if other.role in ("user", "assistant", "tool")]
    # A message that alone is gone may have been meant for one turn. A tool's result never is.
    if block.role != "tool" and all(other.text in kept for other in history if other is not block):
        return None
    reason = f"request {sighting.record.id} held it, and history was cut or summarised at request {first_without.id}"
    if block.instructs and not later.instructions:
        return Finding(
            "compacted", "observed", reason, f"keep the system message with {inquiry.where} when you cut history"
        )
    return _finding(inquiry, reason)
