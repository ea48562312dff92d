"""What a program's own template language (Jinja, Handlebars and the like) does to a stretch of its file."""

import re

from promptwire.trace.arrival import Arrival
from promptwire.trace.matching.source import Location

_TAG = re.compile(r"(?:\{%[-+]?|\{\{~?)\s*[#/]?(?:end)?(?:if|unless|elif|else|for|each)\b[^%}\n]{0,200}%?\}\}?")
_CLOSES = re.compile(r"\W*(?:end|/)")
_TURNS = re.compile(r"\W*el")
# As they read once folded.
_COMMENTS = (("<!--", "-->"), ("{#", "#}"), ("{!", "}"))


def comment_around(location: Location) -> tuple[int, int] | None:
    text = location.source.folded.text
    for opener, closer in _COMMENTS:
        opens = text.rfind(opener, 0, location.start + len(opener))
        closes = text.find(closer, opens) if opens >= 0 else -1
        if closes >= 0 and location.end <= closes + len(closer):
            return opens, closes
    return None


def is_template_comment(location: Location) -> bool:
    comment = comment_around(location)
    return comment is not None and location.source.folded.text[comment[0]] == "{"


def untaken_branch(location: Location, arrival: Arrival) -> tuple[str, int] | None:
    """The tag, and its folded offset, of a branch around the text of which nothing came, though the file did."""
    folded = location.source.folded
    opened: list[re.Match[str]] = []
    for tag in _TAG.finditer(folded.original) if arrival.own else ():
        if opened and (_CLOSES.match(tag[0]) or _TURNS.match(tag[0])):
            opener = opened.pop()
            start, end = folded.offset(opener.end()), folded.offset(tag.start())
            if start <= location.start and location.end <= end:
                came = any(
                    any(map(str.isalnum, folded.text[max(start, match.start) : min(end, match.end)]))
                    for _, match in arrival.own
                )
                return None if came else (opener[0], folded.offset(opener.start()))
        if not _CLOSES.match(tag[0]):
            opened.append(tag)
    return None
