"""opencode's instruction files, of which the first name found wins."""

import os
import re

from promptwire.harnesses.loading.globs import expand
from promptwire.harnesses.loading.settings import strings
from promptwire.harnesses.loading.survey import Survey, inside
from promptwire.harnesses.opencode.config import Config
from promptwire.model.files import File

NAMES = ("AGENTS.md", "CLAUDE.md", "CONTEXT.md")

_FIRST_NAME = "opencode takes only the first name that it finds of AGENTS.md, CLAUDE.md and CONTEXT.md"
_LABEL = "Instructions from: "
_CLAUDE_SWITCHES = ("OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT")


class Instructions:
    def __init__(self, survey: Survey, config: Config) -> None:
        self.survey, self.config = survey, config
        self.arrived = {path for text in survey.texts(_LABEL) for path in re.findall(f"(?m)^{_LABEL}(.+)", text)}

    def add_standing(self) -> None:
        survey, config = self.survey, self.config
        personal = survey.find_all([*config.extra, config.home], ["AGENTS.md"])
        personal += survey.find_all([survey.home], [".claude/CLAUDE.md"])
        self._add_first([[file] for file in personal], "opencode takes only the first global file that exists")
        self._add_first([survey.find_all(config.upward, [name]) for name in NAMES], _FIRST_NAME)
        globs = [glob for layer in config.files for glob in strings(layer.get("instructions")) if "://" not in glob]
        for glob in globs:
            # A pattern that descends is not tried from above the project, where it would walk a home folder.
            bases = [folder for folder in config.upward if "**" not in glob or inside(folder, survey.root)]
            for file in [file for base in bases for file in expand(survey, glob, base)]:
                survey.add(file, "standing", *survey.misread(file))
        for file in survey.find_all([""], sorted(self.arrived)):  # named by a variable or a plugin
            if os.path.basename(file.path) not in NAMES:
                survey.add(file, "standing")

    def add_nested(self) -> None:
        survey = self.survey
        for folder in survey.nested_folders(*NAMES):
            if not {".claude", ".opencode"}.intersection(folder[len(survey.cwd) :].split(os.sep)):
                groups = [[file] for file in survey.find_all([folder], NAMES) if not survey.known(file.path)]
                self._add_first(groups, _FIRST_NAME, f"the read tool opens a file in {survey.show(folder)}")

    def _add_first(self, groups: list[list[File]], rule: str, trigger: str = "") -> None:
        """The first group that has a file takes the slot."""
        survey, groups = self.survey, [list(filter(self._is_on, group)) for group in groups]
        winners: list[File] = next(filter(None, groups), [])
        for file in (file for group in groups for file in group):
            if file in winners or file.path in self.arrived:
                survey.add(file, "standing", *survey.misread(file), trigger=trigger)
            else:
                survey.shadow([file], winners[0], rule, winners[0].path in self.arrived)

    def _is_on(self, file: File) -> bool:
        off = next(filter(self.survey.flag, _CLAUDE_SWITCHES), None)
        if off and file.path.endswith("CLAUDE.md") and file.path not in self.arrived:
            self.survey.skip(file, "standing", "disabled", f"{off} is set", f"unset {off}")
            return False
        return True
