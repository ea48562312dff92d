"""What `replay` is about to send, and what came of it."""

import sys

from promptwire.cli.output import say
from promptwire.cli.quantities import money
from promptwire.cli.table import print_table
from promptwire.replay.destination import Destination
from promptwire.replay.ranking import Effect
from promptwire.replay.trial import Estimate, Outcome
from promptwire.text.display import excerpt, plural


def print_plan(request: int, labels: list[str], price: Estimate, target: Destination, notes: list[str]) -> None:
    key = f"the key in {target.key_variable}" if target.key_variable else "no key"
    tokens = f"about {price.prompt_tokens:,} prompt tokens"
    tokens += f" and {price.output_tokens:,} of replies" if price.output_tokens is not None else ", plus the replies"
    dollars = f"about {money(price.dollars)} for " if price.dollars is not None else "no known price; "
    for line in (
        f"request {request}, {plural(price.calls // len(labels), 'time')} each: {'; '.join(labels)}",
        f"{plural(price.calls, 'call')} to {price.model or 'the model'} at {target.url.partition('?')[0]}, with {key}",
        f"cost: {dollars}{tokens}",
        *notes,
    ):
        say(line, stream=sys.stderr)


def print_outcome(outcome: Outcome) -> None:
    rows = [
        [
            f"{arm.passed} of {arm.replies}",
            f"{arm.rate:.0%}",
            f"{arm.interval[0]:.0%} to {arm.interval[1]:.0%}",
            arm.label,
        ]
        for arm in outcome.arms
        if arm.interval
    ]
    say()
    print_table(["passed", "rate", "95% interval", "request"], rows, right={0, 1, 2})
    if outcome.p_value is not None:
        odds = "p < 0.001" if outcome.p_value < 0.001 else f"p = {outcome.p_value:.2g}"
        if outcome.arms[0].rate == outcome.arms[1].rate:
            say("\nThe change made no difference in these replies.")
        elif outcome.could_be_chance:
            say(f"\nThe difference could be chance ({odds}); a larger -n would tell more.")
        else:
            say(f"\nThe difference is unlikely to be chance ({odds}).")
    for arm in outcome.arms:
        say(f"\n{arm.label}:")
        for passed in (True, False):
            if example := next((answer for answer in arm.answers if answer.passed == passed), None):
                say(("  passed  ", "green") if passed else ("  failed  ", "red"), excerpt(example.text) or "(empty)")
        if arm.errors:
            say((f"  {plural(len(arm.errors), 'call')} gave no whole reply: {excerpt(arm.errors[0])}", "yellow"))
    for note in outcome.notes:
        say((f"\n{note}", "yellow"))


def print_effects(outcome: Outcome, effects: list[Effect]) -> None:
    control = outcome.arms[0]
    say(f"\nAs recorded, {control.passed} of {control.replies} passed.\n")
    rows = [
        [
            f"{each.difference:+.0%}",
            f"{each.p_value:.2g}",
            "could be chance" if each.could_be_chance else "real",
            each.label,
        ]
        for each in effects
    ]
    print_table(["passed", "corrected p", "effect", "request"], rows, right={0, 1})
    say("\nA rule with no effect here may still matter to another question, or show with a larger -n.")
