"""What to say when no cause has evidence: what was ruled out, and what to do next."""

from collections.abc import Iterator

from promptwire.why.causes.not_written import unsearched
from promptwire.why.missing_text import Finding, MissingText


def _ruled_out(missing: MissingText) -> Iterator[str]:
    if missing.written:
        yield "it was in its file at the time"
    if missing.runtime and missing.written and missing.written.source.kind == "deployed":
        yield "the deployed copy had it"
    if missing.entry and not missing.entry.losses and missing.scene.harness:
        yield f"no known rule of {missing.scene.harness.title} leaves it out"
    if missing.loaded:
        yield "no cut shows before it"
    if not (missing.last_sent or missing.next_sent or missing.sent_elsewhere):
        yield "no other request of this conversation or run held it"


def _reason_and_next_step(missing: MissingText) -> tuple[str, str]:
    scene, entry, harness = missing.scene, missing.entry, missing.scene.harness
    if missing.last_sent:
        sighting = missing.last_sent[0]
        block, reason = sighting.request.blocks[sighting.block], f"it was last sent in request {sighting.record.id}"
        if block.kind == "tool-definition" and block.name not in scene.request.tool_names:
            reason += f", with the tool {block.name}, which this request does not offer"
            return reason, f"keep {block.name} among the agent's tools"
        return reason, f"if it must hold on every turn, put {missing.it} in the system prompt"
    if missing.loaded and harness and missing.phrase.text.startswith("@") and " " not in missing.phrase.text:
        return "it names a file to import, and such a line need not be sent itself", "ask about the file that it names"
    if missing.loaded:
        reason = f"other text of {missing.file_name} was sent, and nothing shows what removed this"
        return reason, f"compare it with `promptwire blame {scene.record.id}`"
    for loss in entry.losses if entry else ():
        if loss.cause == "unknown" and loss.touches(*missing.extent):
            return loss.reason, loss.fix
    if missing.written is None and (places := unsearched(missing)):
        return (
            f"it is in no source that was read, but could be in: {'; '.join(places[:5])}",
            "ask about its file by name",
        )
    if harness and entry and entry.kind != "supplier" and (entry.loads == "always" or missing.in_description):
        reason = f"{harness.title} should send it on every turn, and nothing shows why it did not"
        return reason, f"see what went instead with `promptwire blame {scene.record.id} --all`"
    is_code = missing.written is not None and missing.written.source.kind in ("literal", "value")
    if harness and entry is None and missing.written and not is_code:
        reason = f"no rule known for {harness.title} loads {missing.file_name}, and none of it was sent"
        return reason, f"if it must hold on every turn, move {missing.it} to {missing.standing_home}"
    if harness:
        return "it is absent, and nothing shows why", f"check what runs or reads {missing.file_name}"
    if is_code:
        fix = f"check that the code which builds the prompt uses {missing.where}; `promptwire.checkpoint` can follow it"
        return "it is absent, and nothing shows why", fix
    fix = "name the harness with --harness, or mark your own stages with `promptwire.checkpoint`"
    return "it is absent, and nothing shows why", f"check what reads {missing.file_name}; {fix}"


def unexplained(missing: MissingText) -> Finding:
    if (broken := missing.broken) is not None:
        return Finding("dropped", "observed", broken.evidence[0], broken.fix, (), broken.checkpoint)
    checked = "; ".join(_ruled_out(missing))
    return Finding("unknown", "observed", *_reason_and_next_step(missing), (f"Checked: {checked}.",) if checked else ())
