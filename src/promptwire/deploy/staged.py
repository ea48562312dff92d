"""The deploy that a commit calls for: from what is staged, and only where something staged has changed."""

import os

from promptwire.deploy.deploy import deploy
from promptwire.deploy.git import git, git_paths
from promptwire.deploy.project import Project, open_project, require_config
from promptwire.deploy.review import Concern, Review
from promptwire.model.errors import PromptwireError
from promptwire.model.workspace import Workspace
from promptwire.plan.config import CONFIG_NAME, Config, find_config
from promptwire.plan.overlay import Overlay
from promptwire.plan.pairings import enclosing, is_within
from promptwire.plan.profile import active_profile_path
from promptwire.plan.state import load_state, state_path
from promptwire.plan.targets import Target
from promptwire.sources.disk import Disk
from promptwire.sources.git import Revision


def deploy_staged(folder: str | None) -> Review:
    disk = Disk(folder)
    changed = git_paths(disk.setting.root, "diff", "--cached", "--name-only", "--no-renames")
    if not changed:
        return Review()
    if find_config(disk) is None:
        message = f"nothing was deployed, since {disk.setting.cwd} has no {CONFIG_NAME}"
        return Review(warnings=[Concern("no-config", message, "if it is gone for good, run `promptwire hook remove`")])
    project = open_project(_staged_workspace(disk))
    targets = _affected(project, disk, changed)
    if targets and _is_side_checkout(disk, project.plan.config):
        message = "nothing was deployed, since this linked worktree has never deployed"
        return Review(warnings=[Concern("worktree", message, "run `promptwire deploy` here to take the targets over")])
    return deploy(project, targets) if targets else Review()


def _affected(project: Project, disk: Disk, changed: set[str]) -> list[Target]:
    plan, config = project.plan, project.plan.config

    def touched(path: str) -> bool:
        file = disk.file(path)
        return path in changed or bool(file and file.link in changed)

    def uses_profile(target: Target) -> bool:
        files = (project.workspace.file(source) for source in target.sources)
        return any(file and "{{" in file.text for file in files)

    def lost_its_rule(target: Target) -> bool:
        # Otherwise its source may only be new and not yet staged.
        rules = (rule for rule in config.rules if is_within(target.path, rule.target))
        return not any(is_within(target.sources[0], source) for rule in rules for source in rule.sources)

    new_config, new_profile = touched(config.path), bool(plan.profile and touched(plan.profile.path))
    project.require_sources(
        missing
        for missing in plan.missing
        if (new_config and not os.path.exists(missing.path))
        or any(is_within(path, source) for path in changed for source in missing.rule.sources)
    )
    targets = [
        target
        for target in plan.targets
        if any(map(touched, target.sources))
        or (new_config and (not target.orphan or lost_its_rule(target)))
        or (new_profile and not target.orphan and uses_profile(target))
    ]
    project.require_rendering(targets)
    return targets


def _staged_workspace(disk: Disk) -> Overlay:
    """The disk, but for inputs that differ from the index. The rest has been through git's filters, and stays."""
    root = disk.setting.root
    modified = git_paths(root, "diff", "--name-only", "--no-renames", "--ignore-submodules")
    untracked = git_paths(root, "ls-files", "--others", "--exclude-standard")
    if git(root, "ls-files", "--unmerged"):
        raise PromptwireError("the index has unmerged files", "resolve them first")
    index = Revision(None, disk.setting.cwd) if modified else None

    def staged(paths: set[str]) -> dict[str, bytes | None]:
        files = {path: index.file(path) if index else None for path in paths}
        if unreadable := next((file for file in files.values() if file and file.problem), None):
            raise PromptwireError(f"the staged {unreadable.path} cannot be read: {unreadable.problem}", "unstage it")
        return {path: file.data if file else None for path, file in files.items()}

    settings = {path for path in modified if os.path.basename(path) == CONFIG_NAME}
    config = require_config(Overlay(disk, staged(settings)))
    settings |= modified & {active_profile_path(config, load_state(disk, config))}
    roots = {source for rule in config.rules for source in rule.sources}
    sources = {path for path in modified | untracked if enclosing(path, roots)}
    return Overlay(Disk(config.folder), staged(settings | sources))


def _is_side_checkout(workspace: Workspace, config: Config) -> bool:
    """A linked worktree shares the main one's hooks, and must not take over its targets unasked."""
    root = workspace.setting.root
    if os.path.isdir(os.path.join(root, ".git")) or workspace.file(state_path(workspace, config)):
        return False
    return len(set(git(root, "rev-parse", "--git-dir", "--git-common-dir").splitlines())) > 1
