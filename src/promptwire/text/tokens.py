"""Token counts, offline. They use OpenAI's o200k vocabulary, so for other models they are estimates."""

from collections.abc import Sequence

_BYTES_PER_TOKEN = 4.3


def count_each(texts: Sequence[str]) -> list[int]:
    if not texts:
        return []
    import toktok

    # Lone surrogates are legal in JSON and not in UTF-8.
    clean = [text if text.isascii() else text.encode("utf-8", "replace").decode() for text in texts]
    return list(toktok.batch_count(clean, "o200k_base", threads=1))


def count(text: str) -> int:
    return count_each([text])[0]


def guess(text: str) -> int:
    """A rough count, for paths that cannot wait for the vocabulary to load."""
    size = len(text) if text.isascii() else len(text.encode("utf-8", "replace"))
    return max(round(size / _BYTES_PER_TOKEN), 1 if text else 0)
