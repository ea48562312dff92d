"""Notes such as `[notes.md omitted: over budget]`, which a program sends where a file would have stood."""

import os
import re

from promptwire.text.display import excerpt
from promptwire.why.missing_text import MissingText


def marker_in_its_place(missing: MissingText, saying: str) -> str | None:
    """The evidence, if a bracketed note names the absent file and matches the pattern."""
    # A harness knows which of several files of one name its marker means.
    if missing.runtime is None or missing.scene.harness or missing.loaded:
        return None
    name = os.path.basename(missing.runtime.source.path)
    pattern = rf"\[[^\[\]\n]{{0,300}}(?<![\w.-]){re.escape(name)}\b[^\]\n]{{0,300}}\]"
    for block in missing.scene.request.blocks:
        for marker in re.findall(pattern, block.text) if name in block.text and block.role != "assistant" else ():
            if re.search(saying, marker):
                return f"a marker went in its place: {excerpt(marker, 200)}"
    return None
