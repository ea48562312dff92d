"""Codex's config.toml files, the trust that gates a project's, and the instructions and agents that they carry."""

import os
import re

from promptwire.harnesses.loading.agents import add_agent
from promptwire.harnesses.loading.settings import Layers, Settings, mapping, strings
from promptwire.harnesses.loading.survey import Survey
from promptwire.model.causes import Loss

_DEVELOPER, _BASE_FILE = "developer_instructions", "model_instructions_file"


class Config(Layers):
    def __init__(self, survey: Survey) -> None:
        self.survey, self.home = survey, survey.harness.home(survey.workspace)
        super().__init__(survey.workspace, os.path.join(self.home, "config.toml"))
        self.user = self.files[0]
        if (markers := self.user.get("project_root_markers")) is not None:
            survey.root_by(strings(markers))
        self.folders = [path for folder in survey.chain if (path := os.path.join(folder, ".codex")) != self.home]
        self.project = [Settings(survey.workspace, os.path.join(folder, "config.toml")) for folder in self.folders]
        levels = ((folder, self.user.get("projects", folder, "trust_level")) for folder in survey.chain[::-1])
        self.trusted_folder, level = next((pair for pair in levels if pair[1]), (survey.root, ""))
        self.trust = str(level)
        # A flag can grant trust for one run.
        if any(text in survey.instructions for file in self.project for text in strings(file.get(_DEVELOPER))):
            self.trust = "trusted"
        if self.trust == "trusted":
            self.files += self.project

    def distrust(self, reason: str) -> Loss:
        table = f'[projects."{self.trusted_folder}"]'
        fix = f'set trust_level = "trusted" under {table} in {self.survey.show(self.user.path)}'
        at = self.user.place("projects", self.trusted_folder) if self.trust else None
        return Loss("blocked", reason, fix, at=at)

    def add_entries(self) -> None:
        survey = self.survey
        for file in [self.user, *self.project]:
            carries = any(strings(file.get(key)) for key in (_DEVELOPER, "instructions"))
            base = [survey.workspace.locate(path, os.path.dirname(file.path)) for path in strings(file.get(_BASE_FILE))]
            if file.file and file not in self.files:
                loss = self.distrust("Codex ignores a project's .codex/config.toml until the project is trusted")
                for ignored in [file.file] * carries + survey.find_all([""], base):
                    survey.refuse(ignored, "setting" if ignored is file.file else "standing", loss)
                continue
            file.report(survey, carries)
            if carries and (winner := self.holder(_DEVELOPER)) is not file and (span := _span(file, _DEVELOPER)):
                shown = survey.show(winner.path)
                reason = f"{shown} sets {_DEVELOPER} too, and replaces this one"
                survey.lose(
                    file.path, Loss("shadowed", reason, f"move the text into {shown}", *span, winner.place(_DEVELOPER))
                )
            for prompt in survey.find_all([""], base):
                survey.add(prompt, "standing")
        self._add_agents()

    def _add_agents(self) -> None:
        survey = self.survey
        for folder in [*self.folders[::-1], self.home]:
            paths = [file.path for file in survey.files_under(os.path.join(folder, "agents"), ".toml")]
            for role in mapping(Settings(survey.workspace, os.path.join(folder, "config.toml")).get("agents")).values():
                paths += [survey.workspace.locate(path, folder) for path in strings(mapping(role).get("config_file"))]
            for agent in (Settings(survey.workspace, path) for path in paths):
                agent.report(survey)
                if agent.file and folder != self.home and self.trust != "trusted":
                    survey.refuse(
                        agent.file, "agent", self.distrust("Codex ignores a project's agents until it is trusted")
                    )
                elif agent.file and (body := _span(agent, _DEVELOPER)):
                    name = next(iter(strings(agent.get("name"))), os.path.basename(agent.path).removesuffix(".toml"))
                    add_agent(survey, agent.file, name, _span(agent, "description"), body, agent.get(_DEVELOPER))


def _span(settings: Settings, key: str) -> tuple[int, int] | None:
    """Where a top-level string is written."""
    if settings.file is None or not isinstance(settings.get(key), str):
        return None
    string = r'''(?:"""(.*?)"""|\'\'\'(.*?)\'\'\'|"((?:[^"\\]|\\.)*+)"|'([^']*)')'''
    found = re.search(rf'(?ms)^[ \t]*"?{key}"?[ \t]*=[ \t]*{string}', settings.file.text)
    return found.span(found.lastindex or 0) if found else None
