"""The verdict on text that a request holds."""

from collections.abc import Iterator

from promptwire.model.verdict import Step, Verdict
from promptwire.sources.project import is_prose
from promptwire.text.display import excerpt
from promptwire.text.phrases import is_negated
from promptwire.trace.blame import unsourced_origin
from promptwire.why.caveats import caveats
from promptwire.why.hindsight import changed_since_request
from promptwire.why.presence import Presence

_PLACES = {
    "system": "the system prompt",
    "developer": "a developer message",
    "user": "a user message",
    "assistant": "an earlier reply",
    "tool": "a tool's result",
    "tools": "a tool's definition",
}


def _may_say_otherwise(presence: Presence) -> bool:
    """A negation stands before it; or its line ends in the file, and goes on in the request."""
    wire, hit, location = presence.wire, presence.hit, presence.location
    if is_negated(wire, hit.at):
        return True
    if location is None or location.source.kind not in ("prose", "deployed") or location.text != location.sentence:
        return False
    goes_on = wire.text[hit.until - 1].isalnum() and not wire.breaks_at(hit.until)
    return goes_on and not hit.filled and presence.sentence not in location.source.folded.text


def _evidence(presence: Presence) -> Iterator[str]:
    scene, subject, place = presence.scene, presence.subject, presence.place
    if place is None:
        is_own = unsourced_origin(scene, presence.block) == "harness"
        maker = scene.harness.title if scene.harness else "the program"
        yield f"No file supplied it: it is {f'text that {maker} adds' if is_own else 'part of the conversation'}."
    elif changed_since_request(scene, place.path):
        yield f"{scene.show(place.path)} changed after this request was made; the line is today's."
    if presence.hit.filled and presence.location is presence.hit.location:
        yield "That line has a placeholder, and this is the value that the program put there."
    if _may_say_otherwise(presence):
        yield f'It was sent as part of a longer sentence: "{excerpt(presence.sentence, 160)}"'
    if presence.block.held:
        yield "The server holds it from an earlier request."
    sent = {hit.location.place for hit in presence.hits if hit.location and not hit.filled} | {place}
    copy = presence.location.source.path if presence.location else None
    written = dict.fromkeys(location.place for location in subject.locations if location.source.path != copy)
    if len(presence.text) >= 12 and (others := [scene.show(other) for other in written if other and other not in sent]):
        # A receipt names the call that was handed a string, and the string may well be one written elsewhere.
        is_call = (
            presence.location
            and presence.location.source.kind == "receipt"
            and not is_prose(place.path if place else "")
        )
        yield f"It is also written at {', '.join(others)}{'' if is_call else ', but did not come from there'}."
    if others := sorted(scene.show(other) for other in sent if other and other != place):
        yield f"It also came from {', '.join(others)}."


def _steps(presence: Presence) -> Iterator[Step]:
    scene, location = presence.scene, presence.location
    if presence.place:
        yield Step("source", scene.show(presence.place), "ok", presence.place)
    if location and (copy := scene.sources.deployed_place(location)):
        yield Step("deploy", scene.show(copy), "ok", copy)
    name = f" ({presence.block.name})" if presence.block.name else ""
    yield Step("sent", f"in {_PLACES[presence.block.role]}{name}", "ok")


def explain_presence(presence: Presence) -> Verdict:
    request = presence.scene.record.id
    advice = f"sent is not obeyed: to see whether wording or position matters, try `promptwire replay {request}`"
    return Verdict(
        request=request,
        verdict="sent",
        source=presence.place,
        basis="observed",
        evidence=tuple(_evidence(presence)),
        fix=advice,
        warnings=caveats(presence),
        steps=tuple(_steps(presence)),
    )
