"""The plan: each target, what it should hold, and how the file that is there compares."""

import os
from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from promptwire.model.errors import PromptwireError
from promptwire.model.files import File
from promptwire.model.passage import Passage, Place
from promptwire.model.workspace import Workspace
from promptwire.plan.config import Config, Loads, Rule, load_config
from promptwire.plan.pairings import MissingSource, Pairings
from promptwire.plan.problems import Problem
from promptwire.plan.profile import Profile, active_profile_path, load_profile
from promptwire.plan.rendering import render
from promptwire.plan.state import Deployed, DeployState, digest, load_state
from promptwire.text.display import short_path

State = Literal["current", "missing", "outdated", "edited", "conflict", "unmanaged"]


class Target(Struct, frozen=True):
    path: str
    sources: tuple[str, ...]
    rendered: Passage | None  # None if it does not render, is not text, or is an orphan
    state: State
    loads: Loads | None = None  # as the rule declares it; `plan.layers` asks the harness
    data: bytes | None = None  # what a deploy writes
    actual: File | None = None  # what is there now
    problems: tuple[Problem, ...] = ()  # why it does not render
    rule: Rule | None = None
    in_folder: bool = False
    deployed: Deployed | None = None

    @property
    def orphan(self) -> bool:
        """It was deployed, and its source or its rule is gone."""
        return self.rule is None


class Plan(Struct, frozen=True):
    config: Config
    profile: Profile | None
    state: DeployState
    targets: tuple[Target, ...]
    missing: tuple[MissingSource, ...] = ()
    problems: tuple[Problem, ...] = ()  # rules that can never be right; their targets are left out
    profile_error: PromptwireError | None = None  # targets with placeholders then do not render
    recognised: bool = False  # there is no config: the pairs were found by comparing the files

    def advice(self, target: Target, show: Callable[[str], str]) -> str:
        """How to make a target hold what its sources say."""
        copy, sources = show(target.path), " + ".join(map(show, target.sources))
        if self.recognised:
            return (
                f"run the project's own deploy step, which renders {sources} to {copy}, after saving any edit made "
                "there; or let `promptwire init` take that step over"
            )
        if target.state in ("edited", "conflict"):
            return f"run `promptwire pull {copy}` to keep the edit, or `promptwire deploy --force` to discard it"
        return f"run `promptwire deploy{' --force' if target.state == 'unmanaged' else ''}` to render {sources} there"


def load_plan(workspace: Workspace, profile_path: str | None = None) -> Plan | None:
    """None without a config. Raises PromptwireError only if the config or the deploy state cannot be read."""
    config = load_config(workspace)
    if config is None:
        return None
    state = load_state(workspace, config)
    profile_path = profile_path or active_profile_path(config, state)
    profile, profile_error = None, None
    try:
        profile = load_profile(workspace, config, profile_path)
    except PromptwireError as error:
        profile_error = error
    pairings = Pairings(workspace, config, profile_path)
    targets = []
    for path, pairing in pairings.by_target.items():
        rule, actual, deployed = pairing.rule, workspace.file(path), state.targets.get(path)
        result = render(pairing.sources, path, profile, rule.template, pairing.in_folder, rule.separator)
        problems = result.problems
        if problems and profile_error:
            problems = (Problem(problems[0].place, profile_error.problem, profile_error.fix, problems[0].name),)
        targets.append(
            Target(
                path=path,
                sources=tuple([file.path for file in pairing.sources]),
                rendered=result.passage,
                state=_compare(result.data, actual, deployed),
                loads=rule.loads,
                data=result.data,
                actual=actual,
                problems=problems,
                rule=rule,
                in_folder=pairing.in_folder,
                deployed=deployed,
            )
        )
    # A file that a live target links to is that target's text, and no orphan.
    linked = {target.actual.link for target in targets if target.actual and target.actual.is_link}
    for path, deployed in state.targets.items():
        actual = None if path in pairings.by_target else workspace.file(path)
        if actual and (actual.is_link or (actual.link or path) not in linked):
            fate = _compare(None, actual, deployed)
            targets.append(Target(path, deployed.sources, None, fate, actual=actual, deployed=deployed))
    return Plan(
        config, profile, state, tuple(targets), tuple(pairings.missing), tuple(pairings.problems), profile_error
    )


def _compare(wanted: bytes | None, actual: File | None, deployed: Deployed | None) -> State:
    if actual is None:
        return "missing"
    if actual.data == wanted and not actual.problem:
        return "current"
    if deployed is None:
        return "unmanaged"
    if not actual.problem and digest(actual.data) in (deployed.digest, deployed.pending):
        return "outdated"
    if not deployed.digest:  # the deploy that was to take it over died first
        return "unmanaged"
    return "edited" if wanted is not None and digest(wanted) == deployed.digest else "conflict"


def missing_source_problem(workspace: Workspace, config: Config, missing: MissingSource) -> Problem:
    from promptwire.plan.missing import similar_path

    close = similar_path(workspace, missing.path, config.folder)
    name = short_path(missing.path, config.folder, workspace.setting.home).replace(os.sep, "/")
    fix = f"did you mean {close!r}?" if close else "create it, or remove the rule"
    return Problem(Place(config.path, missing.line), f"the source {name!r} does not exist", fix)
