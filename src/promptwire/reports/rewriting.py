"""A recorded request as it would have been with other versions of its sources.

Changes to a file are carried over to where its text stood in the request. The harness is not run, so a new cap,
trigger or precedence has no effect.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher, get_close_matches
from itertools import accumulate

from msgspec import Struct
from msgspec.structs import replace

from promptwire.model.workspace import Workspace
from promptwire.sources.project import project_files
from promptwire.trace.catalog import Catalog
from promptwire.trace.matching.attribution import Match, Matching
from promptwire.trace.matching.source import Source
from promptwire.trace.scene import Scene, plan_of

Hunk = tuple[int, int, str]  # a stretch of the old text, and what replaces it
_MOST_WORDS = 4_000  # in a hunk that is compared word by word, which takes quadratic time


class Splice(Struct, frozen=True, order=True):
    """`text` in place of code points `start` to `end` of a block."""

    block: int
    start: int
    end: int
    text: str
    path: str = ""


def spliced(text: str, splices: Sequence[Splice]) -> str:
    parts: list[str] = []
    position = 0
    for splice in sorted(splices, key=lambda splice: (splice.start, splice.end)):
        parts += text[position : max(splice.start, position)], splice.text
        position = max(splice.end, position)
    return "".join(parts) + text[position:]


def end_of_instructions(scene: Scene) -> tuple[int, int] | None:
    """The block and offset at which the system prompt ends."""
    blocks = scene.request.blocks
    leading = next((index for index, block in enumerate(blocks) if not block.instructs), len(blocks))
    return (leading - 1, len(blocks[leading - 1].text)) if leading else None


class Rewriter:
    """Rewrites requests to the sources of one workspace."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._plan = plan_of(workspace)
        self._targets = {target.path: target for target in self._plan.targets if target.rendered} if self._plan else {}
        self._catalogs: dict[str | None, Catalog] = {}
        self._hunks: dict[Source, list[Hunk]] = {}
        self._new_files: dict[tuple[int, str | None], list[tuple[str, str]]] = {}

    def splices(self, scene: Scene, index: int) -> list[Splice]:
        matching = scene.matching(index)
        matches: dict[Source, list[Match]] = {}
        for match in _from_files(matching):
            matches.setdefault(match.source, []).append(match)
        _prefer_copies(matches, matching)
        found = []
        for source, own in matches.items():
            if source not in self._hunks:
                self._hunks[source] = list(_hunks(source.passage.text, self._counterpart(scene, source)))
            for copy in _copies(own) if self._hunks[source] else ():
                found += [splice for hunk in self._hunks[source] if (splice := _carried(hunk, copy, matching, index))]
        if (index, len(matching.wire.original)) == end_of_instructions(scene) and scene.record.kind == "main":
            end = len(matching.wire.original)
            found += [Splice(index, end, end, f"\n\n{text}", path) for path, text in self._added(scene)]
        return [replace(splice, path=self._written_in(splice.path)) for splice in found]

    def _written_in(self, path: str) -> str:
        return self._targets[path].sources[0] if path in self._targets else path

    def _catalog(self, scene: Scene) -> Catalog:
        name = scene.harness.name if scene.harness else None
        if name not in self._catalogs:
            entries = {entry.path: entry for entry in scene.harness.survey(self._workspace)} if scene.harness else None
            self._catalogs[name] = Catalog(self._workspace, (), entries, self._plan)
        return self._catalogs[name]

    def _path_now(self, scene: Scene, path: str) -> str:
        """A program that reads a renamed file still sends it. A harness goes by names, and `_added` covers that."""
        then = scene.snapshot.file(path)
        if scene.harness or then is None or self._workspace.file(path):
            return path
        lines = set(filter(str.strip, then.text.splitlines()))
        shared = {
            other: len(lines.intersection(file.text.splitlines()))
            for other in project_files(self._workspace, code=True)[0]
            if other not in scene.snapshot.files and (file := self._workspace.file(other))
        }
        best = max(shared, key=shared.__getitem__, default=path)
        return best if 2 * shared.get(best, 0) > len(lines) else path

    def _counterpart(self, scene: Scene, source: Source) -> str:
        catalog, path = self._catalog(scene), source.path
        now = catalog.rendered(path) if path in self._targets else catalog.own(self._path_now(scene, path))
        if source.kind in ("prose", "deployed"):
            return scene.masked("".join(each.passage.text for each in now if each.is_header == source.is_header))
        before = [each.passage.text for each in scene.sources.own(path)]
        after = [scene.masked(each.passage.text) for each in now]
        if source.passage.text in after:
            return source.passage.text
        fresh = [text for text in after if text not in before]
        if close := get_close_matches(source.passage.text, fresh, 1, 0.4):
            return close[0]
        # A literal that was rewritten altogether is still the one that stands in its place.
        in_place = len(before) == len(after) and source.passage.text in before
        return after[before.index(source.passage.text)] if in_place else ""

    def _added(self, scene: Scene) -> list[tuple[str, str]]:
        """The always-on text of the harness's files that did not exist when the request was made."""
        key = scene.record.snapshot, scene.harness.name if scene.harness else None
        if key not in self._new_files:
            added = self._new_files[key] = []
            for entry in scene.harness.survey(self._workspace) if scene.harness else ():
                then, file = scene.snapshot.file(entry.path), self._workspace.file(entry.path)
                if file is None or (then and then.text.strip()) or entry.kind == "setting":
                    continue
                start, end = (entry.body, len(file.text)) if entry.loads == "always" else entry.description or (0, 0)
                if file.text[start:end].strip() and not any(loss.whole for loss in entry.losses):
                    added.append((entry.path, scene.masked(file.text[start:end].strip())))
        return self._new_files[key]


def _from_files(matching: Matching) -> list[Match]:
    """A receipt is no file, so the files that hold the same text stand in for it."""
    receipts = [match for match in matching.matches if match.source.kind == "receipt"]
    found = [match for match in matching.matches if match.source.kind != "receipt"]
    for echo in matching.echoes if receipts else ():
        covered = any(each.at <= echo.at < each.until for each in receipts)
        if covered and echo.source.kind != "receipt" and all(e.until <= echo.at or echo.until <= e.at for e in found):
            found.append(echo)
    return sorted(found, key=lambda match: match.at)


def _prefer_copies(matches: dict[Source, list[Match]], matching: Matching) -> None:
    """Blame shares an outdated deployed copy's text with its source. The copy is what was read, so it takes it all."""
    for rendered in [source for source in matches if source.kind == "deployed"]:
        own = [
            match
            for match in sorted([*matching.matches, *matching.echoes], key=lambda match: match.at)
            if (match.source.kind, match.source.path, match.source.is_header)
            == ("prose", rendered.path, rendered.is_header)
        ]
        if sum(match.until - match.at for match in own) >= sum(match.until - match.at for match in matches[rendered]):
            del matches[rendered]
            matches[own[0].source] = own


def _copies(matches: list[Match]) -> Iterator[list[Match]]:
    """One source's matches, split where it starts over."""
    copy = [matches[0]]
    for match in matches[1:]:
        if match.start < copy[-1].end:
            yield copy
            copy = []
        copy.append(match)
    yield copy


def _hunks(old: str, new: str) -> Iterator[Hunk]:
    """By line and then by word, so that a value filled in on a changed line stays."""
    if old.split() == new.split():
        return
    for start, end, text in _differences(old.splitlines(True), new.splitlines(True)):
        before, after = (re.findall(r"\s+|\{+[^{}\n]{1,80}\}+|[^\s{]+|\{", each) for each in (old[start:end], text))
        if before and after and len(before) + len(after) < _MOST_WORDS:
            yield from ((start + low, start + high, words) for low, high, words in _differences(before, after))
        else:
            yield start, end, text


def _differences(old: list[str], new: list[str]) -> Iterator[Hunk]:
    offsets = list(accumulate(map(len, old), initial=0))
    # Line endings and indentation are not a change.
    before, after = [[part.strip() or ("\n" if "\n" in part else " ") for part in parts] for parts in (old, new)]
    for tag, low, high, first, last in SequenceMatcher(
        None, before, after, autojunk=len(old) > _MOST_WORDS
    ).get_opcodes():
        if tag != "equal":
            yield offsets[low], offsets[high], "".join(new[first:last]).replace("\r\n", "\n")


def _carried(hunk: Hunk, matches: list[Match], matching: Matching, index: int) -> Splice | None:
    """The hunk at its place in the block. None if that part of the source was not sent."""
    start, end, text = hunk
    source, wire = matches[0].source, matching.wire
    folded = source.folded
    low, high = folded.offset(start), folded.offset(end)
    path = place.path if (place := source.passage.place(min(start, len(source.passage.text) - 1))) else source.path
    touched = [match for match in matches if match.start < high and low < match.end]
    if touched:
        first, last = touched[0], touched[-1]
        at = wire.start(first.at + max(low - first.start, 0))
        until = wire.end(last.at + min(high, last.end) - last.start) if high > low else at
        return Splice(index, at, max(until, at), text.rstrip() if high > last.end else text, path)
    for match in matches if text.strip() else ():
        # At the edge of a match, the spacing between the two is not part of either.
        if match.end <= low and not any(map(str.isalnum, folded.text[match.end : low])):
            spacing = source.passage.text[folded.end(match.end) : start]
            return Splice(index, wire.end(match.until), wire.end(match.until), (spacing + text).rstrip(), path)
        if high <= match.start and not any(map(str.isalnum, folded.text[high : match.start])):
            return Splice(index, wire.start(match.at), wire.start(match.at), text, path)
    return None
