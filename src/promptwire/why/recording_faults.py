"""Signs that text is missing only from an imported record, which the model may have had all the same."""

import re

from promptwire.text.display import excerpt
from promptwire.text.fold import fold
from promptwire.why.inquiry import Inquiry

_MASK = r"\*{3,}|\[REDACTED[^\]]*\]"


def _masked(inquiry: Inquiry) -> str | None:
    """Dumps and traces mask numbers and keys, so a line with one may differ only in the record."""
    twin = inquiry.substitute
    parts = re.split(_MASK, twin.text) if twin else []
    text = inquiry.written.sentence if inquiry.written else inquiry.phrase.text
    if twin and len(parts) > 1 and not re.search(_MASK, text) and all(fold(part) in text for part in parts):
        return f'the import has "{excerpt(twin.text, 160)}", in which something was masked'
    return None


def _cut_by_tracer(inquiry: Inquiry) -> str | None:
    """A tracer cuts the longest messages and leaves no marker, so there a cut may be its own or the agent's."""
    scene = inquiry.scene
    blocks = scene.request.blocks
    # A trace has a time and no address. A bare body has neither, and a capture has an address.
    if scene.request.path or not scene.record.dated or not blocks or inquiry.losses or inquiry.cut:
        return None
    longest = max((len(block.text) for block in blocks if block.role != "tools"), default=0)
    for index in (index for index, block in enumerate(blocks) if len(block.text) == longest):
        text = scene.wire(index).text.rstrip()
        for match in scene.matching_near(index, len(text) - 1, len(text)).matches[-1:]:
            if match.cut_after and match.source.folded.text.startswith(text[match.until :], match.end):
                return f'a message of the trace stops at "…{text[-30:]}", where the tracer may have cut it'
    return None


def recording_faults(inquiry: Inquiry) -> tuple[str, ...]:
    fault = (_masked(inquiry) or _cut_by_tracer(inquiry)) if inquiry.scene.record.imported else None
    return (fault,) if fault else ()
