"""It holds an unfilled placeholder."""

import re

from promptwire.text.code_samples import code_samples
from promptwire.why.sent_text import SentText

_PLACEHOLDER = re.compile(r"(?<![$\\{])\{\{ ?[^\W\d][\w.-]* ?\}\}|(?<![$\\{/=\w])\{[^\W\d]\w*\}(?![/}])|%\(\w+\)s")


def examine(sent: SentText) -> str | None:
    if sent.hit.way == "incidental" or (sent.location is None and sent.scene.harness):
        return None
    wire = sent.wire
    start, end = sent.sentence_span
    first, last = max(wire.start(start) - 1, 0), wire.start(end)
    found = list(_PLACEHOLDER.finditer(wire.original, first, last))
    samples = code_samples(wire.original) if found else []
    unfilled = [mark[0] for mark in found if not any(low <= mark.start() < high for low, high in samples)]
    # A harness fills in nothing between single braces, so there they are the author's own notation.
    unfilled = [mark for mark in unfilled if mark.startswith("{{") or sent.scene.harness is None]
    if not unfilled:
        return None
    where = f" at {sent.scene.show(sent.place)}" if sent.place else ""
    return f"{', '.join(dict.fromkeys(unfilled))} went out unfilled; give it a value{where}"
