"""The harness removes this kind of text."""

from promptwire.trace.templating import comment_around
from promptwire.why.missing_text import Finding, MissingText


def _kind_removed(missing: MissingText) -> str | None:
    """The request shows it when the file came, and a comment or its front matter did not."""
    runtime, arrival = missing.runtime, missing.arrival
    if runtime is None or arrival is None or not missing.siblings:
        return None
    source = runtime.source
    if source.is_header:
        return "front matter" if missing.siblings[-1].loaded and not (arrival.own or missing.in_description) else None
    comment = comment_around(runtime)
    if comment is None or arrival.is_cut or not arrival.own:
        return None
    opens, closes = comment
    came = any(match.start < closes and opens + len("<!--") < match.end for _, match in arrival.own)
    return None if came else "comments"


def examine(missing: MissingText) -> Finding | None:
    if missing.subject.comment:
        reason = f"{missing.where} has it in a comment, which the program never reads"
        return Finding("stripped", "observed", reason, f"move {missing.it} into a string or a quoted value")
    kind = _kind_removed(missing)
    if finding := missing.told("stripped", observed=kind is not None):
        return finding
    if kind is None or missing.losses:
        return None
    reason = f"the file was sent without its {kind}"
    return Finding("stripped", "observed", reason, f"move {missing.it} out of the {kind}")
