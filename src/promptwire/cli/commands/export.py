"""Write requests or their spans as JSON Lines, or a one-file page for a bug report. Keys are masked."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from promptwire.cli.opening import open_store
from promptwire.cli.output import add_json_flag, complain, say, say_json, shown
from promptwire.cli.progress import progress
from promptwire.cli.quantities import size, time_ago
from promptwire.model.errors import PromptwireError
from promptwire.model.history import Record
from promptwire.record.export import Requests, Spans, export, masker_for
from promptwire.store.store import Store
from promptwire.text.display import excerpt, plural


def configure(parser: argparse.ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument("-o", "--output", metavar="FILE", help="write the JSON Lines here, not to standard output")
    where.add_argument("--html", metavar="FILE", help="write the viewer and these requests as one page")
    parser.add_argument("--spans", action="store_true", help="one row for each span, with its file, lines and tokens")
    parser.add_argument("--text", action="store_true", help="with --spans: each span's text too")
    parser.add_argument(
        "--no-conversation", action="store_true", help="with --html: leave out questions, replies and tool results"
    )
    parser.add_argument("--request", type=int, action="append", metavar="ID", help="only this one; may be repeated")
    parser.add_argument("--conversation", metavar="NAME", help="only this conversation, such as c12")
    parser.add_argument("--since", type=time_ago, metavar="WHEN", help="an age such as 2h or 7d, or a date")
    add_json_flag(parser)


def _chosen(store: Store, arguments: argparse.Namespace) -> list[Record]:
    store.record()  # an empty store is an error
    ids = {store.record(request_id).id for request_id in arguments.request or ()}
    records = store.records(conversation=arguments.conversation, since=arguments.since)
    if chosen := [record for record in records if not ids or record.id in ids]:
        return chosen
    raise PromptwireError("no request matches", "see `promptwire log` for what is recorded")


@contextmanager
def _writer(path: str | None) -> Iterator[Callable[[bytes], object]]:
    if path not in (None, "-"):
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
            yield stream.write
    elif sys.stdout.isatty():
        yield lambda data: say(data.decode().rstrip("\n"))
    else:
        yield sys.stdout.buffer.write


def _counted(records: Sequence[Record], report: Callable[[int, int], None]) -> Iterator[Record]:
    for done, record in enumerate(records):
        report(done, len(records))
        yield record


def _check(arguments: argparse.Namespace) -> None:
    if arguments.text and not arguments.spans:
        raise PromptwireError("--text is for span rows", "add --spans; whole requests always have their text")
    if arguments.spans and arguments.html:
        raise PromptwireError("--spans is for JSON Lines", "give `-o FILE` in place of --html")
    if arguments.no_conversation and not arguments.html:
        raise PromptwireError("--no-conversation is for --html", "for rows with no text at all, use --spans")
    if arguments.json and (arguments.html or arguments.output) in (None, "-"):
        raise PromptwireError("--json and the export both want standard output", "drop --json, or name a file")


def _export_page(arguments: argparse.Namespace) -> int:
    from promptwire.plan.config import load_config
    from promptwire.reports.cost.prices import Prices
    from promptwire.sources.disk import Disk
    from promptwire.viewer.page import export_html

    prices, conversation = Prices(load_config(Disk())), not arguments.no_conversation
    with open_store() as store, progress("exporting") as report:
        records = _chosen(store, arguments)
        page = export_html(store.for_export(), records, conversation=conversation, prices=prices, progress=report)
    data, path = page.html.encode("utf-8", "replace"), os.path.abspath(arguments.html)
    with _writer(arguments.html) as write:
        write(data)
    if arguments.json:
        say_json({"path": path, "bytes": len(data), "contents": page.contents})
    elif arguments.html != "-":
        say(f"wrote {shown(path)} ({size(len(data))}). It holds:")
        for sentence in page.contents:
            say("  ", sentence)
    return 0


def execute(arguments: argparse.Namespace) -> int:
    _check(arguments)
    if arguments.html:
        return _export_page(arguments)
    to_file = arguments.output not in (None, "-")
    with open_store() as opened:
        records, store = _chosen(opened, arguments), opened.for_export()
        masker = masker_for(store, records)
        rows_of = Spans(store, masker, arguments.text) if arguments.spans else Requests(store, masker)
        with _writer(arguments.output) as write, progress("exporting") as report:
            result = export(_counted(records, report), rows_of, write)
    if arguments.json:
        say_json(result)
    elif to_file:
        spans = f"{plural(result.rows, 'span')} of " if arguments.spans else ""
        say(f"wrote {spans}{plural(result.requests, 'request')} to {shown(os.path.abspath(arguments.output))}")
    if result.damaged:
        complain(f"left out because they are damaged in the store: requests {excerpt(str(result.damaged)[1:-1])}")
    return 1 if result.damaged else 0
