"""A workspace as it would be after a deploy, so that a harness can be asked about files that are not yet written."""

import os
from collections.abc import Iterable, Mapping

from promptwire.model.files import File
from promptwire.model.workspace import Snapshot, Workspace
from promptwire.plan.targets import Target


class Overlay(Workspace):
    """`changes` gives a path its new bytes, or None to take it away."""

    def __init__(self, below: Workspace, changes: Mapping[str, bytes | None]) -> None:
        self.setting = below.setting
        self._below = below
        self._removed = {path for path, data in changes.items() if data is None}
        files = {}
        for path, data in changes.items():
            if data is not None:
                old = below.file(path)
                files[path] = old.holding(data) if old else File(path, data)
        self._added = Snapshot(below.setting, files)

    def file(self, path: str) -> File | None:
        return None if path in self._removed else self._added.file(path) or self._below.file(path)

    def under(self, folder: str, depth: int | None = None) -> list[str]:
        paths = self._below.under(folder, depth)
        added = self._added.under(os.path.normpath(folder), depth)
        return sorted({*paths, *added} - self._removed) if added or self._removed else paths

    def variable(self, name: str) -> str | None:
        return self._below.variable(name)

    def has_program(self, name: str) -> bool:
        return self._below.has_program(name)


def after_deploy(workspace: Workspace, targets: Iterable[Target]) -> Workspace:
    """With each target written and each orphan removed. A target that does not render stays as it is."""
    changes = {target.path: target.data for target in targets if target.state != "current" and not target.problems}
    return Overlay(workspace, changes) if changes else workspace
