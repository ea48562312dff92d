"""A deploy, or what it would be, for `deploy` and the hook."""

import sys
from collections import Counter
from itertools import groupby

from promptwire.cli.output import complain, say, shown
from promptwire.deploy.review import Change, Review
from promptwire.text.display import plural

_MOST_OF_A_KIND = 10
_LAYERS = {"always": "always on", "on-trigger": "on trigger", "data": "as data", None: "layer unknown"}
_DONE = {"create": "created", "update": "updated", "delete": "deleted", "chmod": "changed the mode of"}


def print_review(review: Review, dry_run: bool) -> None:
    pending = dry_run or bool(review.refusals)
    for when, changes in groupby(sorted(review.changes, key=_when), _when):
        for change in changes:
            verb = f"would {change.action}" if pending else _DONE[change.action]
            tokens = (
                f"{change.always_on_tokens:+,} always-on tokens"
                if change.always_on_tokens
                else "no always-on tokens added"
            )
            say(
                (verb, "yellow" if pending else "green"),
                f" {shown(change.target)}  ",
                (f"{_LAYERS[change.loads]}, {tokens}", "dim"),
            )
            if change.backup:
                say(f"  backup: {shown(change.backup)}")
        say(f"  takes effect {when}")
    if review.always_on_tokens is not None:
        say(f"{plural(review.always_on_tokens, 'always-on token')} in all")
    sys.stdout.flush()
    counts: Counter[str] = Counter()
    for warning in review.warnings:
        counts[warning.code] += 1
        if counts[warning.code] <= _MOST_OF_A_KIND:
            complain(f"{warning.message}; {warning.fix}")
    for code, count in counts.items():
        if count > _MOST_OF_A_KIND:
            complain(f"and {count - _MOST_OF_A_KIND:,} more of the kind `{code}`; --json lists them all")
    for refusal in review.refusals:
        say(("refused: ", "red"), refusal.message)
        say(f"  fix: {refusal.fix}")
    if review.refusals:
        forcible = all(refusal.forcible for refusal in review.refusals)
        hint = " `promptwire deploy --force` goes ahead, and backs up any edit that it overwrites." if forcible else ""
        say(f"Nothing was written.{hint}")
    elif not review.changes and not review.warnings:
        say("nothing to deploy: every target is current")


def _when(change: Change) -> str:
    return change.takes_effect
