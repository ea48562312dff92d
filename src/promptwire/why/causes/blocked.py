"""A scanner, a trust setting or an import boundary refused it."""

from promptwire.why.markers import marker_in_its_place
from promptwire.why.missing_text import Finding, MissingText


def examine(missing: MissingText) -> Finding | None:
    if finding := missing.told("blocked"):
        return finding
    reason = marker_in_its_place(missing, r"^\[(?:BLOCKED|REFUSED|REJECTED)\b")
    fix = f"reword what the marker objects to in {missing.file_name}"
    return Finding("blocked", "observed", reason, fix) if reason else None
