"""Show tokens and money by source, and where the prompt cache broke. With --edit, price a change to the sources."""

import argparse

from promptwire.cli.cost_view import print_cost, print_edit_cost
from promptwire.cli.opening import open_for_report
from promptwire.cli.output import add_json_flag, say_json
from promptwire.cli.progress import progress
from promptwire.cli.quantities import time_ago
from promptwire.model.errors import PromptwireError
from promptwire.plan.config import load_config
from promptwire.reports.cost.edit import EditCost, edit_cost
from promptwire.reports.cost.prices import Prices
from promptwire.reports.cost.report import Cost, cost
from promptwire.sources.disk import Disk
from promptwire.sources.git import Revision
from promptwire.trace.scene import Scene


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--edit",
        nargs="?",
        const="HEAD",
        metavar="GIT-REF",
        help="price the change from this commit (default HEAD) to the files as they are, as Markdown",
    )
    parser.add_argument("--since", type=time_ago, metavar="WHEN", help="only requests since an age (2h, 7d) or a date")
    parser.add_argument("--conversation", metavar="NAME", help="only this conversation, such as c12")
    parser.add_argument("--all", action="store_true", help="list every source and every break")
    parser.add_argument("--harness", metavar="NAME", help="default: detected from each request")
    add_json_flag(parser)


def execute(arguments: argparse.Namespace) -> int:
    today = Disk()
    prices = Prices(load_config(today))
    report: Cost | EditCost
    with open_for_report() as store, progress("counting requests") as tell:
        scene = Scene(store, harness_name=arguments.harness)
        records = store.records(conversation=arguments.conversation, since=arguments.since)
        if not records:
            raise PromptwireError("no request matches", "see `promptwire log` for times and conversations")
        if arguments.edit is None:
            report = cost(scene, records, prices, tell)
        else:
            report = edit_cost(scene, records, Revision(arguments.edit), today, prices, tell)
    if arguments.json:
        say_json(report)
    elif isinstance(report, Cost):
        print_cost(report, arguments.all)
    else:
        print_edit_cost(report, arguments.edit)
    return 0
