"""Render each source with the active profile, check the result, and write it to where the agent reads it."""

import argparse

from promptwire.cli.output import add_json_flag, say, say_json, shown


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="say what would change, and write nothing")
    parser.add_argument(
        "--force",
        action="store_true",
        help="overwrite edited and unmanaged targets, with a backup; deploy what is over budget, cut or blocked",
    )
    parser.add_argument("--profile", metavar="FILE", help="switch to this profile, and remember the switch")
    add_json_flag(parser)


def execute(arguments: argparse.Namespace) -> int:
    from msgspec import structs

    from promptwire.cli.deploy_view import print_review
    from promptwire.deploy.deploy import deploy
    from promptwire.deploy.project import open_project

    project = open_project(profile=arguments.profile)
    project.require_everything()
    switch = bool(arguments.profile)
    review = deploy(project, project.plan.targets, force=arguments.force, dry_run=arguments.dry_run, switch=switch)
    profile = project.plan.profile.path if project.plan.profile else None
    deployed = not review.refusals and not arguments.dry_run
    if arguments.json:
        say_json({"deployed": deployed, "profile": profile, **structs.asdict(review)})
    elif not project.plan.targets and not switch:
        say(f"nothing to deploy: no [[deploy]] rule of {shown(project.plan.config.path)} has a file")
    else:
        print_review(review, arguments.dry_run)
        if switch and deployed and profile:
            say(f"the active profile is now {shown(profile)}")
    return 1 if review.refusals else 0
