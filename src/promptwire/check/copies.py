"""Fresh copies of a project and of its agents' own files, to run an agent in."""

import os
from collections.abc import Iterable, Mapping, Sequence

from promptwire.check.scratch import Scratch, settings_files
from promptwire.deploy.writing import mode_of
from promptwire.harnesses.base import Harness
from promptwire.model.errors import PromptwireError
from promptwire.model.files import File
from promptwire.plan.pairings import is_within
from promptwire.sources.disk import Disk
from promptwire.text.secrets import is_key_file, mask_bytes


class Copies:
    def __init__(
        self, cwd: str, environment: Mapping[str, str], harnesses: Sequence[Harness], more: Iterable[str] = ()
    ) -> None:
        """`more` are further files outside the project that the agent may need."""
        self._cwd, self._environment = cwd, environment
        disk = Disk(cwd, environment)
        self._root = disk.setting.root
        if is_within(disk.setting.home, self._root):
            raise PromptwireError(
                "the project is the whole home folder, which cannot be copied", "run the agent in a project"
            )
        self._settings = settings_files(disk, list(harnesses))
        files = map(disk.file, dict.fromkeys([*disk.files, *more]))
        self._others = [file for file in files if file and self._is_copied(file)]

    def _is_copied(self, file: File) -> bool:
        is_elsewhere = not is_within(file.path, self._root) and file.channel == "file"
        return is_elsewhere and not (file.problem or is_key_file(file.path))

    def make(self, folder: str, changed: Mapping[str, bytes | None]) -> Scratch:
        scratch = Scratch(Disk(self._cwd, self._environment), self._environment, os.path.realpath(folder))
        scratch.copy_project(links_keys=False)
        for file in self._others:
            scratch.place(file.path, mask_bytes(file.data), mode_of(file.path) or 0)
        settings = [file.holding(data) for file in self._settings if (data := changed.get(file.path))]
        scratch.place_settings([*self._settings, *settings], (file.path for file in self._others))
        for path, data in changed.items():
            if not scratch.reaches(path):
                raise PromptwireError(f"{path} is outside the project and the home folder", "change it by hand")
            if all(file.path != path for file in settings) or is_within(path, self._root):
                scratch.place(path, data and mask_bytes(data), mode_of(path) or 0)
        return scratch
