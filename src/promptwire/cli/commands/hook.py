"""Install or remove git hooks that check each commit, and deploy whichever commit is checked out."""

import argparse

from promptwire.cli.output import add_json_flag, complain, say, say_json, shown


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action",
        nargs="?",
        default="install",
        choices=("install", "remove", "uninstall", "run", "follow"),
        help="`install` is the default; `run` checks what is staged and `follow` deploys HEAD, as the hooks do",
    )
    parser.add_argument("--project", metavar="FOLDER", help="the folder of promptwire.toml, if it is not this one")
    parser.add_argument("--since", metavar="COMMIT", help="for `follow`: the commit that was checked out before")
    add_json_flag(parser)


def execute(arguments: argparse.Namespace) -> int:
    from promptwire.deploy import hook
    from promptwire.deploy.project import require_config
    from promptwire.plan.config import find_config
    from promptwire.sources.disk import Disk

    disk = Disk(arguments.project)
    if arguments.action == "run" and (config := find_config(disk)) and hook.complete(disk, config):
        complain("added the git hooks that deploy after a commit; `promptwire hook remove` takes them out")
    if arguments.action in ("run", "follow"):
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
    from promptwire.deploy.commits import check_staged, follow_head

    checking = arguments.action == "run"
    review = check_staged(arguments.project) if checking else follow_head(arguments.project, arguments.since)
    if arguments.json:
        say_json(review)
    elif review.refusals or (not checking and (review.changes or review.warnings)):
        print_review(review, dry_run=checking)
        if checking:
            say("To commit all the same, use `git commit --no-verify`. Nothing that is refused is deployed.")
    return 1 if review.refusals else 0
