"""Show which agent gets which instruction file. It needs no config, no key and no recording."""

import argparse
import shlex
import sys
from contextlib import ExitStack

from msgspec.structs import replace

from promptwire.cli import audit_view
from promptwire.cli.opening import open_store
from promptwire.cli.output import add_json_flag, say, say_json
from promptwire.harnesses import registry
from promptwire.harnesses.base import Harness
from promptwire.model.errors import PromptwireError
from promptwire.plan.config import load_config
from promptwire.reports.audit.report import audit
from promptwire.reports.audit.table import harnesses_of, latest_scenes
from promptwire.sources.disk import Disk
from promptwire.trace.scene import Scene


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--harness", action="append", default=[], metavar="NAME", help="default: those in use here")
    parser.add_argument("--run", action="store_true", help="run each installed agent once, offline and in a copy")
    parser.add_argument("--yes", action="store_true", help="with --run: do not ask")
    parser.add_argument("--base", metavar="REF", help="show what changed since this commit; fail only for a new loss")
    parser.add_argument("--format", choices=("text", "markdown", "github", "sarif"), default="text")
    add_json_flag(parser)


def _run(stack: ExitStack, harnesses: list[Harness], disk: Disk, yes: bool) -> tuple[dict[str, Scene], list[str]]:
    from promptwire.check.one_turn import command_of, first_requests
    from promptwire.cli.consent import agreed

    installed = [each for each in harnesses if each.checked and disk.has_program(each.commands[0])]
    if not installed:
        raise PromptwireError("none of these agents is installed", "leave out --run, or put one on PATH")
    say("This runs, offline and in a copy, with the hooks and servers that each starts:", stream=sys.stderr)
    for harness in installed:
        say("  ", shlex.join(command_of(harness)), stream=sys.stderr)
    return stack.enter_context(first_requests(installed)) if yes or agreed("Run them?", "nothing was run") else ({}, [])


def execute(arguments: argparse.Namespace) -> int:
    disk, base = Disk(), None
    if arguments.base is not None:
        from promptwire.sources.git import fork_point

        base = fork_point(arguments.base)
    names = arguments.harness or [each.name for side in filter(None, (disk, base)) for each in harnesses_of(side)]
    if not arguments.harness and (config := load_config(disk)) and config.harness:
        names.append(config.harness)
    harnesses = [registry.named(name) for name in dict.fromkeys(names)]
    with ExitStack() as stack:
        scenes = latest_scenes(stack.enter_context(open_store()), harnesses, disk.setting.cwd)
        ran, problems = _run(stack, harnesses, disk, arguments.yes) if arguments.run else ({}, [])
        report = audit(disk, harnesses, scenes | ran, base)
    report = replace(report, notes=[*problems, *report.notes])
    if arguments.json:
        say_json(report)
    else:
        audit_view.print_audit(report, arguments.format, disk.setting)
    if report.changes is not None:
        return int(any(change.is_new_loss for change in report.changes))
    return int(any(cell.verdict in ("lost", "partial") for row in report.files for cell in row.by.values()))
