"""Compare two requests by source and line: what left, changed, entered or moved.

By default they are the main agent's last two.
"""

import argparse

from promptwire.cli.diff_view import print_diff
from promptwire.cli.opening import open_for_report
from promptwire.cli.output import add_json_flag, say_json
from promptwire.reports.diff.compare import diff, pair_ending_at
from promptwire.trace.scene import Scene


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "first", nargs="?", type=int, metavar="ID", help="alone, it is compared with the request before it"
    )
    parser.add_argument("second", nargs="?", type=int, metavar="ID", help="the request to compare the first with")
    parser.add_argument("--full", action="store_true", help="print every line of each change")
    parser.add_argument("--harness", metavar="NAME", help="default: detected from each request")
    add_json_flag(parser)


def execute(arguments: argparse.Namespace) -> int:
    with open_for_report(latest_only=True) as store:
        first, second = arguments.first, arguments.second
        if second is None:
            first, second = pair_ending_at(store, first)
        before = Scene(store, first, arguments.harness)
        after = before.at(second)
        report = diff(before, after)
    if arguments.json:
        say_json(report)
    else:
        print_diff(report, after.record, arguments.full)
    return 0
