"""opencode."""

import os
import re

from promptwire.harnesses.base import Entry, Harness, Identity
from promptwire.harnesses.loading.agents import add_commands
from promptwire.harnesses.loading.imports import ignore_imports
from promptwire.harnesses.loading.lookalikes import add_lookalikes
from promptwire.harnesses.loading.requests import agent_version, has_tools, labelled, opening, user_texts
from promptwire.harnesses.loading.survey import Survey
from promptwire.harnesses.opencode.agents import add_opencode_agents
from promptwire.harnesses.opencode.config import CONFIG_NAMES, Config
from promptwire.harnesses.opencode.instructions import NAMES, Instructions
from promptwire.harnesses.opencode.skills import add_opencode_skills
from promptwire.model.request import Reply, Request, ToolCall
from promptwire.model.workspace import Workspace

_OWN_PROVIDER = "https://opencode.ai/zen"


class OpenCode(Harness):
    name = "opencode"
    title = "opencode"
    checked = "1.19.5"
    commands = ("opencode", "opencode-ai")
    takes_effect = "on the next turn; skills, agents and settings when opencode next starts"
    project_skills = os.path.join(".opencode", "skills")

    def signs(self, request: Request) -> bool:
        return "x-opencode-session-id" in request.headers or self.version(request) is not None

    def resembles(self, request: Request) -> bool:
        if has_tools(request, "todowrite", "webfetch", "bash"):
            return True
        text = request.instructions
        titles = text.startswith("You are a title generator") and "thread title" in text[:200]
        return titles or ("<env>\n  Working directory: " in text and "\n  Workspace root folder: " in text)

    def in_use(self, workspace: Workspace) -> bool:
        root = workspace.setting.root
        configured = any(workspace.file(os.path.join(root, name)) for name in CONFIG_NAMES)
        return configured or (
            root != workspace.setting.home and bool(workspace.under(os.path.join(root, ".opencode"), 3))
        )

    def standing_file(self, workspace: Workspace) -> str:
        paths = [os.path.join(workspace.setting.root, name) for name in NAMES]
        return next((path for path in paths if workspace.file(path)), paths[0])

    def survey(self, workspace: Workspace, request: Request | None = None) -> list[Entry]:
        survey = Survey(self, workspace, request, labelled(request, r"<env>\n +Working directory: (.+)"))
        config = Config(survey)
        add_opencode_agents(survey, config)
        instructions = Instructions(survey, config)
        instructions.add_standing()
        add_opencode_skills(survey, config)
        instructions.add_nested()
        add_commands(survey, config.definitions("command"))
        ignore_imports(survey, survey.paths("standing"))
        where = "in the working folder, the folders below it, and those above it up to the git root"
        add_lookalikes(survey, dict.fromkeys(NAMES, where), [config.home])
        return survey.finish()

    def version(self, request: Request) -> str | None:
        return agent_version(request, "opencode")

    def identify(self, request: Request) -> Identity:
        headers = request.headers
        session = headers.get("x-opencode-session-id") or headers.get("x-session-id", "")
        if not request.tool_names and "<env>" not in request.instructions:
            return Identity("side", "title" if "title" in opening(request) else "summary")
        return (
            Identity("sub-agent", "sub-agent", session)
            if "x-parent-session-id" in headers
            else Identity(conversation=session)
        )

    def question(self, request: Request) -> str | None:
        text = next((text.strip() for text in reversed(user_texts(request)) if not self.is_own_text(text)), None)
        return text[1:-1].replace('\\"', '"') if text and re.fullmatch(r'"(?:[^"\\]|\\.)*+"', text, re.DOTALL) else text

    def is_own_text(self, text: str) -> bool:
        return text.startswith(("<system-reminder>", "Generate a title for this conversation"))

    def model_urls(self, workspace: Workspace) -> list[str]:
        return [*Config(Survey(self, workspace, None)).urls(), _OWN_PROVIDER]

    def skill_call(self, name: str, request: Request, workspace: Workspace) -> ToolCall | None:
        return ToolCall("skill", {"name": name}) if "skill" in request.tool_names else None

    def side_reply(self, request: Request) -> Reply | None:
        return Reply("Offline session") if self.identify(request).agent == "title" else None


HARNESS = OpenCode()
