"""Compare each deployed file with what its sources render to. Exits 1 on any drift."""

import argparse
from typing import TYPE_CHECKING

from promptwire.cli.output import Style, add_json_flag, say, say_json, shown
from promptwire.text.display import plural

if TYPE_CHECKING:
    from promptwire.deploy.status import TargetStatus

_MAX_CURRENT_LISTED = 20
_DIFF_STYLES: dict[str, Style] = {"+": "green", "-": "red", "@": "cyan"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-diff", action="store_true", help="list the targets without their differences")
    add_json_flag(parser)


def execute(arguments: argparse.Namespace) -> int:
    from promptwire.deploy.project import open_project
    from promptwire.deploy.status import statuses

    project = open_project()
    targets = statuses(project)
    drifted = [target for target in targets if target.state != "current"]
    profile = project.plan.profile.path if project.plan.profile else None
    if arguments.json:
        say_json({"profile": profile, "targets": targets})
        return 1 if drifted else 0
    if profile:
        switched = "" if profile == project.plan.config.profile else ", chosen with `deploy --profile`"
        say((f"profile {shown(profile)}{switched}", "dim"))
    for target in targets if len(targets) - len(drifted) <= _MAX_CURRENT_LISTED else drifted:
        _print_target(target, not arguments.no_diff)
    if not targets:
        say(f"{shown(project.plan.config.path)} deploys no files")
    else:
        say(f"{len(targets) - len(drifted):,} of {plural(len(targets), 'target')} current")
    return 1 if drifted else 0


def _print_target(target: "TargetStatus", with_diff: bool) -> None:
    style: Style = (
        "green" if target.state == "current" else "yellow" if target.state in ("missing", "outdated") else "red"
    )
    sources = " + ".join(map(shown, target.sources))
    say((f"{target.state:<10}", style), shown(target.target), (f"  from {sources}", "dim"))
    if target.detail:
        say(f"  {target.detail}; {target.fix}")
    for line in target.diff.split("\n") if with_diff and target.diff else ():
        say("    ", (line, _DIFF_STYLES.get(line[:1])))
