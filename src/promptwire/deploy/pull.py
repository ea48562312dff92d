"""Brings an edit to a deployed file back into its sources."""

import os
from collections.abc import Callable
from typing import Literal, NoReturn

from msgspec import Struct, structs

from promptwire.deploy.deploy import back_up, require_same_state
from promptwire.deploy.ledger import Ledger
from promptwire.deploy.merging import Edit, Merge, Row, Unmerged, rows_of, split_lines
from promptwire.deploy.project import Project
from promptwire.deploy.review import is_executable
from promptwire.deploy.source_text import encoded, escape_typed, newline_of, secret_in
from promptwire.deploy.writing import Batch, locked, mode_of
from promptwire.model.errors import PromptwireError, nearest
from promptwire.model.files import File
from promptwire.plan.config import Rule
from promptwire.plan.pairings import is_excluded, is_litter, is_within
from promptwire.plan.rendering import PROSE_SUFFIXES, Rendering, format_of, render
from promptwire.plan.state import Deployed
from promptwire.plan.targets import Target
from promptwire.text.secrets import is_key_file
from promptwire.text.template import Placeholder, Template


class Pulled(Struct):
    target: str
    outcome: Literal["pulled", "partial", "refused", "unchanged", "new"]  # a new file is pulled only by name
    changed: list[str] = []  # sources
    unmerged: list[Unmerged] = []
    reason: str = ""
    backups: list[str] = []


def pull(project: Project, path: str, force: bool = False, dry_run: bool = False) -> list[Pulled]:
    """`path` is a target, a source, or a folder of either. It may also be a new file or folder in a deployed one."""
    targets = [
        target
        for target in project.plan.targets
        if any(is_within(each, path) for each in (target.path, *target.sources))
    ]
    newcomers = _newcomers(project, path)
    left = [Pulled(target.path, "new") for target in newcomers] if targets else []
    targets = targets or newcomers or _refuse_unknown(project, path)
    project.require_rendering(targets)
    ledger = Ledger(project)
    results: list[Pulled] = []
    written: dict[str, bytes] = {}
    for target in targets:
        result, texts = _pull_one(project, target, ledger, force)
        if not written.keys().isdisjoint(texts):
            result, texts = Pulled(target.path, "refused", reason="its source was just changed; pull it again"), {}
        results.append(result)
        written |= texts
        if result.outcome == "pulled" and target.actual:
            known = target.deployed or Deployed((), adopted=True, executable=is_executable(target))
            key = ledger.note_lines(target.actual.data)
            ledger.targets[target.path] = structs.replace(known, sources=target.sources, digest=key, pending="")
    if dry_run or not any(result.outcome in ("pulled", "partial") for result in results):
        return results + left
    with locked(ledger.folder), Batch() as batch:
        require_same_state(project)
        for target, result in zip(targets, results, strict=True):
            olds = {source: project.workspace.file(source) for source in result.changed}
            losing = [source for source, old in olds.items() if old and _loses_lines(old.data, written[source])]
            result.backups = list(back_up(losing, project, ledger).values())
            for source, old in olds.items():
                batch.stage(source, written[source], None if old else mode_of(target.path))
        batch.place_all()
        ledger.save()
    return results + left


def _loses_lines(old: bytes, new: bytes) -> bool:
    return not set(new.splitlines()).issuperset(old.splitlines())


def _newcomers(project: Project, path: str) -> list[Target]:
    """Files that the agent made in a deployed folder, such as a new skill."""
    workspace, found = project.workspace, []
    rules = (rule for rule in project.plan.config.rules if is_within(path, rule.target))
    if rule := next((rule for rule in rules if os.path.isdir(rule.sources[0])), None):
        known = {target.path for target in project.plan.targets}
        for each in workspace.under(path) or [path]:
            name = each[len(rule.target) + 1 :]
            source = os.path.join(rule.sources[0], name)
            is_foreign = is_litter(each) or is_key_file(each) or is_excluded(name, rule.exclude)
            if not (is_foreign or each in known or os.path.lexists(source)) and (actual := workspace.file(each)):
                found.append(Target(each, (source,), None, "edited", actual=actual, rule=rule, in_folder=True))
    return found


def _refuse_unknown(project: Project, path: str) -> NoReturn:
    close = nearest(project.shown(path), [project.shown(target.path) for target in project.plan.targets])
    fix = f"did you mean {close}?" if close else "`promptwire status` lists them"
    raise PromptwireError(f"{project.shown(path)} is not a target of any deploy rule", fix)


def _pull_one(project: Project, target: Target, ledger: Ledger, force: bool) -> tuple[Pulled, dict[str, bytes]]:
    def refused(reason: str) -> tuple[Pulled, dict[str, bytes]]:
        return Pulled(target.path, "refused", reason=reason), {}

    actual = target.actual
    if actual is None or target.state in ("current", "outdated"):
        return Pulled(target.path, "unchanged"), {}
    if actual.problem:
        return refused(f"it cannot be read: {actual.problem}")
    if target.rule is None:
        return refused("its source is gone; restore that first")
    if target.state == "unmanaged" and not force:
        return refused("no deploy wrote it, so its edits cannot be told from the source's; --force takes all its text")
    sources = [project.workspace.file(path) or File(path, b"") for path in target.sources]
    if not force and (doubt := _doubt(actual, target.data or b"")):
        return refused(f"{doubt}; --force pulls it all the same")
    base = ledger.lines(target.deployed.digest) if target.state == "conflict" and target.deployed else None
    puller = _Puller(project, target, target.rule, sources)
    if target.state == "conflict" and (base is None or target.rendered is None):
        return refused("both sides changed, and they cannot be compared by line; merge them by hand")
    if puller.render([actual]).passage is None and not puller.render([actual]).problems:
        return Pulled(target.path, "pulled", [sources[0].path]), {sources[0].path: actual.data}
    if any(file.doubtful_line for file in (actual, *sources)):
        return refused("its encoding, or that of its source, cannot be told; save both as UTF-8")
    merge = Merge(puller.rows(), {file.path: file.text for file in sources}, actual.text, base)
    files = puller.edited_sources(merge, actual.text)
    if files is None:
        return refused("the merged source would not render to the edited text; make the edit in the source by hand")
    texts = {new.path: new.data for new, old in zip(files, sources, strict=True) if new.data != old.data}
    outcome: Literal["pulled", "partial", "refused"] = "pulled"
    if merge.unmerged:
        outcome = "partial" if texts else "refused"
    return Pulled(target.path, outcome, list(texts), merge.unmerged), texts


def _doubt(actual: File, wanted: bytes) -> str:
    """Why an edit is probably not meant for the repository."""
    if wanted.strip() and not actual.data.strip():
        return "it is empty, as a failed write leaves a file"
    return secret_in(actual.text, set(actual.holding(wanted).text.splitlines()))


class _Puller:
    def __init__(self, project: Project, target: Target, rule: Rule, sources: list[File]) -> None:
        self.target = target
        self.rule = rule
        self.sources = sources
        self.profile = project.plan.profile
        self.markdown = format_of(target.path, target.sources[0]) in PROSE_SUFFIXES

    def render(self, files: list[File]) -> Rendering:
        return render(files, self.target.path, self.profile, self.rule.template, self.target.in_folder)

    def rows(self) -> list[Row]:
        whole = self.target.rendered.text if self.target.rendered else ""
        rows: list[Row] = []
        position = 0
        for file in self.sources:
            if (part := self.render([file]).passage) and part.text:
                start = whole.index(part.text, position)
                rows += [Row("") for _ in range(whole.count("\n", 0, start) - len(rows))]
                rows += rows_of(Template(file.text, file.path, markdown=self.markdown), part)
                position = start + len(part.text)
        return rows

    def edited_sources(self, merge: Merge, edited: str) -> list[File] | None:
        """None unless they render to just what the merge expects."""
        texts = [_apply(file.text, [edit for edit in merge.edits if edit.path == file.path]) for file in self.sources]
        rendered = self.target.rendered
        if not merge.unmerged and edited.endswith("\n") != (rendered is None or rendered.text.endswith("\n")):
            texts[-1] = texts[-1] + newline_of(texts[-1]) if edited.endswith("\n") else _without_last_newline(texts[-1])
        # Whether a typed `{{ name }}` needs its escape depends on the kind of file.
        rules: list[Callable[[Placeholder], bool]] = [lambda mark: not mark.in_code or self.has_value(mark)]
        for needs_escape in (*rules, self.has_value, lambda mark: False):
            files = [
                encoded(file, escape_typed(text, self.markdown, needs_escape))
                for file, text in zip(self.sources, texts, strict=True)
            ]
            passage = self.render(files).passage
            if passage and list(filter(None, split_lines(passage.text))) == list(filter(None, merge.expected)):
                return files
        return None

    def has_value(self, mark: Placeholder) -> bool:
        try:
            return bool(self.profile and self.profile.get(mark.name))
        except PromptwireError:
            return True


def _without_last_newline(text: str) -> str:
    return text.removesuffix("\n").removesuffix("\r")


def _apply(text: str, edits: list[Edit]) -> str:
    newline, closed = newline_of(text), text.endswith("\n") or not text
    lines = [line + "\n" for line in (text if closed else text + newline).split("\n")[:-1]]
    for edit in reversed(edits):
        lines[edit.start : edit.end] = [line + newline for line in edit.lines]
    return "".join(lines) if closed else _without_last_newline("".join(lines))
