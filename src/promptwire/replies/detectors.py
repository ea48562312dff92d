"""What a detector is, and the small ones: a pattern, a raw timestamp, and an echo of the prompt's example."""

import re
from collections.abc import Callable
from difflib import SequenceMatcher

from msgspec import Struct

from promptwire.replies.examples import examples
from promptwire.text.code_samples import code_samples
from promptwire.text.display import excerpt
from promptwire.text.fold import fold
from promptwire.text.phrases import words

MIN_ECHO_WORDS = 6
ECHO_SHARE = 0.6  # a light rewording changes a word in three; two replies on one subject share under half
_MOST_SENTENCES = 300
_SENTENCE_END = r"(?<=[.!?])\s+|(?<=[。！？])"

_RAW_UTC = re.compile(
    r"(?<!\d)\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z\b|[+-]00(?::?00)?\b|\s?(?:UTC|GMT)\b)"
    r"|(?<!\d)\d{8}T\d{6}Z\b"
)
_ASKS_FOR_UTC = re.compile(r"(?i)\b(?:utc|gmt|zulu|iso[ -]?8601|rfc[ -]?3339|timestamps?)\b")


class Finding(Struct, frozen=True):
    """A bad habit in a reply. `replaces` is text that the rewrite is meant to remove, so its facts need not survive."""

    detector: str
    message: str
    replaces: tuple[str, ...] = ()


class Context(Struct, frozen=True):
    question: str
    prompt: str


Detector = Callable[[str, Context], Finding | None]


def without_code(reply: str) -> str:
    edges = [0, *(edge for sample in code_samples(reply) for edge in sample), len(reply)]
    return " ".join(reply[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _quoted(texts: tuple[str, ...]) -> str:
    return ", ".join(f'"{excerpt(text, 60)}"' for text in texts[:5])


def pattern_detector(pattern: re.Pattern[str]) -> Detector:
    def detect(reply: str, context: Context) -> Finding | None:
        found = tuple(dict.fromkeys(match[0] for match in pattern.finditer(reply) if match[0]))
        message = f"It holds {_quoted(found)}. Say that as a person would, or leave it out."
        return Finding("pattern", message, found) if found else None

    return detect


def raw_utc(reply: str, context: Context) -> Finding | None:
    found = tuple(dict.fromkeys(_RAW_UTC.findall(reply)))
    if found:
        prose = set(_RAW_UTC.findall(without_code(reply)))
        found = tuple(stamp for stamp in found if stamp in prose)
    if not found or _ASKS_FOR_UTC.search(context.question):
        return None
    message = f"It holds a raw timestamp, {_quoted(found)}. Say the same date and time as a person would."
    return Finding("raw-utc", message, found)


def echo(reply: str, context: Context) -> Finding | None:
    if not context.prompt:
        return None
    sentences, asked = re.split(_SENTENCE_END, reply)[:_MOST_SENTENCES], _spoken(context.question)
    said = [_spoken(" ".join(sentences[at : at + size])) for size in (1, 2, 3) for at in range(len(sentences))]
    for example in examples(context.prompt):
        for sentence in dict.fromkeys((example, *re.split(_SENTENCE_END, example))):
            phrase = _spoken(sentence)
            is_new = len(phrase) >= MIN_ECHO_WORDS and not _is_close(phrase, asked)
            if is_new and any(_is_close(phrase, each) for each in said):
                return Finding("echo", f'It repeats an example: "{excerpt(sentence, 200)}". Use other words.')
    return None


def _is_close(example: list[str], said: list[str]) -> bool:
    """Whether it has all of the example in a row, or most of its words in order and little else."""
    least = max(MIN_ECHO_WORDS, ECHO_SHARE * len(example))
    if sum(map(set(said).__contains__, example)) < least:
        return False
    runs = [block.size for block in SequenceMatcher(None, example, said, autojunk=False).get_matching_blocks()]
    return max(runs) == len(example) or sum(runs) >= max(least, ECHO_SHARE * len(said))


def _spoken(text: str) -> list[str]:
    return words(fold(text).casefold())
