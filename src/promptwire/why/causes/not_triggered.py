"""It is conditional, and the condition did not fire."""

from collections.abc import Iterator

from promptwire.model.causes import STAGE_OF
from promptwire.text.display import excerpt
from promptwire.why.arrival import is_skill_body
from promptwire.why.causes import compacted, stale
from promptwire.why.inquiry import Finding, Inquiry


def _obstacles(inquiry: Inquiry) -> Iterator[str]:
    """What makes it unlikely ever to fire."""
    entry = inquiry.entry
    if inquiry.load_result:
        yield f'The model did ask for it, and the tool answered: "{excerpt(inquiry.load_result.text, 160)}"'
    if entry is None or entry.description is None:
        return
    touching = (loss for loss in entry.losses if loss.touches(*entry.description))
    losses = [loss for loss in touching if loss.cause not in ("other-agent", "unknown")]
    for loss in losses:
        yield f"The model may not know when to load it, as its description was {loss.cause}: {loss.reason}"
    if not losses and inquiry.header and not inquiry.header.own:
        yield "Its description was not sent either, so the model cannot know when to load it."


def _fix(inquiry: Inquiry) -> str:
    way = f"to {inquiry.standing_home}" if inquiry.standing_home else f"from {inquiry.file_name} to the system prompt"
    return f"if this must hold on every turn, move it {way}"


def _in_untaken_branch(inquiry: Inquiry) -> Finding | None:
    if inquiry.branch is None or inquiry.runtime is None:
        return None
    tag, offset = inquiry.branch
    place = inquiry.runtime.source.place(offset, offset + 1)
    at = f" at {inquiry.scene.show(place)}" if place else ""
    reason = f"the template was sent without its branch {excerpt(tag)}{at}"
    return Finding(
        "not-triggered", "observed", reason, f"if it must always hold, move {inquiry.where} out of the branch"
    )


def _waits_for_a_tool(inquiry: Inquiry) -> Finding | None:
    """The first request to hold it is one that answers a tool call."""
    if inquiry.scene.harness or inquiry.written is None or inquiry.loaded or inquiry.cut or inquiry.broken:
        return None
    later = inquiry.next_sent
    if later is None or later.record.snapshot != inquiry.scene.record.snapshot:
        return None
    result = later.request.blocks[later.block]
    if result.role != "tool":
        return None
    reason = f"it comes with the result of {result.name or 'a tool'}, which had not been called for it yet"
    return Finding("not-triggered", "observed", reason, _fix(inquiry))


def examine(inquiry: Inquiry) -> Finding | None:
    if finding := _in_untaken_branch(inquiry):
        return finding
    is_refused = any(
        loss.whole and STAGE_OF[loss.cause] == "load" and loss.cause != "not-triggered" for loss in inquiry.losses
    )
    if inquiry.last_sent or is_refused or compacted.pruned_result(inquiry):
        return None
    if finding := inquiry.told("not-triggered"):
        return finding
    entry, runtime = inquiry.entry, inquiry.runtime
    if runtime is None or inquiry.in_description or stale.from_history(inquiry):
        return None
    described = inquiry.header is not None and bool(inquiry.header.own)
    if entry is None:
        is_waiting = is_skill_body(runtime.source) and described and not inquiry.loaded
    else:
        # An agent's own text is routed, and does not wait for a trigger.
        is_routed = entry.kind == "agent" and any(loss.cause == "other-agent" for loss in inquiry.losses)
        is_waiting = entry.loads == "on-trigger" and not is_routed and not _body_came(inquiry)
    if not is_waiting:
        return _waits_for_a_tool(inquiry)
    if stale.has_older_wording_in_place(inquiry):
        return None  # it did fire, and another version of it came
    trigger = f"it loads when {entry.trigger}" if entry and entry.trigger else ""
    if described:
        kind = entry.kind if entry else "skill"
        reason, evidence = f"the {kind}'s description was sent, its body was not", [trigger] if trigger else []
    else:
        reason, evidence = f"{trigger or 'it is conditional'}, and that did not happen", []
    evidence += _obstacles(inquiry)
    return Finding("not-triggered", "observed" if described else "inferred", reason, _fix(inquiry), tuple(evidence))


def _body_came(inquiry: Inquiry) -> bool:
    return inquiry.siblings[-1].loaded if inquiry.siblings else inquiry.loaded
