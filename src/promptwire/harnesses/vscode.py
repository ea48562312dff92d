"""Copilot Chat in VS Code. Written from its documentation, and not tested against the editor."""

import os
import re
from typing import Any
from urllib.parse import unquote

from promptwire.harnesses.base import Identity
from promptwire.harnesses.description import FileKind
from promptwire.harnesses.interpreter import Described
from promptwire.harnesses.loading.agents import add_agents, add_commands
from promptwire.harnesses.loading.globs import matches_all, patterns
from promptwire.harnesses.loading.headers import NO_HEADER, Skill, SkillRules, read_skill
from promptwire.harnesses.loading.imports import ignore_imports
from promptwire.harnesses.loading.lookalikes import add_lookalikes
from promptwire.harnesses.loading.requests import user_texts
from promptwire.harnesses.loading.settings import Layers, is_false, is_true, mapping
from promptwire.harnesses.loading.skills import add_skills
from promptwire.harnesses.loading.survey import Survey
from promptwire.model.causes import Loss
from promptwire.model.files import File
from promptwire.model.request import Request, ToolCall
from promptwire.model.workspace import Workspace

_OWN = ".github/copilot-instructions.md"
_CLAUDE_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_SKILL_RULES = SkillRules(
    "the task matches the description of {0}, or a person types /{0}",
    depth=1,
    refuses=(*NO_HEADER, "no-name", "no-description"),
    manual_call="/{}",
    sends_header=True,
)
_NAME_CAP, _DESCRIPTION_CAP = 64, 1_024
_USER_FOLDERS = {"darwin": "~/Library/Application Support", "win32": "~/AppData/Roaming"}
_PARENTS = "chat.useCustomizationsInParentRepositories"


class VSCode(Described):
    def signs(self, request: Request) -> bool:
        return self.version(request) is not None or request.headers.get("copilot-integration-id") == "vscode-chat"

    def in_use(self, workspace: Workspace) -> bool:
        settings = workspace.file(os.path.join(workspace.setting.cwd, ".vscode", "settings.json"))
        return settings is not None and re.search(r'"(chat|github\.copilot)\.', settings.text) is not None

    def standing_file(self, workspace: Workspace) -> str:
        return workspace.locate(_OWN)

    def load(self, survey: Survey) -> None:
        _Files(survey).load()

    def version(self, request: Request) -> str | None:
        editor, _, version = request.headers.get("editor-version", "").partition("/")
        return version if editor == "vscode" else None

    def identify(self, request: Request) -> Identity:
        kind = request.headers.get("x-interaction-type", "")
        if "subagent" in kind:
            return Identity("sub-agent", "sub-agent")
        return Identity("side", "helper") if "background" in kind else Identity()

    def question(self, request: Request) -> str | None:
        asked = re.findall(r"(?s)<userRequest>(.*?)</userRequest>", "".join(user_texts(request)[-1:]))
        return asked[-1].strip() if asked else None

    def skill_call(self, name: str, request: Request, workspace: Workspace) -> ToolCall | None:
        path = next(
            (entry.path for entry in self.survey(workspace) if entry.kind == "skill" and entry.name == name), None
        )
        arguments = {"filePath": path, "startLine": 1, "endLine": 2_000}
        return ToolCall("read_file", arguments) if path and "read_file" in request.tool_names else None


class _Files:
    def __init__(self, survey: Survey) -> None:
        self.survey, workspace = survey, survey.workspace
        user = workspace.locate(f"{_USER_FOLDERS.get(workspace.setting.platform, '~/.config')}/Code/User/settings.json")
        self.local = os.path.join(survey.cwd, ".vscode", "settings.json")
        self.settings = Layers(workspace, user, self.local)
        self.folders = survey.chain[::-1] if is_true(self.settings.get(_PARENTS)) else [survey.cwd]

    def load(self) -> None:
        survey, folders = self.survey, self.folders
        claude = survey.find_all(folders, _CLAUDE_NAMES) + survey.find_all([survey.home], _CLAUDE_NAMES[1:2])
        for files, switch in (
            (survey.find_all(folders, [_OWN]), "github.copilot.chat.codeGeneration.useInstructionFiles"),
            (survey.find_all(folders, ["AGENTS.md"]), "chat.useAgentsMdFile"),
            (claude, "chat.useClaudeMdFile"),
        ):
            for file in files:
                self._add(file, "standing", switch)
        for file in survey.find_all(survey.nested_folders("AGENTS.md"), ["AGENTS.md"]):
            self._add(
                file, "standing", "chat.useNestedAgentsMdFiles", "the model, given its path, reads it", opt_in=True
            )
        for file in survey.find_all(set(survey.chain) - set(folders), [_OWN, "AGENTS.md", *_CLAUDE_NAMES]):
            self._add(file, "standing", _PARENTS, opt_in=True)
        for folder in self._locations(
            "chat.instructionsFilesLocations", ".github/instructions", ".claude/rules", "~/.copilot/instructions"
        ):
            for file in survey.files_under(folder, ".md"):
                self._add_rule(file, folder.endswith(os.path.join(".claude", "rules")))
        self._add_links()
        ignore_imports(survey, survey.paths("standing", "rule"))
        self._add_skills()
        github = [os.path.join(folder, ".github") for folder in folders]
        add_agents(
            survey, [file for folder in github for file in survey.files_under(os.path.join(folder, "agents"), ".md")]
        )
        add_commands(
            survey,
            [file for folder in github for file in survey.files_under(os.path.join(folder, "prompts"), ".prompt.md")],
        )
        self.settings.report(survey)
        own = dict.fromkeys(("AGENTS.md", "CLAUDE.md", "CLAUDE.local.md"), "at the root of the open folder")
        add_lookalikes(survey, own | {"copilot-instructions.md": "in .github at the root of the open folder"})

    def _off(self, switch: str, opt_in: bool = False) -> Loss | None:
        value = self.settings.get(switch)
        if not (is_false(value) or (opt_in and not is_true(value))):
            return None
        at = None if value is None else self.settings.place(switch)
        return Loss(
            "disabled",
            f"{switch} is off",
            f"set it to true in {self.survey.show(at.path if at else self.local)}",
            at=at,
        )

    def _add(
        self, file: File, kind: FileKind, switch: str, trigger: str = "", opt_in: bool = False, **details: Any
    ) -> None:
        if loss := self._off(switch, opt_in):
            self.survey.refuse(file, kind, loss, trigger)
        else:
            self.survey.add(file, kind, trigger=trigger, **details)

    def _locations(self, setting: str, *defaults: str) -> list[str]:
        chosen = dict.fromkeys(defaults, True) | mapping(self.settings.get(setting))
        paths = (
            self.survey.workspace.locate(path, folder) for path, on in chosen.items() if on for folder in self.folders
        )
        return list(dict.fromkeys(paths))

    def _add_rule(self, file: File, by_paths: bool) -> None:
        survey, rule = self.survey, read_skill(file, "")
        shown, scope = survey.show(file.path), rule.header.get("paths" if by_paths else "applyTo")
        if not by_paths and not file.path.endswith(".instructions.md"):
            reason = "only files that end in .instructions.md are taken for instructions"
            return survey.skip(file, "rule", "not-discovered", reason, f"rename {shown} to end in .instructions.md")
        if not by_paths and isinstance(scope, list):
            reason = (
                "`applyTo` is a list, which is discarded, and without `applyTo` the file is never applied by itself"
            )
            fix = f"write `applyTo` in {shown} as one quoted string, with commas between the patterns"
            return survey.skip(file, "rule", "malformed", reason, fix, rule.at("applyTo"))
        globs = patterns(scope)
        details: dict[str, Any] = {"description": rule.span, "body": rule.header.body}
        fitting = ", or the task fits its description" if rule.span else ""
        if not globs and not by_paths:
            return survey.add(file, "rule", trigger=f"a person attaches it{fitting}; it has no `applyTo`", **details)
        trigger = (
            f"a file that matches {', '.join(globs)} is worked on{fitting}" if globs and not matches_all(globs) else ""
        )
        return self._add(file, "rule", "chat.includeApplyingInstructions", trigger, **details)

    def _add_links(self) -> None:
        survey = self.survey
        for entry in list(survey.loaded.values()):
            source = survey.workspace.file(entry.path)
            links = re.findall(r"\]\(([^()\s:#]+\.md)(?:#[^()\s]*)?\)", source.text if source else "")
            paths = (survey.workspace.locate(unquote(link), os.path.dirname(entry.path)) for link in links)
            for file in survey.find_all([""], paths):
                self._add(file, "import", "chat.includeReferencedInstructions", entry.trigger, opt_in=True)

    def _add_skills(self) -> None:
        survey = self.survey
        defaults = (
            f"{folder}/skills" for folder in (".github", ".claude", ".agents", "~/.copilot", "~/.claude", "~/.agents")
        )
        for skill in add_skills(
            survey, self._locations("chat.agentSkillsLocations", *defaults), _SKILL_RULES, None, self._gate
        ):
            if survey.request and survey.identity.kind == "main" and skill.header.get("context") == "fork":
                fix = f"remove `context: fork` from {survey.show(skill.file.path)}"
                reason = "`context: fork` gives the body to a sub-agent"
                survey.lose(
                    skill.file.path, Loss("other-agent", reason, fix, skill.header.body, None, skill.at("context"))
                )

    def _gate(self, skill: Skill) -> Loss | None:
        folder, shown = os.path.basename(skill.folder), self.survey.show(skill.file.path)
        if not re.fullmatch(f"[a-z0-9-]{{1,{_NAME_CAP}}}", skill.name):
            reason = f"a skill's name must be at most {_NAME_CAP} lower-case letters, digits and hyphens"
            return Loss("malformed", reason, f"change `name` in {shown}, and the folder's name", at=skill.at("name"))
        if skill.name != folder:
            reason = f"the name {skill.name} is not that of its folder, {folder}"
            return Loss("malformed", reason, f"set `name: {folder}` in {shown}", at=skill.at("name"))
        if len(skill.description) > _DESCRIPTION_CAP:
            reason = f"its description is over the limit of {_DESCRIPTION_CAP:,} characters"
            return Loss("malformed", reason, f"shorten the description in {shown}", at=skill.at("description"))
        return self._off("chat.useAgentSkills")


RULES = VSCode
