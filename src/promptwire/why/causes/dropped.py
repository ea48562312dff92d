"""It was at one checkpoint of the user's pipeline, and not at the next."""

from promptwire.why.checkpoints import held_to_the_end
from promptwire.why.inquiry import Finding, Inquiry


def examine(inquiry: Inquiry) -> Finding | None:
    if finding := inquiry.at_checkpoint("dropped") or inquiry.told("dropped"):
        return finding
    if inquiry.broken or inquiry.sent_elsewhere:
        return None
    last = held_to_the_end(inquiry.checkpoints, inquiry.phrase.text)
    if last is None:
        return None
    reason = f'the last checkpoint, "{last.name}", held it, and the request did not'
    after = inquiry.scene.show(last.place) if last.place else f'checkpoint "{last.name}"'
    return Finding("dropped", "observed", reason, f"look at the code between {after} and the model call", (), "request")
