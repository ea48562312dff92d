"""The values that the views of one request draw."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from msgspec.structs import replace

from promptwire.model.errors import PromptwireError
from promptwire.model.history import History, Record
from promptwire.model.passage import Place
from promptwire.model.request import Reply
from promptwire.model.verdict import Lines, Span
from promptwire.reports.cost.breaks import Break
from promptwire.reports.diagram import assembly
from promptwire.reports.diff.compare import align_blocks, diff, predecessor
from promptwire.reports.diff.report import Change
from promptwire.reports.file_states import Judge, Standing, copies_of, spans_by_path, standings
from promptwire.reports.timeline import timeline
from promptwire.text import tokens
from promptwire.trace.blame import trace_block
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

_CACHED_CHARACTERS = 16_000_000
_INTENDED = (None, "not-written", "not-triggered")


def _reply_view(reply: Reply) -> ReplyView:
    calls = [
        CallView(call.name, arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False))
        for call in reply.tool_calls
        for arguments in [call.arguments]
    ]
    return ReplyView(reply.text, calls, reply.error)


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
        self._blocks: dict[object, BlockView] = {}
        self._cached_characters = 0
        self.scene = lru_cache(4)(self._scene)
        self.blocks = lru_cache(4)(self._block_views)
        self.diff = lru_cache(4)(self._diff)
        self._by_path = lru_cache(4)(lambda request_id: spans_by_path(self._spans(request_id)))
        self._standings = lru_cache(4)(self._stand)

    def _scene(self, request_id: int) -> Scene:
        if self._first is None:
            self._first = Scene(self.history, request_id, self.harness_name)
        return self._first.at(request_id)

    def _block_views(self, request_id: int) -> list[BlockView]:
        scene = self.scene(request_id)
        if self._cached_characters > _CACHED_CHARACTERS:
            self._blocks, self._cached_characters = {}, 0
        context = scene.record.snapshot, scene.record.harness, tuple(receipt.time for receipt in scene.receipts)
        for index, block in enumerate(scene.request.blocks):
            if (context, block) not in self._blocks:
                traced = trace_block(scene, index)
                counts = tokens.count_each([block.text[span.start : span.end] for span in traced])
                spans = tuple(replace(span, block=0, tokens=count) for span, count in zip(traced, counts, strict=True))
                marks = block.held, block.deferred, block.cache_seconds
                view = BlockView(block.role, block.kind, block.name, block.text, *marks, sum(counts), spans)
                self._blocks[context, block] = view
                self._cached_characters += len(block.text) + 200
        return [self._blocks[context, block] for block in scene.request.blocks]

    def _spans(self, request_id: int) -> list[Span]:
        return [span for block in self.blocks(request_id) for span in block.spans]

    def _stand(self, request_id: int) -> list[Standing]:
        before = self.diff(request_id, None).before
        earlier = self.scene(before.id) if before else None
        return standings(self.scene(request_id), self._spans(request_id), earlier, self._judge or Judge())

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
        scene, blocks, compared = self.scene(request_id), self.blocks(request_id), self.diff(request_id, None)
        fresh: list[int] = []
        changes: Sequence[Change] = ()
        if compared.before and compared.diff and compared.before.conversation == scene.record.conversation:
            fresh, changes = align_blocks(self.scene(compared.before.id), scene).entered, compared.diff.changes
        opens_at, opens_on = _opening(blocks, fresh, changes)
        return RequestView(
            record=scene.record,
            previous=compared.before.id if compared.before else None,
            blocks=blocks,
            fresh=fresh,
            opens_at=opens_at,
            opens_on=opens_on,
            left=[change for change in changes if change.kind == "left" and change.cause not in _INTENDED],
            gaps=scene.request.gaps,
            reply=_reply_view(scene.reply) if scene.reply else None,
            files=self._standings(request_id),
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
        diagram = assembly(scene, self._spans(request_id), self._standings(request_id))
        return AssemblyView(scene.record, diagram.nodes, diagram.edges)

    def _traced(self, records: Sequence[Record]) -> Iterator[tuple[Scene, list[Span]]]:
        for record in records:
            with suppress(PromptwireError):  # a damaged request has no column
                yield self.scene(record.id), self._spans(record.id)

    def timeline(self, records: Sequence[Record], breaks: list[Break]) -> TimelineView:
        found = timeline(self._traced(records))
        return TimelineView(found.requests, found.rows, found.omitted, breaks)
