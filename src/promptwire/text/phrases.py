"""Finding a phrase in folded text, without mistaking part of a word or a number for the whole."""

import re
from collections.abc import Iterator
from itertools import islice

from promptwire.text.fold import UNSPACED, Folded, has_unspaced_script, is_unspaced

_FULL_STOPS = ".!。"
_HAN_NUMERALS = "零一二两三四五六七八九十百千万"
# A negation reaches to the end of its clause, and across an aside that follows it: "not, ever, share".
_NEGATION = (
    r"(?i)(?:\b(?:not|never|no|nor|cannot|refuse|avoid|forbidden|nicht|nie|niemals|jamais|pas|nunca|não|non|не|هرگز)|n't)"
    r"(?:, ever|, [^,.!?:]{1,40},| ?\([^()]{1,40}\)| - [^.!?:-]{1,40} -)?(?: [\w']++){0,5}+ $"
)
_UNSPACED_NEGATION = r"(?:不|别|勿|(?:不[要得能可准许]|禁止|严禁|请勿|切勿)\w{0,12})$"
_NEGATION_REACH = 100


def word_pattern(text: str) -> str:
    """For words; in scripts without spaces, for characters."""
    return f"[{UNSPACED}]|[^\\W{UNSPACED}]+" if has_unspaced_script(text) else r"\w+"


def words(text: str) -> list[str]:
    return re.findall(word_pattern(text), text)


def _is_spaced_letter(character: str) -> bool:
    """Korean has spaces, but joins its particles to the word before."""
    return character.isalnum() and (character.isascii() or not (is_unspaced(character) or "가" <= character <= "힣"))


def splits_word(text: str, offset: int) -> bool:
    """Whether `offset` falls inside a word (`can|'t` too) or a number (`1|.5`, `-|5`)."""
    if not 0 < offset < len(text):
        return False
    left, right = text[offset - 1], text[offset]
    if _is_spaced_letter(left):
        if _is_spaced_letter(right) or text.startswith("'t", offset):
            return True
        return left.isdigit() and right in ".,:" and text[offset + 1 : offset + 2].isdigit()
    if left in _HAN_NUMERALS and right in _HAN_NUMERALS:
        return True
    if right.isdigit():
        further = text[max(offset - 2, 0) : offset - 1]
        return (left in ".,:" and further.isdigit()) or (left == "-" and not further.strip())
    return False


def is_negated(folded: Folded, offset: int) -> bool:
    """Whether a negation earlier on the same line bears on what starts at `offset`."""
    before = folded.text[max(offset - _NEGATION_REACH, 0) : offset]
    if not before or before.endswith((". ", ": ")) or folded.breaks_at(offset):
        return False
    line = re.split(r"\n|\\n", folded.original[folded.start(offset - len(before)) : folded.start(offset)])[-1]
    return re.search(_NEGATION if before[-1] == " " else _UNSPACED_NEGATION, Folded(line).text) is not None


def occurrences(phrase: str, text: str, start: int = 0, end: int | None = None) -> Iterator[int]:
    """Each place where the phrase stands whole."""
    while phrase and (start := text.find(phrase, start, end)) >= 0:
        if splits_word(text, start) or splits_word(text, start + len(phrase)):
            start += 1 + len(phrase) // 16
        else:
            yield start
            start += len(phrase)


class Phrase:
    """Some folded text to look for. A `loose` one is found in any case, and without its final full stop."""

    def __init__(self, text: str, whole: bool = False, loose: bool = False, ends_line: bool = False) -> None:
        self.text = text
        self.loose = loose
        self.ends_line = ends_line
        # "Never" in front of a whole sentence makes another sentence; in front of a fragment it is only context.
        self.whole = whole or (text[-1:] in _FULL_STOPS and not text[:1].islower())
        plain = {word for part in text.split() if part.isascii() for word in re.findall("[A-Za-z]{3,}", part)}
        # Words that no escaping changes: a text that lacks one cannot hold the phrase.
        self.anchors = sorted(plain, key=lambda word: (-len(word), word))[:4]

    @classmethod
    def of_line(cls, text: str) -> "Phrase":
        """A short line, such as a heading, counts only as a line."""
        return cls(text, whole=True, ends_line=len(words(text)) < 3)

    def may_be_in(self, original: str) -> bool:
        if self.loose:
            original = original.lower()
            return all(anchor.lower() in original for anchor in self.anchors)
        if not self.anchors and original.isascii() and "\\u" not in original and "&#" not in original:
            return self.text.isascii()
        return all(anchor in original for anchor in self.anchors)

    def find(self, folded: Folded, most: int = 20) -> list[tuple[int, int]]:
        text = folded.text
        spans = (
            self._find_loosely(folded)
            if self.loose
            else ((at, at + len(self.text)) for at in occurrences(self.text, text))
        )
        kept = (
            (start, end)
            for start, end in spans
            if not (self.whole and is_negated(folded, start)) and (not self.ends_line or folded.breaks_at(end))
        )
        return list(islice(kept, most))

    def is_in(self, original: str) -> bool:
        return self.may_be_in(original) and bool(self.find(Folded(original), most=1))

    def _find_loosely(self, folded: Folded) -> Iterator[tuple[int, int]]:
        stem = self.text.rstrip(_FULL_STOPS) or self.text
        for found in re.finditer(re.escape(stem), folded.text, re.IGNORECASE):
            start, end = found.span()
            ends_there = stem == self.text or folded.breaks_at(end) or folded.text[end] == self.text[len(stem)]
            if ends_there and not splits_word(folded.text, start) and not splits_word(folded.text, end):
                yield start, end
