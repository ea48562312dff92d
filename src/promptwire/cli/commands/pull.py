"""Bring an edit to a deployed file back into its source, with the placeholders intact."""

import argparse

from promptwire.cli.output import add_json_flag, say, say_json, shown
from promptwire.text.display import excerpt, plural


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", metavar="TARGET", help="a deployed file or folder")
    parser.add_argument("--dry-run", action="store_true", help="say what would change, and write nothing")
    parser.add_argument(
        "--force", action="store_true", help="also take a target that is unmanaged, emptied or holds a key"
    )
    add_json_flag(parser)


def execute(arguments: argparse.Namespace) -> int:
    from promptwire.deploy.project import open_project
    from promptwire.deploy.pull import pull
    from promptwire.sources.disk import Disk

    results = pull(open_project(), Disk().locate(arguments.target), arguments.force, arguments.dry_run)
    status = 1 if any(result.outcome in ("partial", "refused") for result in results) else 0
    if arguments.json:
        say_json({"targets": results})
        return status
    for result in results:
        name = shown(result.target)
        if result.changed:
            verb = "would pull" if arguments.dry_run else "pulled"
            say((verb, "green"), f" {name} into {', '.join(map(shown, result.changed))}")
        elif result.outcome == "pulled":
            say(f"the source already has every edit of {name}")
        for backup in result.backups:
            say(f"  backup: {shown(backup)}")
        if result.reason:
            say(("refused: ", "red"), f"{name}: {result.reason}")
        if result.unmerged:
            say((f"could not merge {plural(len(result.unmerged), 'line')}:", "red"))
            for line in result.unmerged:
                say(f"  {shown(result.target, line.line)}: {excerpt(line.text)}")
                say((f"    {line.reason}", "dim"))
            say("  fix: make these edits in the source or the profile, and run `promptwire deploy`")
    new = [shown(result.target) for result in results if result.outcome == "new"]
    if all(result.outcome in ("unchanged", "new") for result in results):
        say(f"nothing to pull: no deployed file at {arguments.target} has an edit")
    if new:
        say(("left", "yellow"), f" {plural(len(new), 'file')} that no deploy wrote: {excerpt(', '.join(new), 300)}")
        say("  to pull one, name it or its folder")
    return status
