"""Runs one test's command against the stand-in, and gathers what went wrong."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, cast

from msgspec import Struct, structs

from promptwire.check.testing import trials
from promptwire.check.testing.checks import Failure, judge
from promptwire.check.testing.planned_home import PlannedHome
from promptwire.check.testing.trials import Rate
from promptwire.deploy.project import Project
from promptwire.harnesses import registry
from promptwire.model.errors import PromptwireError, nearest
from promptwire.model.history import Record
from promptwire.model.passage import Place
from promptwire.model.request import Reply
from promptwire.plan.layers import harnesses_for
from promptwire.plan.missing import similar_path
from promptwire.plan.overlay import after_deploy
from promptwire.plan.problems import Problem
from promptwire.plan.prompt_tests import PromptTest
from promptwire.record.run import RunOptions, RunResult, run_recorded
from promptwire.replay.trial import Estimate
from promptwire.reports.cost.prices import Prices
from promptwire.reports.traffic import Gathering
from promptwire.sources.disk import Disk
from promptwire.store.location import store_folder
from promptwire.store.store import Store
from promptwire.text.display import plural
from promptwire.text.secrets import mask
from promptwire.trace.scene import Scene

_OUTPUT_LINES = 15
_MAIN = (None, "main")


class Reach(Struct):
    """Of a test on recorded traffic."""

    of: int
    lost: int
    undecided: int  # apart from `of`
    assembled: int  # within `of`: known only from the library's receipt
    first: float | None = None  # the time of the first loss
    last: float | None = None
    gatherings: list[Gathering] = []
    trace: str = ""  # the example's, in a fleet


class Outcome(Struct):
    name: str
    line: int
    passed: bool = False
    requests: int = 0  # that were checked
    seconds: float = 0.0
    failures: list[Failure] = []
    warnings: list[str] = []
    rates: list[Rate] = []
    reach: Reach | None = None
    output: str = ""  # the end of what the command printed, if the run itself failed


def select_tests(project: Project, words: Sequence[str], live: bool, recorded: bool = False) -> list[PromptTest]:
    """Those with one of the words in their name, or all. Raises PromptwireError before any is run."""
    config, workspace = project.plan.config, project.workspace
    if not config.tests:
        raise PromptwireError(f"{project.shown(config.path)} has no [[test]]", "add one, with `name`, `run` and `sent`")
    for word in words:
        if not any(word.lower() in test.name.lower() for test in config.tests):
            close = nearest(word, [test.name for test in config.tests], 0)
            raise PromptwireError(f"no test has {word!r} in its name", f"did you mean {close!r}?")
    tests = [test for test in config.tests if not words or any(word.lower() in test.name.lower() for word in words)]
    if not (tests := [test for test in tests if bool(test.run) != recorded]):
        fix = "leave out --recorded, or add one" if recorded else "check those against traffic with --recorded"
        raise PromptwireError(f"no test here {'is without' if recorded else 'has'} a `run`", fix)
    project.require_everything()
    files = workspace if live else after_deploy(workspace, project.plan.targets)
    problems = []
    for check in (check for test in tests for check in test.checks if check.file):
        place, name = Place(config.path, check.config_line), project.shown(check.file)
        if (file := files.file(check.file)) is None:
            close = similar_path(workspace, check.file, config.folder)
            problems.append(
                Problem(place, f"{name} is not a file", f"did you mean {close!r}?" if close else "correct it")
            )
        elif check.line and check.line > (last := file.line_at(len(file.text.rstrip()))):
            problems.append(Problem(place, f"{name} has no line {check.line}", f"choose one from 1 to {last}"))
    project.refuse(problems)
    return tests


@contextmanager
def run_test(project: Project, test: PromptTest, live: bool) -> Iterator[tuple[Outcome, dict[int, Scene]]]:
    """The outcome, and each checked request by its id. A scratch run's record lasts as long as the block."""
    outcome, began = Outcome(test.name, test.config_line), time.monotonic()
    config, setting = project.plan.config, project.workspace.setting
    options = RunOptions(
        offline=True,
        load_skill=test.load_skill,
        script=test.script,
        cwd=config.folder,
        environment={**os.environ, **test.environment},
        store=store_folder(setting, os.environ),
        capture=True,
        timeout=test.timeout,
        share_network=test.share_network,
    )
    command = [os.path.expanduser(test.run[0]), *test.run[1:]]
    with ExitStack() as stack:
        scratch = None
        if not live:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="promptwire-", ignore_cleanup_errors=True))
            started = registry.for_command(command)
            harnesses = [started] if started else harnesses_for(project.workspace, config)
            asked_about = [check.file for check in test.checks if check.file]
            scratch = PlannedHome(project, os.path.realpath(folder), options.environment, harnesses, asked_about)
            outcome.warnings = [
                f"{project.shown(path)} is outside the home folder, so the agent reads it as it is, not as planned"
                for path in scratch.out_of_reach()
            ]
        scenes: list[Scene] = []
        try:
            result = (scratch.run if scratch else run_recorded)(command, options)
        except PromptwireError as error:
            outcome.failures.append(Failure("run", test.config_line, str(error)))
        else:
            history = stack.enter_context(scratch.record() if scratch else Store.open(options.store or ""))
            records = history.records(run=result.run) if result.run else []
            chosen = _chosen(test, records)
            if problems := _run_problems(test, result, records, chosen):
                outcome.failures += [Failure("run", test.config_line, problem) for problem in problems]
                outcome.output = mask("\n".join(result.output.rstrip().split("\n")[-_OUTPUT_LINES:])[-4000:])
            if chosen:
                first = Scene(history, chosen[0].id, today=Disk(config.folder) if live else None)
                scenes = [first, *(first.at(record.id) for record in chosen[1:])]
                outcome.failures += judge(test, scenes)
        outcome.passed, outcome.requests = not outcome.failures, len(scenes)
        outcome.seconds = round(time.monotonic() - began, 3)
        yield outcome, {scene.record.id: scene for scene in scenes}


def run_trials(
    project: Project,
    test: PromptTest,
    live: bool,
    may_spend: Callable[[list[Estimate]], None],
    progress: Callable[[int, int], None],
    route: trials.Route,
) -> Outcome:
    """For a test with `fires` or `reply`. `may_spend` raises if the calls must not be made."""
    outcome, began, scenes = Outcome(test.name, test.config_line), time.monotonic(), dict[str, Scene]()
    prompts = [*test.fires.on, *test.fires.not_on] if test.fires else [""]

    def asking(prompt: str, **changes: Any) -> PromptTest:
        return structs.replace(test, run=tuple(word.replace("{prompt}", prompt) for word in test.run), **changes)

    @cache
    def loads(skill: str) -> bool | None:
        with run_test(project, asking(prompts[0], load_skill=skill, script=None, checks=()), live) as (_, after):
            return any(trials.has_body(scene, skill) for scene in after.values()) if after else None

    with ExitStack() as stack:
        for prompt in dict.fromkeys(prompts):
            ran, found = stack.enter_context(run_test(project, asking(prompt), live))
            outcome.failures += [failure for failure in ran.failures if failure not in outcome.failures]
            outcome.output = outcome.output or ran.output
            if found:
                scenes[prompt] = next(iter(found.values()))
        outcome.failures = [structs.replace(failure, why=None) for failure in outcome.failures]
        if not outcome.failures:
            replies = {prompt: [scene.reply or Reply()] for prompt, scene in scenes.items()}
            if test.is_live:
                prices = Prices(project.plan.config)
                ready = {
                    key: trials.prepare(cast(Store, each.history), each, test, prices, route)
                    for key, each in scenes.items()
                }
                may_spend([each.price for each in ready.values()])
                replies = trials.send_all(ready, test.repeat, progress)
            for prompt, scene in scenes.items():
                for rate in trials.rates(test, prompt, scene, replies[prompt], loads):
                    outcome.rates.append(rate)
                    outcome.failures += filter(None, [trials.failure(test, rate, scene, replies[prompt])])
            outcome.requests = sum(map(len, replies.values()))
    outcome.passed, outcome.seconds = not outcome.failures, round(time.monotonic() - began, 3)
    return outcome


def of_its_agent(test: PromptTest, records: Sequence[Record]) -> list[Record]:
    if test.agent in _MAIN:
        return [record for record in records if record.kind == "main"]
    return [record for record in records if record.agent == test.agent]


def _chosen(test: PromptTest, records: Sequence[Record]) -> list[Record]:
    own = of_its_agent(test, records)
    # The main agent's first is the one that the stand-in answers by asking for the skill.
    return own[1:] if test.load_skill and test.agent in _MAIN else own


def _run_problems(test: PromptTest, result: RunResult, records: Sequence[Record], chosen: list[Record]) -> list[str]:
    problems = list(result.problems)
    if result.timed_out:
        problems.append(f"the command was stopped after {plural(test.timeout, 'second')}; it must end without input")
    elif result.exit_status:
        problems.append(f"the command exited with status {result.exit_status}")
    if not records:
        hosts = f" (it reached for {', '.join(list(result.hosts)[:5])})" if result.hosts else ""
        problems.append(f"no request was recorded{hosts}; the command must call a model, through the proxy variables")
    elif not chosen:
        agents = ", ".join(dict.fromkeys(record.agent for record in records))
        after = " after the skill was asked for" if test.load_skill and not test.agent else ""
        problems.append(f"no request came from the agent {test.agent or 'main'!r}{after}; those recorded: {agents}")
    return problems
