"""Where a request holds some text, and which source it came from."""

from functools import cached_property

from msgspec import Struct

from promptwire.model.passage import Place
from promptwire.model.request import Block
from promptwire.text.fold import Folded
from promptwire.text.likeness import likeness, sentence_around
from promptwire.text.phrases import Phrase, words
from promptwire.trace.catalog import ON_TRIGGER, prose_sources
from promptwire.trace.matching.alignment import ANYWHERE
from promptwire.trace.matching.attribution import Match
from promptwire.trace.matching.source import Location
from promptwire.trace.trace import Trace
from promptwire.trace.ways import WAYS, Way
from promptwire.why.other_requests import OtherRequests
from promptwire.why.subject import Subject

# A source is named for a stretch only if it supplied this share of its letters.
OWN_SHARE = 0.3
_MOST_HITS = 24


class Hit(Struct, frozen=True):
    """The text, from `at` to `until` in a block's folded text."""

    block: int
    at: int
    until: int
    location: Location | None
    way: Way
    filled: bool = False  # the location is only the placeholder that it went into

    def overlaps(self, other: "Hit") -> bool:
        return self.block == other.block and self.at < other.until and other.at < self.until


def _origin(trace: Trace, block: int, at: int, until: int) -> tuple[Match, Location] | None:
    """Of a filled template, the template is the source, unless only the value was asked about."""
    matching = trace.matching(block, (at, until))

    def overlap(match: Match) -> int:
        return sum(map(str.isalnum, matching.wire.text[max(at, match.at) : min(until, match.until)]))

    over = [match for match in trace.attributed(matching) if match.at < until and at < match.until and overlap(match)]
    fills = [fill for fill in matching.fills if fill.at < until and at < fill.until]
    if sum(map(overlap, (*over, *fills))) < OWN_SHARE * sum(map(str.isalnum, matching.wire.text[at:until])):
        return None
    if not over:
        return (fills[0], Location(fills[0].source, fills[0].start, fills[0].end)) if fills else None
    templates = [match for match in over if any(fill.source is match.source for fill in fills)]
    best = templates[0] if templates else max(over, key=overlap)
    best = next(match for match in over if match.source is best.source)
    shift = best.start - best.at
    return best, Location(best.source, max(at, best.at) + shift, min(until, best.until) + shift)


def _hit(trace: Trace, block: int, at: int, until: int) -> Hit:
    match, location = _origin(trace, block, at, until) or (None, None)
    return Hit(block, at, until, location, trace.way(block, match), bool(match and match.filled))


def _by_trace(subject: Subject) -> list[Hit]:
    """Where the sources that hold the text arrived with it."""
    trace, found = subject.scene.trace, dict[tuple[int, int], int]()
    for location in subject.locations:
        source = location.source
        again = [] if subject.pinned else subject.phrase.find(source.folded, _MOST_HITS)
        for each in dict.fromkeys([location, *(Location(source, *span) for span in again)]):
            for block, held in trace.holding(each):
                found |= {(block, at): until for at, until in held.places(each) if (block, at) not in found}
    hits: list[Hit] = []
    for (block, at), until in sorted(found.items())[:_MOST_HITS]:
        if not any(map((hit := _hit(trace, block, at, until)).overlaps, hits)):
            hits.append(hit)
    return hits


def _by_search(subject: Subject) -> list[Hit]:
    """For a fragment, a value, or text that is in no source. An echo is no arrival here either."""
    trace, spans = subject.scene.trace, list[tuple[int, int, int]]()
    phrase = subject.phrase
    for index, block in enumerate(trace.request.blocks):
        if len(spans) < _MOST_HITS and phrase.may_be_in(block.text):
            is_echo = trace.voice(index) == "model" or (trace.voice(index) == "person" and subject.locations)
            spans += [] if is_echo else [(index, *span) for span in phrase.find(trace.wire(index), _MOST_HITS // 4)]
    return [_hit(trace, *span) for span in spans]


def find_hits(subject: Subject) -> list[Hit]:
    """The most dependable first."""
    hits = _by_trace(subject)
    if not subject.is_line:
        hits += [hit for hit in _by_search(subject) if not any(map(hit.overlaps, hits))]
    asked = subject.locations[0].place if subject.pinned else None

    def doubt(hit: Hit) -> tuple[bool, bool, bool, int]:
        is_elsewhere = asked is not None and (hit.location is None or hit.location.place != asked)
        # A user's own file is what they ask about, even where the harness's text has the same word.
        return is_elsewhere, hit.way == "incidental", hit.location is None, WAYS.index(hit.way)

    return sorted(hits, key=doubt)


class SentText:
    """What is known about some text that a request holds. Each warning reads this, and nothing else."""

    def __init__(self, subject: Subject, others: OtherRequests, hits: list[Hit]) -> None:
        self.subject = subject
        self.scene = subject.scene
        self.others = others
        self.hits = hits
        self.hit = hits[0]
        self.block: Block = self.scene.request.blocks[self.hit.block]
        self.wire: Folded = self.scene.trace.wire(self.hit.block)

    @property
    def text(self) -> str:
        return self.wire.text[self.hit.at : self.hit.until]

    @cached_property
    def sentence_span(self) -> tuple[int, int]:
        """The whole sentences around the text, in the block's folded text."""
        return sentence_around(self.wire, self.hit.at)[0], sentence_around(self.wire, self.hit.until - 1)[1]

    @property
    def sentence(self) -> str:
        return self.wire.text[slice(*self.sentence_span)]

    @cached_property
    def location(self) -> Location | None:
        """Failing a source of its own, the placeholder that it went into."""
        return self._written or (None if self.former else self.hit.location)

    @cached_property
    def _written(self) -> Location | None:
        if self.hit.location and not self.hit.filled:
            return self.hit.location
        return next(filter(self._is_likely_origin, self.subject.locations), None)

    def _is_likely_origin(self, location: Location) -> bool:
        """For text too short, or too mangled around its edges, for `blame` to claim."""
        source = location.source
        if self.block.role == "assistant" or (self.block.role == "user" and self.hit.way == "incidental"):
            return False
        if source.kind in ("literal", "value") and source.folded.text.strip() == location.text:
            return self.scene.harness is None or source.standing >= ON_TRIGGER
        own = self.scene.trace.arrival(source).own
        near = (match for index, match in own if index == self.hit.block)
        is_in_place = any(abs((match.at - match.start) - (self.hit.at - location.start)) < 400 for match in near)
        # A word of a line that was lost may well stand nearby, in another sentence.
        if is_in_place and (
            location.text == location.sentence or likeness(words(location.sentence), words(self.sentence)) >= 0.4
        ):
            return True
        return len(words(self.text)) >= ANYWHERE[0] and (self.scene.harness is None or source.standing >= ON_TRIGGER)

    @cached_property
    def former(self) -> Place | None:
        """Where the text stood at an earlier request, if it has no source now."""
        if self._written or self.block.role == "assistant":
            return None
        phrase = Phrase(self.text)
        older = self.others.older_file_with(phrase, self.scene.snapshot)
        sources = prose_sources(older[1]) if older else []
        return next((source.place(*span) for source in sources for span in phrase.find(source.folded, 1)), None)

    @property
    def place(self) -> Place | None:
        return self.location.place if self.location else self.former
