"""The request holds it twice, or beside another version of itself."""

from promptwire.text.display import excerpt
from promptwire.text.phrases import words
from promptwire.why.presence import Presence
from promptwire.why.substitutes import substitutes

_LEAST_WORDS = 4
_SAME_LINE = 0.75


def examine(presence: Presence) -> str | None:
    scene, text = presence.scene, presence.text
    if len(words(text)) < _LEAST_WORDS or presence.hit.manner == "incidental":
        return None
    copies = [hit for hit in presence.hits if scene.request.blocks[hit.block].role != "assistant"]
    if presence.location and presence.location.source.is_header:
        # A skill's description is listed, and comes again when the skill is loaded.
        copies = [hit for hit in copies if hit.manner == presence.hit.manner]
    if len(copies) > 1:
        places = [hit.location.place if hit.location else None for hit in copies]
        named = dict.fromkeys(scene.show(place) for place in places if place)
        origins = f", from {' and '.join(named)}" if named else ""
        return f"the request holds it {len(copies)} times{origins}; one copy is enough"
    twins = [twin for twin in substitutes(scene, presence.sentence, presence.location) if twin.likeness >= _SAME_LINE]
    own = presence.place
    kin = {twin.place for twin in twins if own and twin.place and twin.place.path == own.path} - {own}
    # Look-alikes on the next line of its file, or several of them, are items of one list.
    is_list = len(kin) > 1 or any(own and place and abs(place.line - own.line) == 1 for place in kin)
    for twin in (twin for twin in twins if not (is_list and twin.place in kin)):
        is_itself = twin.block == presence.hit.block and twin.at < presence.hit.until and presence.hit.at < twin.until
        alike_in_size = 0.6 < len(twin.text) / len(presence.sentence) < 1.6
        if alike_in_size and not is_itself and (presence.place or twin.place):
            origin = f", from {scene.show(place)}" if (place := twin.place) else ""
            return f'the request also holds another version of it: "{excerpt(twin.text)}"{origin}'
    return None
