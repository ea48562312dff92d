"""Takes the conversation out of what the views are given, for an export that must not hold it."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from promptwire.model.history import Record
from promptwire.model.verdict import Span
from promptwire.reports.cost.report import Cost
from promptwire.reports.diff.report import Change
from promptwire.reports.run_summary import instruction_files
from promptwire.trace.scene import Scene
from promptwire.viewer.views import AssemblyView, BlockView, DiffView, RequestView, TimelineView

_LEFT_OUT = "[left out]\n"
_SHORTEST_QUESTION = 16  # a shorter one may be a common phrase of the prompt as well
_PROMPT_ROLES = ("system", "developer", "tools")


def without_question(record: Record) -> Record:
    return replace(record, question="", user="")


class Redaction:
    """What stays: tool definitions, the main agent's system prompt, and the text of instruction files.

    Another agent's system prompt often quotes its task, and a file that a tool read is part of the conversation.
    """

    def __init__(self, records: Sequence[Record]) -> None:
        questions = {record.question.rstrip("…") for record in records if len(record.question) >= _SHORTEST_QUESTION}
        spelt = (r"\s+".join(map(re.escape, question.split())) for question in sorted(questions, key=len, reverse=True))
        self._questions = re.compile("|".join(spelt) or "(?!)")
        self.files: set[str] = set()  # those that may be exported
        self._loaded: set[str] = set()  # those that a harness loads, in whatever role

    def clean(self, text: str) -> str:
        """A question that a prompt or a script quotes is blanked there too."""
        return self._questions.sub(lambda found: re.sub(r"\S", "x", found[0]), text)

    def request(self, scene: Scene, view: RequestView) -> RequestView:
        if scene.harness:
            self._loaded.update(instruction_files(scene))
        prompts = (block for block in view.blocks if block.role in _PROMPT_ROLES)
        self.files |= self._loaded | {span.path for block in prompts for span in block.spans if span.path}
        self.files.update(file.path for file in view.files if not file.tokens)
        return replace(
            view,
            record=without_question(view.record),
            blocks=[self._block(view.record, block) for block in view.blocks],
            left=[self._change(change, [view.record]) for change in view.left],
            reply=None,
            files=[file for file in view.files if file.path in self.files],
        )

    def _keeps(self, records: Sequence[Record], part: Span | Change) -> bool:
        if part.role == "tools" or (part.role in _PROMPT_ROLES and all(each.kind == "main" for each in records)):
            return True
        return part.path in self._loaded and part.role != "assistant"

    def _block(self, record: Record, block: BlockView) -> BlockView:
        kept = [self._keeps([record], span) for span in block.spans]
        if all(kept):
            return block
        text, spans = "", []
        for span, keeps in zip(block.spans, kept, strict=True):
            part = block.text[span.start : span.end] if keeps else _LEFT_OUT
            shown = span if keeps or not span.path else Span(0, span.role, 0, 0, span.tokens, "conversation")
            spans.append(replace(shown, start=len(text), end=len(text) + len(part)))
            text += part
        return replace(block, text=text, spans=tuple(spans), hidden=not any(kept))

    def _change(self, change: Change, records: Sequence[Record]) -> Change:
        if self._keeps(records, change):
            return change
        return replace(change, text="", old_text=None, marks=(), old_marks=())

    def diff(self, view: DiffView) -> DiffView:
        if view.before is None or view.diff is None:
            return replace(view, after=without_question(view.after))
        changes = tuple(self._change(change, [view.before, view.after]) for change in view.diff.changes)
        return DiffView(
            without_question(view.before), without_question(view.after), replace(view.diff, changes=changes)
        )

    def assembly(self, view: AssemblyView) -> AssemblyView:
        return replace(view, record=without_question(view.record))

    def timeline(self, view: TimelineView) -> TimelineView:
        rows = [row for row in view.rows if row.path in self.files]
        return replace(view, requests=[without_question(record) for record in view.requests], rows=rows)

    def cost(self, cost: Cost) -> Cost:
        return replace(cost, breaks=[replace(found, detail="") for found in cost.breaks])
