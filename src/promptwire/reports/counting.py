"""Tokens by source for request after request. `cost` and every view take their counts from here.

A turn repeats nearly all of the one before. So each distinct block is traced and counted once, and blocks are handed
out in batches that are added up once.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from promptwire.model.outline import outline
from promptwire.model.request import Block
from promptwire.model.verdict import Span
from promptwire.text import tokens
from promptwire.trace.blame import trace_block
from promptwire.trace.scene import Scene
from promptwire.wire.quirks import reaches_prompt

BATCH_BLOCKS = 64  # near the square root of a long conversation's blocks, where the work for a request is least
_KEPT_CHARACTERS = 32_000_000  # several times the largest context window
_BLOCK_OVERHEAD = 200  # in characters


class Counted(Struct, frozen=True, eq=False):
    """One distinct block."""

    block: Block
    key: int  # as in `model.outline`
    spans: tuple[Span, ...]  # their `block` is 0, since requests share them
    tokens: int
    in_prompt: bool  # False for what the provider holds back, such as a deferred tool


class Total(Struct, frozen=True):
    source: str  # a path, or the origin of text that has none
    tokens: int


class Batch:
    """Neighbouring blocks. Requests that have the same ones are given the same object."""

    def __init__(self, blocks: Sequence[Counted]) -> None:
        self.blocks = blocks
        self.tokens = sum(each.tokens for each in blocks if each.in_prompt)

    @cached_property
    def sourced(self) -> list[Span]:
        return [span for each in self.blocks if each.in_prompt for span in each.spans if span.path]

    @cached_property
    def totals(self) -> list[Span]:
        """The tokens in the prompt, as one span with no extent for each source, role and deployed copy."""
        sums: Counter[Span] = Counter()
        for span in (span for each in self.blocks if each.in_prompt for span in each.spans):
            sums[replace(span, start=0, end=0, tokens=0, line=None, end_line=None, also=())] += span.tokens
        return [replace(span, tokens=count) for span, count in sums.items()]

    @cached_property
    def roles(self) -> Counter[str]:
        return Counter(each.block.role for each in self.blocks if each.in_prompt)


class Counting:
    """Not for two threads at once."""

    def __init__(self) -> None:
        # By what a trace depends on besides the block.
        self._known: dict[Hashable, tuple[dict[Block, Counted], dict[tuple[Block, ...], Batch]]] = {}
        self._characters = 0
        self._last: dict[Hashable, tuple[tuple[Block, ...], Batch]] = {}  # the request before, by context and position

    def batches(self, scene: Scene) -> list[Batch]:
        """The request's blocks, in order."""
        if self._characters > _KEPT_CHARACTERS:
            self._known, self._characters = {}, 0
        context = scene.record.snapshot, scene.record.harness, tuple(receipt.time for receipt in scene.receipts)
        counted, batches = self._known.setdefault(context, ({}, {}))
        blocks, last, self._last = scene.request.blocks, self._last, {}
        for start in range(0, len(blocks), BATCH_BLOCKS):
            part = blocks[start : start + BATCH_BLOCKS]
            # Turns share their blocks as objects, so comparing them is far quicker than hashing them.
            before, batch = last.get((context, start), ((), None))
            batch = batch if before == part else batches.get(part)
            if batch is None:
                for index, block in enumerate(part, start):
                    if block not in counted:
                        counted[block] = _count(scene, index)
                        self._characters += len(block.text) + _BLOCK_OVERHEAD
                batch = Batch([counted[block] for block in part])
                if len(part) == BATCH_BLOCKS:
                    batches[tuple(each.block for each in batch.blocks)] = batch
            self._last[context, start] = part, batch
        return [batch for _, batch in self._last.values()]


def by_source(batches: Sequence[Batch]) -> list[Total]:
    """Largest first."""
    sums: Counter[str] = Counter()
    for span in (span for batch in batches for span in batch.totals):
        sums[span.path or span.origin] += span.tokens
    return [Total(source, count) for source, count in sums.most_common()]


def _count(scene: Scene, index: int) -> Counted:
    block, traced = scene.request.blocks[index], trace_block(scene, index)
    counts = tokens.count_each([block.text[span.start : span.end] for span in traced])
    spans = tuple(replace(span, block=0, tokens=count) for span, count in zip(traced, counts, strict=True))
    return Counted(block, outline([block])[0], spans, sum(counts), reaches_prompt(block))
