"""Decides how much of each file goes into the store: its text, its path and checksum, or nothing."""

import os
from collections import Counter
from collections.abc import Container, Iterable, Mapping
from enum import IntEnum

from promptwire.model.files import File, decode
from promptwire.model.request import Block
from promptwire.record.snapshots.sentences import LEAST_WORDS, Sentence, SentenceIndex, sentences, size
from promptwire.sources.disk import Disk

# The versions of one file that a run stores for want of a stronger reason. Past this, a cache or a log that changes
# on every turn would be most of the store.
ALLOWANCE_BYTES = 128 << 10
# Past its allowance, a version is stored only if the request holds this share of it.
LEAST_SHARE = 0.1
# A few words turn up anywhere. They count only where they are this much of the file, as in a list of short rules.
LEAST_SHARE_IN_SHORT_SENTENCES = 0.5


class Claim(IntEnum):
    """What is kept of a file that no request holds."""

    NOTHING = 0  # it is outside the project
    CHECKSUM = 1  # it is in the project
    ALLOWANCE = 2  # git tracks it, or a request held an earlier version: its text, while the allowance lasts
    TEXT = 3  # it is the harness's, or a deploy's


def claim_by_place(file: File, disk: Disk, tracked: Container[str]) -> Claim:
    """`tracked` has the real paths of the files that git tracks."""
    setting, real = disk.setting, file.link or file.path
    if real in tracked:
        return Claim.ALLOWANCE if disk.is_current else Claim.TEXT
    folder = disk.real_folder(os.path.dirname(file.path))
    if _is_within(setting.home, setting.root):  # the home folder is no project, so only what lies at hand counts
        inside = folder == disk.real_folder(setting.cwd)
    else:
        inside = _is_within(folder, disk.real_folder(setting.root))
    return Claim.CHECKSUM if inside else Claim.NOTHING


def _is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


class Keeping:
    def __init__(self) -> None:
        self.stored: dict[str, File] = {}
        self.summed: dict[str, File] = {}  # kept as path and checksum
        self._offered: dict[str, tuple[File, Claim]] = {}
        self._waiting = SentenceIndex()  # the files that are stored once a request holds some of them
        self._spent: Counter[str] = Counter()
        self._held: set[str] = set()

    def offer(self, files: Mapping[str, tuple[File, Claim]]) -> bool:
        """Takes all the files as they are now. Returns whether a new one waits for a request to hold it."""
        for path in self._offered.keys() - files.keys():
            self._drop(path)
        waiting = False
        for path, (file, claim) in files.items():
            if (before := self._offered.get(path)) == (file, claim):
                continue
            if before and path in self.stored and before[0].data == file.data and not before[0].problem:
                self.stored[path] = file
                continue
            self._drop(path)
            allowed = claim == Claim.ALLOWANCE or path in self._held
            within = self._spent[path] + len(file.data) <= ALLOWANCE_BYTES
            if claim == Claim.TEXT or (file.problem and claim != Claim.NOTHING) or (allowed and within):
                self._store(file)
                continue
            if claim != Claim.NOTHING:
                self.summed[path] = file
            self._waiting.add(path, decode(file.data)[0])  # not `file.text`, which would stay in memory
            waiting = True
        self._offered = dict(files)
        return waiting

    def hear(self, blocks: Iterable[Block]) -> bool:
        """Stores the waiting files that these blocks hold some of. Returns whether there were any."""
        if not self._waiting:
            return False
        before = len(self.stored)
        heard = {each for block in blocks if block.role != "assistant" for each in sentences(block.text)}
        for path, held in self._waiting.shared(heard).items():
            if self._is_enough(file := self._offered[path][0], held):
                self._drop(path)
                self._held.add(path)
                self._store(file)
        return len(self.stored) > before

    def _is_enough(self, file: File, held: set[Sentence]) -> bool:
        if all(len(sentence) < LEAST_WORDS for sentence in held):
            return size(held) >= LEAST_SHARE_IN_SHORT_SENTENCES * size(set(sentences(file.text)))
        return self._spent[file.path] < ALLOWANCE_BYTES or size(held) >= LEAST_SHARE * len(file.text)

    def _store(self, file: File) -> None:
        self.stored[file.path] = file
        self._spent[file.path] += len(file.data)

    def _drop(self, path: str) -> None:
        self.stored.pop(path, None)
        self.summed.pop(path, None)
        self._waiting.remove(path)
