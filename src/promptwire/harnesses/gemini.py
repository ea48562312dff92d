"""Gemini CLI."""

import json
import os
import re
from functools import partial

from msgspec.structs import replace

from promptwire.harnesses.base import Identity
from promptwire.harnesses.description import FileKind
from promptwire.harnesses.interpreter import Described
from promptwire.harnesses.loading.agents import add_agents, add_commands, read_agent
from promptwire.harnesses.loading.descriptions import note_unlisted
from promptwire.harnesses.loading.headers import NO_HEADER, NOT_YAML, Skill, SkillRules
from promptwire.harnesses.loading.imports import Importer, Mention
from promptwire.harnesses.loading.listings import xml_listing
from promptwire.harnesses.loading.lookalikes import add_lookalikes
from promptwire.harnesses.loading.markdown import Range
from promptwire.harnesses.loading.requests import has_tools, user_texts
from promptwire.harnesses.loading.settings import Layers, Settings, is_false, mapping, strings
from promptwire.harnesses.loading.skills import add_skills
from promptwire.harnesses.loading.survey import Plugin, Survey, inside, place
from promptwire.model.causes import Loss
from promptwire.model.files import File
from promptwire.model.request import Reply, Request, ToolCall
from promptwire.model.workspace import Workspace

_SKILL_RULES = SkillRules(
    "the model calls activate_skill({!r})",
    depth=1,
    refuses=(*NO_HEADER, "no-name", "no-description"),
    precedence="the project's skill comes before the personal one, and .agents before .gemini",
    reads_utf16=True,
)
_HOPS = 5
_TOOLS = ("activate_skill", "google_web_search", "list_directory", "run_shell_command", "grep_search", "invoke_agent")
# By a field of the JSON that the call asks for.
_SIDE_CALLS: dict[str, tuple[str, dict[str, object]]] = {
    "complexity_score": ("router", {"complexity_reasoning": "offline", "complexity_score": 1}),
    "model_choice": ("router", {"reasoning": "offline", "model_choice": "flash"}),
    "next_speaker": ("next-speaker", {"reasoning": "offline", "next_speaker": "user"}),
}


def _home(workspace: Workspace) -> str:
    return os.path.join(workspace.locate(workspace.variable("GEMINI_CLI_HOME") or "~"), ".gemini")


def _side_call(request: Request) -> tuple[str, dict[str, object]] | None:
    fields = mapping(mapping(request.reply_schema).get("properties"))
    return next((call for field, call in _SIDE_CALLS.items() if field in fields), None)


class Gemini(Described):
    def resembles(self, request: Request) -> bool:
        first = "".join(user_texts(request)[:1])
        introduced = first.startswith("<session_context>") and ("Gemini CLI" in first or "<loaded_context>" in first)
        return introduced or has_tools(request, *_TOOLS, at_least=3)

    def home(self, workspace: Workspace) -> str:
        return _home(workspace)

    def standing_file(self, workspace: Workspace) -> str:
        return os.path.join(workspace.setting.root, "GEMINI.md")

    def load(self, survey: Survey) -> None:
        _Files(survey).load()

    def identify(self, request: Request) -> Identity:
        if not request.tool_names and (request.reply_schema is not None or "<state_snapshot>" in request.instructions):
            call = _side_call(request)
            return Identity("side", call[0] if call else "helper" if request.reply_schema is not None else "summary")
        return Identity("sub-agent", "sub-agent") if "complete_task" in request.tool_names else Identity()

    def skill_call(self, name: str, request: Request, workspace: Workspace) -> ToolCall | None:
        # Asked for even where it is not offered, as a model would: the list of skills names the tool all the same.
        return ToolCall("activate_skill", {"name": name})

    def side_reply(self, request: Request) -> Reply | None:
        call = _side_call(request)
        return Reply(json.dumps(call[1])) if call else None


class _Files:
    def __init__(self, survey: Survey) -> None:
        self.survey, self.home = survey, _home(survey.workspace)
        self.local = os.path.join(survey.cwd, ".gemini")
        self.settings = Layers(
            survey.workspace, *(os.path.join(folder, "settings.json") for folder in (self.home, self.local))
        )
        if (markers := self.settings.get("context", "memoryBoundaryMarkers")) is not None:
            survey.root_by(strings(markers))
        self.distrust = self._distrust()
        if self.distrust:
            del self.settings.files[1:]
        self.names = [*strings(self.settings.get("context", "fileName")), "GEMINI.md"]
        self.extensions = sorted(
            os.path.dirname(file.path)
            for file in survey.files_under(
                os.path.join(self.home, "extensions"), os.sep + "gemini-extension.json", depth=2
            )
        )

    def load(self) -> None:
        survey = self.survey
        survey.plugins += [Plugin(os.path.basename(folder), folder) for folder in self.extensions]
        self._add_system_prompt()
        for file in survey.find_all([self.home], self.names):
            self._add(file, self.home)
        self._add_skills()
        before = set(survey.loaded)
        for folder in self.extensions:
            manifest = Settings(survey.workspace, os.path.join(folder, "gemini-extension.json"))
            for file in survey.find_all([folder], strings(manifest.get("contextFileName")) or ["GEMINI.md"]):
                self._add(file, folder)
        for file in survey.find_all(survey.chain, self.names):
            self._add(file, survey.root, project=True)
        in_first_message = survey.loaded.keys() - before
        for folder in survey.nested_folders(*self.names):
            for file in survey.find_all([folder], self.names) if folder not in (self.local, self.home) else ():
                self._add(file, survey.root, f"a tool reads or lists something in {survey.show(folder)}", project=True)
        agents = [
            survey.files_under(os.path.join(folder, "agents"), ".md", depth=1) for folder in (self.local, self.home)
        ]
        approved = [file for file in agents[0] if self.local == self.home or self._is_approved(file)]
        add_agents(survey, dict.fromkeys(approved + agents[1]), (*NO_HEADER, *NOT_YAML, "no-name", "no-description"))
        commands = (survey.files_under(os.path.join(folder, "commands"), ".toml") for folder in (self.local, self.home))
        add_commands(survey, [file for files in commands for file in files])
        self.settings.report(survey)
        where = f"in {survey.show(self.home)}, and in the project's folders from the git root down"
        add_lookalikes(survey, dict.fromkeys(self.names, where), [self.home, self.local])
        survey.side_call_gets = in_first_message if survey.identity.agent == "router" else set()

    def _distrust(self) -> Loss | None:
        survey, variable = self.survey, self.survey.workspace.variable("GEMINI_CLI_TRUST_WORKSPACE")
        if variable == "true" or is_false(self.settings.files[0].get("security", "folderTrust", "enabled")):
            return None
        trust = Settings(survey.workspace, os.path.join(self.home, "trustedFolders.json"))
        rules = {
            os.path.dirname(folder) if level == "TRUST_PARENT" else folder: level
            for folder, level in mapping(trust.data.value).items()
        }
        nearest = max((folder for folder in rules if inside(survey.cwd, folder)), key=len, default=None)
        refused = variable == "false" or (nearest is not None and rules[nearest] == "DO_NOT_TRUST")
        if not refused or survey.texts(f"--- Context from: {survey.root}{os.sep}"):
            return None
        fix = f"trust the folder in {survey.show(trust.path)}, or set GEMINI_CLI_TRUST_WORKSPACE=true"
        return Loss("blocked", "the folder is not trusted, so Gemini CLI reads nothing of its own from it", fix)

    def _add_system_prompt(self) -> None:
        survey, default = self.survey, os.path.join(self.local, "system.md")
        chosen = survey.workspace.variable("GEMINI_SYSTEM_MD") or "0"
        if chosen.lower() not in ("0", "false"):
            path = default if survey.flag("GEMINI_SYSTEM_MD") else survey.workspace.locate(chosen)
            for file in survey.find_all([""], [path]):
                survey.add(file, "standing")
        if unused := survey.find(default):
            reason = "system.md replaces the system prompt only when GEMINI_SYSTEM_MD says so"
            survey.skip(unused, "standing", "disabled", reason, "set GEMINI_SYSTEM_MD=1")

    def _add(self, file: File, boundary: str, trigger: str = "", project: bool = False) -> None:
        if project and self.distrust:
            self.survey.refuse(file, "standing", self.distrust)
        elif file.path not in self.survey.loaded:
            load = partial(self._load, kind="import", trigger=trigger)
            self._load(file, "standing", trigger)
            Importer(
                self.survey, _HOPS, load, boundary, expands_home=False, trims_after=(), failed=self._failed
            ).follow(file)

    def _load(self, file: File, kind: FileKind, trigger: str) -> list[Range]:
        self.survey.add(file, kind, *self.survey.misread(file), trigger=trigger)
        return []

    def _failed(self, file: File, mention: Mention, why: str) -> None:
        survey = self.survey
        observed = bool(survey.texts(f"<!-- Import failed: {mention.target} "))
        taken = re.match(r"[A-Za-z./]", mention.target) and file.text[mention.start - 1 : mention.start] != "*"
        if taken and (observed or not survey.texts(f"Context from: {file.path} ")):
            at = place(file, mention.start)
            reason = f"Gemini CLI takes `@{mention.target}` for an import, which {why}, and sends an error in its place"
            fix = f"put it in backticks at {survey.show(file.path)}:{at.line}, or mend the path"
            survey.lose(file.path, Loss("stripped", reason, fix, mention.start, mention.end, at, observed))

    def _add_skills(self) -> None:
        survey, settings = self.survey, self.settings
        folders = (survey.cwd, os.path.dirname(self.home))
        roots = [os.path.join(folder, name, "skills") for folder in folders for name in (".agents", ".gemini")]

        def gate(skill: Skill) -> Loss | None:
            if self.distrust and skill.root in roots[:2] and skill.root not in roots[2:]:
                return self.distrust
            for layer in settings.files:
                if skill.name in strings(layer.get("skills", "disabled")):
                    fix = f"remove {skill.name} from skills.disabled in {survey.show(layer.path)}"
                    return Loss(
                        "disabled", "it is listed in skills.disabled", fix, at=layer.place("skills", "disabled")
                    )
            if is_false(settings.get("skills", "enabled")):
                at = settings.place("skills", "enabled")
                return Loss("disabled", "skills.enabled is false", f"set it to true in {survey.show(at.path)}", at=at)
            return None

        listing = xml_listing([survey.instructions])
        extended = [os.path.join(folder, "skills") for folder in self.extensions]
        skills = add_skills(survey, roots + extended, _SKILL_RULES, listing, gate)
        note_unlisted(survey, skills, listing is not None)
        if survey.request is None or "activate_skill" in survey.tools:
            return
        remedy = "run with `--allowed-tools activate_skill`"
        calls = [
            block.text
            for block in survey.request.blocks
            if block.kind == "tool-call" and block.name == "activate_skill"
        ]
        for skill in skills if listing else ():
            path = skill.file.path
            trigger = (
                f"the model reads the file itself: activate_skill is not offered in headless mode unless you {remedy}"
            )
            survey.loaded[path] = replace(survey.loaded[path], trigger=trigger)
            if any(f'"{skill.name}"' in call for call in calls):
                reason = "the model called activate_skill, which is not offered in headless mode"
                survey.lose(path, Loss("disabled", reason, remedy, skill.header.body, observed=True))

    def _is_approved(self, file: File) -> bool:
        """A person must accept each version of a project's agent, which only an interactive session asks for."""
        from hashlib import sha256

        survey, name = self.survey, read_agent(file).name
        accepted = Settings(survey.workspace, os.path.join(self.home, "acknowledgments", "agents.json"))
        if accepted.get(survey.cwd, name) == sha256(file.data).hexdigest() or survey.texts(f"<name>{name}</name>"):
            return True
        reason = "Gemini CLI ignores a project's agent until a person has accepted this version of it"
        fix = (
            f"accept it in an interactive session, or move {survey.show(file.path)} to {survey.show(self.home)}/agents"
        )
        survey.refuse(file, "agent", self.distrust or Loss("blocked", reason, fix), name=name)
        return False


RULES = Gemini
