"""Looks for some text in the requests around one, and in the files as they were before it."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache

from msgspec import Struct

from promptwire.model.errors import PromptwireError
from promptwire.model.files import File
from promptwire.model.history import History, Record
from promptwire.model.outline import outline
from promptwire.model.request import Request
from promptwire.model.workspace import Snapshot
from promptwire.text.phrases import Phrase
from promptwire.trace.matching.source import Location
from promptwire.trace.trace import Trace

_OPEN_REQUESTS = 8
_TURNS_AHEAD = 64


class Sighting(Struct, frozen=True):
    record: Record
    request: Request
    block: int


class Sought(Struct, frozen=True):
    """`phrase` is fixed text that any block with it must hold."""

    phrase: Phrase
    line: Location | None = None  # set for a whole line or sentence, which the trace judges
    is_written: bool = False

    def is_in(self, trace: Trace, block: int) -> bool:
        if self.line:
            held = trace.held(self.line.source, block)
            return held is not None and held.holds(self.line)
        is_echo = trace.voice(block) == "model" or (self.is_written and trace.voice(block) == "person")
        return not is_echo and bool(self.phrase.find(trace.wire(block), 1))


class _Walk:
    """Goes through some records in order, and opens only those that have a block not yet met."""

    def __init__(self, history: History, records: Iterable[Record], opened: Callable[[int], Request | None]) -> None:
        self._history = history
        self._records = deque(records)
        self._opened = opened
        self._met: dict[tuple[str, str], tuple[set[int], Sequence[int]]] = {}  # all blocks, and the last outline
        self._texts: dict[int, str] = {}  # of the blocks of every request that was opened, by key
        self._fresh: list[tuple[Record, list[tuple[int, str]]]] = []

    def _read(self, record: Record) -> Sequence[int]:
        request = self._opened(record.id)
        blocks = request.blocks if request else ()
        keys = outline(blocks)
        self._texts.update(zip(keys, (block.text for block in blocks), strict=True))
        return keys

    def _new_blocks(self, record: Record, keys: Sequence[int]) -> list[int]:
        """The indexes of those that this agent was not yet seen to send."""
        met, last = self._met.setdefault((record.agent, record.kind), (set(), ()))
        shared = min(len(keys), len(last))
        start = shared if keys[:shared] == last[:shared] else 0
        new = [at for at in range(start, len(keys)) if keys[at] not in met]
        met.update(keys[at] for at in new)
        self._met[record.agent, record.kind] = met, keys
        return new

    def _read_ahead(self, record: Record, unread: set[int]) -> None:
        """A later turn repeats these blocks, and has those of the turns between too."""
        later = self._records[min(_TURNS_AHEAD, len(self._records)) - 1] if self._records else None
        if later and later.conversation == record.conversation and unread <= set(self._history.outline(later.id) or ()):
            self._read(later)

    def _advance(self) -> bool:
        while self._records:
            record = self._records.popleft()
            keys = self._history.outline(record.id) or self._read(record)
            new = self._new_blocks(record, keys)
            if unread := {keys[at] for at in new if keys[at] not in self._texts}:
                self._read_ahead(record, unread)
            if not self._texts.keys() >= unread and (read := self._read(record)) != list(keys):
                keys, new = read, list(range(len(read)))  # it was read otherwise when it was recorded, or is damaged
            if new:
                self._fresh.append((record, [(at, self._texts[keys[at]]) for at in new]))
                return True
        return False

    def sightings(self, sought: Sought, trace: Trace) -> Iterator[Sighting]:
        """For each agent, the first request with each distinct block that holds the text."""
        position = 0
        while position < len(self._fresh) or self._advance():
            (record, texts), position = self._fresh[position], position + 1
            likely = [at for at, text in texts if sought.phrase.may_be_in(text)]
            if likely and (request := self._opened(record.id)):
                other = trace.of(request)
                yield from [Sighting(record, request, at) for at in likely if sought.is_in(other, at)][:1]


class OtherRequests:
    """Shared by all the questions asked of one request."""

    def __init__(self, history: History, record: Record) -> None:
        self._history = history
        self._record = record
        self._opened = lru_cache(_OPEN_REQUESTS)(self._open)

    def _open(self, request_id: int) -> Request | None:
        try:
            return self._history.request(request_id)
        except PromptwireError:  # a damaged neighbour is only less evidence
            return None

    def request(self, record: Record) -> Request | None:
        return self._opened(record.id)

    @cached_property
    def _thread(self) -> list[Record]:
        this = self._record
        records = self._history.records(conversation=this.conversation)
        return [record for record in records if (record.agent, record.kind) == (this.agent, this.kind)]

    @cached_property
    def before(self) -> list[Record]:
        """This agent's earlier requests in this conversation, latest first."""
        return [record for record in reversed(self._thread) if record.id < self._record.id]

    @cached_property
    def after(self) -> list[Record]:
        return [record for record in self._thread if record.id > self._record.id]

    @cached_property
    def _run(self) -> Sequence[Record]:
        return self._history.run_around(self._record)

    @cached_property
    def others(self) -> list[Record]:
        """The requests of the run's other agents and conversations, nearest first."""
        own = {record.id for record in self._thread}
        return sorted(
            (each for each in self._run if each.id not in own), key=lambda each: abs(each.id - self._record.id)
        )

    @cached_property
    def _walks(self) -> dict[str, _Walk]:
        ways = {"before": self.before, "after": self.after, "others": self.others}
        return {name: _Walk(self._history, records, self._opened) for name, records in ways.items()}

    def _nearest(self, way: str, records: list[Record], sought: Sought, trace: Trace) -> tuple[Sighting, Record] | None:
        found = next(self._walks[way].sightings(sought, trace), None)
        return (found, [self._record, *records][records.index(found.record)]) if found else None

    def last_before(self, sought: Sought, trace: Trace) -> tuple[Sighting, Record] | None:
        """The last earlier request of this conversation that held it, and the first that did not."""
        return self._nearest("before", self.before, sought, trace)

    def first_after(self, sought: Sought, trace: Trace) -> tuple[Sighting, Record] | None:
        """The first later request of this conversation that holds it, and the last that does not."""
        return self._nearest("after", self.after, sought, trace)

    def elsewhere(self, sought: Sought, trace: Trace) -> Iterator[Sighting]:
        return self._walks["others"].sightings(sought, trace)

    def anywhere(self, sought: Sought, trace: Trace) -> Sighting | None:
        found = self.last_before(sought, trace) or self.first_after(sought, trace)
        return found[0] if found else next(self.elsewhere(sought, trace), None)

    @cached_property
    def _earlier_states(self) -> list[Record]:
        this, chosen = self._record, dict[int, Record]()
        earlier = [record for record in self._run if record.id < this.id]
        for record in (*self.before[-1:], *earlier[:1], *self.before, *self._history.first_with_each_snapshot(this.id)):
            if record.snapshot != this.snapshot:
                chosen.setdefault(record.snapshot, record)
        return list(chosen.values())

    def earlier_snapshots(self) -> Iterator[tuple[Record, Snapshot]]:
        """Other states of the files: first as this conversation and this run began, then from the latest back."""
        return ((record, self._history.snapshot(record.snapshot)) for record in self._earlier_states)

    def older_file_with(self, phrase: Phrase, now: Snapshot) -> tuple[Record, File] | None:
        """A file that held the phrase at an earlier request."""
        met = {file.data for file in now.files.values()} if self._earlier_states else set()
        for record, snapshot in self.earlier_snapshots():
            for file in (file for file in snapshot.files.values() if file.data not in met):
                met.add(file.data)
                if phrase.is_in(file.text):
                    return record, file
        return None
