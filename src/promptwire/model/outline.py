"""A request as one number for each block, so that requests can be compared without opening them."""

from collections.abc import Iterable
from functools import lru_cache

from xxhash import xxh3_64_intdigest

from promptwire.model.request import Block

# A key's two lowest bits say who speaks in the block.
INSTRUCTION, TOOL, CALLER, MODEL = range(4)
_SPEAKERS = {"system": INSTRUCTION, "developer": INSTRUCTION, "tools": TOOL, "assistant": MODEL}


def text_key(text: str, seed: int = 0) -> int:
    """63 bits, which is what SQLite holds."""
    return xxh3_64_intdigest(text.encode("utf-8", "surrogatepass"), seed) >> 1


@lru_cache(1024)
def _seed(role: str, kind: str, name: str, deferred: bool) -> tuple[int, int]:
    return text_key(f"{role} {kind} {name} {deferred}"), _SPEAKERS.get(role, CALLER)


def outline(blocks: Iterable[Block]) -> list[int]:
    keys = []
    for block in blocks:
        seed, who = _seed(block.role, block.kind, block.name, block.deferred)
        keys.append(xxh3_64_intdigest(block.readable.encode("utf-8", "surrogatepass"), seed) >> 3 << 2 | who)
    return keys


def speaker(key: int) -> int:
    return key & 3
