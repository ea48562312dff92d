"""What became of each instruction file in a run."""

from typing import Literal

from msgspec import Struct

from promptwire.harnesses.base import Entry
from promptwire.model.causes import Cause
from promptwire.model.errors import PromptwireError
from promptwire.model.history import History
from promptwire.model.verdict import Verdict
from promptwire.sources.project import is_prose
from promptwire.trace.scene import Scene
from promptwire.why.sightings import Surroundings
from promptwire.why.whole_file import judge_file

# The report is printed as the agent exits, so it must be quick however many skills there are.
MOST_FILES = 60


class FileFate(Struct, frozen=True):
    path: str
    fate: Literal["whole", "cut", "not sent", "unknown"]
    cause: Cause | None = None
    reason: str = ""


class Summary(Struct, frozen=True):
    request: int
    files: list[FileFate]
    left_out: int


def _is_reported(entry: Entry) -> bool:
    return entry.kind not in ("skill-file", "setting") and not entry.foreign


def instruction_files(scene: Scene, first: Scene) -> list[str]:
    """A harness's files; or, for any other program, the files that it was seen to use and their neighbours."""
    targets = {target.path: target.sources for target in scene.plan.targets if target.rendered} if scene.plan else {}
    if scene.harness:
        entries = sorted(
            filter(_is_reported, scene.entries.values()), key=lambda e: e.loads != "always" and not e.losses
        )
        paths = [entry.path for entry in entries]
        paths += [path for path in targets if is_prose(path) and scene.snapshot.file(path) is None]
    else:
        matches = [match for each in (first, scene) for matching in each.matchings for match in matching.matches]
        paths = [piece.path for match in matches for piece in match.source.passage.pieces if not piece.value]
        paths += [cut.path for receipt in scene.receipts for cut in receipt.losses]
        paths += [path for path in scene.snapshot.files if _looks_like_a_prompt(path, scene.snapshot.setting.root)]
        paths = [path for path in paths if path and is_prose(path)]
    return list(dict.fromkeys(source for path in paths for source in targets.get(path, (path,))))


def _looks_like_a_prompt(path: str, root: str) -> bool:
    name = path.removeprefix(root).lower()
    return "prompt" in name or name.endswith("skill.md")


def _fate(scene: Scene, path: str, verdict: Verdict, first_checkpoints: set[str]) -> FileFate:
    if verdict.verdict == "sent":
        return FileFate(path, "whole")
    reason = verdict.steps[-1].detail
    if verdict.verdict == "unknown":
        return FileFate(path, "unknown", None, reason)
    if verdict.verdict == "lost" and verdict.cause == "dropped" and verdict.checkpoint in first_checkpoints:
        # Nothing shows that this file was ever meant for the pipeline.
        return FileFate(path, "not sent", "unknown", reason)
    # A skill that was only listed has not been cut.
    is_listed = verdict.cause == "not-triggered" and (path in scene.entries or path.endswith("SKILL.md"))
    is_cut = verdict.verdict == "partial" and not is_listed
    return FileFate(path, "cut" if is_cut else "not sent", verdict.cause, reason)


def summarise(history: History, run: int) -> Summary:
    """As of the main agent's last request, which holds all that loaded on the way."""
    records = history.records(run=run)
    main = [record for record in records if record.kind == "main"] or records
    scene = Scene(history, main[-1].id)
    paths = instruction_files(scene, scene.at(main[0].id))
    surroundings, fates = Surroundings(scene), []
    first_checkpoints = set({point.agent: point.name for point in reversed(history.checkpoints(run))}.values())
    for path in paths[:MOST_FILES]:
        file = scene.snapshot.file(path)
        if file and file.problem:
            fates.append(FileFate(path, "unknown", None, f"it could not be read: {file.problem}"))
        elif file:
            try:
                fates.append(_fate(scene, path, judge_file(scene, path, surroundings), first_checkpoints))
            except PromptwireError:  # it holds no text, so there is nothing to lose
                continue
    return Summary(scene.record.id, fates, len(paths[MOST_FILES:]))
