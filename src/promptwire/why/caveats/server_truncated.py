"""The server counted far fewer tokens than were sent."""

from collections.abc import Callable, Iterable

from promptwire.model.request import Block
from promptwire.text import tokens
from promptwire.why.sent_text import SentText

# Tokenizers differ by a third at most on prose; a server that cuts keeps about half its window.
_SHORTFALL = 0.6
_LEAST_MISSING = 300


def _expected(blocks: Iterable[Block], count: Callable[[str], int]) -> int:
    """A low estimate: servers shorten tool schemas, and leave out old reasoning."""
    counted = (block for block in blocks if not block.deferred and block.kind not in ("reasoning", "media"))
    return sum(count(block.text) // (2 if block.role == "tools" else 1) for block in counted)


def _is_silent_cache_hit(sent: SentText, reported: int) -> bool:
    """Some local servers count only what their cache did not hold, and do not say so."""
    others, blocks = sent.others, sent.scene.request.blocks
    for record in (*others.before[:1], *others.others[:1]):
        earlier = others.request(record) if record.id < sent.scene.record.id else None
        if earlier is not None:
            cached = {block.text for block in earlier.blocks}
            fresh = sum(tokens.count(block.text) for block in blocks if block.text not in cached)
            if (
                any(block.text in cached for block in blocks)
                and reported <= 1.5 * fresh + 64
                and fresh <= 2 * reported + 64
            ):
                return True
    return False


def examine(sent: SentText) -> str | None:
    record, blocks = sent.scene.record, sent.scene.request.blocks
    usage = record.usage
    if usage is None or record.stand_in or usage.cache_read or not usage.prompt:
        return None
    # The rough count spares nearly every request the tokenizer's start-up.
    if usage.prompt >= 0.8 * _expected(blocks, tokens.guess):
        return None
    expected = _expected(blocks, tokens.count)
    if usage.prompt >= _SHORTFALL * expected or expected - usage.prompt < _LEAST_MISSING:
        return None
    if _is_silent_cache_hit(sent, usage.prompt):
        return None
    return (
        f"the server counted {usage.prompt:,} prompt tokens of about {expected:,} sent, so it may have cut this; "
        "raise its context window, or shorten the prompt"
    )
