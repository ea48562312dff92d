"""Finds the files that a request holds some text of. It decides only what is stored; `trace` does the explaining."""

import re
from array import array
from collections.abc import Iterable, Iterator

# A file shares text with a request if both have the same whole sentence, or the same run of words. Anything shorter
# turns up by chance, and would put a private file in the store.
LEAST_WORDS = 4
RUN_WORDS = 8
SMALL_FILE = 1_000  # characters; such a file may be all short rules, so its shorter sentences are indexed too

Sentence = tuple[bytes, ...]

_BREAKS = b'\n\r\t.!?:;"`=|()[]{}<>#'
_PLAIN = bytes(
    10 if byte in _BREAKS else byte if chr(byte).isalnum() or byte > 127 or byte == 95 else 32 for byte in range(256)
).lower()
_JOINERS = b"/\\-"  # a path, a date or an id is one word
_ESCAPE = re.compile(r"\\(?:[nrt]|u([0-9a-fA-F]{4}))")
_WIDE_BREAK = re.compile("[\u2190-\u21ff\u3001\u3002\uff01\uff1a\uff1b\uff1f]")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")  # scripts with no spaces: a character is a word
_LONG_ENOUGH = re.compile(rb"[^\n ][^\n]{17,}")


def _plain(text: str) -> bytes:
    """Lower-case words between spaces, a sentence to a line."""
    if "\\" in text:
        text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)) if escape[1] else "\n", text)
    if not text.isascii():
        text = _UNSPACED.sub(r" \g<0> ", _WIDE_BREAK.sub("\n", text.lower()))
    return text.encode("utf-8", "replace").translate(_PLAIN, _JOINERS)


def sentences(text: str) -> list[Sentence]:
    return [words for line in _plain(text).split(b"\n") if (words := tuple(line.split()))]


def _file_keys(text: str) -> Iterator[int]:
    if len(text) <= SMALL_FILE:
        yield from map(hash, sentences(text))
    for line in _LONG_ENOUGH.findall(_plain(text)):
        if len(words := tuple(line.split())) >= LEAST_WORDS:
            for start in range(0, len(words), RUN_WORDS):
                start = max(min(start, len(words) - RUN_WORDS), 0)
                yield hash(words[start : start + RUN_WORDS])


class SentenceIndex:
    """Keeps hashes of the files' sentences, and none of their text."""

    def __init__(self) -> None:
        self._keys: dict[str, array[int]] = {}
        self._paths: dict[int, tuple[str, ...]] = {}

    def __bool__(self) -> bool:
        return bool(self._paths)

    def add(self, path: str, text: str) -> None:
        self.remove(path)
        keys, paths, alone = set(_file_keys(text)), self._paths, (path,)
        self._keys[path] = array("q", keys)
        for key in keys:
            paths[key] = paths[key] + alone if key in paths else alone

    def remove(self, path: str) -> None:
        for key in self._keys.pop(path, ()):
            if len(paths := self._paths.pop(key)) > 1:
                self._paths[key] = tuple(other for other in paths if other != path)

    def files_with(self, sentence: Sentence) -> set[str]:
        parts = [sentence[start : start + RUN_WORDS] for start in range(len(sentence) - RUN_WORDS + 1)]
        # In a template, a placeholder ends the file's sentence where the request's goes on.
        for words in range(LEAST_WORDS + 1, min(RUN_WORDS, len(sentence))):
            parts += sentence[:words], sentence[-words:]
        return {path for paths in map(self._paths.get, map(hash, (sentence, *parts))) if paths for path in paths}

    def shared(self, wanted: Iterable[Sentence]) -> dict[str, set[Sentence]]:
        """For each file, those of the sentences that it has."""
        found: dict[str, set[Sentence]] = {}
        for sentence in wanted:
            for path in self.files_with(sentence):
                found.setdefault(path, set()).add(sentence)
        return found


def size(held: Iterable[Sentence]) -> int:
    """About how many characters these are."""
    return sum(len(word) + 1 for sentence in held for word in sentence)
