"""Others used up a shared budget."""

from promptwire.why.causes.truncated import visible_cut
from promptwire.why.markers import marker_in_its_place
from promptwire.why.missing_text import Finding, MissingText


def examine(missing: MissingText) -> Finding | None:
    # A cut does not show that a budget is shared; a harness's rules, a receipt or a marker must say so.
    if finding := missing.told("starved", observed=visible_cut(missing) is not None):
        return finding
    reason = marker_in_its_place(missing, r"(?i)(?=.*\b(?:omitted|skipped|dropped|left out))(?=.*\b(?:budget|no room))")
    if reason is None:
        return None
    fix = f"shorten what goes before {missing.file_name}, or raise the budget"
    return Finding(
        "starved", "observed", reason, fix, (f"`promptwire blame {missing.scene.record.id}` shows what used it.",)
    )
