"""opencode."""

import os
import re

from promptwire.harnesses.base import Identity
from promptwire.harnesses.interpreter import Described
from promptwire.harnesses.loading.agents import add_commands
from promptwire.harnesses.loading.imports import ignore_imports
from promptwire.harnesses.loading.lookalikes import add_lookalikes
from promptwire.harnesses.loading.requests import has_tools, opening, user_texts
from promptwire.harnesses.loading.survey import Survey
from promptwire.harnesses.opencode.agents import add_opencode_agents
from promptwire.harnesses.opencode.config import Config
from promptwire.harnesses.opencode.instructions import NAMES, Instructions
from promptwire.harnesses.opencode.skills import add_opencode_skills
from promptwire.model.request import Request
from promptwire.model.workspace import Workspace

_OWN_PROVIDER = "https://opencode.ai/zen"


class OpenCode(Described):
    def resembles(self, request: Request) -> bool:
        if has_tools(request, "todowrite", "webfetch", "bash"):
            return True
        text = request.instructions
        titles = text.startswith("You are a title generator") and "thread title" in text[:200]
        return titles or ("<env>\n  Working directory: " in text and "\n  Workspace root folder: " in text)

    def standing_file(self, workspace: Workspace) -> str:
        paths = [os.path.join(workspace.setting.root, name) for name in NAMES]
        return next((path for path in paths if workspace.file(path)), paths[0])

    def home(self, workspace: Workspace) -> str:
        return os.path.join(workspace.locate(workspace.variable("XDG_CONFIG_HOME") or "~/.config"), "opencode")

    def load(self, survey: Survey) -> None:
        config = Config(survey)
        instructions = Instructions(survey, config)
        instructions.add_standing()
        add_opencode_agents(survey, config)
        add_opencode_skills(survey, config)
        instructions.add_nested()
        add_commands(survey, config.definitions("command"))
        ignore_imports(survey, survey.paths("standing"))
        where = "in the working folder, the folders below it, and those above it up to the git root"
        add_lookalikes(survey, dict.fromkeys(NAMES, where), [config.home])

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

    def model_urls(self, workspace: Workspace) -> list[str]:
        return [*Config(Survey(self, workspace, None)).urls(), _OWN_PROVIDER]


RULES = OpenCode
