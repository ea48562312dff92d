"""Finding a phrase in folded text, without mistaking part of a word or a number for the whole."""

import re
from collections.abc import Iterator
from itertools import islice

from promptwire.text.fold import UNSPACED, Folded, has_unspaced_script, is_unspaced, plain_characters

_FULL_STOPS = ".!。"
_HAN_NUMERALS = "零一二两三四五六七八九十百千万"
_NOT = (
    r"(?:\b(?:not|never|no|nor|cannot|refuse|avoid|forbidden|nicht|nie|niemals|jamais|pas|nunca|não|non|не|هرگز)|n't)"
)
_ASIDE = r"(?:, ever,| ever|, [^,.!?:]{1,40},| ?\([^()]{1,40}\)| - [^.!?:-]{1,40} -)?"
# A negation reaches to the end of its clause, and across an aside that follows it: "not, ever, share".
_NEGATES_CLAUSE = rf"(?i){_NOT}{_ASIDE}(?: [\w']++){{0,5}}+ $"
# A new sentence or line is negated only by the word right before it, which "yes or no" and "if not" do not do.
_STRUCK = r"~~(?<!~~~)[^\s~].{0,1000}?(?<=[^\s~])~~(?!~)|<(?:del|s|strike)>.{0,1000}?</(?:del|s|strike)>"
_NEGATES_NEXT = rf"(?i)(?<!\bor )(?<!\bif ){_NOT}{_ASIDE}:? $"
_UNSPACED_NEGATION = r"(?:不|别|勿|(?:不[要得能可准许]|禁止|严禁|请勿|切勿)\w{0,12})$"
_CROSSES = "❌❎🚫⛔✗✘✖👎"
_NEGATES_BEHIND = rf"(?i) ?[{_CROSSES}]|,? (?:not|never|nicht|nie|niemals)(?:[.!]|$)"
# In characters: an aside of 40 and five long words, which is the most that `_NEGATES_CLAUSE` takes.
_NEGATION_REACH = 100
_ANCHORS = 4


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
    """Whether a negation or a cross earlier in the same sentence bears on what starts at `offset`."""
    before = folded.text[max(offset - _NEGATION_REACH, 0) : offset]
    if not before or before.endswith(". ") or (before.isascii() and not re.search(f"(?i){_NOT}", before)):
        return False
    first, starts_line = folded.text[offset : offset + 1], folded.breaks_at(offset)
    if starts_line and not first.islower():
        return False
    lines = re.split(r"\n|\\+n", folded.original[folded.start(offset - len(before)) : folded.start(offset)])
    line = Folded(lines[-1]).text
    if len(lines) > 1 and (line.strip() or first)[0].islower():  # a wrapped sentence
        line = Folded(f"{lines[-2]} {lines[-1]}").text
    if line.rstrip(" :").endswith(tuple(_CROSSES)):
        return not starts_line
    if before[-1] != " ":
        return not starts_line and re.search(_UNSPACED_NEGATION, line) is not None
    is_new = starts_line or first.isupper() or before.endswith(": ")
    return not (starts_line and before.endswith(": ")) and bool(
        re.search(_NEGATES_NEXT if is_new else _NEGATES_CLAUSE, line)
    )


def is_negated_behind(folded: Folded, offset: int) -> bool:
    """Whether a cross or a closing negation follows, on its line, what ends at `offset`."""
    after = folded.text[offset : offset + len(", niemals.")]
    if after.isascii() and not after.lstrip(", ").lower().startswith("n"):
        return False
    return re.match(_NEGATES_BEHIND, after) is not None and not folded.breaks_at(offset)


def struck_out(folded: Folded) -> list[tuple[int, int]]:
    """The stretches that are crossed out, with their marks."""
    text = folded.text
    has_marks = "~~" in text or "</del>" in text or "</s>" in text or "</strike>" in text
    return [found.span() for found in re.finditer(_STRUCK, text)] if has_marks else []


def _is_taken_back(folded: Folded, start: int, end: int) -> bool:
    is_struck = any(low < start and end < high for low, high in struck_out(folded))
    return is_struck or is_negated(folded, start) or is_negated_behind(folded, end)


def occurrences(phrase: str, text: str, start: int = 0, end: int | None = None) -> Iterator[int]:
    """Each place where the phrase stands whole."""
    while phrase and (start := text.find(phrase, start, end)) >= 0:
        if splits_word(text, start) or splits_word(text, start + len(phrase)):
            start += 1 + len(phrase) // 16
        else:
            yield start
            start += len(phrase)


def _is_plain(text: str) -> bool:
    """Whether it is ASCII with no character spelt by number. One character is found far more quickly than two."""
    return text.isascii() and not ("\\" in text and "\\u" in text) and not ("&" in text and "&#" in text)


class Phrase:
    """Some folded text to look for. A `loose` one is found in any case, in italics, and without its final full stop."""

    def __init__(self, text: str, whole: bool = False, loose: bool = False, ends_line: bool = False) -> None:
        self.text = text
        self.loose = loose
        self.ends_line = ends_line
        # "Never" in front of a whole sentence makes another sentence; in front of a fragment it is only context.
        self.whole = whole or (text[-1:] in _FULL_STOPS and not text[:1].islower())
        plain = {word for part in text.split() if part.isascii() for word in re.findall("[A-Za-z]{3,}", part)}
        # Its longest words: a text that lacks one cannot hold the phrase.
        self.anchors = sorted(plain, key=lambda word: (-len(word), word))[:_ANCHORS]

    @classmethod
    def of_line(cls, text: str) -> "Phrase":
        """A short line, such as a heading, counts only as a line."""
        return cls(text, whole=True, ends_line=len(words(text)) < 3)

    def may_be_in(self, original: str) -> bool:
        """A quick test that never rules out a text in which `find` would succeed."""
        if not self.anchors:
            return self.text.isascii() or not _is_plain(original)
        if not _is_plain(original):
            original = plain_characters(original)
        if "`" in original:  # the one mark that folding takes from inside a word
            original = original.replace("`", "")
        if self.loose:
            original = original.lower()
        return all((anchor.lower() if self.loose else anchor) in original for anchor in self.anchors)

    def find(self, folded: Folded, most: int | None = None) -> list[tuple[int, int]]:
        text = folded.text
        spans = (
            self._find_loosely(folded)
            if self.loose
            else ((at, at + len(self.text)) for at in occurrences(self.text, text))
        )
        kept = (
            (start, end)
            for start, end in spans
            if not (self.whole and _is_taken_back(folded, start, end)) and (not self.ends_line or folded.breaks_at(end))
        )
        return list(islice(kept, most))

    def is_in(self, original: str) -> bool:
        return self.may_be_in(original) and bool(self.find(Folded(original), most=1))

    def _find_loosely(self, folded: Folded) -> Iterator[tuple[int, int]]:
        stem = self.text.rstrip(_FULL_STOPS) or self.text
        pattern = re.sub(r"\w+", r"\\*?\g<0>\\*?", re.escape(stem)) if "*" in folded.text else re.escape(stem)
        for found in re.finditer(pattern, folded.text, re.IGNORECASE):
            start, end = found.span()
            ends_there = stem == self.text or folded.breaks_at(end) or folded.text[end] == self.text[len(stem)]
            if ends_there and not splits_word(folded.text, start) and not splits_word(folded.text, end):
                yield start, end
