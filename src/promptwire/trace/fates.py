"""What became of each line of a file."""

from collections.abc import Sequence
from typing import Literal

from promptwire.model.passage import Place
from promptwire.text.phrases import words
from promptwire.trace.arrival import DIRECTIVE
from promptwire.trace.catalog import Catalog
from promptwire.trace.matching.source import Location
from promptwire.trace.substitutes import in_its_place
from promptwire.trace.templating import is_template_comment
from promptwire.trace.trace import Trace

Fate = Literal["whole", "altered", "cut", "absent", "unknown"]

# A line is `cut` if more than this share of it came. Less is a stub, or chance.
CUT_SHARE = 0.1
# A literal with fewer words than this is a name or a key, and no prompt text.
SENTENCE_WORDS = 4


def fate(trace: Trace, forms: Sequence[Location]) -> Fate:
    """Of one line or sentence, given the forms in which it may arrive."""
    if trace.whole(forms):
        return "whole"
    if trace.request.gaps:
        return "unknown"
    for form in forms:
        arrival = trace.arrival(form.source)
        if arrival.share(form.start, form.end) > CUT_SHARE and arrival.own:
            return "cut"
    return "altered" if forms and in_its_place(trace, forms[0]) else "absent"


def _is_for_the_model(catalog: Catalog, location: Location) -> bool:
    source, entry = location.source, catalog.entry(location.source.path)
    if source.kind in ("literal", "value") and (entry is None or entry.kind == "supplier"):
        text = source.passage.text
        if len(text.split() if text.isascii() else words(text)) < SENTENCE_WORDS:
            return False
    lead = source.units[source.unit_range(location.start, location.end)[0]].lead
    line = source.original(lead, location.end)
    if source.is_header:
        start, end = source.folded.start(location.start), source.folded.end(location.end)
        listed = entry.description if entry else None
        if not (listed[0] < end and start < listed[1] if listed else line.startswith("description")):
            return False
    if not catalog.is_harness and "{#" in source.passage.text and is_template_comment(location):
        return False
    return (
        not DIRECTIVE.fullmatch(line) and sum(map(str.isalnum, source.without_holes(location.start, location.end))) > 1
    )


def prompt_lines(catalog: Catalog, path: str) -> list[Place]:
    """The lines meant for a model: of front matter the description, of code the literals that are sentences."""
    lines = catalog.lines(path)
    return [Place(path, line) for line in sorted(lines) if _is_for_the_model(catalog, lines[line][0])]
