"""The files that a harness reads from outside the project, grouped as deploy rules would name them."""

import os

from msgspec import Struct

from promptwire.deploy.source_text import secret_in
from promptwire.harnesses.base import Entry, Harness
from promptwire.model.files import File
from promptwire.model.workspace import Workspace
from promptwire.plan.layers import is_undiscovered
from promptwire.plan.pairings import is_litter, is_within
from promptwire.text.secrets import is_key_file

_COLLECTIONS = ("skills", "skill", "rules", "agents", "agent", "instructions")


class Group(Struct, frozen=True):
    path: str
    is_folder: bool
    files: list[File]


class Skipped(Struct, frozen=True):
    path: str
    reason: str


def hand_placed(workspace: Workspace, harness: Harness) -> tuple[list[Group], list[Skipped]]:
    root = workspace.setting.root if workspace.setting.root != workspace.setting.home else workspace.setting.cwd
    homes = workspace.setting.home, os.path.dirname(harness.standing_file(workspace))
    groups: dict[str, Group] = {}
    skipped: list[Skipped] = []
    seen: set[str] = set()
    for entry in harness.survey(workspace):
        outside = not is_within(entry.path, root) and any(is_within(entry.path, home) for home in homes)
        if not outside or entry.kind in ("setting", "skill-file") or is_undiscovered(entry):
            continue
        top = _collection(entry)
        if top != entry.path and f"{os.sep}." in entry.path[len(top) :]:
            continue  # the harness's own, such as the skills that it ships with
        for path in workspace.under(os.path.dirname(entry.path)) if entry.kind == "skill" else [entry.path]:
            if path in seen or is_litter(path) or not (file := workspace.file(path)):
                continue
            seen.add(path)
            if reason := _reason_to_skip(entry, file, root):
                skipped.append(Skipped(path, reason))
            else:
                groups.setdefault(top, Group(top, top != entry.path, [])).files.append(file)
    return list(groups.values()), skipped


def _collection(entry: Entry) -> str:
    """The folder of skills or rules that a file is in, else the file."""
    folder = entry.path
    while entry.kind in ("skill", "rule", "agent") and folder != (folder := os.path.dirname(folder)):
        if os.path.basename(folder) in _COLLECTIONS:
            return folder
    return os.path.dirname(entry.path) if entry.kind == "skill" else entry.path


def _reason_to_skip(entry: Entry, file: File, root: str) -> str:
    if entry.kind == "memory":
        return "it is the agent's own memory"
    if file.problem:
        return file.problem
    if file.link and is_within(file.link, os.path.realpath(root)):
        return "it is a link to a file of this project"
    return "it seems to hold a credential" if is_key_file(file.path) else secret_in(file.text)
