"""Finds the markers that an unresolved merge leaves in a text."""

import re

from msgspec import Struct

from promptwire.text.code_samples import code_samples

# One marker is enough, since a hand-resolved conflict often leaves one behind. Longer ones (git's
# `conflict-marker-size`) look like a banner, so they count only as a whole set.
_MARKERS = re.compile(
    r"^(?:(?:<{7}|>{7}|\|{7}) (?!SEARCH\b|REPLACE\b)[^<>|\s][^\r\n]*+(?<![<>|])"
    r"|<{8,} [^<>\r\n]+(?=\r?\n(?:.*\n){0,500}?={8,}\r?\n(?:.*\n){0,500}?>{8,} \S))",
    re.MULTILINE,
)


class Marker(Struct, frozen=True):
    offset: int
    line: str
    in_sample: bool  # in a code block, where it may be an example


def conflict_markers(text: str) -> list[Marker]:
    if not any(sign * 7 in text for sign in "<>|"):
        return []
    samples = code_samples(text)
    return [
        Marker(found.start(), found[0], any(start <= found.start() < end for start, end in samples))
        for found in _MARKERS.finditer(text)
    ]
