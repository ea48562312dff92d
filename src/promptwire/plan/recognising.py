"""Finds which runtime file is a rendering of which project file, where a project deploys with a script of its own."""

import os
import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from msgspec import Struct

from promptwire.model.files import File
from promptwire.model.passage import Passage, Piece
from promptwire.model.workspace import Workspace
from promptwire.plan.config import CONFIG_NAME, Config, Rule
from promptwire.plan.state import DeployState
from promptwire.plan.tables import Table
from promptwire.plan.targets import Plan, State, Target
from promptwire.sources.data import Data
from promptwire.text.code_samples import header_end

# Of the lines on each side. Below half, two files about one subject would pass for source and copy.
LEAST_SHARED = 0.5
_MOST_TEMPLATES = 50
_LEAST_ANCHORS = 3  # shared lines, before a value is read from its place between them
_MOST_ALIGNED = 2_000  # lines
_SLOT = re.compile(r"\{\{\s*([\w.]+)\s*\}\}")


class Pair(Struct, frozen=True):
    source: File
    target: File
    values: dict[str, str]
    header: str  # what stands before the source's text in the target
    share: float

    @property
    def body(self) -> str:
        return _filled(self.source.text, self.values)


def _filled(text: str, values: dict[str, str]) -> str:
    return _SLOT.sub(lambda slot: values.get(slot[1], slot[0]), text)


def _values_by_place(source: str, target: str) -> Iterator[tuple[str, str]]:
    """For a placeholder with no words beside it, or with a value of several lines: what stands where its line would."""
    ours, theirs = source.splitlines(keepends=True), target.splitlines(keepends=True)
    if not _SLOT.search(source) or max(len(ours), len(theirs)) > _MOST_ALIGNED:
        return
    aligned = SequenceMatcher(None, list(map(str.rstrip, ours)), list(map(str.rstrip, theirs)), autojunk=False)
    for change, start, end, their_start, their_end in aligned.get_opcodes():
        slotted = [_SLOT.split(line.rstrip("\r\n")) for line in ours[start:end] if _SLOT.search(line)]
        there = theirs[their_start:their_end] if change == "replace" else []
        # Neighbouring placeholders take a line each, and the last takes the rest.
        shares = [*there[: len(slotted) - 1], "".join(there[len(slotted) - 1 :])] if there else []
        for (before, name, *after), text in zip(slotted, shares, strict=False):
            pattern = f"{re.escape(before)}(.*){re.escape(after[0])}"
            if len(after) == 1 and text and (found := re.fullmatch(pattern, text.rstrip("\r\n"), re.DOTALL)):
                yield name, found[1]


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if any(map(str.isalnum, line))]


def _names(path: str) -> set[str]:
    """What a file is known by: a skill by its folder."""
    folder, name = os.path.split(path.lower())
    stem = name.partition(".")[0]
    return {os.path.basename(folder)} if stem in ("skill", "body") else {stem}


def _compared(source: File, target: File) -> Pair | None:
    start = 0 if header_end(source.text) else header_end(target.text)
    wanted, there, values, shared = _lines(source.text), _lines(target.text[start:]), dict[str, str](), 0
    known = set(there)
    for line in wanted:
        parts = _SLOT.split(line)
        if len(parts) == 1 or not any(map(str.isalpha, "".join(parts[::2]))) or len(parts) > 13:
            shared += line in known
        elif found := next(
            filter(None, map(re.compile("(.{1,200}?)".join(map(re.escape, parts[::2]))).fullmatch, there)), None
        ):
            values, shared = dict(zip(parts[1::2], found.groups(), strict=True)) | values, shared + 1
    placed = (
        dict(_values_by_place(_filled(source.text, values), target.text[start:])) if shared >= _LEAST_ANCHORS else {}
    )
    values |= placed
    more_lines = sum(len(_lines(value)[1:]) for value in placed.values())
    share = (shared + len(placed)) / max(len(wanted), len(there) - more_lines, 1)
    if start:  # with the blank lines that the script put between the two
        start += max(_blank_start(target.text[start:]) - _blank_start(source.text), 0)
    return Pair(source, target, values, target.text[:start], share) if share >= LEAST_SHARED else None


def _blank_start(text: str) -> int:
    return len(text) - len(text.lstrip("\r\n"))


def pairs(workspace: Workspace, targets: Iterable[str], sources: Iterable[str]) -> Iterator[Pair]:
    """`targets` are files that an agent reads outside the project, and `sources` the project's that it does not."""
    by_name: dict[str, list[File]] = {}
    files = [file for file in map(workspace.file, sources) if file]
    for file in files:
        for name in _names(file.path):
            by_name.setdefault(name, []).append(file)
    templates = [file for file in files if b"{{" in file.data][:_MOST_TEMPLATES]
    for path in targets if files else ():
        candidates = dict.fromkeys([*(file for name in _names(path) for file in by_name.get(name, ())), *templates])
        if candidates and (target := workspace.file(path)) and not target.link:
            found = filter(None, (_compared(source, target) for source in candidates))
            if best := max(found, key=lambda pair: pair.share, default=None):
                yield best


def _pieces(pair: Pair, start: int, end: int) -> Iterator[Piece]:
    """A piece for each line of the source, so that a value of several lines does not shift those after it."""
    for line, source_line in enumerate(pair.source.text.split("\n"), 1):
        rendered = _filled(source_line, pair.values) + "\n"
        name = slot[1] if rendered.count("\n") > 1 and (slot := _SLOT.search(source_line)) else ""
        if start < end:
            yield Piece(start, min(start := start + len(rendered), end), pair.source.path, line, name)


def _target(pair: Pair) -> Target:
    text, start = pair.header + pair.body, len(pair.header)
    is_current = text.rstrip() == pair.target.text.rstrip()
    text = pair.target.text if is_current else text
    pieces = (*([Piece(0, start, pair.target.path, 1)] if start else []), *_pieces(pair, start, len(text)))
    rule = Rule((pair.source.path,), pair.target.path, 1, (1,), 1)
    state: State = "current" if is_current else "unmanaged"
    return Target(
        pair.target.path,
        rule.sources,
        Passage(text, pieces),
        state,
        None,
        text.encode("utf-8", "replace"),
        pair.target,
        rule=rule,
    )


def recognised_plan(workspace: Workspace, targets: Iterable[str], sources: Iterable[str]) -> Plan | None:
    found = tuple(map(_target, pairs(workspace, targets, sources)))
    config = Config(os.path.join(workspace.setting.root, CONFIG_NAME), Table(CONFIG_NAME, Data({}, "", "toml"), {}))
    return Plan(config, None, DeployState(), found, recognised=True) if found else None
