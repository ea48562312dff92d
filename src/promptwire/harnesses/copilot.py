"""GitHub Copilot CLI."""

import os
import re
from functools import partial

from promptwire.harnesses.base import Identity
from promptwire.harnesses.description import FileKind
from promptwire.harnesses.interpreter import Described
from promptwire.harnesses.loading.agents import add_agents
from promptwire.harnesses.loading.descriptions import note_unlisted, shown_length, starver
from promptwire.harnesses.loading.globs import matches_all, patterns
from promptwire.harnesses.loading.headers import NO_HEADER, NOT_YAML, Skill, SkillRules, read_skill
from promptwire.harnesses.loading.imports import Importer, ignore_imports
from promptwire.harnesses.loading.listings import Listed, Listing, xml_listing
from promptwire.harnesses.loading.lookalikes import add_lookalikes
from promptwire.harnesses.loading.markdown import Range
from promptwire.harnesses.loading.requests import has_tools, user_texts
from promptwire.harnesses.loading.settings import Layers, strings
from promptwire.harnesses.loading.skills import add_skills
from promptwire.harnesses.loading.survey import Survey, inside
from promptwire.model.causes import Loss
from promptwire.model.files import File
from promptwire.model.request import Request
from promptwire.model.workspace import Workspace

_OWN = ".github/copilot-instructions.md"
_NAMES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_SKILL_RULES = SkillRules(
    "the model calls skill({0!r}), or a person types /{0}",
    refuses=(*NO_HEADER, *NOT_YAML),
    described_by_body=True,
    precedence="the project's skill comes before the personal one",
    manual_call="/{}",
)
_RULE_SUFFIX = ".instructions.md"
_HOPS = 8
_DESCRIPTION_CAP, _LIST_CHARS, _ITEM_OVERHEAD = 1_024, 15_000, 95
_TOOLS = ("fetch_copilot_cli_documentation", "read_bash", "stop_bash", "list_bash", "read_powershell", "report_intent")


class Copilot(Described):
    def signs(self, request: Request) -> bool:
        headers = request.headers
        if "cli" in headers.get("copilot-integration-id", ""):
            return True
        return (
            "x-interaction-type" in headers
            and "editor-version" not in headers
            and "copilot-integration-id" not in headers
        )

    def resembles(self, request: Request) -> bool:
        dated = any(text.startswith("<current_datetime>") for text in user_texts(request)[:2])
        return has_tools(request, *_TOOLS, at_least=2) or (dated and "<environment_context>" in request.instructions)

    def standing_file(self, workspace: Workspace) -> str:
        return workspace.locate(_OWN, workspace.setting.root)

    def load(self, survey: Survey) -> None:
        _Files(survey).load()

    def identify(self, request: Request) -> Identity:
        kind = request.headers.get("x-interaction-type", "")
        # Only the first request of a turn has the header. Of the prompts, only the main agent's has notifications.
        text = request.instructions
        follows_up = not kind and "<environment_context>" in text and "<system_notifications>" not in text
        if "subagent" in kind or (follows_up and request.headers.get("x-initiator") == "agent"):
            return Identity("sub-agent", "sub-agent")
        if "compaction" in kind or "background" in kind:
            return Identity("side", kind.rpartition("-")[2])
        return Identity()

    def question(self, request: Request) -> str | None:
        text = next((text for text in reversed(user_texts(request)) if not self.is_own_text(text)), None)
        return text and re.sub(r"(?s)<(current_datetime|reminder|system_reminder)>.*?</\1>", "", text).strip()

    def model_urls(self, workspace: Workspace) -> list[str]:
        return strings(workspace.variable("COPILOT_PROVIDER_BASE_URL"))


class _Files:
    def __init__(self, survey: Survey) -> None:
        self.survey, self.home = survey, survey.harness.home(survey.workspace)
        self.settings = Layers(survey.workspace, os.path.join(self.home, "settings.json"))

    def load(self) -> None:
        survey = self.survey
        extra = self._listed("COPILOT_CUSTOM_INSTRUCTIONS_DIRS")
        for file in survey.find_all([self.home], ["copilot-instructions.md"]):
            self._add(file, self.home)
        for folder in survey.chain:
            for file in survey.find_all([folder], [_OWN]) + self._named(folder):
                self._add(file, survey.root)
        for folder in [self.home, *(os.path.join(folder, ".github") for folder in survey.chain)]:
            self._add_rules(survey.files_under(os.path.join(folder, "instructions"), ".md", ".mdc"))
        for folder in extra:
            self._add_further_folder(folder)
        for folder in survey.chain:
            self._add_rules(survey.files_under(os.path.join(folder, ".claude", "rules"), ".md", ".mdc"), ".md", "paths")
        if survey.identity.kind == "sub-agent" and "<custom_instruction>" not in survey.instructions:
            reason = "custom agents and the explore agent are given no instruction files"
            survey.withhold(survey.loaded, reason, "repeat the text in the agent's file under .github/agents")
        self._add_skills()
        for folder in survey.nested_folders(*_NAMES):
            if not any(part.startswith(".") for part in folder[len(survey.cwd) :].split(os.sep)):
                for file in self._named(folder):
                    self._add(file, survey.root, f"the view tool opens a file in {survey.show(folder)}")
        folders = [os.path.join(folder, name) for folder in survey.chain[::-1] for name in (".github", ".claude")]
        agents = (survey.files_under(os.path.join(folder, "agents"), ".md") for folder in [self.home, *folders])
        add_agents(survey, [file for files in agents for file in files], (*NO_HEADER, "broken-yaml"))
        self.settings.report(survey)
        own = dict.fromkeys(_NAMES, "in the project's own folders")
        own["copilot-instructions.md"] = f"in .github and in {survey.show(self.home)}"
        add_lookalikes(survey, own, [self.home])

    def _add_further_folder(self, folder: str) -> None:
        survey = self.survey
        rules = survey.files_under(folder, _RULE_SUFFIX)
        self._add_rules([file for file in rules if f"{os.sep}." not in file.path[len(folder) :]])
        self._add_rules(survey.files_under(os.path.join(folder, ".github", "instructions"), ".md"))
        for file in survey.find_all([folder], [_OWN]) + self._named(folder):
            reason = f"from COPILOT_CUSTOM_INSTRUCTIONS_DIRS, Copilot CLI takes only files that end in {_RULE_SUFFIX}"
            meant = os.path.join(folder, os.path.basename(file.path)[:-3] + _RULE_SUFFIX)
            fix = f"copy the text of {survey.show(file.path)} into {survey.show(meant)}"
            survey.skip(file, "standing", "not-discovered", reason, fix)

    def _listed(self, variable: str) -> list[str]:
        workspace = self.survey.workspace
        return [workspace.locate(folder) for folder in strings((workspace.variable(variable) or "").split(","))]

    def _named(self, folder: str) -> list[File]:
        """These names are found in any case, and each of them once."""
        paths = self.survey.workspace.under(folder, 1)
        found = ([path for path in paths if path.lower().endswith(os.sep + name.lower())] for name in _NAMES)
        return self.survey.find_all([""], (spellings[0] for spellings in found if spellings))

    def _add(self, file: File, boundary: str, trigger: str = "") -> None:
        survey = self.survey
        if file.path in survey.loaded:
            return
        self._load(file, "standing", trigger)
        if file.path.lower().endswith("gemini.md"):
            ignore_imports(survey, [file.path], " in GEMINI.md")
        else:
            arrived = [
                path
                for text in survey.texts("<imported_")
                for path in re.findall(r'<imported_\w+ source="(.+?)"', text)
            ]
            load = partial(self._load, kind="import", trigger=trigger)
            Importer(survey, _HOPS, load, boundary, expands_home=False, arrived=arrived).follow(file)

    def _load(self, file: File, kind: FileKind, trigger: str) -> list[Range]:
        self.survey.add(file, kind, *self.survey.misread(file), trigger=trigger)
        return []

    def _add_rules(self, files: list[File], suffix: str = _RULE_SUFFIX, key: str = "applyTo") -> None:
        survey = self.survey
        for file in files:
            folder = os.path.dirname(file.path)
            rule, shown = read_skill(file, folder), survey.show(file.path)
            globs = patterns(rule.header.get(key))
            if not file.path.endswith(suffix):
                reason = f"Copilot CLI takes only files that end in {suffix} from {survey.show(folder)}"
                survey.skip(file, "rule", "not-discovered", reason, f"rename {shown} to end in {suffix}")
            elif "coding-agent" in strings(rule.header.get("excludeAgent")):
                reason, fix = "`excludeAgent` keeps it from the coding agent", f"remove `excludeAgent` from {shown}"
                survey.skip(file, "rule", "disabled", reason, fix, rule.at("excludeAgent"))
            elif globs and not matches_all(globs) and rule.header.in_place:
                trigger = f"the view tool opens a file that matches {', '.join(globs)}; `cat` in a shell does not count"
                survey.add(
                    file, "rule", *survey.misread(file), trigger=trigger, description=rule.span, body=rule.header.body
                )
            else:
                survey.add(file, "rule", *survey.misread(file))
            if file.path in survey.loaded:
                ignore_imports(survey, [file.path], " in rules")

    def _add_skills(self) -> None:
        survey = self.survey
        project = [
            os.path.join(folder, name) for folder in survey.chain[::-1] for name in (".github", ".agents", ".claude")
        ]
        folders = [folder for folder in project if not inside(folder, os.path.join(survey.home, ".claude"))]
        roots = [
            os.path.join(folder, "skills") for folder in (*folders, self.home, os.path.join(survey.home, ".agents"))
        ]
        roots += self._listed("COPILOT_SKILLS_DIRS") + list(
            map(survey.workspace.locate, strings(self.settings.get("skillDirectories")))
        )
        roots += [os.path.join(plugin.folder, "skills") for plugin in survey.plugins]
        listing = self._listing()
        skills = add_skills(survey, roots, _SKILL_RULES, listing, self._gate)
        starve, room = starver(survey, skills, f"a list of about {_LIST_CHARS:,} characters"), _LIST_CHARS
        for skill in skills:
            room -= _ITEM_OVERHEAD + len(skill.name) + len(skill.description)
            kept = shown_length(skill) if skill.listed else 0 if room < 0 else None
            if kept is not None:
                starve(skill, kept)
        note_unlisted(survey, skills, listing is not None)

    def _listing(self) -> Listing | None:
        texts = self.survey.texts("</available_skills>")
        listing = xml_listing(texts)
        if listing is not None:
            # Those that did not fit follow as a line of names.
            tail = texts[-1].rpartition("</available_skills>")[0].rpartition("</skill>")[2]
            for name in strings(tail.partition(": ")[2].split(",")):
                listing.setdefault(name, [Listed()])
        return listing

    def _gate(self, skill: Skill) -> Loss | None:
        show = self.survey.show
        if len(skill.description) > _DESCRIPTION_CAP:
            reason = f"Copilot CLI skips a skill whose description is over {_DESCRIPTION_CAP:,} characters"
            return Loss(
                "malformed", reason, f"shorten the description in {show(skill.file.path)}", at=skill.at("description")
            )
        if not re.fullmatch(r"[\w. -]{1,64}", skill.name, re.ASCII):
            reason = (
                "Copilot CLI skips a skill unless its name is at most 64 ASCII letters, digits, spaces, `.`, `-` or `_`"
            )
            return Loss("malformed", reason, f"change `name` in {show(skill.file.path)}", at=skill.at("name"))
        if skill.name in strings(self.settings.get("disabledSkills")):
            at = self.settings.place("disabledSkills")
            return Loss(
                "disabled", "it is listed in disabledSkills", f"remove {skill.name} from {show(at.path)}", at=at
            )
        return None


RULES = Copilot
