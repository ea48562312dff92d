"""It is conditional, and the condition did not fire."""

from collections.abc import Iterator

from promptwire.model.causes import STAGE_OF
from promptwire.model.passage import Place
from promptwire.text.display import excerpt
from promptwire.why.causes import compacted, stale
from promptwire.why.missing_text import Finding, MissingText

# Literals this many lines from a condition are likely part of the same prompt: about one function.
NEIGHBOUR_LINES = 40


def _obstacles(missing: MissingText) -> Iterator[str]:
    """What makes it unlikely ever to fire."""
    entry = missing.entry
    if missing.load_result:
        yield f'The model did ask for it, and the tool answered: "{excerpt(missing.load_result.text, 160)}"'
    if entry is None or entry.description is None:
        return
    touching = (loss for loss in entry.losses if loss.touches(*entry.description))
    losses = [loss for loss in touching if loss.cause not in ("other-agent", "unknown")]
    for loss in losses:
        yield f"The model may not know when to load it, as its description was {loss.cause}: {loss.reason}"
    if not losses and missing.header and not missing.header.own:
        yield "Its description was not sent either, so the model cannot know when to load it."


def _fix(missing: MissingText) -> str:
    way = f"to {missing.standing_home}" if missing.standing_home else f"from {missing.file_name} to the system prompt"
    return f"if this must hold on every turn, move it {way}"


def _in_untaken_branch(missing: MissingText) -> Finding | None:
    if missing.branch is None or missing.runtime is None:
        return None
    tag, offset = missing.branch
    place = missing.runtime.source.place(offset, offset + 1)
    at = f" at {missing.scene.show(place)}" if place else ""
    reason = f"the template was sent without its branch {excerpt(tag)}{at}"
    return Finding(
        "not-triggered", "observed", reason, f"if it must always hold, move {missing.where} out of the branch"
    )


def _under_a_condition(missing: MissingText) -> Finding | None:
    """A literal in a branch of the code, whose neighbours outside that branch were sent."""
    written, scene = missing.written, missing.scene
    if written is None or not written.source.passage.condition or missing.loaded or missing.cut or missing.broken:
        return None
    passage, path = written.source.passage, written.source.path
    outside = (each for each in scene.sources.own(path) if passage.condition not in each.passage.condition)
    near = (each for each in outside if abs(each.passage.pieces[0].line - passage.condition_line) <= NEIGHBOUR_LINES)
    if not any(scene.trace.arrival(each).own for each in near):
        return None
    at = scene.show(Place(path, passage.condition_line))
    reason = f"the code uses it only if `{excerpt(passage.condition, 160)}` ({at}), and the text around it was sent"
    return Finding(
        "not-triggered", "inferred", reason, f"if it must always hold, move {missing.where} out of the branch"
    )


def _waits_for_a_tool(missing: MissingText) -> Finding | None:
    """The first request to hold it is one that answers a tool call."""
    if missing.scene.harness or missing.written is None or missing.loaded or missing.cut or missing.broken:
        return None
    later = missing.next_sent
    if later is None:
        return None
    path = missing.written.source.path
    then, since = missing.scene.snapshot.file(path), missing.scene.at(later.record.id).snapshot.file(path)
    if then and since and then.data != since.data:
        return None
    result = later.request.blocks[later.block]
    if result.role != "tool":
        return None
    reason = f"it comes with the result of {result.name or 'a tool'}, which had not been called for it yet"
    return Finding("not-triggered", "observed", reason, _fix(missing))


def examine(missing: MissingText) -> Finding | None:
    if finding := _in_untaken_branch(missing):
        return finding
    if missing.entry and missing.entry.kind == "supplier":
        return missing.told("not-triggered")
    is_refused = any(
        loss.whole and STAGE_OF[loss.cause] == "load" and loss.cause != "not-triggered" for loss in missing.losses
    )
    if missing.last_sent or is_refused or compacted.pruned_result(missing):
        return None
    if finding := missing.told("not-triggered"):
        return finding
    entry, runtime = missing.entry, missing.runtime
    if runtime is None or missing.in_description or stale.from_history(missing):
        return None
    described = missing.header is not None and bool(missing.header.own)
    if entry is None:
        is_waiting = (
            runtime.source.path.endswith("SKILL.md")
            and not runtime.source.is_header
            and described
            and not missing.loaded
        )
    else:
        # An agent's own text is routed, and does not wait for a trigger.
        is_routed = entry.kind == "agent" and any(loss.cause == "other-agent" for loss in missing.losses)
        is_waiting = entry.loads == "on-trigger" and not is_routed and not _body_came(missing)
    if not is_waiting:
        return _waits_for_a_tool(missing) or _under_a_condition(missing)
    if missing.in_its_place:
        return None  # it did fire, and another version of it came
    trigger = f"it loads when {entry.trigger}" if entry and entry.trigger else ""
    if described:
        kind = entry.kind if entry else "skill"
        reason, evidence = f"the {kind}'s description was sent, its body was not", [trigger] if trigger else []
    else:
        reason, evidence = f"{trigger or 'it is conditional'}, and that did not happen", []
    evidence += _obstacles(missing)
    return Finding("not-triggered", "observed" if described else "inferred", reason, _fix(missing), tuple(evidence))


def _body_came(missing: MissingText) -> bool:
    return missing.siblings[-1].loaded if missing.siblings else missing.loaded
