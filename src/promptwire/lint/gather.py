"""Reads a workspace into a project: the harnesses' files as they will be once deployed, and other prompt files."""

import os
from collections.abc import Sequence

from promptwire.harnesses.base import Entry
from promptwire.lint import conventions
from promptwire.lint.document import Document, Layer
from promptwire.lint.project import Project
from promptwire.lint.readers import find_readers, reads
from promptwire.lint.traffic import Traffic
from promptwire.model.files import File
from promptwire.model.passage import Passage
from promptwire.model.workspace import Workspace
from promptwire.plan.overlay import Overlay, after_deploy
from promptwire.plan.rendering import render
from promptwire.plan.targets import Plan, Target, load_plan
from promptwire.sources.project import CODE, is_prose, project_files
from promptwire.text.display import plural


def gather(disk: Workspace, harnesses: Sequence[str], traffic: Traffic, named_files: Sequence[str] = ()) -> Project:
    """`named_files` are linted whatever their names. Raises PromptwireError if the config cannot be read."""
    plan = load_plan(disk)
    targets = {target.path: target for target in (plan.targets if plan else ()) if not target.orphan}
    workspace, passages = _once_deployed(disk, plan, targets)
    readers = find_readers(workspace, harnesses, plan.config if plan else None, traffic)
    project = Project(workspace, plan, readers, traffic)
    sources = {source for target in targets.values() for source in target.sources}
    _add_surveyed(project, sources)

    paths, omissions = project_files(disk, code=True)
    project.code = [path for path in (*paths, *named_files) if path.endswith(CODE)]
    named = set(named_files)
    for path in dict.fromkeys([*targets, *paths, *named_files]):
        if path not in project.by_path and path not in sources and is_prose(path):
            _add_unsurveyed(project, path, targets.get(path), path in named)
    for path, target in targets.items():
        if document := project.by_path.get(path):
            document.rendered, document.templated = passages.get(path), bool(target.rule and target.rule.template)
    for document in project.by_path.values():
        document.layer = _layer(document, traffic)

    project.documents = sorted(_judged(project), key=lambda document: document.layer != "always")
    project.notes += [*omissions, *traffic.notes]
    if behind := sum(target.state != "current" for target in targets.values()):
        project.notes.append(
            f"{plural(behind, 'target')} checked as `promptwire deploy` would write, not as now on disk"
        )
    return project


def _once_deployed(
    disk: Workspace, plan: Plan | None, targets: dict[str, Target]
) -> tuple[Workspace, dict[str, Passage]]:
    """A target that does not render is taken as written, so that one bad placeholder hides no other finding."""
    passages = {path: target.rendered for path, target in targets.items() if target.rendered}
    unfilled: dict[str, bytes | None] = {}
    for path, target in targets.items():
        if target.problems and (files := [file for source in target.sources if (file := disk.file(source))]):
            rendering = render(files, path, None, template=False)
            if rendering.passage:
                unfilled[path], passages[path] = rendering.data, rendering.passage
    workspace = after_deploy(disk, plan.targets) if plan else disk
    return (Overlay(workspace, unfilled) if unfilled else workspace), passages


def _add_surveyed(project: Project, sources: set[str]) -> None:
    for reader in project.readers:
        for entry in reader.entries:
            file, is_read = project.workspace.file(entry.path), reads(entry)
            if not file or (entry.path in sources and not is_read):
                continue
            document = project.by_path.get(entry.path)
            if document is None:
                # A file that only looks like one of this harness's may be anything, such as a page of a manual.
                known = entry if is_read else conventions.conventional_entry(file)
                document = Document(file, known or entry, known.loads if known else "unknown")
                project.by_path[entry.path] = document
            if reader.evidence == "implied" and (project.in_use or not project.holds(entry.path)):
                continue
            if is_read:
                if not document.harnesses or entry.loads == "always":
                    document.entry, document.layer = entry, entry.loads
                document.harnesses.add(reader.harness.name)
            # A file that this harness never looks for may be on its way to somewhere else.
            if (
                is_read
                or entry.losses[0].cause != "not-discovered"
                or (reader.evidence == "asked" and entry.kind != "skill")
            ):
                document.losses.append(entry.losses)


def _add_unsurveyed(project: Project, path: str, target: Target | None, named: bool) -> None:
    relative = path.removeprefix(project.workspace.setting.root + os.sep)
    conventional = conventions.has_conventional_name(path)
    declared = target and target.loads
    if declared == "data" or not (conventional or declared or named or conventions.is_program_prompt(relative)):
        return
    if file := project.workspace.file(path):
        entry = conventions.conventional_entry(file)
        document = Document(file, entry or Entry(path, "standing", "always"), entry.loads if entry else "unknown")
        document.for_program = not entry
        if declared:
            document.layer = declared
        elif not entry and conventions.is_system_prompt(path):
            document.layer = "always"
        project.by_path[path] = document


def _layer(document: Document, traffic: Traffic) -> Layer:
    if document.layer == "unknown" and traffic.always_instructs(document):
        return "always"
    if document.layer == "on-trigger" and not document.harnesses and conventions.asks_to_be_always_on(document.header):
        return "always"
    return document.layer


def _judged(project: Project) -> list[Document]:
    """Each text once, however many links lead to it; not settings, nor what lies unread outside the project."""
    judged: dict[str, Document] = {}
    for document in project.by_path.values():
        ours = document.harnesses or document.rendered or project.holds(document.path)
        if ours and document.entry.kind != "setting" and is_prose(document.path) and _is_text(document.file):
            first = judged.setdefault(document.file.link or document.path, document)
            if first is not document:
                first.harnesses |= document.harnesses
                first.losses += document.losses if first.losses else []
    return list(judged.values())


def _is_text(file: File) -> bool:
    return not file.problem and "\0" not in file.text
