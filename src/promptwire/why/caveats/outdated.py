"""Its source now says otherwise."""

from promptwire.text.display import excerpt
from promptwire.text.likeness import SAME_SENTENCE, twins
from promptwire.text.phrases import Phrase
from promptwire.trace.matching.source import Source
from promptwire.why.sent_text import SentText


def _now_says(sent: SentText, sentence: str, sources: list[Source]) -> str:
    found = [
        (twin, source)
        for source in sources
        for twin in twins(sentence, source.folded)
        if twin.likeness >= SAME_SENTENCE
    ]
    if not found:
        return ""
    twin, source = max(found, key=lambda pair: pair[0].likeness)
    place = source.place(twin.start, twin.end)
    return f'; {sent.scene.show(place)} says "{excerpt(source.original(twin.start, twin.end))}"' if place else ""


def _holds(sources: list[Source], text: str) -> bool:
    return any(Phrase(text).find(source.folded, 1) for source in sources)


def examine(sent: SentText) -> str | None:
    scene, location = sent.scene, sent.location
    if sent.former:
        now = _now_says(sent, sent.sentence, scene.sources.of(sent.former.path))
        return f"it is from an older version of {scene.show(sent.former.path)}, which this conversation keeps{now}"
    if location is None or (place := location.place) is None:
        return None
    path, sentence = location.source.path, location.sentence
    wanted = scene.sources.rendered(path) if location.source.kind != "deployed" else []
    if wanted and not _holds(wanted, sentence):
        now = _now_says(sent, sentence, wanted)
        return f"{scene.show(path)} is not what its source renders to{now}. See `promptwire status`"
    written_in = (
        {piece.path for piece in location.source.passage.pieces} if location.source.kind == "deployed" else {place.path}
    )
    if location.source.kind != "receipt" and any(map(scene.changed_today, written_in)) and scene.sources_today:
        is_deployed = location.source.kind == "deployed"
        today = scene.sources_today.rendered(path) if is_deployed else scene.sources_today.own(path)
        if not _holds(today, sentence):
            return f"{scene.show(place.path)} has changed since this request{_now_says(sent, sentence, today)}"
    return None
