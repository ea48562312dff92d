"""The request holds it twice, or beside another version of itself."""

from promptwire.text.display import excerpt
from promptwire.text.phrases import words
from promptwire.trace.substitutes import substitutes
from promptwire.why.sent_text import SentText

_LEAST_WORDS = 4
_SAME_LINE = 0.75


def examine(sent: SentText) -> str | None:
    scene, text = sent.scene, sent.text
    if len(words(text)) < _LEAST_WORDS or sent.hit.way == "incidental":
        return None
    copies = [hit for hit in sent.hits if scene.request.blocks[hit.block].role != "assistant"]
    if sent.location and sent.location.source.is_header:
        # A skill's description is listed, and comes again when the skill is loaded.
        copies = [hit for hit in copies if hit.way == sent.hit.way]
    if len(copies) > 1:
        places = [hit.location.place if hit.location else None for hit in copies]
        named = dict.fromkeys(scene.show(place) for place in places if place)
        origins = f", from {' and '.join(named)}" if named else ""
        return f"the request holds it {len(copies)} times{origins}; one copy is enough"
    twins = [twin for twin in substitutes(scene.trace, sent.sentence, sent.location) if twin.likeness >= _SAME_LINE]
    own = sent.place
    kin = {twin.place for twin in twins if own and twin.place and twin.place.path == own.path} - {own}
    # Look-alikes on the next line of its file, or several of them, are items of one list.
    is_list = len(kin) > 1 or any(own and place and abs(place.line - own.line) == 1 for place in kin)
    for twin in (twin for twin in twins if not (is_list and twin.place in kin)):
        is_itself = twin.block == sent.hit.block and twin.at < sent.hit.until and sent.hit.at < twin.until
        alike_in_size = 0.6 < len(twin.text) / len(sent.sentence) < 1.6
        if alike_in_size and not is_itself and (sent.place or twin.place):
            origin = f", from {scene.show(place)}" if (place := twin.place) else ""
            return f'the request also holds another version of it: "{excerpt(twin.text)}"{origin}'
    return None
