"""It goes to a different agent of this run."""

from promptwire.text.fold import fold
from promptwire.why.handoffs import are_unlike
from promptwire.why.inquiry import Finding, Inquiry
from promptwire.why.sightings import Sighting


def _opens_its_prompt(inquiry: Inquiry, sighting: Sighting) -> bool:
    """Agents may share most of their rules. Then each one's prompt still begins with a source of its own."""
    arrival = inquiry.arrival
    if arrival is None or arrival.own or not arrival.source.units:
        return False
    first = arrival.source.units[0]
    return fold(sighting.request.instructions[:1000]).startswith(arrival.source.folded.text[: first.end].strip())


def _is_another_agent(inquiry: Inquiry, sighting: Sighting) -> bool:
    """Another conversation is another agent only if it has a prompt of its own."""
    this, other = inquiry.scene.record, sighting.record
    block = sighting.request.blocks[sighting.block]
    # A summary or a title is asked for with a copy of this agent's own conversation.
    if block.role == "user" and other.kind == "side" and (inquiry.last_sent or inquiry.next_sent):
        return False
    if (other.agent, other.kind) != (this.agent, this.kind):
        return block.role != "tool" or this.kind != "main"
    if inquiry.scene.harness or not block.instructs:
        return False
    is_unlike = are_unlike(inquiry.scene.request.instructions, sighting.request.instructions)
    return is_unlike or _opens_its_prompt(inquiry, sighting)


def examine(inquiry: Inquiry) -> Finding | None:
    sighting = next((found for found in inquiry.sent_elsewhere if _is_another_agent(inquiry, found)), None)
    if finding := inquiry.at_checkpoint("other-agent") or inquiry.told("other-agent", observed=sighting is not None):
        return finding
    fix = f"add {inquiry.it} to this agent's prompt or task"
    if inquiry.across_hand_off:
        holder, tool = inquiry.across_hand_off
        way = "that agent handed over to this one" if inquiry.last_sent else "this agent hands over to that one"
        reason = f"it went to another agent in request {holder.record.id}; {way} by calling {tool}"
        return Finding("other-agent", "observed", reason, fix)
    if sighting is None:
        return None
    this, other = inquiry.scene.record, sighting.record
    who = "an agent with another prompt" if other.agent == this.agent else f'agent "{other.agent}"'
    reason = f'it went to {who} in request {other.id}, and this is a request of "{this.agent}"'
    return Finding("other-agent", "observed", reason, fix)
