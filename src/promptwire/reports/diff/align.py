"""Aligns two sequences, and two wordings of one line."""

import re
from collections import defaultdict, deque
from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher

from msgspec import Struct

_WORD = re.compile(r"[A-Za-z0-9\u00c0-\u1fff]+|\s+|.", re.DOTALL)
_MOST_WORDS = 2_000

Marks = tuple[tuple[int, int], ...]


class Alignment(Struct):
    """Indexes into the two sequences. What is in none of these lists stayed where it was."""

    left: list[int]
    entered: list[int]
    moved: list[tuple[int, int]]
    gaps: list[tuple[range, range]]  # the stretches that stand in each other's place


def _gaps(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[range, range]]:
    shorter = min(len(old), len(new))
    head = next((at for at in range(shorter) if old[at] != new[at]), shorter)
    tail = next((at for at in range(shorter - head) if old[-1 - at] != new[-1 - at]), shorter - head)
    matcher = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    return [
        (range(head + old_start, head + old_end), range(head + new_start, head + new_end))
        for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes()
        if tag != "equal"
    ]


def align(old: Sequence[Hashable], new: Sequence[Hashable]) -> Alignment:
    result = Alignment([], [], [], _gaps(old, new))
    unclaimed: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for gone, _ in result.gaps:
        for index in gone:
            unclaimed[old[index]].append(index)
    for gone, come in result.gaps:
        for index in come:
            if not (twins := unclaimed[new[index]]):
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
