"""Looks for a phrase in the requests around one, and in the files as they were before it."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from promptwire.model.errors import PromptwireError
from promptwire.model.files import File
from promptwire.model.history import Record
from promptwire.model.request import Request
from promptwire.model.workspace import Snapshot
from promptwire.text.phrases import Phrase
from promptwire.trace.matching.source import Source
from promptwire.trace.scene import Scene
from promptwire.why.arrival import Arrival

_NEAREST = 8
_MOST_AGENTS = 12
_MOST_SNAPSHOTS = 4


class Sighting(Struct, frozen=True):
    record: Record
    request: Request
    block: int


def _thinned(count: int) -> list[int]:
    """Indexes below `count`: all of the first few, then ever fewer, then the last. Long runs stay quick."""
    indexes = list(range(min(count, _NEAREST)))
    while indexes and indexes[-1] < count - 1:
        indexes.append(min(indexes[-1] * 2, count - 1))
    return indexes


class Surroundings:
    """What lies in and around one request. Shared by all the questions asked of it."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self._requests: dict[int, Request | None] = {}
        self._arrivals: dict[Source, Arrival] = {}

    def arrival(self, source: Source) -> Arrival:
        if source not in self._arrivals:
            self._arrivals[source] = Arrival(self.scene, source)
        return self._arrivals[source]

    def request(self, record: Record) -> Request | None:
        if record.id not in self._requests:
            try:
                self._requests[record.id] = self.scene.history.request(record.id)
            except PromptwireError:  # a damaged neighbour is only less evidence
                self._requests[record.id] = None
        return self._requests[record.id]

    @cached_property
    def _thread(self) -> list[Record]:
        this = self.scene.record
        records = self.scene.history.records(conversation=this.conversation)
        return [record for record in records if (record.agent, record.kind) == (this.agent, this.kind)]

    @cached_property
    def before(self) -> list[Record]:
        """This agent's earlier requests in this conversation, latest first."""
        return [record for record in reversed(self._thread) if record.id < self.scene.record.id]

    @cached_property
    def after(self) -> list[Record]:
        return [record for record in self._thread if record.id > self.scene.record.id]

    @cached_property
    def run(self) -> Sequence[Record]:
        return self.scene.history.run_around(self.scene.record)

    @cached_property
    def others(self) -> list[Record]:
        """The nearest request of each other agent or conversation in this run."""
        this = self.scene.record
        nearest: dict[tuple[str, str, str], Record] = {}
        for record in sorted(self.run, key=lambda record: abs(record.id - this.id)):
            nearest.setdefault((record.conversation, record.agent, record.kind), record)
        nearest.pop((this.conversation, this.agent, this.kind), None)
        return list(nearest.values())[:_MOST_AGENTS]

    @cached_property
    def earlier_snapshots(self) -> list[tuple[Record, Snapshot]]:
        """Other states of the files: first as this conversation and this run began, then as just before."""
        this = self.scene.record
        chosen: dict[int, Record] = {}
        for record in (*self.before[-1:], *self.run[:1], *self.before[:1], *self._predecessors()):
            if record.id < this.id and record.snapshot != this.snapshot:
                chosen.setdefault(record.snapshot, record)
        records = list(chosen.values())[:_MOST_SNAPSHOTS]
        return [(record, self.scene.history.snapshot(record.snapshot)) for record in records]

    def _predecessors(self) -> Iterator[Record]:
        this = self.scene.record.id
        for index in _thinned(this - 1):
            try:
                yield self.scene.history.record(this - 1 - index)
            except PromptwireError:  # pruned
                continue

    def older_file_with(self, phrase: Phrase, path: str | None = None) -> tuple[Record, File] | None:
        """A file that held the phrase at an earlier request."""
        for record, snapshot in self.earlier_snapshots:
            for candidate in [path] if path else snapshot.files:
                file, now = snapshot.file(candidate), self.scene.snapshot.file(candidate)
                if file and (now is None or now.data != file.data) and phrase.is_in(file.text):
                    return record, file
        return None

    def sight(self, phrase: Phrase, record: Record) -> Sighting | None:
        """The model's own words do not count."""
        request = self.request(record)
        for index, block in enumerate(request.blocks if request else ()):
            if request and block.role != "assistant" and phrase.is_in(block.text):
                return Sighting(record, request, index)
        return None

    def any_sighting(self, phrase: Phrase) -> Sighting | None:
        """In this conversation, earlier or else later; or else in another of the run."""
        if found := self.nearest_sighting(phrase, self.before) or self.nearest_sighting(phrase, self.after):
            return found[0]
        return next(filter(None, (self.sight(phrase, record) for record in self.others)), None)

    def nearest_sighting(self, phrase: Phrase, records: list[Record]) -> tuple[Sighting, Record] | None:
        """Going away from this request, the first with the phrase; and its neighbour on this side, which lacks it."""
        missing = -1
        for found in _thinned(len(records)):
            if sighting := self.sight(phrase, records[found]):
                while found - missing > 1:
                    middle = (found + missing) // 2
                    closer = self.sight(phrase, records[middle])
                    sighting, found, missing = (closer, middle, missing) if closer else (sighting, found, middle)
                return sighting, records[missing] if missing >= 0 else self.scene.record
            missing = found
        return None
