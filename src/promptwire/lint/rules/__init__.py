"""One file per rule, each with a `RULE`. A new rule is its file, its test, a line here, and its docs."""

from promptwire.lint.rule import Rule
from promptwire.lint.rules import (
    blocked,
    conflicting,
    crowded_tail,
    duplicated,
    example_answer,
    hardcoded,
    malformed,
    misplaced,
    not_callable,
    not_discovered,
    over_budget,
    perishable,
    raw_profile,
    shadowed,
    starved,
    stripped,
    truncated,
    unrendered,
)
from promptwire.model.errors import PromptwireError
from promptwire.plan.tables import suggestion

_IN_ORDER = (
    not_discovered.RULE,
    shadowed.RULE,
    malformed.RULE,
    blocked.RULE,
    truncated.RULE,
    starved.RULE,
    stripped.RULE,
    unrendered.RULE,
    over_budget.RULE,
    misplaced.RULE,
    duplicated.RULE,
    conflicting.RULE,
    hardcoded.RULE,
    example_answer.RULE,
    perishable.RULE,
    raw_profile.RULE,
    crowded_tail.RULE,
    not_callable.RULE,
)
RULES: dict[str, Rule] = {rule.name: rule for rule in _IN_ORDER}


def named(name: str) -> Rule:
    if name not in RULES:
        raise PromptwireError(f"there is no lint rule {name!r}", suggestion(name, RULES))
    return RULES[name]
