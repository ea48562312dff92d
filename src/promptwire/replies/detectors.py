"""What a detector is, and the small ones: a pattern, a raw timestamp, and an echo of the prompt's example."""

import re
from collections.abc import Callable

from msgspec import Struct

from promptwire.replies.examples import examples
from promptwire.text.code_samples import code_samples
from promptwire.text.display import excerpt
from promptwire.text.fold import fold
from promptwire.text.phrases import words

MIN_ECHO_WORDS = 6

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
    said, asked = _spoken(reply), _spoken(context.question)
    for example in examples(context.prompt):
        for sentence in (example, *re.split(r"(?<=[.!?])\s+", example)):
            phrase = _spoken(sentence)
            if phrase.count(" ") > MIN_ECHO_WORDS and phrase in said and phrase not in asked:
                message = f'It repeats an example word for word: "{excerpt(sentence, 200)}". Use other words.'
                return Finding("echo", message)
    return None


def _spoken(text: str) -> str:
    return f" {' '.join(words(fold(text).casefold()))} "
