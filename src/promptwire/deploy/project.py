"""A project with a config, opened for a command that cannot go on with a faulty one."""

import os
from collections.abc import Iterable

from msgspec import Struct, structs

from promptwire.deploy.protected import Protected
from promptwire.model.errors import PromptwireError
from promptwire.model.passage import Place
from promptwire.model.workspace import Workspace
from promptwire.plan.config import CONFIG_NAME, Config, load_config
from promptwire.plan.pairings import MissingSource, enclosing
from promptwire.plan.problems import Problem
from promptwire.plan.targets import Plan, Target, load_plan, missing_source_problem
from promptwire.sources.data import SYNTAXES
from promptwire.sources.disk import Disk
from promptwire.text.display import short_path

_MAX_LISTED = 20


class Project(Struct, frozen=True):
    workspace: Workspace
    plan: Plan

    def shown(self, path: str) -> str:
        return short_path(path, os.getcwd(), self.workspace.setting.home)

    def sources(self, former: bool = False) -> Protected:
        """All that the plan reads, as it is on the disk now. With `former`, also what earlier deploys read."""
        plan, config = self.plan, self.plan.config
        paths = {*config.inputs, *(source for rule in config.rules for source in rule.sources)}
        paths.update(filter(None, (config.profile, plan.profile.path if plan.profile else None)))
        paths.update(source for target in plan.targets if former or not target.orphan for source in target.sources)
        return Protected(paths)

    def refuse(self, problems: Iterable[Problem]) -> None:
        """Raises PromptwireError if there are any, listing each."""
        setting = structs.replace(self.workspace.setting, cwd=os.getcwd())
        errors = [problem.error(setting) for problem in dict.fromkeys(problems)]
        if len(errors) == 1:
            raise errors[0]
        if errors:
            more = [f"and {len(errors) - _MAX_LISTED:,} more"] if len(errors) > _MAX_LISTED else []
            raise PromptwireError("\n  ".join([f"{len(errors):,} problems:", *map(str, errors[:_MAX_LISTED]), *more]))

    def require_sources(self, missing: Iterable[MissingSource]) -> None:
        self.refuse(missing_source_problem(self.workspace, self.plan.config, source) for source in missing)

    def require_rendering(self, targets: Iterable[Target]) -> None:
        self.refuse(problem for target in targets for problem in target.problems)

    def require_everything(self) -> None:
        self.require_sources(self.plan.missing)
        self.require_rendering(self.plan.targets)


def require_config(workspace: Workspace) -> Config:
    config = load_config(workspace)
    if config is None:
        raise PromptwireError(f"there is no {CONFIG_NAME} here or above", "run `promptwire init` to write one")
    return config


def open_project(workspace: Workspace | None = None, profile: str | None = None) -> Project:
    """As seen from the config's folder, so that a command does the same from any folder below it."""
    if workspace is None:
        here = Disk()
        config = require_config(here)
        profile = profile and _find_profile(here, config, profile)
        workspace = Disk(config.folder)
    plan = load_plan(workspace, profile)
    assert plan is not None
    if plan.profile_error:
        raise plan.profile_error
    # A workspace knows files only, so it takes an empty folder for a missing one.
    missing = tuple(source for source in plan.missing if source.rule.joins or not os.path.isdir(source.path))
    project = Project(workspace, structs.replace(plan, missing=missing))
    project.refuse(plan.problems or _misplaced_targets(project))
    return project


def _find_profile(workspace: Workspace, config: Config, name: str) -> str:
    """A path, or the bare name of a profile that lies beside the config's."""
    folder = os.path.dirname(config.profile) if config.profile else os.path.join(config.folder, "profiles")
    paths = [workspace.locate(name), workspace.locate(name, config.folder)]
    paths += [os.path.join(folder, name + suffix) for suffix in ("", *SYNTAXES)]
    return next((path for path in paths if workspace.file(path)), paths[0])


def _misplaced_targets(project: Project) -> list[Problem]:
    """What only the disk can show: a folder in a file's place, or a linked folder that leads back to the sources."""
    config, problems = project.plan.config, []
    sources = {os.path.realpath(source) for rule in config.rules for source in rule.sources}
    real_folders: dict[str, str] = {}
    for target in project.plan.targets:
        if target.rule is None or target.actual or target.problems:
            continue
        place, (folder, name) = Place(config.path, target.rule.target_line), os.path.split(target.path)
        if folder not in real_folders:
            real_folders[folder] = os.path.realpath(folder)
        if os.path.exists(target.path):
            fix = "name the file, or end the target with / to put it in that folder"
            problems.append(Problem(place, f"the target {project.shown(target.path)} is not a regular file", fix))
        elif enclosing(os.path.join(real_folders[folder], name), sources):
            message = f"a link leads the target {project.shown(target.rule.target)} inside the sources"
            problems.append(Problem(place, message, "remove the link, or a deploy would overwrite its own input"))
    return problems
