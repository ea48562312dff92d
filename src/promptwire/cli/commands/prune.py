"""Delete old requests, by age or until the store fits a size, and return the space."""

import argparse
import re

from promptwire.cli.opening import open_store
from promptwire.cli.output import add_json_flag, complain, say, say_json
from promptwire.cli.quantities import byte_count, size, time_ago
from promptwire.model.errors import PromptwireError
from promptwire.store.prune import prune
from promptwire.text.display import plural


def _age(text: str) -> float:
    # Elsewhere a misread age shows too little. Here it would delete nearly everything.
    if re.fullmatch(r"[\d.]+ ?m", text.strip().lower()):
        raise argparse.ArgumentTypeError(f"{text!r} could be minutes or months; write it like 30min or 90d")
    return time_ago(text)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--older-than", type=_age, metavar="WHEN", help="an age such as 30d, or a date")
    parser.add_argument("--max-size", type=byte_count, metavar="SIZE", help="such as 200MB; the oldest go first")
    parser.add_argument("--dry-run", action="store_true", help="say what would go, and delete nothing")
    add_json_flag(parser)


def execute(arguments: argparse.Namespace) -> int:
    if arguments.older_than is None and arguments.max_size is None:
        raise PromptwireError("nothing says what to prune", "give `--older-than 30d` or `--max-size 200MB`")
    with open_store() as store:
        if not store.database.exists:
            store.record()  # says that nothing is recorded
        result = prune(store, arguments.older_than, arguments.max_size, arguments.dry_run)
    if arguments.json:
        say_json(result)
        return 0
    removed, kept = ("would remove", "keep") if result.dry_run else ("removed", "kept")
    after = ("about " if result.dry_run else "") + size(result.bytes_after)
    say(f"{removed} {plural(result.removed, 'request')} and {kept} {result.kept:,}")
    say((f"{store.database.path}: {size(result.bytes_before)} before, {after} after", "dim"))
    if result.continued:
        say(f"kept because later requests continue from them on the server: {plural(result.continued, 'request')}")
    if arguments.max_size is not None and result.bytes_after > arguments.max_size:
        complain(f"an empty store takes {size(result.bytes_after)}, which is more than was asked")
    return 0
