"""OpenClaw."""

import os
import re

from promptwire.harnesses.base import Identity
from promptwire.harnesses.interpreter import Described
from promptwire.harnesses.loading.imports import ignore_imports
from promptwire.harnesses.loading.lookalikes import add_lookalikes
from promptwire.harnesses.loading.requests import has_tools, user_texts
from promptwire.harnesses.loading.survey import Survey
from promptwire.harnesses.openclaw.bootstrap import NAMES, add_bootstrap
from promptwire.harnesses.openclaw.config import Config, session_key
from promptwire.harnesses.openclaw.skills import add_openclaw_skills
from promptwire.model.causes import Loss
from promptwire.model.request import Reply, Request
from promptwire.model.workspace import Workspace

_INTERNAL = "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>"
_TOOLS = ("sessions_yield", "sessions_spawn", "sessions_send", "memory_get", "openclaw", "tool_describe", "subagents")
_NOTES = {
    "TOOLS.md": "OpenClaw does not load TOOLS.md",
    "HEARTBEAT.md": "OpenClaw does not put HEARTBEAT.md in the prompt",
}


class OpenClaw(Described):
    def resembles(self, request: Request) -> bool:
        text = request.instructions
        if "<!-- openclaw:" in text or "running inside OpenClaw" in text or has_tools(request, *_TOOLS, at_least=2):
            return True
        return any(text.startswith(_INTERNAL) for text in user_texts(request)) or self.identify(request).kind == "side"

    def in_use(self, workspace: Workspace) -> bool:
        return any(file.file for file in Config(workspace).files)

    def standing_file(self, workspace: Workspace) -> str:
        return os.path.join(Config(workspace).folder, "AGENTS.md")

    def skills_folder(self, workspace: Workspace) -> str:
        return os.path.join(Config(workspace).folder, "skills")

    def home(self, workspace: Workspace) -> str:
        return Config(workspace).state

    def load(self, survey: Survey) -> None:
        config = Config(survey.workspace, survey.asked)
        folder = config.folder
        standing = survey.show(os.path.join(folder, "AGENTS.md"))
        add_openclaw_skills(survey, config)
        add_bootstrap(survey, config)
        for file in survey.files_under(os.path.join(folder, "memory"), ".md", depth=2):
            survey.add(file, "memory", trigger="the model calls memory_search or memory_get, or once after /new")
        for name, reason in _NOTES.items():
            for file in survey.find_all([folder], [name]):
                survey.skip(file, "standing", "not-discovered", reason, f"move the text into {standing}")
        ignore_imports(survey, survey.paths("standing"))
        for agent, other in config.workspaces.items():
            for file in survey.find_all([other], NAMES) if other != folder else ():
                survey.add(file, "agent", trigger=f"the agent {agent} runs", name=agent)
                if survey.asked:
                    reason = f"it is in the workspace of the agent {agent}"
                    survey.lose(file.path, Loss("other-agent", reason, f"repeat the text in {standing}"))
        config.report(survey)
        where = f"in the agent's workspace, {folder}"
        add_lookalikes(survey, dict.fromkeys(NAMES, where), [folder, config.state], standing)

    def identify(self, request: Request) -> Identity:
        if side_call := self.side_call(request):
            return side_call
        key, session = session_key(request)
        if ":subagent:" in key or (not key and "Subagent Context" in request.instructions):
            return Identity("sub-agent", "sub-agent", session)
        agent = key.split(":")[1] if key.startswith("agent:") else "main"
        return Identity("main", "cron" if "cron" in key.split(":") else agent, session)

    def question(self, request: Request) -> str | None:
        text = next((text for text in reversed(user_texts(request)) if not self.is_own_text(text)), None)
        return text and re.sub(r"^\[\w{3} \d{4}-[^\]]*\] |\n\nRuntime: agent=.*", "", text)

    def is_own_text(self, text: str) -> bool:
        return text.startswith(_INTERNAL) or "A background task completed." in text[:100]

    def model_urls(self, workspace: Workspace) -> list[str]:
        return Config(workspace).urls()

    def side_reply(self, request: Request) -> Reply | None:
        return Reply("offline") if self.identify(request).agent in ("title", "slug") else None


RULES = OpenClaw
