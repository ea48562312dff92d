"""A scanner, a trust setting or an import boundary refused it."""

from promptwire.why.inquiry import Finding, Inquiry
from promptwire.why.markers import marker_in_its_place


def examine(inquiry: Inquiry) -> Finding | None:
    if finding := inquiry.told("blocked"):
        return finding
    reason = marker_in_its_place(inquiry, r"^\[(?:BLOCKED|REFUSED|REJECTED)\b")
    fix = f"reword what the marker objects to in {inquiry.file_name}"
    return Finding("blocked", "observed", reason, fix) if reason else None
