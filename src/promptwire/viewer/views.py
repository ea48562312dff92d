"""What each view of the page is given. Field names are the JSON keys."""

from msgspec import Struct

from promptwire.model.history import Record
from promptwire.model.passage import Place
from promptwire.model.request import BlockKind, Role
from promptwire.model.verdict import Lines, Span
from promptwire.reports.cost.breaks import Break
from promptwire.reports.counting import Total
from promptwire.reports.diagram import Edge, Node
from promptwire.reports.diff.report import Change, Diff
from promptwire.reports.file_states import FileState
from promptwire.reports.timeline import Row


class BlockView(Struct, frozen=True):
    role: Role
    kind: BlockKind
    name: str
    text: str
    held: bool
    deferred: bool
    cache_seconds: int
    tokens: int
    spans: tuple[Span, ...]  # their `block` is 0, so that requests can share one view of a block
    hidden: bool = False


class CallView(Struct, frozen=True):
    name: str
    arguments: str


class ReplyView(Struct, frozen=True):
    text: str
    calls: list[CallView]
    error: str


class RequestView(Struct, frozen=True):
    record: Record
    previous: int | None
    blocks: list[BlockView]
    fresh: list[int]  # the blocks that the previous request of the conversation did not have
    opens_at: int
    opens_on: Place | None  # the first line of a file that came in with that block
    left: list[Change]  # instructions that the previous request had, and a fault has taken away
    gaps: tuple[str, ...]
    reply: ReplyView | None
    files: list[FileState]
    sources: list[Total]


class FileView(Struct, frozen=True):
    path: str
    text: str
    lines: tuple[Lines, ...]
    copies: list[str]
    note: str


class DiffView(Struct, frozen=True):
    before: Record | None
    after: Record
    diff: Diff | None


class AssemblyView(Struct, frozen=True):
    record: Record
    nodes: list[Node]
    edges: list[Edge]
    tokens: int  # of all the sources


class TimelineView(Struct, frozen=True):
    requests: list[Record]
    rows: list[Row]
    omitted: int
    breaks: list[Break]
    earlier: int | None = None
    later: int | None = None
