"""It was at one checkpoint of the user's pipeline, and not at the next."""

from promptwire.why.checkpoints import held_to_the_end
from promptwire.why.missing_text import Finding, MissingText


def examine(missing: MissingText) -> Finding | None:
    if finding := missing.at_checkpoint("dropped") or missing.told("dropped"):
        return finding
    if missing.broken or missing.sent_elsewhere:
        return None
    last = held_to_the_end(missing.checkpoints, missing.phrase.text)
    if last is None:
        return None
    reason = f'the last checkpoint, "{last.name}", held it, and the request did not'
    after = missing.scene.show(last.place) if last.place else f'checkpoint "{last.name}"'
    return Finding("dropped", "observed", reason, f"look at the code between {after} and the model call", (), "request")
