"""Its own cap cut it."""

import re
from itertools import takewhile

from promptwire.text.display import excerpt
from promptwire.trace.matching.runs import MARKER_AFTER
from promptwire.why.missing_text import Finding, MissingText

_LIST_ITEM = re.compile(r"""\s*(?:- .*|f?"(?:[^"\\]|\\.)*+",?|f?'(?:[^'\\]|\\.)*+',?)\s*""")
_MOST_ITEMS = 50


def _marker(wire: str, at: int) -> str:
    following = wire[at : at + 60] if MARKER_AFTER.match(wire, at) else ""
    found = re.match(r"\.* ?[\[(<][^\])>]*.?|[. ]*", following)
    return found[0] if found else ""


def visible_cut(missing: MissingText) -> str | None:
    """Where the request shows the source breaking off before the text, or resuming after it."""
    runtime, arrival = missing.runtime, missing.arrival
    if runtime is None or arrival is None:
        return None
    source = runtime.source
    above = [(match.end, index, match) for index, match in arrival.own if match.end < runtime.end]
    below = [(match.start, index, match) for index, match in arrival.own if match.start > runtime.start]
    if above:
        offset, index, match = max(above, key=lambda found: found[0])
        # One field of the front matter being cut says nothing of the others.
        same_field = (
            not source.is_header or missing.in_description or "\n" not in source.original(offset - 1, runtime.end)
        )
        if match.cut_after and same_field and (place := source.place(offset - 1, offset)):
            wire = missing.scene.trace.wire(index).text
            seam = excerpt(wire[max(match.until - 30, match.at) : match.until] + _marker(wire, match.until), 100)
            return f'it breaks off at line {place.line}: "…{seam}"'
    if below:
        offset, _, match = min(below, key=lambda found: found[0])
        if match.cut_before and (place := source.place(offset, offset + 1)):
            return f"it was cut, and resumes in line {place.line}"
    return None


def _cut_list(missing: MissingText) -> str | None:
    """The text is an item of a list in code or data, one to a line, and the request breaks off at an earlier item."""
    runtime, place = missing.runtime, missing.place
    if runtime is None or place is None or missing.loaded or runtime.source.kind not in ("literal", "value"):
        return None
    file = missing.scene.snapshot.file(place.path)
    above = takewhile(_LIST_ITEM.fullmatch, reversed(file.text.split("\n")[: place.line] if file else []))
    first = max(place.line - len(list(above)) + 1, place.line - _MOST_ITEMS)
    for source in reversed(missing.scene.sources.own(place.path) if first < place.line else []):
        line = source.passage.pieces[0].line
        if first <= line < place.line and (own := missing.scene.trace.arrival(source).own):
            index, match = own[-1]
            is_cut = match.cut_after or MARKER_AFTER.match(missing.scene.trace.wire(index).text, match.until)
            return f"the list that it is in breaks off at line {line}" if is_cut else None
    return None


def examine(missing: MissingText) -> Finding | None:
    cut = visible_cut(missing) or _cut_list(missing)
    if finding := missing.told("truncated", observed=cut is not None):
        return finding
    # A cut looks the same whether its own cap or a shared budget made it.
    if cut is None or missing.told("starved") or missing.told("stripped"):
        return None
    fix = f"shorten {missing.file_name}, move the text above the cut, or raise the limit"
    return Finding("truncated", "observed", cut, fix)
