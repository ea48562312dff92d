"""Every source that a request's text could have come from."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from heapq import nlargest

from msgspec import Struct

from promptwire.harnesses.base import Entry
from promptwire.model.files import File
from promptwire.model.passage import Passage, Piece, Place
from promptwire.model.workspace import Workspace
from promptwire.plan.state import state_path
from promptwire.plan.targets import Plan
from promptwire.sources.project import CODE, DATA, is_prose
from promptwire.text.fold import Folded
from promptwire.text.phrases import Phrase
from promptwire.trace.matching.source import Source, part_bounds

# A known harness fills in only a few variables, in skills. Any other program may use any template language.
_SKILL_SLOTS = r"\$ARGUMENTS(?:\[\d+\])?|\$\{[A-Z_]+\}|\$[0-2]\b(?![.,]\d)|!`[^`\n]+`"
_PROGRAM_SLOTS = (
    # A choice made in mid-sentence is one value.
    r"\{%(?:(?<=\w\{%)|(?<=[\w,] \{%))-? ?if [^\n]{1,300}?endif ?-?%\}|\{\{[#/][^{}\n]{1,80}\}\}|"
    r"\{\{-?\s*[^\W\d][^{}\n]{0,80}\}\}|\{%[^%\n]{1,200}%\}|\$?\{[^\W\d][\w.\[\]]*(?:![rsa])?(?::[^{}\s]{1,20})?\}"
    r"|\$[A-Za-z_]\w{2,}|%\(\w+\)[sd]|\b__[A-Z][A-Z_]*__\b|<<\w+>>|%[A-Z][A-Z_]{2,}%"
)
_COMMENT = r"(?:^|\s)(?:#|//|/\*)|^\s*\* "
_MOST_LOCATIONS = 8

STRAY, OVERLOOKED, ON_TRIGGER, ALWAYS, DEPLOYED = range(5)


class Location(Struct, frozen=True):
    """A stretch of a source, in folded offsets."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.folded.text[self.start : self.end]

    @property
    def sentence(self) -> str:
        """The whole lines or sentences that it lies in."""
        units = [self.source.units[index] for index in self.source.unit_range(self.start, self.end)]
        return self.source.folded.text[units[0].start : units[-1].end] if units else self.text

    @property
    def place(self) -> Place | None:
        return self.source.place(self.start, self.end)

    @property
    def is_code(self) -> bool:
        """Whether it is only part of how a placeholder is spelt."""
        return any(start < self.start and self.end < end for start, end in self.source.holes)

    def extent(self, workspace: Workspace) -> tuple[int, int]:
        """Its code points in its file; for a literal or a value, those of its lines."""
        source, file = self.source, workspace.file(self.source.path)
        if source.kind in ("prose", "deployed") or file is None:
            return source.base + source.folded.start(self.start), source.base + source.folded.end(self.end)
        lines, parts = file.text.split("\n"), list(source.parts(self.start, self.end))
        first, last = (parts[0][3], parts[-1][4]) if parts else (1, 1)
        return sum(map(len, lines[: first - 1])) + first - 1, sum(map(len, lines[:last])) + last - 1


class Shelved(Struct, frozen=True, gc=False):
    """Text that becomes sources only when it is needed, because folding and parsing are slow."""

    path: str
    text: str
    standing: int
    rendered: bool
    part: int | None  # front matter or body, of prose; None for the whole of a code or data file


def prose_sources(file: File, standing: int = STRAY, slots: str = "") -> list[Source]:
    passage = Passage(file.text, (Piece(0, len(file.text), file.path, 1),))
    return Source(passage, file.path, "prose", standing, slots).split()


def literal_sources(file: File, standing: int = STRAY) -> list[Source]:
    from promptwire.sources.literals import passages

    is_code = file.path.lower().endswith(CODE)
    return [Source(passage, file.path, "literal" if is_code else "value", standing) for passage in passages(file)]


class Catalog:
    """`entries` is None when the program is no known harness."""

    def __init__(
        self, workspace: Workspace, paths: Iterable[str], entries: Mapping[str, Entry] | None, plan: Plan | None
    ) -> None:
        self._workspace = workspace
        self._entries = entries
        self._targets = {target.path: target for target in plan.targets} if plan else {}
        self.deploys: dict[str, list[str]] = {}  # a source file's targets
        for target in self._targets.values():
            for source in target.sources:
                self.deploys.setdefault(source, []).append(target.path)
        ours = (plan.config.path, state_path(workspace, plan.config)) if plan else ()
        self._paths = [path for path in paths if path not in ours]
        self._own: dict[str, list[Source]] = {}
        self._rendered: dict[str, list[Source]] = {}
        self._value_holders: dict[str, Source | None] = {}

    def _standing(self, path: str) -> int:
        entry = self._entries.get(path) if self._entries else None
        if entry is None:
            return STRAY
        if any(loss.whole and loss.cause != "other-agent" for loss in entry.losses):
            return OVERLOOKED
        return ALWAYS if entry.loads == "always" else ON_TRIGGER

    def _is_read_as_prose(self, path: str) -> bool:
        entry = self._entries.get(path) if self._entries else None
        return is_prose(path) or (entry is not None and entry.kind not in ("setting", "agent"))

    def own(self, path: str) -> list[Source]:
        """A file's text as it is written."""
        if path not in self._own:
            file, standing = self._workspace.file(path), self._standing(path)
            if file is None:
                self._own[path] = []
            elif not self._is_read_as_prose(path):
                self._own[path] = literal_sources(file, standing)
            elif path in self.deploys:
                self._own[path] = prose_sources(file, standing)
            else:
                slots = _PROGRAM_SLOTS if self._entries is None else _SKILL_SLOTS if standing == ON_TRIGGER else ""
                self._own[path] = prose_sources(file, standing, slots)
        return self._own[path]

    def rendered(self, target_path: str) -> list[Source]:
        """What a deploy target should hold."""
        if target_path not in self._rendered:
            target = self._targets.get(target_path)
            passage = target.rendered if target else None
            standing = DEPLOYED + self._standing(target_path)
            self._rendered[target_path] = Source(passage, target_path, "deployed", standing).split() if passage else []
        return self._rendered[target_path]

    def is_current_copy(self, path: str) -> bool:
        target, file = self._targets.get(path), self._workspace.file(path)
        return bool(target and target.rendered and file and target.rendered.text == file.text)

    def in_copy(self, location: Location) -> Location | None:
        """A stretch of a deploy source, in the file that is deployed now."""
        if self.is_current_copy(location.source.path):
            return location
        phrase, sources = Phrase(location.text), self.own(location.source.path)
        return next((Location(source, *span) for source in sources for span in phrase.find(source.folded, 1)), None)

    def deployed_place(self, location: Location) -> Place | None:
        file = self._workspace.file(location.source.path)
        copy = self.in_copy(location) if location.source.kind == "deployed" else None
        return Place(file.path, file.line_at(copy.extent(self._workspace)[0])) if file and copy else None

    def of(self, path: str) -> list[Source]:
        """A file's text as it is meant to be sent: rendered, if it is deployed or is an up-to-date deployed copy."""
        targets = [path] if self.is_current_copy(path) else self.deploys.get(path, [])
        return [source for target in targets for source in self.rendered(target)] or self.own(path)

    @cached_property
    def shelf(self) -> list[Shelved]:
        """Likeliest first."""
        texts = [(path, target.rendered.text, True) for path, target in self._targets.items() if target.rendered]
        for path in self._paths:
            file = self._workspace.file(path)
            if file and not self.is_current_copy(path) and not self._deploys_unchanged(file):
                texts.append((path, file.text, False))
        shelf = []
        for path, text, rendered in texts:
            standing = self._standing(path) + DEPLOYED * rendered
            if rendered or self._is_read_as_prose(path):
                for part, (start, end) in enumerate(part_bounds(text)):
                    shelf.append(Shelved(path, text[start:end], standing, rendered, part))
            else:
                shelf.append(Shelved(path, text, standing, rendered, None))
        return sorted(shelf, key=lambda item: (-item.standing, item.part is None, item.path))

    def _deploys_unchanged(self, file: File) -> bool:
        passages = (self._targets[target].rendered for target in self.deploys.get(file.path, ()))
        return any(passage and passage.text == file.text for passage in passages)

    def opened(self, item: Shelved) -> list[Source]:
        sources = self.rendered(item.path) if item.rendered else self.own(item.path)
        return sources if item.part is None else [sources[item.part]]

    def mentioning(self, words: Sequence[str], least: int, most: int) -> list[Source]:
        """The sources that hold the most of these words, and at least `least` of them."""

        def count(text: str) -> int:
            return sum(word in text for word in words)

        items = nlargest(most, ((count(item.text), item) for item in self.shelf), key=lambda pair: pair[0])
        sources = [source for found, item in items if found >= least for source in self.opened(item)]
        return nlargest(most, sources, key=lambda source: count(source.passage.text))

    def locate(self, phrase: Phrase) -> list[Location]:
        """Where a phrase is written: its first place in each source, likeliest first."""
        locations = []
        for item in self.shelf:
            if phrase.may_be_in(item.text):
                for source in self.opened(item):
                    if phrase.may_be_in(source.passage.text):
                        locations += [Location(source, *span) for span in phrase.find(source.folded, most=1)]
                if len(locations) >= _MOST_LOCATIONS:
                    break
        return sorted(locations, key=lambda location: location.is_code)

    def in_comment(self, phrase: Phrase) -> Place | None:
        """For text that no literal or value holds: a line of code or data on which a comment begins before its end."""
        for item in (item for item in self.shelf if item.part is None and phrase.may_be_in(item.text)):
            for number, line in enumerate(item.text.split("\n"), 1):
                for _, end in phrase.find(folded := Folded(line), 1) if phrase.may_be_in(line) else ():
                    if re.search(_COMMENT, line[: folded.end(end)]):
                        return Place(item.path, number)
        return None

    def value_holder(self, text: str) -> Source | None:
        """The data value, or failing that the literal, that is exactly this folded text."""
        if text not in self._value_holders:
            phrase = Phrase(text)
            items = (item for item in self.shelf if item.part is None and phrase.may_be_in(item.text))
            holders = (
                source
                for item in sorted(items, key=lambda item: not item.path.lower().endswith(DATA))
                if phrase.anchors or re.search(rf"(?<!\w){re.escape(text)}(?!\w)", item.text)
                for source in self.opened(item)
                if phrase.may_be_in(source.passage.text) and source.folded.text.strip() == text
            )
            first = next(holders, None)
            # A short value that stands in two places could have come from either.
            self._value_holders[text] = first if len(text) > 8 or next(holders, None) is None else None
        return self._value_holders[text]
