"""Code coverage for prompts: for each line of each source, the share of requests that held it."""

import argparse
import os
from contextlib import ExitStack
from typing import get_args

from promptwire.cli.coverage_view import print_coverage
from promptwire.cli.opening import FLEET_LABEL, add_fleet_flag, open_for_report
from promptwire.cli.output import add_json_flag, complain, say, say_json
from promptwire.cli.progress import progress
from promptwire.cli.quantities import percentage, time_ago
from promptwire.harnesses.registry import named
from promptwire.model.errors import PromptwireError
from promptwire.reports.coverage.measure import coverage
from promptwire.reports.coverage.report import Grouping, lcov
from promptwire.sources.disk import Disk


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="only these files and folders, with every line")
    parser.add_argument("--by", choices=get_args(Grouping), help="count for each of these apart")
    parser.add_argument("--since", type=time_ago, metavar="WHEN", help="only requests since an age (2h, 7d) or a date")
    parser.add_argument("--side-calls", action="store_true", help="count titles, summaries and the like too")
    parser.add_argument(
        "--fail-under", type=percentage, metavar="PERCENT", help="exit 1 if a smaller share of the lines was ever sent"
    )
    parser.add_argument(
        "--lcov",
        nargs="?",
        const="-",
        metavar="FILE",
        help="write LCOV, for an editor's gutter; with no FILE, print it",
    )
    parser.add_argument("--harness", metavar="NAME", help="default: detected from each request")
    add_fleet_flag(parser)
    add_json_flag(parser)


def _holds_other_text(path: str) -> bool:
    """`coverage --lcov SOUL.md` is an easy slip for `coverage SOUL.md --lcov`."""
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as stream:
        return stream.read(3) not in (b"", b"TN:", b"SF:")


def execute(arguments: argparse.Namespace) -> int:
    if arguments.lcov == "-" and arguments.json:
        raise PromptwireError("--lcov and --json both want standard output", "give --lcov a file")
    if arguments.lcov not in (None, "-") and _holds_other_text(arguments.lcov):
        raise PromptwireError(
            f"--lcov would overwrite {arguments.lcov}, which is not LCOV", "name the file to write, such as lcov.info"
        )
    disk = Disk()
    paths, harness = list(map(disk.locate, arguments.paths)), arguments.harness and named(arguments.harness).name
    with ExitStack() as stack:
        fleet = None
        if arguments.fleet:
            from promptwire.fleet.sample import open_fleet

            waiting = stack.enter_context(progress(FLEET_LABEL))
            fleet = stack.enter_context(open_fleet(arguments.fleet, arguments.since, waiting, (), paths, harness))
            if not fleet.records:
                raise PromptwireError("--from holds no span of a model call", "check the place, and --since")
        report = stack.enter_context(progress("measuring coverage"))
        measured = coverage(
            fleet.history if fleet else stack.enter_context(open_for_report()),
            among=fleet.split(arguments.by) if fleet else None,
            by=arguments.by,
            since=arguments.since,
            side_calls=arguments.side_calls,
            paths=paths,
            harness_name=harness,
            today=disk,
            progress=report,
        )
        measured.notes.extend(fleet.notes if fleet else ())
    if arguments.lcov not in (None, "-"):
        with open(arguments.lcov, "wb") as stream:
            stream.writelines(os.fsencode(line + "\n") for line in lcov(measured))
    if arguments.json:
        say_json(measured)
    elif arguments.lcov == "-":
        for line in lcov(measured):
            say(line)
    else:
        print_coverage(measured, every_line=bool(arguments.paths))
    if arguments.fail_under is not None and (measured.percent or 0) < arguments.fail_under:
        found = "no line could be measured"
        if measured.percent is not None:
            found = f"{int(measured.percent * 10) / 10:g}% of the lines were sent"
        complain(f"{found}, and --fail-under asks for {arguments.fail_under:g}%", "error")
        return 1
    return 0
