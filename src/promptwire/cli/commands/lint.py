"""Find text that will be lost, or that costs more than it should, before the agent runs."""

import argparse
import os
from contextlib import ExitStack

from promptwire.cli.output import add_json_flag, complain, say, say_json
from promptwire.lint.finding import Report
from promptwire.model.errors import PromptwireError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="report only on these files and folders")
    parser.add_argument("--harness", action="append", default=[], help="lint for this harness alone; may be repeated")
    parser.add_argument("--select", action="append", default=[], metavar="RULE", help="run only these rules")
    parser.add_argument("--ignore", action="append", default=[], metavar="RULE", help="do not run these rules")
    parser.add_argument("--format", choices=("text", "json", "sarif", "github"), default="text")
    add_json_flag(parser)
    parser.add_argument("--fail-on", choices=("warning", "error"), default="warning", help="what makes the status 1")
    parser.add_argument("--no-traffic", action="store_true", help="do not consult recorded requests")
    parser.add_argument("--base", metavar="REF", help="report only what this commit did not have")
    parser.add_argument(
        "--judge", default="", metavar="COMMAND", help="have this model read each skill for `misplaced`"
    )
    parser.add_argument("--explain", metavar="RULE", help="say what a rule finds and why, and exit")


def execute(arguments: argparse.Namespace) -> int:
    from promptwire.cli import lint_view
    from promptwire.lint import formats
    from promptwire.lint.rules import RULES, named
    from promptwire.sources.disk import find_setting

    form = "json" if arguments.json else arguments.format
    if arguments.explain is not None:
        rule = named(arguments.explain)
        if form == "json":
            say_json(
                {"rule": rule.name, "severity": rule.severity, "summary": rule.summary, "explanation": rule.explanation}
            )
        else:
            say(rule.page().rstrip())
        return 0
    selected, ignored = (
        [named(name.strip()).name for names in given for name in names.split(",")]
        for given in (arguments.select, arguments.ignore)
    )
    report = _lint(arguments, [name for name in selected or RULES if name not in ignored])
    if form == "json":
        say_json(report)
    elif form == "sarif":
        say_json(formats.sarif(report, find_setting().root))
    elif form == "github":
        root = find_setting().root
        for finding in report.findings:
            say(formats.annotation(finding, root))
    else:
        lint_view.print_report(report)
    return int(any(finding.severity in ("error", arguments.fail_on) for finding in report.findings))


def _lint(arguments: argparse.Namespace, rules: list[str]) -> Report:
    from promptwire.lint.paths import by_project
    from promptwire.lint.report import lint, merged, newer_than
    from promptwire.sources.disk import Disk
    from promptwire.store.location import store_folder

    reports = []
    for folder, paths in by_project(arguments.paths).items():
        disk, history = Disk(folder), None
        store = store_folder(disk.setting, os.environ)
        with ExitStack() as stack:
            if not arguments.no_traffic and os.path.isdir(store):
                from promptwire.store.store import Store

                try:
                    history = stack.enter_context(Store.open(store))
                except PromptwireError as error:
                    complain(f"recorded requests were not used: {error}")
            report = lint(disk, paths, arguments.harness, history, rules, arguments.judge)
            if arguments.base is not None:
                from promptwire.sources.git import fork_point

                report = newer_than(
                    report,
                    lint(fork_point(arguments.base, folder), paths, arguments.harness, history, rules, arguments.judge),
                )
            reports.append(report)
    return merged(reports)
