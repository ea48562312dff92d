"""It goes to a different agent of this run."""

from promptwire.text.fold import fold
from promptwire.why.handoffs import are_unlike
from promptwire.why.missing_text import Finding, MissingText
from promptwire.why.other_requests import Sighting


def _opens_its_prompt(missing: MissingText, sighting: Sighting) -> bool:
    """Agents may share most of their rules. Then each one's prompt still begins with a source of its own."""
    arrival = missing.arrival
    if arrival is None or arrival.own or not arrival.source.units:
        return False
    first = arrival.source.units[0]
    return fold(sighting.request.instructions[:1000]).startswith(arrival.source.folded.text[: first.end].strip())


def _is_another_agent(missing: MissingText, sighting: Sighting) -> bool:
    """Another conversation is another agent only if it has a prompt of its own."""
    this, other = missing.scene.record, sighting.record
    block = sighting.request.blocks[sighting.block]
    # A summary or a title is asked for with a copy of this agent's own conversation.
    if block.role == "user" and other.kind == "side" and (missing.last_sent or missing.next_sent):
        return False
    if (other.agent, other.kind) != (this.agent, this.kind):
        return block.role != "tool" or this.kind != "main"
    if missing.scene.harness or not block.instructs:
        return False
    is_unlike = are_unlike(missing.scene.request.instructions, sighting.request.instructions)
    return is_unlike or _opens_its_prompt(missing, sighting)


def examine(missing: MissingText) -> Finding | None:
    sighting = next((found for found in missing.sent_elsewhere if _is_another_agent(missing, found)), None)
    if finding := missing.at_checkpoint("other-agent") or missing.told("other-agent", observed=sighting is not None):
        return finding
    fix = f"add {missing.it} to this agent's prompt or task"
    if missing.across_hand_off:
        holder, tool = missing.across_hand_off
        way = "that agent handed over to this one" if missing.last_sent else "this agent hands over to that one"
        reason = f"it went to another agent in request {holder.record.id}; {way} by calling {tool}"
        return Finding("other-agent", "observed", reason, fix)
    if sighting is None:
        return None
    this, other = missing.scene.record, sighting.record
    who = "an agent with another prompt" if other.agent == this.agent else f'agent "{other.agent}"'
    reason = f'it went to {who} in request {other.id}, and this is a request of "{this.agent}"'
    return Finding("other-agent", "observed", reason, fix)
