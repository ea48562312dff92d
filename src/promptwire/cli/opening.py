"""The store of the project that a command is run in."""

import argparse
import os

from promptwire.cli.output import complain, note
from promptwire.record.transcripts.finding import Transcript, find_transcripts
from promptwire.sources.disk import Disk, find_setting
from promptwire.store.database import StoreError
from promptwire.store.location import store_folder
from promptwire.store.store import Store
from promptwire.text.display import plural

TRANSCRIPTS_WANTED = "transcripts wanted"
# A sub-agent's log ends just before its parent's, and belongs to the same conversation.
_TOGETHER_SECONDS, _MOST_TOGETHER = 600, 4
FLEET_LABEL = "seconds in the engine"


def add_fleet_flag(parser: argparse.ArgumentParser) -> None:
    meaning = "in place of the store: a ClickHouse URL, or a folder of OTLP JSON or Parquet files"
    parser.add_argument("--from", dest="fleet", metavar="URL|FOLDER", help=meaning)


def open_store(create: bool = False) -> Store:
    """Without `create`, a project with no store yet gets an empty one, and nothing is written."""
    return Store.open(store_folder(find_setting(), os.environ), create)


def _stamp(transcript: Transcript) -> tuple[str, bytes]:
    return f"transcript {transcript.path} {transcript.session}", f"{transcript.modified} {transcript.size}".encode()


def add_transcripts(store: Store, transcripts: list[Transcript]) -> list[int]:
    from promptwire.cli.progress import progress
    from promptwire.record.transcripts.reading import read_transcripts

    with progress("reading transcripts") as report:
        result = read_transcripts(store, transcripts, report)
    for transcript in transcripts:
        store.remember(*_stamp(transcript))
    for problem in result.problems:
        complain(problem)
    return result.added


def open_for_report(latest_only: bool = False) -> Store:
    """With what is new in the agents' own transcripts; or, for a question about one request, in the latest of them."""
    store = open_store()
    programs = set() if store.recall(TRANSCRIPTS_WANTED) else store.programs()
    since = store.record().time if latest_only and store.page(1) else 0
    found = find_transcripts(Disk(), since)
    if latest_only:
        related = [each for each in found if each.conversation == found[-1].conversation]
        found = [each for each in related[-_MOST_TOGETHER:] if each.modified > found[-1].modified - _TOGETHER_SECONDS]
    # A developer's coding agent must not be counted as the product whose requests the store holds.
    others = [each for each in found if programs - {each.harness}]
    if others:
        names = ", ".join(sorted({each.harness for each in others}))
        note(f"this project also has transcripts of {names}; `promptwire import --transcripts` adds them")
    fresh = [each for each in found if each not in others and store.recall(_stamp(each)[0]) != _stamp(each)[1]]
    if fresh:
        store.close()
        try:
            store = open_store(create=True)
            if added := add_transcripts(store, fresh):
                names = ", ".join(sorted({each.harness for each in fresh}))
                note(f"read {plural(len(added), 'request')} from the transcripts of {names}")
        except StoreError as error:
            complain(f"transcripts were not read: {error}")
            store = open_store()
    store.only_transcripts_of(programs)
    return store
