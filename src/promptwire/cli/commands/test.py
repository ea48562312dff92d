"""Run each [[test]] of promptwire.toml offline, through the real harness, and check what reaches the model."""

import argparse
import io
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, TextIO

from promptwire.cli.consent import Budget
from promptwire.cli.opening import FLEET_LABEL, add_fleet_flag, open_for_report
from promptwire.cli.output import add_json_flag, complain, say, say_json, shown
from promptwire.cli.progress import progress
from promptwire.cli.quantities import time_ago
from promptwire.cli.reach_view import print_reach
from promptwire.text.display import plural

if TYPE_CHECKING:
    from promptwire.check.testing.runner import Outcome
    from promptwire.deploy.project import Project
    from promptwire.plan.prompt_tests import PromptTest
    from promptwire.reports.traffic import Traffic
    from promptwire.trace.scene import Scene

_LABELS = ("user", "model", "release", "agent", "conversation")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="WORDS", help="run only the tests with these in their names")
    parser.add_argument("--live", action="store_true", help="use the real home folder as it is, not the plan")
    parser.add_argument("--profile", metavar="FILE", help="render the plan with this profile, without switching to it")
    parser.add_argument("--junit", "--junit-xml", metavar="FILE", help="also write the results as JUnit XML")
    parser.add_argument("--yes", action="store_true", help="do not ask before a test calls a live model")
    parser.add_argument("--max-cost", type=float, default=5, metavar="DOLLARS", help="for all live calls (default 5)")
    parser.add_argument("--url", help="the live model's base URL, if it is neither a known provider's nor local")
    parser.add_argument("--key-env", metavar="NAME", help="the variable that holds the live model's key")
    parser.add_argument("--recorded", action="store_true", help="check the tests with no `run` against traffic")
    parser.add_argument("--since", type=time_ago, metavar="WHEN", help="only requests since an age (2h, 7d) or a date")
    parser.add_argument("--by", choices=_LABELS, help="show where losses gather; default: user, model and release")
    add_fleet_flag(parser)
    parser.add_argument("--metrics", metavar="FILE", help="also write the results in Prometheus's text format")
    add_json_flag(parser)


def execute(arguments: argparse.Namespace) -> int:
    from promptwire.check.testing.junit import junit_xml
    from promptwire.check.testing.metrics import prometheus_text
    from promptwire.check.testing.runner import select_tests
    from promptwire.deploy.project import open_project
    from promptwire.deploy.writing import write_file
    from promptwire.model.errors import PromptwireError

    if arguments.live and arguments.profile:
        raise PromptwireError("--live tests what is deployed, so --profile would change nothing", "leave one out")
    if not arguments.recorded and (arguments.since or arguments.by or arguments.fleet):
        raise PromptwireError("--since, --by and --from are about recorded traffic", "add --recorded")
    project = open_project(profile=arguments.profile)
    config, results, budget = shown(project.plan.config.path), [], Budget(arguments.max_cost, arguments.yes)
    tests = select_tests(project, arguments.names, arguments.live, arguments.recorded)
    with _traffic(tests, arguments) as traffic:
        for test in tests:
            with _ran(project, test, arguments, budget, traffic) as (outcome, scenes):
                explanation = io.StringIO()
                _print_failures(outcome, scenes, config, explanation)
                results.append((outcome, explanation.getvalue()))
                if not arguments.json:
                    facts = f"  {plural(outcome.requests, 'request')}, {outcome.seconds:.1f} s"
                    say(("ok    ", "green") if outcome.passed else ("FAIL  ", "red"), outcome.name, (facts, "dim"))
                    for rate in outcome.rates:
                        spread = f" ({rate.interval[0]:.0%} to {rate.interval[1]:.0%})" if rate.interval else ""
                        apart = f", {rate.undecided} undecided" * bool(rate.undecided)
                        say(f"      {rate.check:<7}{rate.passed} of {rate.decided}{spread}{apart}  {rate.prompt}")
                    _print_failures(outcome, scenes, config, sys.stdout)
                    sys.stdout.flush()
                    for warning in outcome.warnings:
                        complain(warning)
    if arguments.metrics:
        write_file(os.path.abspath(arguments.metrics), prometheus_text([outcome for outcome, _ in results]))
    if arguments.junit:
        write_file(os.path.abspath(arguments.junit), junit_xml(results, config))
    failed = sum(not outcome.passed for outcome, _ in results)
    if arguments.json:
        say_json({"passed": len(results) - failed, "failed": failed, "tests": [outcome for outcome, _ in results]})
    else:
        where = "in the real home" if arguments.live else "in a scratch home with the plan rendered into it"
        say(
            f"{len(results) - failed} passed, {failed} failed, {'on recorded traffic' if arguments.recorded else where}"
        )
    return 1 if failed else 0


@contextmanager
def _traffic(tests: "list[PromptTest]", arguments: argparse.Namespace) -> "Iterator[Traffic | None]":
    from promptwire.reports.traffic import Traffic

    if arguments.fleet:
        from promptwire.fleet.sample import open_fleet

        checks = [check for test in tests for check in test.checks]
        texts = [*(check.text for check in checks), *(tool for test in tests for tool in test.tools)]
        paths = [check.file for check in checks if check.file]
        with (
            progress(FLEET_LABEL) as report,
            open_fleet(arguments.fleet, arguments.since, report, texts, paths) as fleet,
        ):
            yield fleet
    elif arguments.recorded:
        with open_for_report() as store:
            yield Traffic(store, store.records(since=arguments.since))
    else:
        yield None


@contextmanager
def _ran(
    project: "Project", test: "PromptTest", arguments: argparse.Namespace, budget: Budget, traffic: "Traffic | None"
) -> "Iterator[tuple[Outcome, dict[int, Scene]]]":
    from promptwire.check.testing.runner import run_test, run_trials
    from promptwire.check.testing.trials import Route

    if traffic:
        from promptwire.check.testing.recorded import check_recorded

        with progress("checking requests") as report:
            checked = check_recorded(
                test, traffic, project.workspace, [arguments.by] if arguments.by else _LABELS[:3], report
            )
        yield checked
    elif test.fires or test.reply:
        with progress("trials") as report:
            outcome = run_trials(
                project, test, arguments.live, budget.spend, report, Route(arguments.url, arguments.key_env)
            )
        yield outcome, {}
    else:
        with run_test(project, test, arguments.live) as ran:
            yield ran


def _print_failures(outcome: "Outcome", scenes: Mapping[int, "Scene"], config: str, stream: TextIO) -> None:
    from promptwire.cli.verdict_view import print_verdict

    if outcome.reach:
        print_reach(outcome.reach, stream)
    for failure in outcome.failures:
        say(stream=stream)
        say((f"{config}:{failure.line}: {failure.check}: ", "bold"), failure.message, stream=stream)
        if failure.why and failure.request:
            print_verdict(scenes[failure.request], failure.why, stream)
    if outcome.output:
        say("\nThe command's output ended with:", stream=stream)
        for line in outcome.output.split("\n"):
            say((f"  {line}", "dim"), stream=stream)
    if outcome.failures:
        say(stream=stream)
