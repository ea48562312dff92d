"""opencode's settings, and the folders that it looks in."""

import os

from promptwire.harnesses.loading.settings import Layers, strings
from promptwire.harnesses.loading.survey import Survey, ancestors
from promptwire.model.files import File

CONFIG_NAMES = ("opencode.json", "opencode.jsonc")


class Config(Layers):
    def __init__(self, survey: Survey) -> None:
        self.survey, workspace = survey, survey.workspace
        self.home = survey.harness.home(workspace)
        self.upward = (survey.chain if survey.git else ancestors(survey.cwd))[::-1]
        self.extra = [workspace.locate(folder) for folder in strings(workspace.variable("OPENCODE_CONFIG_DIR"))]
        local = [os.path.join(folder, ".opencode") for folder in [*self.upward, survey.home]]
        self.folders = list(dict.fromkeys([*self.extra, *local, self.home]))  # strongest first
        paths = [os.path.join(self.home, name) for name in (*CONFIG_NAMES, "config.json")]
        paths += map(workspace.locate, strings(workspace.variable("OPENCODE_CONFIG")))
        for folder in reversed([*self.extra, *local, *self.upward]):
            paths += [os.path.join(folder, name) for name in CONFIG_NAMES]
        super().__init__(workspace, *paths)

    def subfolders(self, kind: str) -> list[str]:
        """A kind's folder may be named in the plural or the singular."""
        return [os.path.join(folder, name) for folder in self.folders for name in (f"{kind}s", kind)]

    def definitions(self, kind: str) -> list[File]:
        return [file for folder in self.subfolders(kind) for file in self.survey.files_under(folder, ".md")]
