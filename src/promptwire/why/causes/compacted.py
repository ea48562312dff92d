"""It was sent, and then history was cut or summarised."""

import re

from promptwire.text.display import excerpt
from promptwire.why.causes.overwritten import went_with_system_prompt
from promptwire.why.missing_text import Finding, MissingText

_PRUNED = r"(?is)\W*[\[<(].{0,120}(?:pruned|cleared|compacted|summari[sz]ed|evicted|masked|removed).{0,300}"


def pruned_result(missing: MissingText) -> str | None:
    """The marker that stands where a loaded skill was, if one does."""
    result = missing.load_result
    return excerpt(result.text) if result and re.fullmatch(_PRUNED, result.text.strip()) else None


def _finding(missing: MissingText, reason: str) -> Finding:
    fix = f"if it must last, move it from {missing.where} to {missing.standing_home or 'the system prompt'}"
    return Finding("compacted", "observed", reason, "start a new conversation" if missing.in_description else fix)


def examine(missing: MissingText) -> Finding | None:
    if missing.last_sent is None or went_with_system_prompt(missing):
        marker = pruned_result(missing)
        return (
            _finding(missing, f"the skill was loaded, and {marker} now stands in its place")
            if marker
            else missing.told("compacted")
        )
    sighting, first_without = missing.last_sent
    block, later = sighting.request.blocks[sighting.block], missing.others.request(first_without)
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
            "compacted", "observed", reason, f"keep the system message with {missing.where} when you cut history"
        )
    return _finding(missing, reason)
