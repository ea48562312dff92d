"""Recorded traffic, as the code that explains it sees it."""

from collections.abc import Iterable, Sequence
from typing import Literal, Protocol

from msgspec import Struct

from promptwire.model.receipt import Checkpoint, Receipt
from promptwire.model.request import Exchange, Reply, Request, Usage
from promptwire.model.workspace import Snapshot

Via = Literal["proxy", "import", "transcript"]
AgentKind = Literal["main", "sub-agent", "side"]


class Record(Struct, frozen=True):
    """What is known of a request without opening it."""

    id: int
    time: float
    model: str
    harness: str | None
    conversation: str
    agent: str
    kind: AgentKind
    tokens: int  # the provider's count where `usage` is set, else an estimate
    run: int = 0  # one `run`, `proxy` or imported file
    snapshot: int = 0  # equal for requests that share their files
    format: str = ""
    host: str = ""
    question: str = ""
    user: str = ""
    usage: Usage | None = None
    status: int = 0
    stand_in: bool = False
    imported: bool = False
    dated: bool = True  # False when an import gave no time, so that `time` is when it was imported
    via: Via = "proxy"

    @property
    def weight(self) -> int:
        """How many requests it stands for."""
        return 1


class Cohort(Record, frozen=True):
    """An example of many requests that are alike."""

    size: int = 1

    @property
    def weight(self) -> int:
        return self.size


def weight_of(records: Iterable[Record]) -> int:
    return sum(record.weight for record in records)


class History(Protocol):
    def records(
        self, *, conversation: str | None = None, run: int | None = None, since: float | None = None
    ) -> Sequence[Record]:
        """In order of id."""

    def run_around(self, record: Record) -> Sequence[Record]:
        """The request's run, in order of id. Of a very long one, the first request and those near this one."""

    def first_with_each_snapshot(self, before: int) -> Sequence[Record]:
        """Of the requests before this id, the first to be made under each state of the files. Latest first."""

    def record(self, request_id: int | None = None) -> Record:
        """By default the main agent's last. Raises PromptwireError for an unknown id or an empty store."""

    def exchange(self, request_id: int) -> Exchange: ...

    def request(self, request_id: int) -> Request:
        """Parsed, with history that the server holds rebuilt from earlier records, or else named in `gaps`."""

    def outline(self, request_id: int) -> Sequence[int] | None:
        """A key for each of its blocks, if that is known without opening it."""

    def reply(self, request_id: int) -> Reply | None: ...

    def snapshot(self, snapshot_id: int) -> Snapshot: ...

    def receipts(self, request_id: int) -> Sequence[Receipt]:
        """The receipts of the request's run whose text it holds, newest first."""

    def checkpoints(self, run: int | None = None) -> Sequence[Checkpoint]:
        """In the order made. By default those of the last run, which may have made no request."""
