"""Claude Code."""

import os
import re

from promptwire.harnesses.base import Entry, Harness, Identity
from promptwire.harnesses.claude_code.instructions import Instructions
from promptwire.harnesses.claude_code.skills import add_claude_skills
from promptwire.harnesses.loading.agents import add_agents, read_agent
from promptwire.harnesses.loading.headers import NO_HEADER
from promptwire.harnesses.loading.lookalikes import add_lookalikes
from promptwire.harnesses.loading.requests import agent_version, has_tools, labelled, user_texts
from promptwire.harnesses.loading.settings import Layers, strings
from promptwire.harnesses.loading.survey import Survey
from promptwire.model.request import Reply, Request, ToolCall
from promptwire.model.workspace import Workspace

_OWN_OPENINGS = (
    "<system-reminder>",
    "Base directory for this skill:",
    "<local-command-",
    "This session is being continued",
)
_MANAGED = {"darwin": "/Library/Application Support/ClaudeCode", "win32": "C:\\Program Files\\ClaudeCode"}


def _home(workspace: Workspace) -> str:
    return workspace.locate(workspace.variable("CLAUDE_CONFIG_DIR") or "~/.claude")


def _settings(workspace: Workspace, cwd: str) -> Layers:
    project = (os.path.join(cwd, ".claude", name) for name in ("settings.json", "settings.local.json"))
    return Layers(workspace, os.path.join(_home(workspace), "settings.json"), *project)


def _billing(request: Request) -> str:
    first = request.blocks[0].text if request.blocks else ""
    return first[:300] if first.startswith("x-anthropic-billing-header") else ""


class ClaudeCode(Harness):
    name = "claude-code"
    title = "Claude Code"
    checked = "2.1.358"
    commands = ("claude", "claude-code")
    takes_effect = "when a session starts or is resumed, or after /clear or /compact"
    project_skills = os.path.join(".claude", "skills")
    freezes = True

    def signs(self, request: Request) -> bool:
        return "x-claude-code-session-id" in request.headers or agent_version(request, "claude-cli") is not None

    def resembles(self, request: Request) -> bool:
        if "cc_version=" in _billing(request):
            return True
        reminded = any(text.startswith("<system-reminder>") for text in user_texts(request)[:3])
        return has_tools(request, "Bash", "Read", "Edit") and (reminded or "Skill" in request.tool_names)

    def in_use(self, workspace: Workspace) -> bool:
        setting = workspace.setting
        marks = [os.path.join(folder, "CLAUDE.md") for folder in (setting.cwd, setting.root)]
        folder = os.path.join(setting.root, ".claude")
        return any(map(workspace.file, marks)) or (folder != _home(workspace) and bool(workspace.under(folder, 3)))

    def standing_file(self, workspace: Workspace) -> str:
        root = workspace.setting.root
        names = ("CLAUDE.md", os.path.join(".claude", "CLAUDE.md"), "CLAUDE.local.md", "AGENTS.md")
        present = next((name for name in names if workspace.file(os.path.join(root, name))), "CLAUDE.md")
        return os.path.join(root, present.replace(".local", ""))

    def survey(self, workspace: Workspace, request: Request | None = None) -> list[Entry]:
        survey = Survey(self, workspace, request, labelled(request, r"Primary working directory: (.+)"))
        home, settings = _home(workspace), _settings(workspace, survey.cwd)
        instructions = Instructions(survey, home, settings)
        instructions.add_standing(_MANAGED.get(workspace.setting.platform, "/etc/claude-code"))
        instructions.add_memory()
        instructions.leave_out()
        add_claude_skills(survey, home, settings)
        instructions.add_nested()
        folders = list(dict.fromkeys([*(os.path.join(folder, ".claude") for folder in survey.chain[::-1]), home]))
        agents = [file for folder in folders for file in survey.files_under(os.path.join(folder, "agents"), ".md")]
        add_agents(survey, agents, (*NO_HEADER, "no-name", "no-description"), "the project's comes before the personal")
        self._add_output_styles(survey, folders, settings)
        settings.report(survey)
        where = f"in the working folder, the folders above and below it, and {survey.show(home)}"
        own = {"CLAUDE.md": where, "CLAUDE.local.md": "in the working folder and the folders above and below it"}
        add_lookalikes(survey, own | {"AGENTS.md": "in a project that has no CLAUDE.md"}, [home])
        return survey.finish()

    def _add_output_styles(self, survey: Survey, folders: list[str], settings: Layers) -> None:
        for folder in folders:
            for style in map(read_agent, survey.files_under(os.path.join(folder, "output-styles"), ".md", depth=1)):
                chosen = style.name in strings(settings.get("outputStyle"))
                trigger = "" if chosen else f"the setting outputStyle is {style.name}"
                survey.add(style.file, "rule", trigger=trigger, body=style.header.body)
                if chosen and survey.identity.kind == "sub-agent":
                    fix = f"move the text to {survey.show(self.standing_file(survey.workspace))}"
                    survey.withhold([style.file.path], "an output style is only for the main agent", fix)

    def version(self, request: Request) -> str | None:
        billed = re.search(r"cc_version=(\d+\.\d+\.\d+)", _billing(request))
        return agent_version(request, "claude-cli") or (billed[1] if billed else None)

    def identify(self, request: Request) -> Identity:
        in_body = re.search(r'session_(?:id":\s*")?([0-9a-f-]{36})', request.metadata.get("user_id", ""))
        session = request.headers.get("x-claude-code-session-id") or (in_body[1] if in_body else "")
        child = request.headers.get("x-claude-code-agent-id", "")
        if child or "cc_is_subagent=true" in _billing(request):
            return Identity("sub-agent", "sub-agent", f"{session}/{child}" if child else "")
        if not request.tool_names and not any("<system-reminder>" in text for text in user_texts(request)[:1]):
            titles = "title" in str(request.reply_schema or "") or "title" in request.instructions[:1500]
            if titles or labelled(request, r"Primary working directory: (.+)") is None:
                return Identity("side", "title" if titles else "helper")
        return Identity(conversation=session)

    def question(self, request: Request) -> str | None:
        text = next((text for text in reversed(user_texts(request)) if not self.is_own_text(text)), None)
        command = re.search(r"<command-name>(.*?)</command-name>(?:\s*<command-args>(.*?)</command-args>)?", text or "")
        return " ".join(filter(None, command.groups())) if command else text

    def is_own_text(self, text: str) -> bool:
        return text.lstrip().startswith(_OWN_OPENINGS)

    def model_urls(self, workspace: Workspace) -> list[str]:
        return _settings(workspace, workspace.setting.cwd).urls()

    def skill_call(self, name: str, request: Request, workspace: Workspace) -> ToolCall | None:
        return ToolCall("Skill", {"skill": name}) if "Skill" in request.tool_names else None

    def side_reply(self, request: Request) -> Reply | None:
        titles = self.identify(request).agent == "title" and request.reply_schema is None
        return Reply('{"title": "Offline session"}') if titles else None


HARNESS = ClaudeCode()
