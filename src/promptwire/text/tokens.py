"""Token counts, offline. They use OpenAI's o200k vocabulary, so for other models they are estimates."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from splintr import AnyTokenizer

_BYTES_PER_TOKEN = 4.3


@cache
def _tokenizer() -> "AnyTokenizer":
    """toktok and tiktoken give the same counts, and take five times as long to load."""
    from splintr import Tokenizer

    return Tokenizer.from_pretrained("o200k_base")


def count(text: str) -> int:
    # Lone surrogates are legal in JSON and not in UTF-8.
    return len(_tokenizer().encode_ordinary(text if text.isascii() else text.encode("utf-8", "replace").decode()))


def count_each(texts: Sequence[str]) -> list[int]:
    return list(map(count, texts))


def guess(text: str) -> int:
    """A rough count, for paths that cannot wait for the vocabulary to load."""
    size = len(text) if text.isascii() else len(text.encode("utf-8", "replace"))
    return max(round(size / _BYTES_PER_TOKEN), 1 if text else 0)
