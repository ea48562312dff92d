"""The verdict on text that a request lacks."""

import os
from collections.abc import Iterator

from promptwire.model.causes import STAGE_OF
from promptwire.model.passage import Place
from promptwire.model.verdict import Step, Verdict
from promptwire.text.display import excerpt
from promptwire.trace.fates import fate
from promptwire.trace.substitutes import CLOSE_LIKENESS
from promptwire.why.causes import findings, unrendered
from promptwire.why.edited_since import reconsider
from promptwire.why.missing_text import Finding, MissingText
from promptwire.why.recording_faults import recording_faults
from promptwire.why.unexplained import unexplained

# What is left of the text after these is no substitute for it.
_CUTS = ("truncated", "starved", "unrendered")


def _echo(missing: MissingText) -> str | None:
    trace = missing.scene.trace
    for index, block in enumerate(trace.request.blocks):
        if trace.voice(index) in ("model", "person") and missing.phrase.is_in(block.readable):
            who = "the model's own words" if trace.voice(index) == "model" else "a message that was typed"
            return f"It is quoted in {who}, which does not count as its file arriving."
    return None


def _context(missing: MissingText, finding: Finding) -> Iterator[str]:
    scene = missing.scene
    twin = missing.substitute
    is_news = twin is not None and not any(excerpt(twin.text, 160) in line for line in finding.evidence)
    if twin and is_news and finding.cause not in _CUTS and (twin.match or twin.likeness >= CLOSE_LIKENESS):
        origin = ""
        if twin.match and (place := twin.place):
            is_runtime = place.path in scene.entries or not place.path.startswith(scene.snapshot.setting.root + os.sep)
            by_hand = scene.plan and is_runtime and not scene.sources.rendered(twin.match.source.path)
            origin = f"\nfrom {scene.show(place)}" + (", which no deploy rule manages" if by_hand else "")
        yield f'Sent instead: "{excerpt(twin.text, 160)}"{origin}'
    if missing.written and (echo := _echo(missing)):
        yield echo
    if missing.next_sent:
        yield f"It is sent later, in request {missing.next_sent.record.id}."
    elif missing.sent_elsewhere and finding.cause != "other-agent":
        yield f"It is sent in request {missing.sent_elsewhere[0].record.id}, outside this conversation."
    places = dict.fromkeys(location.place for location in missing.subject.locations)
    if others := [
        scene.show(place) for place in places if place and place != missing.place and place != _copy(missing)
    ]:
        yield f"It is also written at {', '.join(others)}."
    if finding.basis == "inferred" and scene.harness:
        version = scene.harness.version(scene.request)
        title, checked = scene.harness.title, scene.harness.checked
        seen = f"; this request came from {version}, which was not checked" if version and version != checked else ""
        rules = f"the rules of {title} {checked}{seen}" if checked else f"a description of {title} that is unchecked"
        yield f"Inferred from {rules}."
    if missing.checkpoints and scene.record.stand_in:
        yield "No real model answered: the reply came from the stand-in."


def _copy(missing: MissingText) -> Place | None:
    return missing.scene.sources.deployed_place(missing.written) if missing.written else None


def _steps(missing: MissingText, finding: Finding) -> Iterator[Step]:
    stage = STAGE_OF[finding.cause]
    if stage != "source" and missing.place:
        yield Step("source", missing.where, "ok", missing.place)
    if stage not in ("source", "deploy") and (copy := _copy(missing)):
        yield Step("deploy", missing.scene.show(copy), "ok", copy)
    if stage in ("assemble", "route") and (missing.loaded or missing.last_sent or missing.sent_elsewhere):
        is_code = missing.written is not None and missing.written.source.kind == "literal"
        yield Step("load", "the program had it" if is_code else "the file was read", "ok")
        if stage == "route":
            yield Step("assemble", "it was put into a prompt", "ok")
    yield Step(stage or "sent", finding.reason, "lost" if stage else "unknown")


def _sentence(text: str) -> str:
    is_lower_word = text.partition(" ")[0] in ("it", "its", "the", "a", "an", "this", "request", "checkpoint")
    return (text[0].upper() + text[1:] if is_lower_word else text) + ("" if text[-1] in '."' or "\n" in text else ".")


def explain_not_sent(missing: MissingText) -> Verdict:
    scene = missing.scene
    gaps = scene.request.gaps or recording_faults(missing)
    # The library saw the cut happen, whatever the record lacks.
    cut = missing.told(missing.cut.cause) if gaps and missing.cut and missing.cut.cause != "not-triggered" else None
    if gaps and not cut:
        steps = (Step("sent", "it is not in the record, but the record is incomplete", "unknown"),)
        fix = "record the whole conversation with `promptwire run`, and ask again"
        evidence = tuple(map(_sentence, gaps))
        return Verdict(scene.record.id, "unknown", missing.place, None, "unknown", None, None, evidence, fix, (), steps)
    first, *more = [cut] if cut else reconsider(missing, findings(missing)) or [unexplained(missing)]
    lines = [first.reason, *first.evidence, *_context(missing, first)]
    lines += [f"Also {finding.cause}: {finding.reason}" for finding in more]
    is_partial = missing.runtime is not None and fate(scene.trace, [missing.runtime]) == "cut"
    return Verdict(
        request=scene.record.id,
        verdict="partial" if is_partial else "lost",
        source=(unrendered.template_place(missing) if first.cause == "unrendered" else None) or missing.place,
        stage=STAGE_OF[first.cause],
        cause=first.cause,
        basis=None if first.cause == "unknown" else first.basis,
        checkpoint=first.checkpoint,
        evidence=tuple(map(_sentence, lines)),
        fix=first.fix,
        steps=tuple(_steps(missing, first)),
        channel=scene.sources.channel(missing.written.source.path) if missing.written else None,
    )
