"""Its place in the request holds other words."""

from promptwire.text.display import excerpt
from promptwire.why.causes import truncated
from promptwire.why.missing_text import Finding, MissingText


def examine(missing: MissingText) -> Finding | None:
    twin, written = missing.in_its_place, missing.runtime
    if twin is None or written is None or missing.losses or missing.cut or truncated.visible_cut(missing):
        return missing.told("altered")
    sentences = written.sentences
    both = (
        f'Written: "{excerpt(written.source.original(sentences.start, sentences.end), 160)}"',
        f'Sent: "{excerpt(twin.text, 160)}"',
    )
    fix = f"look for what rewrites {missing.where}; if you edited it after the agent began, restart the agent"
    return Finding("altered", "observed", "its place in the request holds other words", fix, both)
