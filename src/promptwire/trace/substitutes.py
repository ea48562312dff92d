"""Sentences in a request that are much like a given one: what went in its place, or beside it."""

from msgspec import Struct

from promptwire.model.passage import Place
from promptwire.text.likeness import is_worth_a_look, keywords, sentence_around, twins
from promptwire.text.phrases import is_negated
from promptwire.trace.matching.attribution import Match
from promptwire.trace.matching.source import Location
from promptwire.trace.trace import Trace

# Over half of the words, in order. Below that, two rules about one subject would pass for versions of each other.
LEAST_LIKENESS = 0.55
# How many characters a sentence may stand from where its neighbours would put it: a line or two, added or removed.
NEARBY = 200
# A source of so few sentences may have no neighbour left to show its place, so there a closer likeness must do.
FEW_SENTENCES, CLOSE_LIKENESS = 3, 0.7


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


def substitutes(trace: Trace, text: str, own: Location | None) -> list[Substitute]:
    """Most alike first. Other lines of the text's own source are its neighbours, and not versions of it."""
    wanted, found = keywords(text), []
    for index, block in enumerate(trace.request.blocks):
        if trace.voice(index) in ("model", "person") or not is_worth_a_look(wanted, block.text):
            continue
        wire = trace.wire(index)
        for twin in (twin for twin in twins(text, wire) if twin.likeness >= LEAST_LIKENESS):
            matching, middle = trace.matching(index, (twin.start, twin.end)), (twin.start + twin.end) // 2
            match = next(
                (each for each in (*matching.matches, *matching.fills) if each.at <= middle < each.until), None
            )
            is_chat = trace.way(index, None) == "incidental" and block.role == "user" and not matching.matches
            if not is_chat and not (match and own and match.source is own.source):
                # A negation may end the line above.
                start = sentence_around(wire, twin.start - 2)[0] if is_negated(wire, twin.start) else twin.start
                sentence = wire.original[wire.start(start) : wire.end(twin.end)]
                found.append(Substitute(sentence, twin.likeness, index, twin.start, twin.end, match))
    return sorted(found, key=lambda substitute: -substitute.likeness)


def in_its_place(trace: Trace, location: Location, found: list[Substitute] | None = None) -> Substitute | None:
    """Other words, from no source, where the rest of its source shows that this text would have stood.

    `found` are its substitutes, if the caller has them.
    """
    sentences = location.sentences
    for twin in substitutes(trace, sentences.text, location) if found is None else found:
        if twin.match is not None:
            continue
        if len(location.source.units) <= FEW_SENTENCES and twin.likeness >= CLOSE_LIKENESS:
            return twin
        for match in (match for block, match in trace.arrival(location.source).own if block == twin.block):
            is_beside = match.at - NEARBY <= twin.until and twin.at <= match.until + NEARBY
            if is_beside or abs((twin.at - match.at) - (sentences.start - match.start)) <= NEARBY:
                return twin
    return None
