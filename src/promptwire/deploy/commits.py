"""What the git hooks do: check the staged text before a commit, and deploy HEAD's text after it moves."""

import os
from contextlib import suppress

from promptwire.deploy.deploy import deploy
from promptwire.deploy.git import git, git_bytes, git_paths
from promptwire.deploy.project import Project, open_project
from promptwire.deploy.review import Concern, Review, action_for, holds_others_work, overwrite_concern, review
from promptwire.model.errors import PromptwireError
from promptwire.model.workspace import Workspace
from promptwire.plan.config import CONFIG_NAME, find_config, load_config
from promptwire.plan.overlay import Overlay
from promptwire.plan.pairings import enclosing
from promptwire.plan.profile import active_profile_path
from promptwire.plan.state import load_state, state_path
from promptwire.plan.targets import Plan, Target, load_plan
from promptwire.sources.disk import Disk
from promptwire.sources.git import Revision


def check_staged(folder: str | None) -> Review:
    """The deploy that would follow this commit. Writes nothing."""
    disk = Disk(folder)
    if not git_paths(disk.setting.root, "diff", "--cached", "--name-only", "--no-renames"):
        return Review()
    if find_config(staged := _as_in_git(disk, None)) is None:
        return Review()
    project, before = open_project(staged), _plan_at(disk, "HEAD")
    known = {missing.path for missing in before.missing} if before else set()
    project.require_sources(
        missing for missing in project.plan.missing if missing.path not in known and not os.path.exists(missing.path)
    )
    targets = _changed(project.plan, before)
    project.require_rendering(targets)
    return Review() if _is_side_checkout(project) else review(project, targets)


def follow_head(folder: str | None, since: str | None) -> Review:
    """Deploys the checked-out commit. `since` is the commit that was checked out before."""
    disk = Disk(folder)
    root = disk.setting.root
    if find_config(head := _as_in_git(disk, "HEAD")) is None:
        message = f"nothing was deployed, since this commit has no {CONFIG_NAME} in {disk.setting.cwd}"
        return Review(warnings=[Concern("no-config", message, "if it is gone for good, run `promptwire hook remove`")])
    project = open_project(head)
    changed = _changed(project.plan, _plan_at(disk, since) if since else None)
    if _is_side_checkout(project):
        message = "nothing was deployed, since this linked worktree has never deployed"
        fix = "run `promptwire deploy` here to take the targets over"
        return Review(warnings=[Concern("worktree", message, fix)] if changed and since else [])
    project.require_rendering(changed)
    tracked = git_paths(root, "ls-tree", "-r", "--name-only", "HEAD")
    # Git itself moves a committed target, and a write to one would stop a rebase halfway.
    committing = git(root, "reflog", "-1", "--format=%gs", check=False).startswith("commit")

    def carry_out(targets: list[Target]) -> Review:
        ours = [target for target in targets if committing or target.path not in tracked or not action_for(target)]
        edited = {target.path: target for target in ours if action_for(target) and holds_others_work(target)}
        ours = [target for target in ours if target.path not in edited]
        result = deploy(project, ours) if ours else Review()
        result.warnings += [overwrite_concern(project, target) for target in edited.values()]
        return result

    behind = _left_behind(project.plan, disk, tracked, {target.path for target in changed})
    result = carry_out(changed + behind)
    if result.refusals and changed and behind:  # an old refusal must not hold back this commit's changes
        refusals, result = result.refusals, carry_out(changed)
        result.warnings += [refusal for refusal in refusals if refusal not in result.refusals]
    return result


def _changed(plan: Plan, before: Plan | None) -> list[Target]:
    """The targets that the two plans render differently."""
    if before is None:
        return [target for target in plan.targets if not (target.orphan and all(map(os.path.exists, target.sources)))]
    old = {target.path: (target.data, target.problems) for target in before.targets}
    return [target for target in plan.targets if (target.data, target.problems) != old.get(target.path)]


def _left_behind(plan: Plan, disk: Disk, tracked: set[str], handled: set[str]) -> list[Target]:
    """Targets whose live text is neither the commit's nor a deploy of work that is still in the working tree."""
    behind = [
        target
        for target in plan.targets
        if target.path not in handled
        and action_for(target)
        and not (target.problems or holds_others_work(target))
        and (target.orphan or tracked.issuperset(target.sources))
    ]
    working = None
    with suppress(PromptwireError):
        working = load_plan(disk) if behind else None
    if working is None:
        return []
    on_trial = {target.path for target in working.targets if not action_for(target)}
    live = {target.path for target in working.targets if not target.orphan}
    return [target for target in behind if target.path not in (live if target.orphan else on_trial)]


def _plan_at(disk: Disk, commit: str) -> Plan | None:
    """None where there is no such commit, or no config in it that can be read."""
    try:
        return load_plan(_as_in_git(disk, commit))
    except PromptwireError:
        return None


def _as_in_git(disk: Disk, commit: str | None) -> Workspace:
    """The disk with the plan's inputs as a commit has them, or for None as they are staged.

    Ignored files stay, and so do a config and a profile that git does not track: those belong to this machine.
    """
    root = disk.setting.root
    against = (commit, "--") if commit else ()
    differing = git_paths(root, "diff", "--name-only", "--no-renames", "--ignore-submodules", *against)
    untracked = git_paths(root, "ls-files", "--others", "--exclude-standard")
    if not differing and not untracked:
        return disk
    revision = Revision(commit, disk.setting.cwd)
    changes: dict[str, bytes | None] = {}

    def with_committed(paths: set[str]) -> Overlay:
        for path in paths - changes.keys():
            file = revision.file(path)
            if file and file.problem:
                raise PromptwireError(f"{path} cannot be read from git: {file.problem}", "take it out of the sources")
            name = os.path.relpath(file.link or path, root).replace(os.sep, "/") if file else ""
            # As a checkout would write it, with its line endings, decrypted or fetched from LFS.
            checked_out = name and git_bytes(root, "cat-file", "--filters", f"{commit or ':0'}:{name}", check=False)
            changes[path] = (checked_out or file.data) if file else None
        return Overlay(disk, changes)

    def leading_to(paths: set[str], differing: set[str]) -> set[str]:
        return {path for path in paths if (file := disk.file(path)) and file.link in differing} | paths & differing

    workspace = with_committed({path for path in differing if os.path.basename(path) == CONFIG_NAME})
    if config := load_config(workspace):
        config = load_config(with_committed(leading_to(set(config.inputs), differing))) or config
        profile = active_profile_path(config, load_state(disk, config))
        tops = {source for rule in config.rules for source in rule.sources}
        uncommitted = differing | untracked
        sources = {path for top in tops for path in disk.under(top)} | tops
        workspace = with_committed(
            leading_to({profile or ""}, differing)
            | leading_to(sources, uncommitted)
            | {path for path in uncommitted if enclosing(path, tops)}
        )
    return workspace


def _is_side_checkout(project: Project) -> bool:
    """A linked worktree shares the main one's hooks, and must not take over its targets unasked."""
    workspace = project.workspace
    root = workspace.setting.root
    if os.path.isdir(os.path.join(root, ".git")) or workspace.file(state_path(workspace, project.plan.config)):
        return False
    return len(set(git(root, "rev-parse", "--git-dir", "--git-common-dir").splitlines())) > 1
