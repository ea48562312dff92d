"""Notes such as `[notes.md omitted: over budget]`, which a program sends where a file would have stood."""

import os
import re

from promptwire.text.display import excerpt
from promptwire.why.inquiry import Inquiry


def marker_in_its_place(inquiry: Inquiry, saying: str) -> str | None:
    """The evidence, if a bracketed note names the absent file and matches the pattern."""
    # A harness knows which of several files of one name its marker means.
    if inquiry.runtime is None or inquiry.scene.harness or inquiry.loaded:
        return None
    name = os.path.basename(inquiry.runtime.source.path)
    pattern = rf"\[[^\[\]\n]{{0,300}}(?<![\w.-]){re.escape(name)}\b[^\]\n]{{0,300}}\]"
    for block in inquiry.scene.request.blocks:
        for marker in re.findall(pattern, block.text) if name in block.text and block.role != "assistant" else ():
            if re.search(saying, marker):
                return f"a marker went in its place: {excerpt(marker, 200)}"
    return None
