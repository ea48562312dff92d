"""The verdict on text that a request holds."""

from collections.abc import Iterator

from promptwire.model.files import Channel
from promptwire.model.passage import Place
from promptwire.model.verdict import Span, Step, Verdict
from promptwire.sources.project import is_prose
from promptwire.text.display import excerpt
from promptwire.text.phrases import is_negated
from promptwire.trace.blame import unsourced
from promptwire.why.caveats import caveats
from promptwire.why.edited_since import changed_since_request
from promptwire.why.sent_text import SentText

_PLACES = {
    "system": "the system prompt",
    "developer": "a developer message",
    "user": "a user message",
    "assistant": "an earlier reply",
    "tool": "a tool's result",
    "tools": "a tool's definition",
}


def _may_say_otherwise(sent: SentText) -> bool:
    """A negation stands before it; or its line ends in the file, and goes on in the request."""
    wire, hit, location = sent.wire, sent.hit, sent.location
    if is_negated(wire, hit.at):
        return True
    if location is None or location.source.kind not in ("prose", "deployed") or location.text != location.sentence:
        return False
    goes_on = wire.text[hit.until - 1].isalnum() and not wire.breaks_at(hit.until)
    return goes_on and not hit.filled and sent.sentence not in location.source.folded.text


def _unsourced_span(sent: SentText) -> Span:
    spans = unsourced(sent.scene, sent.hit.block, sent.wire.start(sent.hit.at), sent.wire.end(sent.hit.until))
    return max(spans, key=lambda span: span.end - span.start)


def _setting(sent: SentText) -> Place | None:
    """Where the hook or server that gave it is set up."""
    span = _unsourced_span(sent)
    return Place(span.path, span.line) if span.path and span.line else None


def _channel(sent: SentText) -> Channel | None:
    if sent.place is None:
        return _unsourced_span(sent).channel
    return sent.scene.sources.channel((sent.location and sent.location.source.path) or sent.place.path)


def _evidence(sent: SentText) -> Iterator[str]:
    scene, subject, place = sent.scene, sent.subject, sent.place
    if place is None:
        span, maker = _unsourced_span(sent), scene.harness.title if scene.harness else "the program"
        if span.channel:
            yield f"It came through the {span.channel} {span.supplier}, whose source is not among the files."
        else:
            what = f"text that {maker} adds" if span.origin == "harness" else "part of the conversation"
            yield f"No file supplied it: it is {what}."
    elif changed_since_request(scene, place.path):
        yield f"{scene.show(place.path)} changed after this request was made; the line is today's."
    if sent.location and _channel(sent) == "package":
        yield "That file belongs to an installed package, so an edit there is lost at the next upgrade."
    if sent.hit.filled and sent.location is sent.hit.location:
        yield "That line has a placeholder, and this is the value that the program put there."
    if _may_say_otherwise(sent):
        yield f'It was sent as part of a longer sentence: "{excerpt(sent.sentence, 160)}"'
    if sent.block.held:
        yield "The server holds it from an earlier request."
    origins = {hit.location.place for hit in sent.hits if hit.location and not hit.filled} | {place}
    copy = sent.location.source.path if sent.location else None
    written = dict.fromkeys(location.place for location in subject.locations if location.source.path != copy)
    if len(sent.text) >= 12 and (others := [scene.show(other) for other in written if other and other not in origins]):
        # A receipt names the call that was handed a string, and the string may well be one written elsewhere.
        is_call = sent.location and sent.location.source.kind == "receipt" and not is_prose(place.path if place else "")
        yield f"It is also written at {', '.join(others)}{'' if is_call else ', but did not come from there'}."
    if others := sorted(scene.show(other) for other in origins if other and other != place):
        yield f"It also came from {', '.join(others)}."


def _steps(sent: SentText) -> Iterator[Step]:
    scene, location = sent.scene, sent.location
    if sent.place:
        yield Step("source", scene.show(sent.place), "ok", sent.place)
    if location and (copy := scene.sources.deployed_place(location)):
        yield Step("deploy", scene.show(copy), "ok", copy)
    name = f" ({sent.block.name})" if sent.block.name else ""
    yield Step("sent", f"in {_PLACES[sent.block.role]}{name}", "ok")


def explain_sent(sent: SentText) -> Verdict:
    request = sent.scene.record.id
    advice = f"sent is not obeyed: to see whether wording or position matters, try `promptwire replay {request}`"
    return Verdict(
        request=request,
        verdict="sent",
        source=sent.place or _setting(sent),
        basis="observed",
        evidence=tuple(_evidence(sent)),
        fix=advice,
        warnings=caveats(sent),
        steps=tuple(_steps(sent)),
        channel=_channel(sent),
    )
