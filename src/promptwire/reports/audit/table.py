"""Instruction files down, agents across. Field names are the JSON keys."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from promptwire.harnesses import registry
from promptwire.harnesses.base import Entry, Harness, sure_home
from promptwire.harnesses.loading.survey import inside
from promptwire.model.causes import STAGE_OF, Basis, Cause, Loss
from promptwire.model.errors import PromptwireError
from promptwire.model.files import File
from promptwire.model.history import History
from promptwire.model.workspace import Workspace
from promptwire.plan.layers import always_on_text
from promptwire.sources.front_matter import front_matter
from promptwire.text.display import short_path
from promptwire.text.tokens import count_each
from promptwire.trace.arrival import DIRECTIVE
from promptwire.trace.fates import prompt_lines
from promptwire.trace.scene import Scene
from promptwire.why.files import judge_file

CellVerdict = Literal["sent", "partial", "lost", "on-trigger", "unknown"]

_LISTED_KINDS = ("standing", "memory", "import", "rule", "skill", "agent")
_WAITING = ("not-triggered", "other-agent")


class Cell(Struct, frozen=True):
    verdict: CellVerdict
    cause: Cause | None = None
    basis: Basis = "inferred"
    tokens: int = 0  # in every request
    reason: str = ""
    fix: str = ""
    lost_lines: tuple[int, ...] = ()  # of a file that arrives in part


class Row(Struct, frozen=True):
    path: str
    by: dict[str, Cell]


def harnesses_of(workspace: Workspace) -> list[Harness]:
    """Those whose files are here, and those that are installed."""
    found = [
        harness
        for harness in registry.every()
        if harness.in_use(workspace) or (harness.description.one_turn and workspace.has_program(harness.commands[0]))
    ]
    codex = registry.named("codex")
    if codex not in found and workspace.file(codex.standing_file(workspace)):
        found.append(codex)  # AGENTS.md is its name, which the others took up
    return sorted(found, key=lambda harness: harness.name)


def text_lines(file: File) -> dict[int, tuple[int, str]]:
    """The lines below the front matter that say something, by number, each with its offset."""
    body, offset, lines = front_matter(file.text).body, 0, {}
    for number, line in enumerate(file.text.split("\n"), 1):
        if offset >= body and any(map(str.isalnum, line)) and not DIRECTIVE.fullmatch(line):
            lines[number] = offset, line.strip()
        offset += len(line) + 1
    return lines


def _first(losses: Iterable[Loss]) -> Loss | None:
    return min(losses, key=lambda loss: list(STAGE_OF).index(loss.cause), default=None)


def _predicted(harness: Harness, entry: Entry | None, file: File, standing: str) -> Cell:
    if entry is None:
        reason = f"no rule of {harness.title} loads it"
        return Cell("lost", "not-discovered", reason=reason, fix=f"move the text into {standing}")
    if whole := _first(loss for loss in entry.losses if loss.whole and loss.cause not in _WAITING):
        return Cell("unknown" if whole.cause == "unknown" else "lost", whole.cause, reason=whole.reason, fix=whole.fix)
    if entry.loads == "on-trigger" or any(loss.whole for loss in entry.losses):
        listed = entry.description
        flaw = _first(loss for loss in entry.losses if listed and loss.touches(*listed) and loss.cause not in _WAITING)
        if flaw and flaw.cause != "disabled":
            return Cell("on-trigger", flaw.cause, reason=flaw.reason, fix=flaw.fix)
        return Cell("on-trigger", reason=f"it loads when {entry.trigger}" if entry.trigger else "")
    lines = text_lines(file) if entry.losses else {}
    hit = {n: loss for n, (at, text) in lines.items() for loss in entry.losses if loss.touches(at, at + len(text))}
    if loss := _first(hit.values()):
        verdict: CellVerdict = "lost" if len(hit) == len(lines) else "partial"
        return Cell(verdict, loss.cause, reason=loss.reason, fix=loss.fix, lost_lines=tuple(hit))
    return Cell("sent")


def _observed(scene: Scene, file: File, cell: Cell) -> Cell:
    """What a request shows, if it was made with this very version of the file."""
    then = scene.snapshot.file(file.path)
    if (
        then is None
        or len(then.text) != len(file.text)
        or (cell.verdict == "on-trigger" and file.path.endswith("SKILL.md"))
    ):
        return cell
    if then.data != file.data and "xxxx" not in then.text:  # else it is only masked
        return cell
    trace, own = scene.trace, text_lines(file)
    places = [place for place in prompt_lines(scene.sources, file.path) if place.line in own]
    lost = tuple(place.line for place in places if not trace.whole(trace.locations(place)))
    # Another file with the same lines is no sign of this one, and neither is a tool that read it.
    matches = (pair for source in scene.sources.of(file.path) for pair in trace.arrival(source).own)
    is_standing = any(trace.way(block, match) == "standing" for block, match in matches)
    if not places or (lost and scene.request.gaps) or (not is_standing and cell.verdict == "on-trigger"):
        return cell
    if is_standing and not lost:
        return Cell("sent", basis="observed")
    if not is_standing and not lost:
        return cell
    verdict: CellVerdict = "partial" if is_standing else "lost"
    if verdict == cell.verdict:
        return replace(cell, basis="observed", lost_lines=lost if is_standing else ())
    why = judge_file(scene, file.path)
    if why.verdict == "unknown" or why.cause in _WAITING:
        return cell if why.verdict == "unknown" else Cell("on-trigger", basis="observed")
    return Cell(verdict, why.cause, "observed", 0, why.steps[-1].detail, why.fix or "", lost if is_standing else ())


def latest_scenes(history: History, harnesses: Sequence[Harness], cwd: str) -> dict[str, Scene]:
    """For each, the first request of its latest conversation, if that began in this folder."""
    main = [record for record in history.records() if record.kind == "main"]
    scenes = {}
    for harness in harnesses:
        if last := max(
            (each for each in main if each.harness == harness.name), key=lambda each: each.time, default=None
        ):
            scene = Scene(history, next(each.id for each in main if each.conversation == last.conversation))
            try:
                if scene.snapshot.setting.cwd == cwd and scene.request.blocks:
                    scenes[harness.name] = scene
            except PromptwireError:  # damaged
                continue
    return scenes


def table(workspace: Workspace, harnesses: Sequence[Harness], scenes: Mapping[str, Scene]) -> list[Row]:
    """The project's files, and the personal ones that some agent loads here."""
    root, home = workspace.setting.root, workspace.setting.home
    surveys = {harness: {entry.path: entry for entry in harness.survey(workspace)} for harness in harnesses}
    paths = {
        path
        for entries in surveys.values()
        for path, entry in entries.items()
        if entry.kind in _LISTED_KINDS and (inside(path, root) or not any(loss.whole for loss in entry.losses))
    }
    files = [
        file for file in map(workspace.file, sorted(paths, key=lambda path: (not inside(path, root), path))) if file
    ]
    cells, texts = {}, {}
    for harness, entries in surveys.items():
        standing = short_path(sure_home(harness.standing_file(workspace), entries, root), root, home)
        scene = scenes.get(harness.name)
        # A link and its target are one file.
        by_real = {
            file.link or path: each
            for path, each in entries.items()
            if (file := workspace.file(path)) and not each.losses
        }
        for file in files:
            entry = entries.get(file.path) or by_real.get(file.link or file.path)
            cell = _predicted(harness, entry, file, standing)
            cell = cells[file.path, harness.name] = _observed(scene, file, cell) if scene else cell
            if cell.verdict != "lost" and file.path in entries:
                texts[file.path, harness.name] = always_on_text(entries[file.path], file.text)
    distinct = list(set(texts.values()))
    tokens = dict(zip(distinct, count_each(distinct), strict=True))
    for key, text in texts.items():
        cells[key] = replace(cells[key], tokens=tokens[text])
    return [Row(file.path, {each.name: cells[file.path, each.name] for each in harnesses}) for file in files]
