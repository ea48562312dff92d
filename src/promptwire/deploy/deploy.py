"""Carries out a reviewed plan, in an order that a kill at any point cannot spoil."""

import os
import time
from collections.abc import Mapping, Sequence
from functools import cache

from msgspec import structs

from promptwire.deploy.ledger import Ledger
from promptwire.deploy.project import Project
from promptwire.deploy.review import Action, Review, action_for, holds_others_work, is_executable, linked_folder, review
from promptwire.deploy.writing import Batch, behind_link, discard, locked, mode_of, temporary_path
from promptwire.model.errors import PromptwireError
from promptwire.plan.pairings import is_within
from promptwire.plan.state import Deployed, digest, load_state
from promptwire.plan.targets import Target
from promptwire.sources.disk import Disk


def deploy(
    project: Project,
    targets: Sequence[Target],
    *,
    force: bool = False,
    dry_run: bool = False,
    switch: bool = False,
) -> Review:
    """Writes nothing if the review has a refusal. With `switch`, the plan's profile becomes the active one."""
    result = review(project, targets, force)
    if result.refusals or dry_run:
        return result
    ledger = Ledger(project)
    with locked(ledger.folder):
        require_same_state(project)
        if switch and project.plan.profile:
            ledger.profile = project.plan.profile.path
        backups = _apply(project, targets, ledger)
    for change in result.changes:
        change.backup = backups.get(change.target)
    return result


def require_same_state(project: Project) -> None:
    if load_state(Disk(project.plan.config.folder), project.plan.config) != project.plan.state:
        raise PromptwireError("another deploy of this project ran at the same time", "run this again")


def _apply(project: Project, targets: Sequence[Target], ledger: Ledger) -> dict[str, str]:
    _settle(project, ledger)
    actions = {target.path: action_for(target) for target in targets}
    writes = [target for target in targets if actions[target.path] in ("create", "update", "chmod")]
    deletions = [target for target in targets if actions[target.path] == "delete"]
    for target in writes:
        known = ledger.targets.get(target.path, Deployed(target.sources))
        pending, variables = ledger.note_lines(target.data or b""), target.rule.variables if target.rule else {}
        ledger.targets[target.path] = structs.replace(known, pending=pending, variables=variables)
    if not writes and not deletions:
        _note(targets, actions, ledger)
        return {}
    with Batch(project.sources()) as batch:
        ledger.save()
        for target in writes:
            batch.stage(target.path, target.data or b"", _mode_for(target))
        batch.sync()
        backups = back_up([target.path for target in writes + deletions if holds_others_work(target)], project, ledger)
        _require_untouched(project, writes + deletions)
        deletions = _without_renamed(deletions, project, batch)
        batch.place_all()
    tops = {rule.target for rule in project.plan.config.rules}
    with Batch(project.sources(former=True) if deletions else None) as batch:
        for target in deletions:
            if action_for(target):  # asked again, since a link may have taken its folder's place
                batch.delete(target.path, tops)
    _note(targets, actions, ledger)
    return backups


def _note(targets: Sequence[Target], actions: Mapping[str, Action | None], ledger: Ledger) -> None:
    folder_of = cache(linked_folder)
    for target in targets:
        if target.rule is None:
            del ledger.targets[target.path]
            continue
        known, folder = ledger.targets.get(target.path), folder_of(os.path.dirname(target.path))
        found = known is None or known.adopted or known.folder != folder
        ledger.targets[target.path] = Deployed(
            target.sources,
            ledger.note_lines(target.data or b""),
            adopted=found and not actions[target.path],
            executable=is_executable(target),
            folder=folder,
            variables=target.rule.variables,
        )
    ledger.save()


def _settle(project: Project, ledger: Ledger) -> None:
    """Finish the books of a deploy that died, and forget targets that are gone."""
    for path, deployed in list(ledger.targets.items()):
        actual = project.workspace.file(path)
        if deployed.pending:
            discard(temporary_path(behind_link(path)))
            if actual and digest(actual.data) == deployed.pending:
                deployed = structs.replace(deployed, digest=deployed.pending, adopted=False)
            ledger.targets[path] = structs.replace(deployed, pending="")
        if actual is None:
            del ledger.targets[path]


def _mode_for(target: Target) -> int | None:
    """A new file takes its source's mode. One that exists keeps its own, and follows a change of the executable bit."""
    mode, executable = mode_of(target.path), is_executable(target)
    if mode is None:
        modes = [mode for source in target.sources if (mode := mode_of(source)) is not None]
        return min(modes, key=lambda mode: mode & 0o077, default=None)
    if executable == bool(target.deployed and target.deployed.executable):
        return mode
    return mode | (mode & 0o444) >> 2 if executable else mode & ~0o111


def back_up(paths: list[str], project: Project, ledger: Ledger) -> dict[str, str]:
    """Where each copy is. Not beside its file, where the harness might load the backup as well."""
    if not paths:
        return {}
    import shutil
    import tempfile

    os.makedirs(os.path.join(ledger.folder, "backups"), exist_ok=True)
    folder = tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=os.path.join(ledger.folder, "backups"))
    top = os.path.dirname(paths[0])
    while top != os.path.dirname(top) and not all(is_within(path, top) for path in paths):
        top = os.path.dirname(top)
    backups = {}
    for path in paths:
        backup = backups[path] = os.path.join(folder, path.removeprefix(top).replace(":", "").lstrip(os.sep))
        try:
            os.makedirs(os.path.dirname(backup), exist_ok=True)
            shutil.copy2(path, backup, follow_symlinks=os.path.exists(path))
        except OSError as error:
            shutil.rmtree(folder, ignore_errors=True)
            problem = f"cannot back up {project.shown(path)} to {folder}: {error.strerror}"
            raise PromptwireError(problem, "nothing was overwritten; check permissions and free space") from None
    return backups


def _require_untouched(project: Project, targets: list[Target]) -> None:
    """An agent may have edited its own file since the plan read it."""
    now = Disk(project.plan.config.folder)
    for target in targets:
        file = now.file(target.path)
        if (file and file.data) != (target.actual and target.actual.data):
            raise PromptwireError(f"{project.shown(target.path)} changed during the deploy", "run this again")


def _without_renamed(orphans: list[Target], project: Project, batch: Batch) -> list[Target]:
    """An orphan may be a live target by another name: in another case on macOS, or through a linked folder."""

    def identity(target: Target) -> tuple[int, int]:
        status = os.lstat(target.path)
        return status.st_dev, status.st_ino

    present = (target for target in project.plan.targets if orphans and target.actual and not target.orphan)
    live = {identity(target): target.path for target in present}
    renamed = {orphan.path: live[key] for orphan in orphans if (key := identity(orphan)) in live}
    for old, new in renamed.items():
        batch.rename(old, new)
    return [orphan for orphan in orphans if orphan.path not in renamed]
