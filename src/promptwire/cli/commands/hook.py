"""Install or remove a git pre-commit hook that deploys what the commit changes, from the staged content."""

import argparse

from promptwire.cli.output import add_json_flag, say, say_json, shown


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action",
        nargs="?",
        default="install",
        choices=("install", "remove", "uninstall", "run"),
        help="`install` is the default; `run` is what the hook itself does",
    )
    parser.add_argument("--project", metavar="FOLDER", help="the folder of promptwire.toml, if it is not this one")
    add_json_flag(parser)


def execute(arguments: argparse.Namespace) -> int:
    from promptwire.deploy import hook
    from promptwire.deploy.project import require_config
    from promptwire.plan.config import find_config
    from promptwire.sources.disk import Disk

    disk = Disk(arguments.project)
    if arguments.action == "run":
        return _run(arguments)
    if arguments.action == "install":
        result = hook.install(disk, require_config(disk))
    else:
        result = hook.remove(disk, find_config(disk))
    if arguments.json:
        say_json(result)
    elif result.installed:
        say(f"{'installed' if result.changed else 'already installed:'} {shown(result.path)}")
        if result.kept:
            say(f"  the hook that was there runs first, from {shown(result.kept)}")
    elif result.changed:
        say("removed the hook" + (f", and put back the {shown(result.kept)} that was there" if result.kept else ""))
    else:
        say("the hook is not installed")
    return 0


def _run(arguments: argparse.Namespace) -> int:
    from promptwire.cli.deploy_view import print_review
    from promptwire.deploy.staged import deploy_staged

    review = deploy_staged(arguments.project)
    if arguments.json:
        say_json(review)
    elif review.changes or review.refusals or review.warnings:
        print_review(review, dry_run=False)
        if review.refusals:
            say("To commit without deploying, use `git commit --no-verify`.")
    return 1 if review.refusals else 0
