"""`@path` lines, which some harnesses follow and others pass on as they are."""

import os
import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Sequence

from msgspec import Struct

from promptwire.harnesses.loading.markdown import Range, code
from promptwire.harnesses.loading.survey import Survey, inside, place, real
from promptwire.model.causes import Cause
from promptwire.model.files import File

_PUNCTUATION = ".,;:!?)*"
_PROSE = (".md", ".mdc", ".mdx", ".markdown", ".txt", ".rst")
_MOST_MENTIONS = 2_000


class Mention(Struct, frozen=True):
    start: int
    end: int
    target: str
    in_code: bool


class Importer(Struct, frozen=True):
    """One harness's rules for the imports of one top-level file."""

    survey: Survey
    hops: int
    load: Callable[[File], Sequence[Range]]  # gives an imported file its entry, and returns what is removed from it
    boundary: str | None = None
    boundary_note: str = ""
    expands_home: bool = True
    trims_after: tuple[str, ...] = ("",)  # the endings after which punctuation is not taken for part of the path
    arrived: Collection[str] = ()  # paths that the request shows were imported
    failed: Callable[[File, Mention, str], None] | None = None

    def follow(self, file: File, removed: Sequence[Range] = (), hop: int = 1) -> None:
        survey = self.survey
        for mention in mentions(file.text):
            target = _target(survey, file, mention.target)
            hidden = any(start <= mention.start < end for start, end in removed)
            refusal = self._refusal(file, mention, target, hidden, hop)
            if target and b"\0" in target.data[:512] and not target.path.lower().endswith(_PROSE):
                continue
            if target and (refusal is None or target.path in self.arrived):
                if target.path not in survey.loaded:
                    self.follow(target, self.load(target), hop + 1)
                continue
            if target and refusal and (target.path.lower().endswith(_PROSE) or refusal[0] == "blocked"):
                survey.skip(target, "import", *refusal, place(file, mention.start))
            if target is None and not (mention.in_code or hidden):
                self._note_wrong_base(file, mention)
            literal = mention.in_code or hop > self.hops or (mention.target[0] == "~" and not self.expands_home)
            if self.failed and not literal:
                self.failed(file, mention, "is refused" if target else "is not a file")

    def _note_wrong_base(self, file: File, mention: Mention) -> None:
        """An import that would lead to a file from the project's root, and leads nowhere from its own file."""
        survey, folder = self.survey, os.path.dirname(file.path)
        meant = _target(survey, file, mention.target, survey.root)
        if meant and meant.path.lower().endswith(_PROSE):
            at = place(file, mention.start)
            where = f"{survey.show(file.path)}:{at.line}"
            reason = f"{survey.title} looks for `@{mention.target}` ({where}) from {survey.show(folder)}, in vain"
            fix = f"write `@{os.path.relpath(meant.path, folder)}` at {where}"
            survey.skip(meant, "import", "not-discovered", reason, fix, at)

    def _refusal(
        self, file: File, mention: Mention, target: File | None, hidden: bool, hop: int
    ) -> tuple[Cause, str, str] | None:
        if target is None:
            return None
        title, show = self.survey.title, self.survey.show
        where = f"{show(file.path)}:{file.line_at(mention.start)}"
        if mention.in_code or hidden:
            around = "code" if mention.in_code else "a comment or header"
            reason = f"the `@{mention.target}` at {where} is inside {around}, where {title} follows no imports"
            return "not-discovered", reason, f"put the import on a plain line of its own at {where}"
        if mention.target[-1] in _PUNCTUATION and not target.path.endswith(self.trims_after):
            reason = f"{title} takes the `{mention.target[-1]}` after the import at {where} for part of the path"
            return "not-discovered", reason, f"remove the `{mention.target[-1]}` at {where}"
        if mention.target[0] == "~" and not self.expands_home:
            reason = f"{title} does not follow the `@~/` import at {where}"
            return "blocked", reason, f"move {show(target.path)} beside {show(file.path)}, and import it from there"
        if self.boundary and not self._within(target, file):
            reason = f"the import at {where} leads outside {self.boundary}, which {title} refuses{self.boundary_note}"
            return "blocked", reason, f"copy the text of {show(target.path)} into {show(file.path)}"
        if hop > self.hops:
            reason = f"the import at {where} is {hop} imports deep, and {title} follows only {self.hops}"
            return (
                "blocked",
                reason,
                f"import {show(target.path)} from a file higher in the chain than {show(file.path)}",
            )
        return None

    def _within(self, target: File, importer: File) -> bool:
        # The boundary may itself lie behind a link, which the importer's own real path gives away.
        boundary = self.boundary or ""
        tail = importer.path[len(boundary) :] if inside(importer.path, boundary) else ""
        linked = importer.link.removesuffix(tail) if tail and importer.link.endswith(tail) else boundary
        return inside(real(target), boundary) or inside(real(target), linked)


def mentions(text: str) -> list[Mention]:
    found = list(zip(re.finditer(r"@(?<![^\s`*]@)([\w.~/](?:\\ |[^\s`])*)", text), range(_MOST_MENTIONS), strict=False))
    ranges = code(text) if found else []
    marked = []
    for match, _ in found:
        index = bisect_right(ranges, (match.start(), len(text))) - 1
        marked.append(Mention(*match.span(), match[1], index >= 0 and match.start() < ranges[index][1]))
    return marked


def ignore_imports(survey: Survey, paths: Iterable[str], scope: str = "") -> None:
    """Files that are named with `@` where the harness passes the line on as it is."""
    for file in filter(None, map(survey.workspace.file, paths)):
        for mention in mentions(file.text):
            prose = mention.target.rstrip(_PUNCTUATION).lower().endswith(_PROSE)
            if prose and (target := _target(survey, file, mention.target)):
                at, shown = place(file, mention.start), survey.show(file.path)
                line = f"`@{mention.target}` at {shown}:{at.line}"
                reason = f"{survey.title} follows no imports{scope}: {line} is sent as it is"
                fix = f"copy the text of {survey.show(target.path)} into {shown}"
                survey.skip(target, "import", "not-discovered", reason, fix, at)


def _target(survey: Survey, file: File, written: str, base: str = "") -> File | None:
    written = written.partition("#")[0].replace("\\ ", " ").rstrip(_PUNCTUATION)
    base = base or os.path.dirname(file.path)
    return survey.workspace.file(survey.workspace.locate(written, base)) if written else None
