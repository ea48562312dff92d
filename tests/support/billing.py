"""Exchanges with the provider's token counts."""

from msgspec.structs import replace

from promptwire.model.request import Reply, Usage
from promptwire.wire.registry import answer

START = 1_772_359_200
RULES = "".join(f"Rule {number} of the boat is to keep a good lookout at all times.\n" for number in range(100))


def billed(exchange, prompt, cache_read=0, cache_write=0, time=0):
    chunks = answer(exchange, Reply("Aye.", usage=Usage(prompt, 2, cache_read, cache_write)))[1]
    return replace(exchange, status=200, reply_body=b"".join(chunks), time=START + time)
