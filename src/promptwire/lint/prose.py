"""Markdown as the rules read it: sentences under their headings, apart from code, tables and comments.

markdown-it-py takes ten times as long on public skills, and the rules need far less than a tree.
"""

import re
from collections.abc import Iterator
from typing import Literal
from unicodedata import normalize

from msgspec import Struct

MAX_SENTENCE_CHARS = 1000  # anything longer is data, and would only slow the patterns down

Form = Literal["paragraph", "item", "step", "quote"]

_MARKER = re.compile(r"(?:[-*+•]\s+(?:\[[ xX]\]\s+)?|(\d{1,3}[.)])\s+|(>[>\s]*(?:[-*+]\s+)?))")
_HEADING = re.compile(r"(#{1,6})(?:\s+|$)")
_FENCE = re.compile(r"(`{3,}(?=[^`]*$)|~{3,})\s*(\w*)")
_RULER = re.compile(r"(?:[-*_=]\s*){3,}$|</?[\w-]+(?:\s[^<>]*)?>$|§$")
_END = re.compile(
    r"[.!?。！？](?:(?<=[。！？])[*」』”）]*\s*"
    r"""|[*_"”’)]*\s(?<!\b[a-z]\.[a-z]\.\s)(?<!\bvs\.\s)(?<!\b(?:Mr|Ms|Dr|St)\.\s)\s*+(?![a-z]))"""
)
_JOINERS = (",", ";", " a", " an", " the", " of", " to", " and", " or", " in", " as", " is", " with", " for", " by")
_PUNCTUATION = b'!"#$%&()*+,-./:;<=>?@[\\]^`{|}~'
_TO_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
_OTHER_MARKS = re.compile(
    "[\xa0-\xbf\u060c\u061f\u2000-\u2bff\u3000-\u303f\ufe00-\uff0f\uff1a-\uff20\U0001f000-\U0001faff]"
)


class Sentence(Struct, frozen=True):
    start: int
    end: int
    text: str  # on one line, without bold marks
    plain: str  # its words alone, in their own case
    form: Form
    heading: str
    lead: str  # the line, ending in a colon, that introduces its list


class Heading(Struct, frozen=True):
    start: int
    level: int
    title: str


class Sample(Struct, frozen=True):
    """What stands between two fences."""

    start: int
    end: int
    language: str
    intro: str  # the last line of text above it


class Prose(Struct, frozen=True):
    sentences: list[Sentence]
    headings: list[Heading]
    samples: list[Sample]


def plain(text: str) -> str:
    """The words of a text, without punctuation: "don't" becomes "dont"."""
    words = text.encode("utf-8", "replace").translate(_TO_SPACES, b"'").decode()
    return words if words.isascii() else _OTHER_MARKS.sub(" ", words)


def read_prose(text: str, start: int = 0) -> Prose:
    return _Reader(text).read(start)


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.prose = Prose([], [], [])
        self.heading = self.lead = ""
        self.form: Form = "paragraph"
        self.start = self.end = 0  # of the block being gathered; empty between blocks

    def read(self, position: int) -> Prose:
        previous, in_comment = "", False
        lines = iter(self.text[position:].split("\n"))
        for raw in lines:
            line_start, position = position, position + len(raw) + 1
            if not (line := raw.strip()):
                if self.end:
                    self._close()
                continue
            first = line[0]
            if in_comment or (first == "<" and line.startswith("<!--")):
                self._close()
                in_comment = "-->" not in line
            elif first in "`~" and (found := _FENCE.match(line)):
                self._close()
                position = self._skip_sample(lines, position, found, previous)
            elif first == "#" and (found := _HEADING.match(line)):
                self._close()
                self.heading, self.lead = line[found.end() :].strip("#* "), ""
                self.prose.headings.append(Heading(line_start, len(found[1]), self.heading))
            elif first == "|" or (first in "-*_=<§" and line[-1] in "-*_=>§" and _RULER.match(line)):
                self._close()
            else:
                self._add(line, line_start + raw.find(first), previous)
            previous = line
        self._close()
        return self.prose

    def _skip_sample(self, lines: Iterator[str], start: int, opening: re.Match[str], intro: str) -> int:
        """Takes lines up to the closing fence, and says where the next begins."""
        fence, end = opening[1], start
        for raw in lines:
            if fence in raw and not raw.strip().strip(fence[0]):
                self.prose.samples.append(Sample(start, end, opening[2].lower(), intro))
                return end + len(raw) + 1
            end += len(raw) + 1
        return end

    def _add(self, line: str, start: int, previous: str) -> None:
        end = start + len(line)
        if line[0] in "-*+•>0123456789" and (marker := _MARKER.match(line)):
            form: Form = "step" if marker[1] else "quote" if marker[2] else "item"
            if not (form == self.form == "quote" and self.end and line[marker.end() :][:1].islower()):
                self._close()
                if self.form == "paragraph":
                    self.lead = previous.strip("*_ ") if previous.rstrip("*_ ").endswith((":", "：")) else ""
                self.form, self.start = form, start + marker.end()
        elif not self.end:
            self.form, self.start, self.lead = "paragraph", start, ""
        elif not line[0].islower() and _ends_a_thought(previous):
            self._close()
            self.start = start
        self.end = end

    def _close(self) -> None:
        if not self.end:
            return
        start, end, self.end = self.start, self.end, 0
        while found := _END.search(self.text, start, end):
            self._keep(start, start := found.end())
        self._keep(start, end)

    def _keep(self, start: int, end: int) -> None:
        text = self.text[start:end].rstrip()
        if not 3 < len(text) <= MAX_SENTENCE_CHARS:
            return
        end = start + len(text)
        if "\n" in text:
            text = " ".join(line.strip().lstrip("> ") for line in text.split("\n"))
        if not text.isascii():
            text = normalize("NFC", text).replace("’", "'")
        if "  " in text or not text.isprintable():
            text = " ".join(text.split())
        text = text.replace("**", "")
        self.prose.sentences.append(Sentence(start, end, text, plain(text), self.form, self.heading, self.lead))


def _ends_a_thought(line: str) -> bool:
    """Whether a line with no full stop stands alone, as opposed to having been wrapped."""
    return (len(line) < 60 or line[-1] > "\u2e7f") and not line.endswith(_JOINERS)
