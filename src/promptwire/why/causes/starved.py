"""Others used up a shared budget."""

from promptwire.why.causes.truncated import visible_cut
from promptwire.why.inquiry import Finding, Inquiry
from promptwire.why.markers import marker_in_its_place


def examine(inquiry: Inquiry) -> Finding | None:
    # A cut does not show that a budget is shared; a harness's rules, a receipt or a marker must say so.
    if finding := inquiry.told("starved", observed=visible_cut(inquiry) is not None):
        return finding
    reason = marker_in_its_place(inquiry, r"(?i)(?=.*\b(?:omitted|skipped|dropped|left out))(?=.*\b(?:budget|no room))")
    if reason is None:
        return None
    fix = f"shorten what goes before {inquiry.file_name}, or raise the budget"
    return Finding(
        "starved", "observed", reason, fix, (f"`promptwire blame {inquiry.scene.record.id}` shows what used it.",)
    )
