"""Signs that text is missing only from an imported record, which the model may have had all the same."""

import re

from promptwire.text.display import excerpt
from promptwire.text.fold import fold
from promptwire.why.missing_text import MissingText

_MASK = r"\*{3,}|\[REDACTED[^\]]*\]"


def _masked(missing: MissingText) -> str | None:
    """Dumps and traces mask numbers and keys, so a line with one may differ only in the record."""
    twin = missing.substitute
    parts = re.split(_MASK, twin.text) if twin else []
    text = missing.written.sentence if missing.written else missing.phrase.text
    if twin and len(parts) > 1 and not re.search(_MASK, text) and all(fold(part) in text for part in parts):
        return f'the import has "{excerpt(twin.text, 160)}", in which something was masked'
    return None


def _cut_by_tracer(missing: MissingText) -> str | None:
    """A tracer cuts the longest messages and leaves no marker, so there a cut may be its own or the agent's."""
    scene = missing.scene
    blocks = scene.request.blocks
    # A trace has a time and no address. A bare body has neither, and a capture has an address.
    if scene.request.path or not scene.record.dated or not blocks or missing.losses or missing.cut:
        return None
    longest = max((len(block.text) for block in blocks if block.role != "tools"), default=0)
    for index in (index for index, block in enumerate(blocks) if len(block.text) == longest):
        text = scene.trace.wire(index).text.rstrip()
        for match in scene.trace.matching(index, (len(text) - 1, len(text))).matches[-1:]:
            if match.cut_after and match.source.folded.text.startswith(text[match.until :], match.end):
                return f'a message of the trace stops at "…{text[-30:]}", where the tracer may have cut it'
    return None


def _in_unlogged_part(missing: MissingText) -> str | None:
    """Instruction files go into messages, which a transcript has. Other text may be in a tool's definition."""
    is_hidden = missing.scene.request.without_tools and (
        missing.entry is None or missing.entry.kind in ("supplier", "agent", "setting")
    )
    return "its transcript holds no tool definitions, and not all that hooks and settings add" if is_hidden else None


def recording_faults(missing: MissingText) -> tuple[str, ...]:
    is_wire = not missing.scene.record.imported
    fault = None if is_wire else _masked(missing) or _cut_by_tracer(missing) or _in_unlogged_part(missing)
    return (fault,) if fault else ()
