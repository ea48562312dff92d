"""The harness that a description describes. One with rules that the format cannot state overrides `load`."""

import os
import re

from promptwire.harnesses.base import Entry, Harness
from promptwire.harnesses.channels import command_line, hooks, pointers, servers
from promptwire.harnesses.loading.files import add_files, add_pointed_files
from promptwire.harnesses.loading.globs import expand
from promptwire.harnesses.loading.headers import NO_HEADER, Flaw, SkillRules
from promptwire.harnesses.loading.imports import ignore_imports
from promptwire.harnesses.loading.listings import xml_listing
from promptwire.harnesses.loading.lookalikes import add_lookalikes
from promptwire.harnesses.loading.requests import labelled
from promptwire.harnesses.loading.settings import Layers
from promptwire.harnesses.loading.skills import add_skills
from promptwire.harnesses.loading.survey import Survey
from promptwire.model.request import Request
from promptwire.model.workspace import Workspace

_FLAWS: dict[str, tuple[Flaw, ...]] = {"header": NO_HEADER, "name": ("no-name",), "description": ("no-description",)}
_FOLDER_WORDS = {
    "chain": "between the git root and the working folder",
    "upward": "in the working folder and those above it",
    "below": "in the folders below the working folder",
    ".": "in the working folder",
}


class Described(Harness):
    def survey(self, workspace: Workspace, request: Request | None = None) -> list[Entry]:
        label = self.description.working_folder
        survey = Survey(self, workspace, request, labelled(request, label) if label else None)
        given = command_line.read(survey)
        survey.plugins += given.plugins
        self.load(survey)
        settings = Layers(workspace, *self.settings_paths(survey), *given.settings).files
        pointers.add_ignored(survey, settings)
        hooks.add_hooks(survey, settings)
        servers.add_servers(survey, settings, given.servers)
        for pattern in self.description.plugins:
            for file in expand(survey, survey.locate(pattern), survey.cwd):
                survey.supply(file, "plugin", os.path.basename(file.path))
        command_line.apply(survey, given)
        return survey.finish()

    def settings_paths(self, survey: Survey) -> list[str]:
        return [survey.locate(path) for path in self.description.settings]

    def load(self, survey: Survey) -> None:
        """Gives an entry to each instruction file and skill."""
        description, own = self.description, dict[str, str]()
        settings = Layers(survey.workspace, *self.settings_paths(survey))
        for files in description.files:
            add_files(survey, files)
            places = [_FOLDER_WORDS.get(each) or f"in {survey.show(survey.locate(each))}" for each in files.folders]
            for name in (name for name in files.names if "/" not in name and "*" not in name):
                own[name] = " and ".join(filter(None, (own.get(name), *places)))
        add_pointed_files(survey, settings)
        if not any(files.imports for files in description.files):
            ignore_imports(survey, survey.paths("standing", "rule"))
        skills = description.skills
        refuses = tuple(flaw for need in skills.needs for flaw in _FLAWS[need])
        rules = SkillRules("the model asks for the skill {}", skills.depth, refuses)
        add_skills(survey, map(survey.locate, skills.folders), rules, xml_listing([survey.instructions]))
        settings.report(survey)
        add_lookalikes(survey, own, [self.home(survey.workspace)])

    def model_urls(self, workspace: Workspace) -> list[str]:
        return Layers(workspace, *self.settings_paths(Survey(self, workspace, None))).urls()

    def in_use(self, workspace: Workspace) -> bool:
        paths = (workspace.locate(mark, workspace.setting.root) for mark in self.description.marks)
        home = self.home(workspace)
        return any(workspace.file(path) or (path != home and workspace.under(path, 3)) for path in paths)

    def standing_file(self, workspace: Workspace) -> str:
        """The project's file that it reads now, else the one that it would read."""
        in_project = (
            files for files in self.description.files if {"chain", "upward", ".", "{root}"} & {*files.folders}
        )
        names = [name for files in in_project for name in files.names if not re.search("[*{~]", name)] or ["AGENTS.md"]
        paths = [os.path.join(workspace.setting.root, name) for name in names]
        return next(filter(workspace.file, paths), paths[0])
