"""The requests of a replay: the recorded one, and the same with one change."""

from collections import defaultdict
from typing import Literal

from msgspec import Struct

from promptwire.model.errors import PromptwireError
from promptwire.model.passage import Place
from promptwire.model.request import Exchange, Reply
from promptwire.model.workspace import Workspace
from promptwire.reports.rewriting import Rewriter, Splice, end_of_instructions
from promptwire.store.store import Store
from promptwire.text.display import excerpt
from promptwire.text.fold import Folded, fold
from promptwire.text.phrases import Phrase
from promptwire.trace.scene import Scene
from promptwire.wire.editing import Draft
from promptwire.wire.registry import parse_request


class Change(Struct, frozen=True):
    action: Literal["remove", "move", "add", "current"]
    subject: str | Place = ""
    end_line: int = 0  # for several lines from a Place

    @property
    def last_line(self) -> int:
        return self.end_line or (self.subject.line if isinstance(self.subject, Place) else 0)


class Arm(Struct, frozen=True):
    label: str
    exchange: Exchange


def build_arms(
    store: Store, scene: Scene, change: Change | None, today: Workspace, model: str | None = None
) -> tuple[list[Arm], list[str]]:
    """The arms, and notes on how they differ from what was recorded."""
    drafts = [("as recorded", _standalone(store, scene))]
    if change:
        draft = _standalone(store, scene)
        _apply(draft, scene, _splices(scene, change, today))
        if draft.exchange == drafts[0][1].exchange:
            raise PromptwireError(f"that change leaves request {scene.record.id} as it was", "choose another change")
        drafts.append((_label(scene, change), draft))
    notes = [f"The record may be incomplete: {gap}." for gap in scene.request.gaps]
    if (change or model) and sum(draft.unsign() for _, draft in drafts):
        notes.append("Earlier thinking is left out of each arm, since its signature covers the text that came before.")
    for _, draft in drafts:
        if model:
            draft.use_model(model)
        hosted = draft.disarm()
    if hosted:
        notes.append(f"Left out, since the provider would run them: {', '.join(hosted)}.")
    return [Arm(label, draft.exchange) for label, draft in drafts], notes


def _standalone(store: Store, scene: Scene) -> Draft:
    """With the history that the server held put in, so that it can be changed and need not still be there."""
    request_id, continues = scene.record.id, scene.request.continues
    if not scene.request.generates:
        raise PromptwireError(f"request {request_id} asked for no reply", "choose another from `promptwire log`")
    draft = Draft(store.exchange(request_id))
    while continues:
        earlier = store.named(continues, request_id)
        if not earlier or not draft.absorb(store.exchange(earlier.id), store.reply(earlier.id) or Reply()):
            raise PromptwireError(
                f"request {scene.record.id} continues {continues}, which was not recorded",
                "replay a request whose conversation was recorded from its start",
            )
        request_id, continues = earlier.id, parse_request(store.exchange(earlier.id)).continues
    return draft


def _shown(scene: Scene, change: Change) -> str:
    if isinstance(change.subject, str):
        return f'"{excerpt(change.subject, 50)}"'
    return scene.show(change.subject) + (f"-{change.end_line}" if change.end_line > change.subject.line else "")


def _label(scene: Scene, change: Change) -> str:
    subject = _shown(scene, change)
    labels = {"remove": f"without {subject}", "move": f"{subject} last", "add": f"with {subject}"}
    return labels.get(change.action, "sources as they are now")


def _splices(scene: Scene, change: Change, today: Workspace) -> list[Splice]:
    blocks = scene.request.blocks
    if change.action == "current":
        rewriter = Rewriter(today)
        splices = [splice for index in range(len(blocks)) for splice in rewriter.splices(scene, index)]
        if not splices:
            late = "; for an edit made before the import, import with --rev" if scene.record.imported else ""
            raise PromptwireError(
                f"no source of request {scene.record.id} has changed where it was sent", f"edit one, or use --add{late}"
            )
        return splices
    if change.action == "add":
        return [_appended(scene, _written(scene, change, today))]
    subject = change.subject
    found = _at_lines(scene, subject, change.last_line) if isinstance(subject, Place) else _with_text(scene, subject)
    if not found:
        raise PromptwireError(
            f"request {scene.record.id} does not hold {_shown(scene, change)}",
            "see `promptwire blame` for what it holds",
        )
    removals = [Splice(index, *_with_its_line(blocks[index].text, start, end), "") for index, start, end in found]
    moved = dict.fromkeys(
        blocks[index].text[start:end] for index, start, end in found[: None if change.end_line else 1]
    )
    return removals if change.action == "remove" else [*removals, _appended(scene, "\n".join(moved))]


def _written(scene: Scene, change: Change, today: Workspace) -> str:
    subject = change.subject
    if isinstance(subject, str):
        return subject
    file = today.file(subject.path) or scene.snapshot.file(subject.path)
    lines = file.text.split("\n")[subject.line - 1 : change.last_line] if file and subject.line else []
    if not "".join(lines).strip():
        raise PromptwireError(f"{_shown(scene, change)} holds no text", "check the line number")
    return "\n".join(line.rstrip() for line in lines).strip()


def _appended(scene: Scene, text: str) -> Splice:
    """Block -1 stands for a system prompt that does not exist yet."""
    index, end = end_of_instructions(scene) or (-1, 0)
    return Splice(index, end, end, f"\n\n{text}" if end else text)


def _with_text(scene: Scene, text: str) -> list[tuple[int, int, int]]:
    phrase, found = Phrase(fold(text)), []
    for index, block in enumerate(scene.request.blocks):
        if block.role != "assistant" and phrase.may_be_in(block.text):
            wire = Folded(block.text)
            found += [(index, wire.start(start), wire.end(end)) for start, end in phrase.find(wire, most=1000)]
    return found


def _at_lines(scene: Scene, place: Place, last_line: int) -> list[tuple[int, int, int]]:
    found = []
    for index, matching in enumerate(map(scene.matching, range(len(scene.request.blocks)))):
        stretches: list[tuple[int, int]] = []
        for match in sorted([*matching.matches, *matching.fills], key=lambda match: match.at):
            low, high = match.source.stretch(place.path, place.line, last_line) or (0, 0)
            low, high = max(low, match.start), min(high, match.end)
            if low < high:
                shift = match.at - match.start
                at, until = (match.at, match.until) if match.filled else (low + shift, high + shift)
                if stretches and at <= stretches[-1][1] + 1:
                    at = stretches.pop()[0]
                stretches.append((at, until))
        found += [(index, matching.wire.start(at), matching.wire.end(until)) for at, until in stretches]
    return found


def _with_its_line(text: str, start: int, end: int) -> tuple[int, int]:
    """A line that would be left with only its list marker goes whole."""
    line_start, line_end = text.rfind("\n", 0, start) + 1, text.find("\n", end) + 1 or len(text)
    rest = text[line_start:start].lstrip(" \t0123456789") + text[end:line_end]
    if any(map(str.isalnum, rest)) or '"' in rest:
        return start, end + (text[end : end + 1] == " ")
    return line_start, line_end


def _apply(draft: Draft, scene: Scene, splices: list[Splice]) -> None:
    blocks, edits = scene.request.blocks, defaultdict(list)
    for splice in splices:
        edits[splice.block].append((splice.start, splice.end, splice.text))
    # From the end, so that each block still has as many namesakes before it as it had.
    for index in sorted(edits, reverse=True):
        if index < 0:
            done = draft.instruct(edits[index][0][2])
        else:
            copy = sum(block.text == blocks[index].text for block in blocks[:index])
            done = draft.rewrite(blocks[index].text, copy, edits[index])
        if not done:
            raise PromptwireError(
                f"that change cannot be made in the format of request {scene.record.id}",
                "choose text that lies within one message or description",
            )
