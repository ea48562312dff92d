"""Sentences in a request that are much like a given one: what went in its place, or beside it."""

from msgspec import Struct

from promptwire.model.passage import Place
from promptwire.trace.catalog import Location
from promptwire.trace.matching.matcher import Match
from promptwire.trace.scene import Scene
from promptwire.why.arrival import manner
from promptwire.why.likeness import is_worth_a_look, keywords, twins

_LEAST_LIKENESS = 0.55


class Substitute(Struct, frozen=True):
    text: str
    likeness: float
    block: int
    at: int
    until: int
    match: Match | None  # its source, if it has one

    @property
    def place(self) -> Place | None:
        if self.match is None:
            return None
        shift = self.match.start - self.match.at
        return self.match.source.place(max(self.at, self.match.at) + shift, min(self.until, self.match.until) + shift)


def substitutes(scene: Scene, text: str, own: Location | None) -> list[Substitute]:
    """Most alike first. Other lines of the text's own source are its neighbours, and not versions of it."""
    wanted, found = keywords(text), []
    for index, block in enumerate(scene.request.blocks):
        if block.role == "assistant" or not is_worth_a_look(wanted, block.text):
            continue
        wire = scene.wire(index)
        for twin in twins(text, wire):
            if twin.likeness < _LEAST_LIKENESS:
                continue
            matching, middle = scene.matching_near(index, twin.start, twin.end), (twin.start + twin.end) // 2
            match = next(
                (each for each in (*matching.matches, *matching.fills) if each.at <= middle < each.until), None
            )
            is_said = match is None and block.role == "user" and manner(scene, block, None) == "incidental"
            if not (is_said and not matching.matches) and not (match and own and match.source is own.source):
                sentence = wire.original[wire.start(twin.start) : wire.end(twin.end)]
                found.append(Substitute(sentence, twin.likeness, index, twin.start, twin.end, match))
    return sorted(found, key=lambda substitute: -substitute.likeness)
