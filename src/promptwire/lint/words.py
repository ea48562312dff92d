"""The words of a sentence that carry its meaning, for telling whether two sentences say the same."""

import re
from functools import lru_cache

from promptwire.lint.prose import Sentence, plain
from promptwire.text.fold import UNSPACED


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


NEGATIONS = word_set("not never no dont doesnt isnt arent mustnt shouldnt cannot cant wont avoid")
FILLERS = word_set(
    "a an the always must should shall please you your do does is are be it its that any all ever make sure ensure "
    "remember important note also can will may to of and s"
)
NUMBER_WORDS = word_set("one two three four five six seven eight nine ten twelve fifteen twenty thirty fifty hundred")
# What two sentences may differ in and still be twins. The last few are Chinese for "must", "always" and "do not".
GLUE = FILLERS | NEGATIONS | NUMBER_WORDS | frozenset("必须始终不要得能")
_DUTIES = word_set("always never must should dont avoid only mustnt shouldnt")
_MODALS = word_set("must MUST should SHOULD dont mustnt shouldnt ALWAYS NEVER NOT")
_STRONG = _MODALS | word_set("always never do Always Never Do")
_IN_A_COMMAND = re.compile(r"(?i)(?:[:;,—–] ?|\b(?:and|but|you) )(?:always|never|do not) (?!up\b)")
_OPENS_A_RULE = _DUTIES | word_set(
    "you address answer ask assume be call check cite confirm convert do end explain follow format give include keep "
    "limit log mention prefer put quote read refer reply report respond round run say show sign speak start state "
    "stay take tell treat use verify wait warn write"
)
_OPENS_AN_ORDER = word_set(
    "add attach close commit delete double ensure greet lock make name note offer prefix record remember remind remove "
    "return save send store test turn update validate"
)
_OTHER_DUTIES = (
    r"必须|不要|不得|禁止|始终|务必|一律|必ず|常に|ないこと|ください|반드시|항상|금지|마세요|luôn|không được|đừng"
    r"|всегда|никогда"
    r"|siempre|nunca|sempre|toujours|jamais|immer|niemals"
)
_OTHER_NEGATIONS = (
    r"不要|不得|不能|禁止|不|ない|ません|않|không|đừng|\bне\b|никогда|\bnunca\b|\bjamais\b|\bnicht\b|\bnie\b"
)
_REMEMBERED = 1024  # sentences; the same few are compared again and again
_TOKEN = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")


def tokens(sentence: Sentence) -> list[str]:
    """Its words, the first in lower case. Each character of a script without spaces is a word."""
    text = sentence.plain
    found = text.split() if text.isascii() else _TOKEN.findall(text)
    if found:
        found[0] = found[0].lower()
    return found


@lru_cache(maxsize=_REMEMBERED)
def meaning(sentence: Sentence) -> frozenset[str]:
    """Its words without case, plural endings, fillers and negations."""
    words = {word.lower() for word in tokens(sentence)} - FILLERS - NEGATIONS
    return frozenset(word.removesuffix("s") for word in words)


@lru_cache(maxsize=_REMEMBERED)
def names(sentence: Sentence) -> list[str]:
    """Capitalised words that do not open the sentence or follow a label."""
    words = re.findall(r"(?<=[\w,/\"“'] )[\"“'*_]?([^\W\d_]\w+)", sentence.text)
    return [word for word in words if word[0].isupper() and word.lower() not in _NOT_NAMES]


_NOT_NAMES = FILLERS | NEGATIONS | _DUTIES | {"don", "before", "after", "first", "every"}


@lru_cache(maxsize=_REMEMBERED)
def numbers(sentence: Sentence) -> list[str]:
    found = re.findall(r"\d+(?:[.,:]\d+)*|[a-z]+", sentence.text.lower())
    return [word for word in found if word[0].isdigit() or word in NUMBER_WORDS]


@lru_cache(maxsize=_REMEMBERED)
def is_negative(sentence: Sentence) -> bool:
    lower = plain(re.sub(r'\([^()]*\)|"[^"]*"|`[^`]*`', "", sentence.text)).lower()
    if not NEGATIONS.isdisjoint(lower.split()):
        return True
    return bool(re.search(_OTHER_NEGATIONS, lower))


def is_rule(sentence: Sentence, words: list[str]) -> bool:
    """Whether it tells the model what to do, as opposed to describing something. `words` are its tokens."""
    if words[0] in _OPENS_A_RULE or (words[0] in _OPENS_AN_ORDER and len(words) > 3):
        return True
    if not _STRONG.isdisjoint(words) and (not _MODALS.isdisjoint(words) or _IN_A_COMMAND.search(sentence.text)):
        return True
    return not sentence.plain.isascii() and bool(re.search(_OTHER_DUTIES, sentence.plain.lower()))
