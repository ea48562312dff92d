"""Sentences that are the same, or nearly so, found in time proportional to their number.

A sentence's frame is its words without names, numbers, negations and fillers. Its key is the sum of their
hashes, so the key of the same sentence less one word is a subtraction away.
"""

import os
from collections.abc import Iterator

from msgspec import Struct

from promptwire.lint import words
from promptwire.lint.document import Document
from promptwire.lint.prose import Sentence

_RIVALS = 8  # a sentence is compared with this many others at most, so that repetitive files stay linear
_HASHES = 1 << 54  # so that their sums fit a machine word


class Spot(Struct, frozen=True):
    document: Document
    sentence: Sentence
    order: int
    is_rule: bool


class _Hashes(dict[str, int]):
    """What each word adds to a key: nothing for glue, names and numbers."""

    def __missing__(self, word: str) -> int:
        is_common = word not in words.GLUE and not (word[0].isupper() or word[0].isdigit())
        self[word] = value = hash(word) % _HASHES if is_common else 0
        return value


class Twins:
    def __init__(self, documents: list[Document]) -> None:
        firsts: dict[int, Spot] = {}
        self._shared: dict[int, list[Spot]] = {}  # frames that several sentences have
        rules: dict[int, list[int]] = {}
        order, hash_of = 0, _Hashes().__getitem__
        for document in documents:
            for sentence in document.sentences:
                tokens = words.tokens(sentence)
                key = sum(map(hash_of, tokens))
                if len(tokens) < 3 or not (key or tokens[0] == "you"):  # "You are Max" is all glue and name
                    continue
                order += 1
                spot = Spot(document, sentence, order, words.is_rule(sentence, tokens))
                if (first := firsts.setdefault(key, spot)) is not spot:
                    self._shared.setdefault(key, [first]).append(spot)
                if spot.is_rule:
                    rules[key] = list(filter(None, map(hash_of, tokens)))
        self._alike = self._one_word_apart(firsts, rules)

    def _one_word_apart(self, firsts: dict[int, Spot], rules: dict[int, list[int]]) -> list[list[Spot]]:
        """Groups of sentences with one frame, or with that frame and one more word."""
        groups: dict[int, list[Spot]] = {}
        for key, hashes in rules.items():
            shorter = [key - word for word in hashes if key - word in rules] if len(hashes) > 3 else None
            if shorter or key in self._shared:
                home = min(shorter, key=lambda other: firsts[other].order) if shorter else key
                if home not in groups:
                    groups[home] = list(self._shared.get(home) or [firsts[home]])
                if home != key:
                    groups[home] += self._shared.get(key) or [firsts[key]]
        return [sorted(group, key=lambda spot: spot.order) for group in groups.values()]

    def lookalikes(self) -> Iterator[list[Spot]]:
        """The first of each wording, among sentences with the same words but for names, numbers and negations."""
        for group in self._shared.values():
            wordings = {spot.sentence.plain: spot for spot in reversed(group)}
            if len(wordings) > 1:
                yield sorted(wordings.values(), key=lambda spot: spot.order)

    def repeated_rules(self) -> list[list[Spot]]:
        """Groups of one rule, each from several files that one agent can be given, in the order written."""
        found: dict[int, list[Spot]] = {}
        for alike in self._alike:
            groups: list[list[Spot]] = []
            for spot in (spot for spot in alike if spot.is_rule):
                group = next((group for group in groups[-_RIVALS:] if _repeats(spot, group[0])), None)
                if group is None:
                    groups.append([spot])
                elif group[-1].document is not spot.document:
                    group.append(spot)
            found |= {group[1].order: group for group in groups if len(group) > 1}
        return [found[order] for order in sorted(found)]


def comparable(one: Document, other: Document) -> bool:
    """Two copies or translations of one skill are alternatives, and so are the standing files of sibling folders."""
    if one is other:
        return True
    if one.entry.name and one.entry.name == other.entry.name:
        return False
    if one.entry.kind == other.entry.kind == "standing" and one.layer == other.layer == "on-trigger":
        shorter, longer = sorted((os.path.dirname(each.path) + os.sep for each in (one, other)), key=len)
        return longer.startswith(shorter)
    return one.meets(other) and one.sources != other.sources


def _repeats(spot: Spot, first: Spot) -> bool:
    one, other = spot.sentence, first.sentence
    if not comparable(spot.document, first.document):
        return False
    if one.plain == other.plain:
        return True
    mine, theirs = words.meaning(one), words.meaning(other)
    # A word that stands in place of another can turn the meaning round; one that is merely added seldom does.
    return (
        (mine <= theirs or theirs <= mine)
        and abs(len(mine) - len(theirs)) * 4 <= len(mine | theirs)
        and words.is_negative(one) == words.is_negative(other)
        and words.numbers(one) == words.numbers(other)
        and set(words.names(one)) == set(words.names(other))
    )
