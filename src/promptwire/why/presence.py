"""Where a request holds some text, and which source it came from."""

from functools import cached_property

from msgspec import Struct

from promptwire.model.passage import Place
from promptwire.model.request import Block
from promptwire.text.fold import Folded
from promptwire.text.phrases import Phrase, words
from promptwire.trace.blame import attributed
from promptwire.trace.catalog import ON_TRIGGER, Location, prose_sources
from promptwire.trace.matching.matcher import Match
from promptwire.trace.scene import Scene
from promptwire.why.arrival import MANNERS, Manner, manner
from promptwire.why.likeness import likeness, sentence_around
from promptwire.why.sightings import Surroundings
from promptwire.why.subject import Subject

_MOST_HITS = 24


class Hit(Struct, frozen=True):
    """The text, from `at` to `until` in a block's folded text."""

    block: int
    at: int
    until: int
    location: Location | None
    manner: Manner
    filled: bool = False  # the location is only the placeholder that it went into

    def overlaps(self, other: "Hit") -> bool:
        return self.block == other.block and self.at < other.until and other.at < self.until


def _origin(scene: Scene, block: int, at: int, until: int) -> tuple[Match, Location] | None:
    """Of a filled template, the template is the source, unless only the value was asked about."""
    matching = scene.matching_near(block, at, until)

    def overlap(match: Match) -> int:
        return sum(map(str.isalnum, matching.wire.text[max(at, match.at) : min(until, match.until)]))

    over = [match for match in attributed(scene, matching) if match.at < until and at < match.until and overlap(match)]
    fills = [fill for fill in matching.fills if fill.at < until and at < fill.until]
    if 10 * sum(map(overlap, (*over, *fills))) < 3 * sum(map(str.isalnum, matching.wire.text[at:until])):
        return None
    if not over:
        return (fills[0], Location(fills[0].source, fills[0].start, fills[0].end)) if fills else None
    templates = [match for match in over if any(fill.source is match.source for fill in fills)]
    best = templates[0] if templates else max(over, key=overlap)
    best = next(match for match in over if match.source is best.source)
    shift = best.start - best.at
    return best, Location(best.source, max(at, best.at) + shift, min(until, best.until) + shift)


def _hit(scene: Scene, block: int, at: int, until: int) -> Hit:
    match, location = _origin(scene, block, at, until) or (None, None)
    return Hit(
        block, at, until, location, manner(scene, scene.request.blocks[block], match), bool(match and match.filled)
    )


def _by_search(scene: Scene, phrase: Phrase) -> list[Hit]:
    spans: list[tuple[int, int, int]] = []
    for index, block in enumerate(scene.request.blocks):
        if len(spans) < _MOST_HITS and phrase.may_be_in(block.text):
            spans += [(index, *span) for span in phrase.find(scene.wire(index), 6)]
    return [_hit(scene, *span) for span in spans]


def _as_value(subject: Subject) -> list[Hit]:
    """A value stands wherever its placeholder did: in mid-line, or after a "never"."""
    holders = [location.source for location in subject.locations if location.source.kind in ("literal", "value")]
    hits = _by_search(subject.scene, Phrase(subject.phrase.text)) if holders else []
    return [hit for hit in hits if hit.filled or (hit.location and hit.location.source in holders)]


def _by_matching(subject: Subject, surroundings: Surroundings) -> list[Hit]:
    """A template line that was filled in, or a text that something was spliced into, arrives in parts."""
    scene = subject.scene
    for location in subject.locations[:4]:
        arrival = surroundings.arrival(location.source)
        if arrival.holds(location):
            for index, match in arrival.own:
                start, end = max(match.start, location.start), min(match.end, location.end)
                if start < end:
                    at, how = match.at + start - match.start, manner(scene, scene.request.blocks[index], match)
                    return [Hit(index, at, at + end - start, location, how)]
    return []


def find_hits(subject: Subject, surroundings: Surroundings) -> list[Hit]:
    """The most dependable first."""
    hits = _by_search(subject.scene, subject.phrase)
    if not any(hit.location for hit in hits):
        # The search stops early at a common word, and may not have reached the user's own.
        hits += [hit for hit in _by_matching(subject, surroundings) if not any(map(hit.overlaps, hits))]
    hits = hits or _as_value(subject)
    asked = subject.locations[0].place if subject.pinned else None

    def doubt(hit: Hit) -> tuple[bool, bool, bool, int]:
        is_elsewhere = asked is not None and (hit.location is None or hit.location.place != asked)
        # A user's own file is what they ask about, even where the harness's text has the same word.
        return is_elsewhere, hit.manner == "incidental", hit.location is None, MANNERS.index(hit.manner)

    return sorted(hits, key=doubt)


class Presence:
    """What is known about some text that a request holds. Each warning reads this, and nothing else."""

    def __init__(self, subject: Subject, surroundings: Surroundings, hits: list[Hit]) -> None:
        self.subject = subject
        self.scene = subject.scene
        self.surroundings = surroundings
        self.hits = hits
        self.hit = hits[0]
        self.block: Block = self.scene.request.blocks[self.hit.block]
        self.wire: Folded = self.scene.wire(self.hit.block)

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
        if self.block.role == "assistant" or (self.block.role == "user" and self.hit.manner == "incidental"):
            return False
        if source.kind in ("literal", "value") and source.folded.text.strip() == location.text:
            return self.scene.harness is None or source.standing >= ON_TRIGGER
        own = self.surroundings.arrival(source).own
        near = (match for index, match in own if index == self.hit.block)
        is_in_place = any(abs((match.at - match.start) - (self.hit.at - location.start)) < 400 for match in near)
        # A word of a line that was lost may well stand nearby, in another sentence.
        if is_in_place and (
            location.text == location.sentence or likeness(words(location.sentence), words(self.sentence)) >= 0.4
        ):
            return True
        return len(words(self.text)) >= 6 and (self.scene.harness is None or source.standing >= ON_TRIGGER)

    @cached_property
    def former(self) -> Place | None:
        """Where the text stood at an earlier request, if it has no source now."""
        if self._written or self.block.role == "assistant":
            return None
        phrase = Phrase(self.text)
        older = self.surroundings.older_file_with(phrase)
        sources = prose_sources(older[1]) if older else []
        return next((source.place(*span) for source in sources for span in phrase.find(source.folded, 1)), None)

    @property
    def place(self) -> Place | None:
        return self.location.place if self.location else self.former
