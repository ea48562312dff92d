"""List recorded requests, oldest first."""

import argparse

from promptwire.cli.opening import open_for_report
from promptwire.cli.output import add_json_flag, say, say_json, width
from promptwire.cli.quantities import moment, positive, time_ago
from promptwire.cli.table import print_table
from promptwire.model.history import Record

_ON_A_TERMINAL = 50


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-n", "--limit", type=positive, metavar="N", help=f"only the last N (on a terminal, {_ON_A_TERMINAL})"
    )
    parser.add_argument("--all", action="store_true", help="list every request, also on a terminal")
    parser.add_argument("--search", default="", metavar="WORDS", help="in the question, model, agent or user")
    parser.add_argument("--conversation", metavar="NAME", help="only this conversation, such as c12")
    parser.add_argument("--since", type=time_ago, metavar="WHEN", help="an age such as 2h or 7d, or a date")
    add_json_flag(parser)


def _row(record: Record) -> list[str]:
    agent = record.agent if record.agent.startswith(record.kind) else f"{record.agent} ({record.kind})"
    return [
        str(record.id),
        moment(record.time) if record.dated else "-",
        record.conversation,
        record.harness or "-",
        agent,
        record.model or "-",
        f"{'' if record.usage and not record.stand_in else '~'}{record.tokens:,}",
        (f"[HTTP {record.status}] " if record.status >= 400 else "") + record.question,
    ]


def execute(arguments: argparse.Namespace) -> int:
    paged = width() and not (arguments.json or arguments.all)
    limit = arguments.limit or (_ON_A_TERMINAL if paged else None)
    with open_for_report() as store:
        store.record()  # an empty store is an error
        found = store.page(
            limit and limit + 1, search=arguments.search, conversation=arguments.conversation, since=arguments.since
        )
    records = found[:limit][::-1]
    if arguments.json:
        say_json({"requests": records})
    elif not records:
        say("no request matches")
    else:
        heads = ["id", "time", "conv", "harness", "agent", "model", "tokens", "question"]
        print_table(heads, [_row(record) for record in records], right={0, 6}, optional=(1, 3, 5))
        if len(found) > len(records) and not arguments.limit:
            say((f"the last {limit} are shown; `--all` lists the rest", "dim"))
    return 0
