"""Read requests that something else recorded: JSON Lines, bare bodies, request dumps, HAR or OTLP.

They are explained against the project's files as they are now, or as they were at --rev.
"""

import argparse
import os
from collections.abc import Callable

from msgspec.structs import replace

from promptwire.cli.opening import FLEET_LABEL, TRANSCRIPTS_WANTED, add_fleet_flag, add_transcripts, open_store
from promptwire.cli.output import add_json_flag, complain, say, say_json
from promptwire.cli.progress import progress
from promptwire.model.errors import PromptwireError
from promptwire.record.importers.importing import Imported, Problem, import_files
from promptwire.record.recorder import Recorder
from promptwire.record.transcripts.finding import find_transcripts
from promptwire.sources.disk import Disk
from promptwire.text.display import plural

_PROBLEMS_SHOWN = 10


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="may be gzip or zstd; - is standard input")
    parser.add_argument("--rev", metavar="GIT-REF", help="the commit that served these requests")
    parser.add_argument("--harness", metavar="NAME", help="the harness that made them, in place of detecting it")
    parser.add_argument(
        "--transcripts", action="store_true", help="read this project's conversations from agents' logs"
    )
    add_fleet_flag(parser)
    parser.add_argument("--trace", metavar="ID", help="the one trace to fetch with --from")
    add_json_flag(parser)


def _import_transcripts(arguments: argparse.Namespace) -> int:
    if arguments.files or arguments.rev is not None:
        raise PromptwireError("--transcripts takes no file and no --rev", "import those in a command of their own")
    found = [each for each in find_transcripts(Disk()) if arguments.harness in (None, each.harness)]
    with open_store(create=bool(found)) as store:
        result = Imported(add_transcripts(store, found) if found else [])
        if found:
            store.remember(TRANSCRIPTS_WANTED, b"yes")
    if arguments.json:
        say_json(result)
    else:
        say(f"imported {plural(len(result.added), 'request')} from {plural(len(found), 'transcript')} of this project")
    return 0


def execute(arguments: argparse.Namespace) -> int:
    if arguments.transcripts:
        return _import_transcripts(arguments)
    if bool(arguments.fleet) != bool(arguments.trace) or (arguments.fleet and arguments.files):
        raise PromptwireError("--from fetches one trace", "give it --trace ID and no FILE; files need no --from")
    if not (arguments.files or arguments.fleet):
        raise PromptwireError("there is nothing to import", "name a FILE, or add --transcripts")
    workspace = _at_revision(arguments.rev) if arguments.rev is not None else None
    with open_store(create=True) as store, progress("importing") as report:
        recorder = Recorder(store, harness_name=arguments.harness, imported=True, workspace=workspace, overrides=True)
        try:
            result = (
                _fetched(arguments, recorder) if arguments.fleet else import_files(arguments.files, recorder, report)
            )
        finally:
            recorder.close()
    for problem in result.problems[:_PROBLEMS_SHOWN]:
        complain(_worded(problem), "error")
    if len(result.problems) > _PROBLEMS_SHOWN:
        complain(f"and {len(result.problems) - _PROBLEMS_SHOWN:,} more; --json lists them all", "error")
    if arguments.json:
        located = [
            each if each.path == "-" else replace(each, path=os.path.abspath(each.path)) for each in result.problems
        ]
        say_json(replace(result, problems=located))
    elif result.added or result.known or result.skipped or not result.problems:
        _print(result)
    return 2 if result.problems else 0


def _fetched(arguments: argparse.Namespace, recorder: Recorder) -> Imported:
    from promptwire.fleet.sample import fetch_trace

    with progress(FLEET_LABEL) as report:
        calls = fetch_trace(arguments.fleet, arguments.trace, report)
    added = {new: exchange for exchange, key in calls if (new := recorder.add(exchange, key.encode() + exchange.body))}
    return Imported(list(added), len(calls) - len(added), incomplete=sum(bool(each.gaps) for each in added.values()))


def _at_revision(ref: str) -> Callable[[], Disk]:
    from promptwire.sources.git import Revision

    commit = Revision(ref).commit
    return lambda: Revision(commit)


def _worded(problem: Problem) -> str:
    said = f"{problem.message}; {problem.fix}"
    if problem.line:
        return f"{problem.path}:{problem.line}: {said}"
    return said if problem.path in problem.message else f"{problem.path}: {said}"


def _print(result: Imported) -> None:
    ids = result.added
    span = "" if not ids else f" ({ids[0]})" if len(ids) == 1 else f" ({ids[0]} to {ids[-1]})"
    parts = [f"imported {plural(len(ids), 'request')}{span}"]
    if result.known:
        parts.append(f"{result.known:,} already in the store")
    if result.skipped:
        parts.append(f"skipped {plural(result.skipped, 'record')} with no model call")
    say("; ".join(parts))
    if result.incomplete:
        say(f"{result.incomplete:,} may not hold all that the model saw, so `why` answers `unknown` for what is absent")
