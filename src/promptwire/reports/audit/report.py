"""The audit as one value: its table, with like rows together, and the changes that would mend the most."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct

from promptwire.harnesses.base import Harness
from promptwire.harnesses.loading.survey import inside
from promptwire.model.workspace import Workspace
from promptwire.reports.audit.changes import Change, changes
from promptwire.reports.audit.table import Row, table
from promptwire.text.display import plural, short_path
from promptwire.trace.scene import Scene

MOST_MENDS = 5
LEAST_GROUP = 3  # fewer files are quicker to read by name


class Group(Struct, frozen=True):
    label: str
    paths: list[str]


class Mend(Struct, frozen=True):
    harnesses: list[str]
    label: str
    files: int
    reason: str
    fix: str


class Audit(Struct, frozen=True, omit_defaults=True):
    harnesses: list[str]
    files: list[Row]
    groups: list[Group]
    mends: list[Mend]
    changes: list[Change] | None = None
    notes: list[str] = []


def _label(paths: list[str], workspace: Workspace) -> str:
    root, home = workspace.setting.root, workspace.setting.home
    if len(paths) == 1:
        return short_path(paths[0], root, home)
    names = {os.path.basename(path) for path in paths}
    name = names.pop() if len(names) == 1 else "*" + os.path.splitext(paths[0])[1]
    folder = short_path(os.path.commonpath(paths), root, home)
    return f"{'' if folder in ('.', root) else folder + '/'}**/{name} ({plural(len(paths), 'file')})"


def _groups(rows: list[Row], workspace: Workspace) -> list[Group]:
    alike = defaultdict(list)
    for row in rows:
        name = os.path.basename(row.path)
        owner = re.findall(r"[/\\]\.[\w-]+[/\\][\w-]+", row.path.removeprefix(workspace.setting.root))[-1:]
        kind = name if name == "SKILL.md" or not owner else os.path.splitext(name)[1]
        fates = tuple((cell.verdict, cell.cause) for cell in row.by.values())
        alike[inside(row.path, workspace.setting.root), *owner, kind, fates].append(row.path)
    parts = [
        part for paths in alike.values() for part in ([paths] if len(paths) >= LEAST_GROUP else [[p] for p in paths])
    ]
    return [Group(_label(paths, workspace), paths) for paths in parts]


def _mends(rows: list[Row], groups: list[Group], workspace: Workspace) -> list[Mend]:
    """By how many lost files each would bring."""
    by_path, found = {row.path: row for row in rows}, list[Mend]()
    for group in (group for group in groups if inside(group.paths[0], workspace.setting.root)):
        fixes = defaultdict(list)
        for name, cell in by_path[group.paths[0]].by.items():
            if cell.fix and cell.cause:
                fixes[cell.fix].append((name, cell.reason))
        for fix, pairs in fixes.items():
            fix += ", and the others likewise" * (len(group.paths) > 1)
            found.append(Mend([name for name, _ in pairs], group.label, len(group.paths), pairs[0][1], fix))
    return sorted(found, key=lambda mend: -mend.files * len(mend.harnesses))[:MOST_MENDS]


def audit(
    workspace: Workspace, harnesses: Sequence[Harness], scenes: Mapping[str, Scene], base: Workspace | None = None
) -> Audit:
    rows = table(workspace, harnesses, scenes)
    groups = _groups(rows, workspace)
    notes = [f"the description of {each.title} was not checked against it" for each in harnesses if not each.checked]
    changed = list(changes(base, workspace, harnesses)) if base else None
    return Audit([each.name for each in harnesses], rows, groups, _mends(rows, groups, workspace), changed, notes)
