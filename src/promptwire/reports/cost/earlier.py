"""Imported requests beside the files of a commit, for an import that was made after the edit being priced."""

from typing import Any, cast

from promptwire.model.history import History
from promptwire.model.workspace import Snapshot, Workspace
from promptwire.sources.project import project_files
from promptwire.text.secrets import mask_like
from promptwire.trace.scene import Scene


class _Rewound:
    """A history whose snapshots hold another workspace's files."""

    def __init__(self, history: History, workspace: Workspace) -> None:
        self._history = history
        self._workspace = workspace

    def __getattr__(self, name: str) -> Any:
        return getattr(self._history, name)

    def snapshot(self, snapshot_id: int) -> Snapshot:
        kept, files = self._history.snapshot(snapshot_id), {}
        for path in {*kept.files, *project_files(self._workspace, code=False)[0]}:
            if file := self._workspace.file(path):
                same = kept.file(path)
                if same is None or same.data != file.data:
                    same = file.holding(mask_like(same.text if same else "", file.text).encode())
                files[path] = same
        return Snapshot(kept.setting, files, kept.variables, kept.programs, kept.omissions)


def rewound(scene: Scene, workspace: Workspace) -> Scene:
    """Its siblings are rewound too."""
    history = cast("History", _Rewound(scene.history, workspace))
    return Scene(history, scene.record.id, scene.harness.name if scene.harness else None)
