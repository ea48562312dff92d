"""Finds the sentence that is most like another: an older wording, a near miss, a typo."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from heapq import nlargest
from itertools import islice

from msgspec import Struct

from promptwire.text.fold import Folded
from promptwire.text.phrases import words

# With half of its words in order, a sentence is worth showing as the nearest to another.
SAME_SENTENCE = 0.5
_SENTENCE_END = re.compile(r"[.!?](?= |$)|[。！？]")
_LONGEST_SENTENCE = 600
_MOST_PLACES = 300
_MOST_WORDS = 120


class Twin(Struct, frozen=True):
    """A sentence of a folded text, and how like the wanted one it is, from 0 to 1."""

    likeness: float
    start: int
    end: int


def likeness(wanted: list[str], other: list[str]) -> float:
    """The share of words in common and in order. A fragment may lie inside a longer sentence at little cost."""
    matcher = SequenceMatcher(None, wanted[:_MOST_WORDS], other[:_MOST_WORDS], autojunk=False)
    common = sum(block.size for block in matcher.get_matching_blocks())
    size, other_size = min(len(wanted), _MOST_WORDS), min(len(other), _MOST_WORDS)
    return common / (size + 0.15 * max(other_size - size, 0)) if common > 1 else 0.0


def keywords(text: str) -> list[str]:
    distinct = sorted(set(words(text)), key=lambda word: (-len(word), word))
    return [word for word in distinct if len(word) > 2 or not word.isascii()][:8]


def sentence_around(folded: Folded, offset: int) -> tuple[int, int]:
    text, original, middle = folded.text, folded.original, folded.start(offset)
    low, high = max(middle - _LONGEST_SENTENCE, 0), min(middle + _LONGEST_SENTENCE, len(original))
    above = max(
        original.rfind("\n", low, middle) + 1,
        original.rfind("\\n", low, middle) + 2 * ("\\n" in original[low:middle]),
        low,
    )
    below = min(
        found for found in (original.find("\n", middle, high), original.find("\\n", middle, high), high) if found >= 0
    )
    start, end = folded.offset(above), folded.offset(below)
    for stop in _SENTENCE_END.finditer(text, start, end):
        if stop.end() > offset:
            end = stop.end()
            break
        start = stop.end()
    return start + (text[start : start + 1] == " "), end


def twins(text: str, folded: Folded) -> Iterator[Twin]:
    """The sentences of `folded` that are most like `text`."""
    wanted = words(text.lower())
    counted = sorted((folded.text.count(word), word) for word in keywords(text))
    sentences: set[tuple[int, int]] = set()
    for _, word in [entry for entry in counted if entry[0]][:3]:
        places = islice(re.finditer(re.escape(word), folded.text), _MOST_PLACES // 3)
        sentences.update(sentence_around(folded, found.start()) for found in places)
    vocabulary = set(wanted)
    found = {span: words(folded.text[slice(*span)].lower()) for span in sorted(sentences)}
    for span in nlargest(6, found, key=lambda span: len(vocabulary.intersection(found[span]))):
        yield Twin(likeness(wanted, found[span]), *span)


def is_worth_a_look(text_keywords: list[str], original: str) -> bool:
    return 2 * sum(word in original for word in text_keywords) >= len(text_keywords) > 0
