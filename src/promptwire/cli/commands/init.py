"""Find the harness and its hand-placed files, copy them here, and write promptwire.toml. No runtime file changes."""

import argparse

from promptwire.cli.output import add_json_flag, complain, say, say_json, shown
from promptwire.text.display import plural


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--harness", metavar="NAME", help="the harness, if several are in use or none is found")
    add_json_flag(parser)


def execute(arguments: argparse.Namespace) -> int:
    from promptwire.deploy.init import initialise
    from promptwire.plan.config import find_config
    from promptwire.sources.disk import Disk

    disk = Disk()
    if config := find_config(disk):
        complain(f"{shown(config.path)} already exists; edit it, or move it away to start again", "error")
        return 1
    result = initialise(disk, arguments.harness)
    if arguments.json:
        say_json(result)
        return 0
    for copy in result.copied:
        files = f" ({plural(copy.files, 'file')})" if copy.files > 1 else ""
        say(("copied", "green"), f" {shown(copy.target)} to {shown(copy.source)}{files}")
        if copy.instead_of:
            say(f"  {shown(copy.instead_of)} is already here and differs; to deploy that, make it the rule's `source`")
    for each in result.adopted:
        say(("adopted", "green"), f" {shown(each.target)}, which is rendered from {shown(each.sources[-1])}")
    for skipped in result.skipped:
        say(("left", "yellow"), f" {shown(skipped.path)}: {skipped.reason}")
    say(("wrote", "green"), f" {shown(result.config)}" + (f" for {result.harness}" if result.harness else ""))
    if result.copied:
        say("Edit the copies and run `promptwire deploy`, or deploy on each commit with `promptwire hook install`.")
    elif result.adopted:
        say("Nothing changed at runtime. From now on, `promptwire deploy` does what your own deploy step did.")
    else:
        say("No hand-placed files were found outside the project. Add a [[deploy]] rule for each that you want.")
    return 0
