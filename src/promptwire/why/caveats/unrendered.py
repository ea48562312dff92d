"""It holds an unfilled placeholder."""

import re

from promptwire.text.code_samples import code_samples
from promptwire.why.presence import Presence

_PLACEHOLDER = re.compile(r"(?<![$\\{])\{\{ ?[^\W\d][\w.-]* ?\}\}|(?<![$\\{/=\w])\{[^\W\d]\w*\}(?![/}])|%\(\w+\)s")


def examine(presence: Presence) -> str | None:
    if presence.hit.manner == "incidental" or (presence.location is None and presence.scene.harness):
        return None
    wire = presence.wire
    start, end = presence.sentence_span
    first, last = max(wire.start(start) - 1, 0), wire.start(end)
    found = list(_PLACEHOLDER.finditer(wire.original, first, last))
    samples = code_samples(wire.original) if found else []
    unfilled = [mark[0] for mark in found if not any(low <= mark.start() < high for low, high in samples)]
    # A harness fills in nothing between single braces, so there they are the author's own notation.
    unfilled = [mark for mark in unfilled if mark.startswith("{{") or presence.scene.harness is None]
    if not unfilled:
        return None
    where = f" at {presence.scene.show(presence.place)}" if presence.place else ""
    return f"{', '.join(dict.fromkeys(unfilled))} went out unfilled; give it a value{where}"
