"""It was sent, and then the system prompt was replaced."""

import re
from itertools import takewhile

from promptwire.model.request import Request
from promptwire.why.missing_text import Finding, MissingText


def _opening(request: Request) -> list[str]:
    """Without its digits, so that a clock does not count as a change."""
    return [re.sub(r"\d+", "", block.text) for block in takewhile(lambda block: block.instructs, request.blocks)]


def _lost_history(earlier: Request, later: Request) -> bool:
    kept = {block.text for block in later.blocks}
    return any(block.text not in kept for block in earlier.blocks if block.role in ("user", "assistant"))


def went_with_system_prompt(missing: MissingText) -> bool:
    """A system message further down may be part of the history, or for one turn; unless the prompt changed with it."""
    if missing.last_sent is None:
        return False
    sighting, first_without = missing.last_sent
    blocks = sighting.request.blocks
    later = missing.others.request(first_without)
    if later is None or not blocks[sighting.block].instructs:
        return False
    if all(block.instructs for block in blocks[: sighting.block]):
        # A window over the last few messages can slide past the system prompt, which leaves none.
        return bool(_opening(later)) or blocks[sighting.block].transient or not _lost_history(sighting.request, later)
    if _lost_history(sighting.request, later):
        return False
    outlasted_a_turn = any(block.role == "assistant" for block in blocks[sighting.block :])
    return outlasted_a_turn or _opening(later) != _opening(sighting.request)


def examine(missing: MissingText) -> Finding | None:
    if missing.last_sent is None or not went_with_system_prompt(missing) or missing.across_hand_off:
        return missing.told("overwritten")
    sighting, first_without = missing.last_sent
    reason = f"request {sighting.record.id} held it, and the system prompt was replaced at request {first_without.id}"
    later = missing.others.request(first_without)
    if later and not later.instructions:
        reason = f"request {sighting.record.id} held it, and request {first_without.id} has no system prompt at all"
        return Finding("overwritten", "observed", reason, f"send {missing.where} again with every request")
    fix = f"add {missing.where} to every version of the system prompt"
    if missing.scene.harness is None:
        fix += "; in Python, `promptwire.tail` does that"
    evidence = (f"`promptwire diff {sighting.record.id} {first_without.id}` shows what else changed.",)
    return Finding("overwritten", "observed", reason, fix, evidence)
