"""Aligns two sequences, and two wordings of one line."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from difflib import SequenceMatcher
from itertools import compress, count
from operator import ne
from typing import Any

from msgspec import Struct

_WORD = re.compile(r"[A-Za-z0-9\u00c0-\u1fff]+|\s+|.", re.DOTALL)
_MOST_WORDS = 2_000
_QUICK_LENGTH = 200  # difflib takes under a millisecond for a sequence this short

Marks = tuple[tuple[int, int], ...]
Key = Callable[[Any], Hashable] | None


class Alignment(Struct):
    """Indexes into the two sequences. What is in none of these lists stayed where it was."""

    left: list[int]
    entered: list[int]
    moved: list[tuple[int, int]]
    gaps: list[tuple[range, range]]  # the stretches that stand in each other's place


def _first_difference(old: Iterable[object], new: Iterable[object], default: int) -> int:
    return next(compress(count(), map(ne, old, new)), default)


def shared_length(old: Sequence[object], new: Sequence[object]) -> int:
    """How many items the two start with in common."""
    return len(old) if new[: len(old)] == old else _first_difference(old, new, min(len(old), len(new)))


def _main_run(old: Sequence[Hashable], new: Sequence[Hashable]) -> tuple[int, int, int] | None:
    """Where a run that is most of `old` starts in each, and its length: the history between a clock and a new turn."""
    middle = len(old) // 2
    if len(old) < _QUICK_LENGTH or old[middle] not in new:
        return None
    twin = new.index(old[middle])
    before, after = shared_length(old[:middle][::-1], new[:twin][::-1]), shared_length(old[middle:], new[twin:])
    return (middle - before, twin - before, before + after) if before + after > middle else None


def _gaps(
    old: Sequence[Hashable], new: Sequence[Hashable], key: Key = None, at: int = 0, new_at: int = 0
) -> list[tuple[range, range]]:
    """`at` and `new_at` are added to the indexes."""
    head = shared_length(old, new)
    old, new, at, new_at = old[head:], new[head:], at + head, new_at + head
    tail = shared_length(old[::-1], new[::-1])
    old, new = old[: len(old) - tail], new[: len(new) - tail]
    if run := _main_run(old, new):
        start, new_start, length = run
        rest = old[start + length :], new[new_start + length :], key, at + start + length, new_at + new_start + length
        return _gaps(old[:start], new[:new_start], key, at, new_at) + _gaps(*rest)
    if key:
        return _gaps(list(map(key, old)), list(map(key, new)), None, at, new_at)
    return [
        (range(at + old_start, at + old_end), range(new_at + new_start, new_at + new_end))
        for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes()
        if tag != "equal"
    ]


def align(old: Sequence[Hashable], new: Sequence[Hashable], key: Key = None) -> Alignment:
    """Items are the same if their keys are."""
    result = Alignment([], [], [], _gaps(old, new, key))
    key = key or (lambda item: item)
    unclaimed: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for gone, _ in result.gaps:
        for index in gone:
            unclaimed[key(old[index])].append(index)
    for gone, come in result.gaps:
        for index in come:
            if not (twins := unclaimed[key(new[index])]):
                result.entered.append(index)
            # The matcher passes over what is very common; within one gap, that has not moved.
            elif (twin := twins.popleft()) not in gone:
                result.moved.append((twin, index))
    result.left = sorted(index for indexes in unclaimed.values() for index in indexes)
    return result


def likeness(old: str, new: str) -> float:
    """The share of words that two lines have in common."""
    old_words, new_words = ({word for word in _WORD.findall(text) if word[0].isalnum()} for text in (old, new))
    return 2 * len(old_words & new_words) / (len(old_words) + len(new_words) or 1)


def differences(old: str, new: str) -> tuple[Marks, Marks]:
    """The words of each line that the other lacks, as offsets."""
    old_words, new_words = _WORD.findall(old), _WORD.findall(new)
    if max(len(old_words), len(new_words)) > _MOST_WORDS:
        return ((0, len(old)),), ((0, len(new)),)
    gaps = _gaps(old_words, new_words)
    return _marks(old_words, [gap[0] for gap in gaps]), _marks(new_words, [gap[1] for gap in gaps])


def _marks(words: list[str], gaps: list[range]) -> Marks:
    marks: list[tuple[int, int]] = []
    for gap in filter(None, gaps):
        start, end = (sum(map(len, words[:edge])) for edge in (gap.start, gap.stop))
        if marks and words[gap.start - 1].isspace() and start - marks[-1][1] == len(words[gap.start - 1]):
            start = marks.pop()[0]
        marks.append((start, end))
    return tuple(marks)
