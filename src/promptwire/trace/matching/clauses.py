"""A document takes part in a block only if the block holds one of its clauses, or the start of a long one.

The rule is the same in a project of any size. It needs neither folding nor parsing, so it is quick to apply.
"""

import re
from collections.abc import Mapping
from functools import cached_property
from itertools import accumulate
from typing import Generic, TypeVar

from promptwire.text.fold import UNSPACED, has_unspaced_script, plain_characters

T = TypeVar("T")

# Letters and digits, in UTF-8. About four words, which two texts rarely share by chance.
KEY_BYTES = 20
# Shorter clauses, such as "if a", stand in nearly every file.
SHORTEST_KEY = 5

_PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum())
_CLAUSE_BREAKS = b"\n\"'`.:!?{}<>"
_TO_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
_TO_LINES = bytes.maketrans(_CLAUSE_BREAKS, b"\n" * len(_CLAUSE_BREAKS))
_WITHIN_CLAUSE = bytes(set(_PUNCTUATION) - set(_CLAUSE_BREAKS))
_WIDE_BREAKS = "[。！？：؟\u3000]"
_PLACEHOLDERS = (("$", r"\$\w+"), ("%", r"%(?:\(\w+\)?)?\w+"), ("__", r"__[A-Z_]+__"))


def _clause_keys(text: str) -> list[bytes]:
    text = plain_characters(text)
    if not text.isascii():
        text = re.sub(_WIDE_BREAKS, "\n", text)
    for sign, pattern in _PLACEHOLDERS:
        if sign[0] in text:
            text = re.sub(pattern, "\n", text)
    clauses = text.encode("utf-8", "replace").translate(_TO_LINES, _WITHIN_CLAUSE).split(b"\n")
    # The opening counts however short its clauses are.
    return [b"".join(clauses[:KEY_BYTES])[:KEY_BYTES], *[clause[:KEY_BYTES] for clause in clauses if clause]]


def block_keys(folded: str, opens_block: bool = True) -> set[bytes]:
    """What a clause that the text holds would have as its key: a long stretch, or a few whole words."""
    if not folded.isascii():
        folded = re.sub(_WIDE_BREAKS, " ", folded)
        if has_unspaced_script(folded):
            folded = re.sub(f"[{UNSPACED}]", r" \g<0> ", folded)
    words = folded.encode("utf-8", "replace").translate(_TO_SPACES).split()
    letters, edges = b"".join(words), list(accumulate(map(len, words), initial=0))
    keys = {letters[at : at + KEY_BYTES] for at in edges}
    keys.update(words[:opens_block])  # a label, as in "Question: {question}"
    for count in range(2, KEY_BYTES):
        found = [letters[at:until] for at, until in zip(edges, edges[count:], strict=False) if until - at < KEY_BYTES]
        if not found:
            break
        keys.update(found)
    return keys


class ClauseIndex(Generic[T]):
    def __init__(self, texts: Mapping[T, str]) -> None:
        self._texts = texts
        self._keys: dict[T, list[bytes]] = {}

    def __contains__(self, name: T) -> bool:
        return name in self._texts

    def _keys_of(self, name: T) -> list[bytes]:
        if name not in self._keys:
            self._keys[name] = _clause_keys(self._texts[name])
        return self._keys[name]

    def is_in(self, name: T, keys: set[bytes]) -> bool:
        return any(len(key) >= SHORTEST_KEY for key in keys.intersection(self._keys_of(name)))

    def found_in(self, keys: set[bytes]) -> set[T]:
        """Every text for which `is_in` holds."""
        if len(self._keys) < len(self._texts):  # the first question, and often the last, is not worth an index
            telling = {key for key in keys if len(key) >= SHORTEST_KEY}
            return {name for name in self._texts if not telling.isdisjoint(self._keys_of(name))}
        last, others = self._holders
        shared = [key for key in last.keys() & keys if len(key) >= SHORTEST_KEY]
        return {name for key in shared for name in (last[key], *others.get(key, ()))}

    @cached_property
    def _holders(self) -> tuple[dict[bytes, T], dict[bytes, list[T]]]:
        """For each key the last text that has it, and for the few that recur, the other texts."""
        last: dict[bytes, T] = {}
        others: dict[bytes, list[T]] = {}
        for name in self._texts:
            own = dict.fromkeys(self._keys_of(name), name)
            for key in own.keys() & last.keys():
                others.setdefault(key, []).append(last[key])
            last |= own
        return last, others
