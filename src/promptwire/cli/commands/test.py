"""Run each [[test]] of promptwire.toml offline, through the real harness, and check what reaches the model."""

import argparse
import io
import os
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, TextIO

from promptwire.cli.output import add_json_flag, complain, say, say_json, shown
from promptwire.text.display import plural

if TYPE_CHECKING:
    from promptwire.check.testing.runner import Outcome
    from promptwire.trace.scene import Scene


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="WORDS", help="run only the tests with these in their names")
    parser.add_argument("--live", action="store_true", help="use the real home folder as it is, not the plan")
    parser.add_argument("--profile", metavar="FILE", help="render the plan with this profile, without switching to it")
    parser.add_argument("--junit", "--junit-xml", metavar="FILE", help="also write the results as JUnit XML")
    add_json_flag(parser)


def execute(arguments: argparse.Namespace) -> int:
    from promptwire.check.testing.junit import junit_xml
    from promptwire.check.testing.runner import run_test, select_tests
    from promptwire.deploy.project import open_project
    from promptwire.deploy.writing import write_file
    from promptwire.model.errors import PromptwireError

    if arguments.live and arguments.profile:
        raise PromptwireError("--live tests what is deployed, so --profile would change nothing", "leave one out")
    project = open_project(profile=arguments.profile)
    config, results = shown(project.plan.config.path), []
    for test in select_tests(project, arguments.names, arguments.live):
        with run_test(project, test, arguments.live) as (outcome, scenes):
            explanation = io.StringIO()
            _print_failures(outcome, scenes, config, explanation)
            results.append((outcome, explanation.getvalue()))
            if not arguments.json:
                facts = f"  {plural(outcome.requests, 'request')}, {outcome.seconds:.1f} s"
                say(("ok    ", "green") if outcome.passed else ("FAIL  ", "red"), outcome.name, (facts, "dim"))
                _print_failures(outcome, scenes, config, sys.stdout)
                sys.stdout.flush()
                for warning in outcome.warnings:
                    complain(warning)
    if arguments.junit:
        write_file(os.path.abspath(arguments.junit), junit_xml(results, config))
    failed = sum(not outcome.passed for outcome, _ in results)
    if arguments.json:
        say_json({"passed": len(results) - failed, "failed": failed, "tests": [outcome for outcome, _ in results]})
    else:
        where = "in the real home" if arguments.live else "in a scratch home with the plan rendered into it"
        say(f"{len(results) - failed} passed, {failed} failed, {where}")
    return 1 if failed else 0


def _print_failures(outcome: "Outcome", scenes: Mapping[int, "Scene"], config: str, stream: TextIO) -> None:
    from promptwire.cli.verdict_view import print_verdict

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
