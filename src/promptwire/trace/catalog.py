"""Every source that a request's text could have come from."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from heapq import nlargest

from msgspec import Struct

from promptwire.harnesses.base import Entry
from promptwire.model.files import Channel, File
from promptwire.model.passage import Passage, Piece, Place
from promptwire.model.workspace import Workspace
from promptwire.plan.state import state_path
from promptwire.plan.targets import Plan
from promptwire.sources.project import DATA, is_prose
from promptwire.text.fold import Folded
from promptwire.text.phrases import Phrase
from promptwire.trace.matching.source import Document, Location, Source, part_bounds

# A known harness fills in only a few variables, in skills and commands. Other programs may use any template language.
_SKILL_SLOTS = r"\$ARGUMENTS(?:\[\d+\])?|\$\{[A-Z_]+\}|\$\d\b(?![.,]\d)|!`[^`\n]+`|\{\{args\}\}|!\{[^{}\n]+\}"
_PROGRAM_SLOTS = (
    # A choice made in mid-sentence is one value.
    r"\{%(?:(?<=\w\{%)|(?<=[\w,] \{%))-? ?if [^\n]{1,300}?endif ?-?%\}|\{\{[#/][^{}\n]{1,80}\}\}|"
    r"\{\{-?\s*[^\W\d][^{}\n]{0,80}\}\}|\{%[^%\n]{1,200}%\}|\$?\{[^\W\d][\w.\[\]]*(?:![rsa])?(?::[^{}\s]{1,20})?\}"
    r"|\$[A-Za-z_]\w{2,}|%\(\w+\)[sd]|\b__[A-Z][A-Z_]*__\b|<<\w+>>|%[A-Z][A-Z_]{2,}%"
)
_COMMENT = r"(?:^|\s)(?:#|//|/\*)|^\s*\* "
_MOST_LOCATIONS = 8

# How likely a source is to be sent, which settles a tie between equal texts. A deploy target adds DEPLOYED to its own.
INSTALLED, STRAY, OVERLOOKED, ON_TRIGGER, ALWAYS, DEPLOYED = -1, 0, 1, 2, 3, 5


class Shelved(Struct, frozen=True, gc=False):
    """A document's text. It becomes sources only when it is needed, because folding and parsing are slow."""

    document: Document
    text: str
    standing: int
    is_prose: bool

    @property
    def path(self) -> str:
        return self.document[0]


def prose_sources(file: File, standing: int = STRAY, slots: str = "") -> list[Source]:
    passage = Passage(file.text, (Piece(0, len(file.text), file.path, 1),))
    return Source(passage, file.path, "prose", standing, slots).split()


def literal_sources(file: File, standing: int = STRAY) -> list[Source]:
    from promptwire.sources.literals import is_code, passages

    return [Source(passage, file.path, "literal" if is_code(file) else "value", standing) for passage in passages(file)]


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
        self._given = {
            path: File(path, entry.text.encode("utf-8", "replace"), channel=entry.channel)
            for path, entry in (entries or {}).items()
            if entry.text is not None
        }
        self._paths = [path for path in dict.fromkeys([*paths, *self._given]) if path not in ours]
        self._lines: dict[str, dict[int, list[Location]]] = {}
        self._own: dict[str, list[Source]] = {}
        self._rendered: dict[str, list[Source]] = {}
        self._value_holders: dict[str, Source | None] = {}

    @property
    def is_harness(self) -> bool:
        return self._entries is not None

    @cached_property
    def has_suppliers(self) -> bool:
        return any(entry.channel != "file" or entry.kind == "setting" for entry in (self._entries or {}).values())

    def entry(self, path: str) -> Entry | None:
        """How the harness treats a file, whatever the request."""
        return self._entries.get(path) if self._entries else None

    def file(self, path: str) -> File | None:
        return self._given.get(path) or self._workspace.file(path)

    def channel(self, path: str) -> Channel:
        entry, file = self.entry(path), self.file(path)
        if entry and entry.channel != "file":
            return entry.channel
        # A receipt's source that is no path was named by the program, as `text(…, source=…)` does.
        return file.channel if file else "file" if os.path.isabs(path) or path[:1] in "<" else "database"

    def _standing(self, path: str) -> int:
        entry = self.entry(path)
        if entry is None:
            return INSTALLED if self.channel(path) in ("package", "database") else STRAY
        if entry.kind == "supplier":
            return ON_TRIGGER
        if any(loss.whole and loss.cause != "other-agent" for loss in entry.losses):
            return OVERLOOKED
        return ALWAYS if entry.loads == "always" else ON_TRIGGER

    def _is_read_as_prose(self, path: str) -> bool:
        entry = self.entry(path)
        if entry and entry.kind == "supplier" and path not in self._given and self._is_script(path):
            return False
        if is_prose(path) or path in self._given or self.channel(path) == "database":
            return True
        return entry is not None and entry.kind not in ("setting", "agent", "supplier")

    def _is_script(self, path: str) -> bool:
        from promptwire.sources.literals import is_code

        file = self.file(path)
        return file is not None and is_code(file)

    def _slots(self, standing: int) -> str:
        return _PROGRAM_SLOTS if self._entries is None else _SKILL_SLOTS if standing == ON_TRIGGER else ""

    def own(self, path: str) -> list[Source]:
        """A file's text as it is written."""
        if path not in self._own:
            file, standing = self.file(path), self._standing(path)
            if file is None:
                self._own[path] = []
            elif not self._is_read_as_prose(path):
                self._own[path] = literal_sources(file, standing)
            else:
                self._own[path] = prose_sources(file, standing, "" if path in self.deploys else self._slots(standing))
        return self._own[path]

    def rendered(self, target_path: str) -> list[Source]:
        """What a deploy target should hold."""
        if target_path not in self._rendered:
            target, standing = self._targets.get(target_path), self._standing(target_path)
            passage, slots = target.rendered if target else None, self._slots(standing) if self.is_harness else ""
            whole = Source(passage, target_path, "deployed", DEPLOYED + standing, slots) if passage else None
            self._rendered[target_path] = whole.split() if whole else []
        return self._rendered[target_path]

    def at_line(self, place: Place) -> list[Location]:
        return self.lines(place.path).get(place.line, [])

    def lines(self, path: str) -> dict[int, list[Location]]:
        """What each line of a file is meant to be sent as: rendered, once for each target that it is deployed to."""
        if path not in self._lines:
            found = self._lines[path] = {}
            for source, meant in self._as_meant(path):
                for place, stretches in source.lines.items():
                    if place.path == path:
                        found.setdefault(place.line, []).extend(Location(meant, *stretch) for stretch in stretches)
            for line, locations in found.items():
                if locations[0].source.kind in ("literal", "value"):  # the others on its line are keys and names
                    found[line] = [max(locations, key=lambda location: location.end - location.start)]
            for line, location in self._values.get(path, ()):
                found.setdefault(line, []).append(location)
        return self._lines[path]

    def _as_meant(self, path: str) -> list[tuple[Source, Source]]:
        """The sources that know the file's lines, each with the source of the same text that is matched."""
        if self.is_current_copy(path):
            file = self.file(path)
            return list(zip(prose_sources(file), self.rendered(path), strict=True)) if file else []
        return [(source, source) for source in self.of(path)]

    @cached_property
    def _values(self) -> dict[str, list[tuple[int, Location]]]:
        """By profile: its lines, and where their values stand in deploy targets."""
        found: dict[str, list[tuple[int, Location]]] = {}
        for path, target in self._targets.items():
            profiles = {piece.path for piece in target.rendered.pieces if piece.value} if target.rendered else set()
            for source in self.rendered(path) if profiles else ():
                for place, stretches in source.lines.items():
                    if place.path in profiles and place.path not in self.deploys:
                        found.setdefault(place.path, []).extend((place.line, Location(source, *s)) for s in stretches)
        return found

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
            file = self.file(path)
            if file and not self.is_current_copy(path) and not self._deploys_unchanged(file):
                texts.append((path, file.text, False))
        shelf = []
        for path, text, rendered in texts:
            standing = self._standing(path) + DEPLOYED * rendered
            if rendered or self._is_read_as_prose(path):
                bounds = part_bounds(text)
                for start, end in bounds:
                    shelf.append(
                        Shelved((path, rendered, len(bounds) > 1 and not start), text[start:end], standing, True)
                    )
            else:
                shelf.append(Shelved((path, rendered, False), text, standing, False))
        return sorted(shelf, key=lambda item: (-item.standing, not item.is_prose, item.path))

    def _deploys_unchanged(self, file: File) -> bool:
        passages = (self._targets[target].rendered for target in self.deploys.get(file.path, ()))
        return any(passage and passage.text == file.text for passage in passages)

    def opened(self, document: Document) -> list[Source]:
        path, is_rendered, is_header = document
        return [
            each for each in (self.rendered(path) if is_rendered else self.own(path)) if each.is_header == is_header
        ]

    def mentioning(self, words: Sequence[str], least: int, most: int) -> list[Source]:
        """The sources that hold the most of these words, and at least `least` of them."""

        def count(text: str) -> int:
            return sum(word in text for word in words)

        items = nlargest(most, ((count(item.text), item) for item in self.shelf), key=lambda pair: pair[0])
        sources = [source for found, item in items if found >= least for source in self.opened(item.document)]
        return nlargest(most, sources, key=lambda source: count(source.passage.text))

    def locate(self, phrase: Phrase) -> list[Location]:
        """Where a phrase is written: its first place in each source, likeliest first."""
        locations = []
        for item in self.shelf:
            if phrase.may_be_in(item.text):
                for source in self.opened(item.document):
                    if phrase.may_be_in(source.passage.text):
                        locations += [Location(source, *span) for span in phrase.find(source.folded, most=1)]
                if len(locations) >= _MOST_LOCATIONS:
                    break
        return sorted(locations, key=lambda location: location.is_code)

    def in_comment(self, phrase: Phrase) -> Place | None:
        """For text that no literal or value holds: a line of code or data on which a comment begins before its end."""
        for item in (item for item in self.shelf if not item.is_prose and phrase.may_be_in(item.text)):
            for number, line in enumerate(item.text.split("\n"), 1):
                for _, end in phrase.find(folded := Folded(line), 1) if phrase.may_be_in(line) else ():
                    if re.search(_COMMENT, line[: folded.end(end)]):
                        return Place(item.path, number)
        return None

    def value_holder(self, text: str) -> Source | None:
        """The data value, or failing that the literal, that is exactly this folded text."""
        if text not in self._value_holders:
            phrase = Phrase(text)
            items = (item for item in self.shelf if not item.is_prose and phrase.may_be_in(item.text))
            holders = (
                source
                for item in sorted(items, key=lambda item: not item.path.lower().endswith(DATA))
                if phrase.anchors or re.search(rf"(?<!\w){re.escape(text)}(?!\w)", item.text)
                for source in self.opened(item.document)
                if phrase.may_be_in(source.passage.text) and source.folded.text.strip() == text
            )
            first = next(holders, None)
            # A short value that stands in two places could have come from either.
            self._value_holders[text] = first if len(text) > 8 or next(holders, None) is None else None
        return self._value_holders[text]
