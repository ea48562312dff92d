"""Run an agent and record its model calls. Its terminal, signals and exit status pass through."""

import argparse

from promptwire.cli.output import complain
from promptwire.cli.recording import (
    add_recording_flags,
    print_nothing_recorded,
    print_problems,
    print_refused,
    print_survivors,
)
from promptwire.record.run import RunOptions, run_recorded
from promptwire.record.run_child import die_by


def configure(parser: argparse.ArgumentParser) -> None:
    add_recording_flags(parser)
    parser.add_argument(
        "--intercept", action="append", default=[], metavar="HOST", help="also look into TLS to this host"
    )
    parser.add_argument(
        "--share-network", action="store_true", help="with --offline: let the command reach this machine's servers"
    )
    parser.add_argument("-q", "--quiet", action="store_true", help="leave out the closing report, but not warnings")
    parser.add_argument("command", nargs=argparse.REMAINDER, metavar="-- COMMAND", help="the agent and its arguments")


def execute(arguments: argparse.Namespace) -> int:
    command = arguments.command[1:] if arguments.command[:1] == ["--"] else arguments.command
    options = RunOptions(
        offline=arguments.offline,
        share_network=arguments.share_network,
        load_skill=arguments.load_skill,
        script=arguments.script,
        intercept=arguments.intercept,
        harness=arguments.harness,
    )
    result = run_recorded(command, options)
    print_problems(result)
    if result.recorded and result.run and not arguments.quiet:
        _report(result.run)
        if result.offline:
            print_refused(result)
    elif result.silent:
        print_nothing_recorded(result)
    if not arguments.quiet:
        print_survivors(result)
    if result.signal:
        die_by(result.signal)
    return result.exit_status


def _report(run: int) -> None:
    from promptwire.cli.opening import open_store
    from promptwire.cli.run_report import print_run_report

    # Whatever goes wrong now, the exit status is the agent's.
    try:
        with open_store() as store:
            print_run_report(store, run)
    except Exception as error:
        complain(f"the requests were recorded, but cannot be summed up: {error}; see `promptwire log`")
