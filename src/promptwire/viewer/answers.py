"""The values that the views of one request draw."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain

from msgspec.structs import replace

from promptwire.model.errors import PromptwireError
from promptwire.model.history import History, Record
from promptwire.model.passage import Place
from promptwire.model.request import Reply
from promptwire.model.verdict import Lines, Span
from promptwire.reports.cost.breaks import Break
from promptwire.reports.counting import BATCH_BLOCKS, Counted, Counting, by_source
from promptwire.reports.diagram import assembly
from promptwire.reports.diff.compare import align_blocks, diff, predecessor
from promptwire.reports.diff.report import Change
from promptwire.reports.file_states import FileState, Judge, copies_of, file_states, spans_by_path
from promptwire.reports.timeline import timeline
from promptwire.trace.scene import Scene
from promptwire.viewer.views import (
    AssemblyView,
    BlockView,
    CallView,
    DiffView,
    FileView,
    ReplyView,
    RequestView,
    TimelineView,
)

_KEPT_BATCHES = 256  # several of the longest conversations
_INTENDED = (None, "not-written", "not-triggered")


def _reply_view(reply: Reply) -> ReplyView:
    calls = [
        CallView(call.name, arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False))
        for call in reply.tool_calls
        for arguments in [call.arguments]
    ]
    return ReplyView(reply.text, calls, reply.error)


def _block_view(counted: Counted) -> BlockView:
    block = counted.block
    marks = block.held, block.deferred, block.cache_seconds
    tokens = counted.tokens if counted.in_prompt else 0
    return BlockView(block.role, block.kind, block.name, block.text, *marks, tokens, counted.spans)


def _opening(blocks: list[BlockView], fresh: list[int], changes: Sequence[Change]) -> tuple[int, Place | None]:
    """Where a file's text came in; else the new messages; else the top."""
    entered = {
        change.block: Place(change.path, change.line)
        for change in reversed(changes)
        if change.kind == "entered" and change.path and change.line
    }
    said = [index for index in fresh if blocks[index].role not in ("system", "developer", "tools")]
    block = min([*entered, *said] or fresh or [0])
    return block, entered.get(block)


class Answers:
    """Not for two threads at once.

    An export gives the ids that it holds as `within`. No diff then quotes another request, and since they are asked
    for in order, a file's verdict carries over for as long as the same lines arrive.
    """

    def __init__(self, history: History, harness_name: str | None = None, within: set[int] | None = None) -> None:
        self.history = history
        self.harness_name = harness_name
        self._within = within
        self._judge = Judge() if within else None
        self._first: Scene | None = None
        self.counting = Counting()
        self.scene = lru_cache(4)(self._scene)
        self._batches = lru_cache(4)(lambda request_id: self.counting.batches(self.scene(request_id)))
        self._block_view = lru_cache(_KEPT_BATCHES * BATCH_BLOCKS)(_block_view)
        self._block_views = lru_cache(_KEPT_BATCHES)(lambda batch: list(map(self._block_view, batch.blocks)))
        self.diff = lru_cache(4)(self._diff)
        self._by_path = lru_cache(4)(lambda request_id: spans_by_path(self._spans(request_id)))
        self._standings = lru_cache(4)(self._stand)

    def _scene(self, request_id: int) -> Scene:
        if self._first is None:
            self._first = Scene(self.history, request_id, self.harness_name)
        return self._first.at(request_id)

    def _record(self, request_id: int) -> Record:
        """Where the provider gave no count, its tokens are the sum of its sources', as they are in `cost`."""
        record = self.scene(request_id).record
        return record if record.usage and not record.stand_in else replace(record, tokens=self._tokens(request_id))

    def _tokens(self, request_id: int) -> int:
        return sum(batch.tokens for batch in self._batches(request_id))

    def _spans(self, request_id: int) -> list[Span]:
        """Those that have a source."""
        return [span for batch in self._batches(request_id) for span in batch.sourced]

    def _stand(self, request_id: int) -> list[FileState]:
        before = self.diff(request_id, None).before
        earlier = self._spans(before.id) if before else []
        return file_states(self.scene(request_id), self._spans(request_id), earlier, self._judge or Judge())

    def _diff(self, request_id: int, other: int | None) -> DiffView:
        after = self.scene(request_id)
        if other is not None:
            return DiffView(self.scene(other).record, after.record, diff(self.scene(other), after))
        before = predecessor(self.history, after.record)
        if before and (self._within is None or before.id in self._within):
            with suppress(PromptwireError):  # a damaged neighbour must not hide this request
                return DiffView(before, after.record, diff(self.scene(before.id), after))
        return DiffView(None, after.record, None)

    def request(self, request_id: int) -> RequestView:
        scene, batches, compared = self.scene(request_id), self._batches(request_id), self.diff(request_id, None)
        blocks = list(chain.from_iterable(map(self._block_views, batches)))
        fresh: list[int] = []
        changes: Sequence[Change] = ()
        if compared.before and compared.diff and compared.before.conversation == scene.record.conversation:
            fresh, changes = align_blocks(self.scene(compared.before.id), scene).entered, compared.diff.changes
        opens_at, opens_on = _opening(blocks, fresh, changes)
        return RequestView(
            record=self._record(request_id),
            previous=compared.before.id if compared.before else None,
            blocks=blocks,
            fresh=fresh,
            opens_at=opens_at,
            opens_on=opens_on,
            left=[change for change in changes if change.kind == "left" and change.cause not in _INTENDED],
            gaps=scene.request.gaps,
            reply=_reply_view(scene.reply) if scene.reply else None,
            files=self._standings(request_id),
            sources=by_source(batches),
        )

    def file(self, request_id: int, path: str) -> FileView:
        """From the request's snapshot, and never from the disk."""
        scene = self.scene(request_id)
        file = scene.snapshot.file(path)
        if file is None:
            raise PromptwireError(f"That file is not among the sources of request {request_id}", "choose another")
        fates = (self._judge or Judge()).fates(scene, path, self._by_path(request_id)[path])
        note = f"It could not be read: {file.problem}." if file.problem else ""
        return FileView(path, file.text, fates, copies_of(scene, path), note)

    def listed_file(self, request_id: int, path: str) -> FileView:
        """For a file of which only the description came: those lines, without the work of explaining the others."""
        scene = self.scene(request_id)
        fates = tuple(Lines(span.line or 1, span.end_line or 1, "sent") for span in self._by_path(request_id)[path])
        note = "Only its description was traced to this request. `promptwire why` explains the rest."
        return FileView(path, scene.snapshot.files[path].text, fates, copies_of(scene, path), note)

    def assembly(self, request_id: int) -> AssemblyView:
        scene = self.scene(request_id)
        diagram = assembly(scene, self._batches(request_id), self._standings(request_id))
        return AssemblyView(self._record(request_id), diagram.nodes, diagram.edges, self._tokens(request_id))

    def timeline(self, records: Sequence[Record], breaks: list[Break]) -> TimelineView:
        columns: list[Record] = []

        def traced() -> Iterator[tuple[Scene, list[Span]]]:
            for record in records:
                with suppress(PromptwireError):  # a damaged request has no column
                    spans = self._spans(record.id)
                    columns.append(self._record(record.id))
                    yield self.scene(record.id), spans

        found = timeline(traced())
        return TimelineView(columns, found.rows, found.omitted, breaks)
