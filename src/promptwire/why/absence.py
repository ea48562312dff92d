"""The verdict on text that a request lacks."""

import os
from collections.abc import Iterator

from promptwire.model.causes import STAGE_OF
from promptwire.model.passage import Place
from promptwire.model.verdict import Step, Verdict
from promptwire.text.display import excerpt
from promptwire.why.causes import EXAMINERS, stale, unrendered
from promptwire.why.hindsight import reconsider
from promptwire.why.inquiry import Finding, Inquiry
from promptwire.why.recording_faults import recording_faults

# What is left of the text after these is no substitute for it.
_CUTS = ("truncated", "starved", "unrendered")


def _last_line_sent(inquiry: Inquiry) -> int | None:
    """If all that came of the source lies above the text."""
    runtime, own = inquiry.runtime, inquiry.arrival.own if inquiry.arrival else []
    end = max((match.end for _, match in own), default=0)
    place = runtime.source.place(end - 1, end) if runtime and 0 < end <= runtime.start else None
    return place.line if place and inquiry.place and place.line < inquiry.place.line else None


def _unknown(inquiry: Inquiry) -> Finding:
    broken = inquiry.broken
    if broken is not None:
        return Finding("dropped", "observed", broken.evidence[0], broken.fix, (), broken.checkpoint)
    if inquiry.last_sent:
        sighting = inquiry.last_sent[0]
        block, reason = sighting.request.blocks[sighting.block], f"it was last sent in request {sighting.record.id}"
        if block.kind == "tool-definition" and block.name not in inquiry.scene.request.tool_names:
            reason += f", with the tool {block.name}, which this request does not offer"
            return Finding("unknown", "observed", reason, f"keep {block.name} among the agent's tools")
        fix = f"if it must hold on every turn, put {inquiry.it} in the system prompt"
        return Finding("unknown", "observed", reason, fix)
    if (
        inquiry.loaded
        and inquiry.scene.harness
        and inquiry.phrase.text.startswith("@")
        and " " not in inquiry.phrase.text
    ):
        reason = "it names a file to import, and such a line need not be sent itself"
        return Finding("unknown", "observed", reason, "ask about the file that it names")
    if stale.has_older_wording_in_place(inquiry):
        reason = f"{inquiry.file_name} has it, but another wording was sent in its place, and nothing shows whose"
        fix = f"restart the agent if {inquiry.where} was edited since it began; else look for code that rewrites it"
        return Finding("unknown", "observed", reason, fix)
    if inquiry.loaded and (last := _last_line_sent(inquiry)):
        reason = f"{inquiry.file_name} was sent up to line {last}, and nothing shows why it ends there"
        fix = f"look for a limit on {inquiry.file_name}, or restart the agent if the rest was added since it began"
        return Finding("unknown", "observed", reason, fix)
    if inquiry.loaded:
        reason = f"other text of {inquiry.file_name} was sent, and nothing shows what removed this"
        return Finding("unknown", "observed", reason, f"compare it with `promptwire blame {inquiry.scene.record.id}`")
    scene, entry = inquiry.scene, inquiry.entry
    for loss in entry.losses if entry else ():
        if loss.cause == "unknown" and loss.touches(*inquiry.extent):
            return Finding("unknown", "observed", loss.reason, loss.fix)
    if scene.harness and entry and (entry.loads == "always" or inquiry.in_description):
        reason = f"{scene.harness.title} should send it on every turn, and nothing shows why it did not"
        fix = (
            f"see what went instead with `promptwire blame {scene.record.id} --all`; a flag or a plug-in may replace it"
        )
        return Finding("unknown", "observed", reason, fix)
    if scene.harness is None and inquiry.written and inquiry.written.source.kind in ("literal", "value"):
        fix = f"check that the code which builds the prompt uses {inquiry.where}; `promptwire.checkpoint` can follow it"
        return Finding("unknown", "observed", "it is absent, and nothing shows why", fix)
    fix = f"check what reads {inquiry.file_name}"
    if inquiry.scene.harness is None:
        fix += "; name the harness with --harness, or mark your own stages with `promptwire.checkpoint`"
    return Finding("unknown", "observed", "it is absent, and nothing shows why", fix)


def _context(inquiry: Inquiry, finding: Finding) -> Iterator[str]:
    scene = inquiry.scene
    twin = inquiry.substitute
    is_news = twin is not None and not any(excerpt(twin.text, 160) in line for line in finding.evidence)
    if twin and is_news and finding.cause not in _CUTS and (twin.match or twin.likeness >= 0.65):
        origin = ""
        if twin.match and (place := twin.place):
            is_runtime = place.path in scene.entries or not place.path.startswith(scene.snapshot.setting.root + os.sep)
            by_hand = scene.plan and is_runtime and not scene.sources.rendered(twin.match.source.path)
            origin = f"\nfrom {scene.show(place)}" + (", which no deploy rule manages" if by_hand else "")
        yield f'Sent instead: "{excerpt(twin.text, 160)}"{origin}'
    if inquiry.next_sent:
        yield f"It is sent later, in request {inquiry.next_sent.record.id}."
    elif inquiry.sent_elsewhere and finding.cause != "other-agent":
        yield f"It is sent in request {inquiry.sent_elsewhere[0].record.id}, outside this conversation."
    places = dict.fromkeys(location.place for location in inquiry.subject.locations)
    if others := [
        scene.show(place) for place in places if place and place != inquiry.place and place != _copy(inquiry)
    ]:
        yield f"It is also written at {', '.join(others)}."
    if finding.basis == "inferred" and scene.harness:
        version = scene.harness.version(scene.request)
        seen = f"; this request came from {version}" if version and version != scene.harness.checked else ""
        yield f"Inferred from the rules of {scene.harness.title} {scene.harness.checked}{seen}."
    if inquiry.checkpoints and scene.record.stand_in:
        yield "No real model answered: the reply came from the stand-in."


def _copy(inquiry: Inquiry) -> Place | None:
    return inquiry.scene.sources.deployed_place(inquiry.written) if inquiry.written else None


def _steps(inquiry: Inquiry, finding: Finding) -> Iterator[Step]:
    stage = STAGE_OF[finding.cause]
    if stage != "source" and inquiry.place:
        yield Step("source", inquiry.where, "ok", inquiry.place)
    if stage not in ("source", "deploy") and (copy := _copy(inquiry)):
        yield Step("deploy", inquiry.scene.show(copy), "ok", copy)
    if stage in ("assemble", "route") and (inquiry.loaded or inquiry.last_sent or inquiry.sent_elsewhere):
        is_code = inquiry.written is not None and inquiry.written.source.kind == "literal"
        yield Step("load", "the program had it" if is_code else "the file was read", "ok")
        if stage == "route":
            yield Step("assemble", "it was put into a prompt", "ok")
    yield Step(stage or "sent", finding.reason, "lost" if stage else "unknown")


def _sentence(text: str) -> str:
    is_lower_word = text.partition(" ")[0] in ("it", "its", "the", "a", "an", "this", "request", "checkpoint")
    return (text[0].upper() + text[1:] if is_lower_word else text) + ("" if text[-1] in '."' or "\n" in text else ".")


def explain_absence(inquiry: Inquiry) -> Verdict:
    scene = inquiry.scene
    if gaps := scene.request.gaps or recording_faults(inquiry):
        steps = (Step("sent", "it is not in the record, but the record is incomplete", "unknown"),)
        fix = "record the whole conversation with `promptwire run`, and ask again"
        evidence = tuple(map(_sentence, gaps))
        return Verdict(scene.record.id, "unknown", inquiry.place, None, "unknown", None, None, evidence, fix, (), steps)
    findings = reconsider(inquiry, [finding for examine in EXAMINERS if (finding := examine(inquiry))])
    first = findings[0] if findings else _unknown(inquiry)
    lines = [first.reason, *first.evidence, *_context(inquiry, first)]
    lines += [f"Also {finding.cause}: {finding.reason}" for finding in findings[1:]]
    runtime, arrival = inquiry.runtime, inquiry.arrival
    is_partial = runtime and arrival and arrival.own and arrival.share(runtime.start, runtime.end) > 0.1
    return Verdict(
        request=scene.record.id,
        verdict="partial" if is_partial else "lost",
        source=(unrendered.template_place(inquiry) if first.cause == "unrendered" else None) or inquiry.place,
        stage=STAGE_OF[first.cause],
        cause=first.cause,
        basis=None if first.cause == "unknown" else first.basis,
        checkpoint=first.checkpoint,
        evidence=tuple(map(_sentence, lines)),
        fix=first.fix,
        steps=tuple(_steps(inquiry, first)),
    )
