"""Claude Code."""

import os
import re

from promptwire.harnesses.base import Identity
from promptwire.harnesses.claude_code.instructions import Instructions
from promptwire.harnesses.claude_code.skills import add_claude_skills
from promptwire.harnesses.interpreter import Described
from promptwire.harnesses.loading.agents import add_agents, read_agent
from promptwire.harnesses.loading.headers import NO_HEADER
from promptwire.harnesses.loading.lookalikes import add_lookalikes
from promptwire.harnesses.loading.requests import has_tools, labelled, user_texts
from promptwire.harnesses.loading.settings import Layers, strings
from promptwire.harnesses.loading.survey import Survey
from promptwire.model.request import Reply, Request
from promptwire.model.workspace import Workspace

_MANAGED = {"darwin": "/Library/Application Support/ClaudeCode", "win32": "C:\\Program Files\\ClaudeCode"}


def _billing(request: Request) -> str:
    first = request.blocks[0].text if request.blocks else ""
    return first[:300] if first.startswith("x-anthropic-billing-header") else ""


class ClaudeCode(Described):
    def resembles(self, request: Request) -> bool:
        if "cc_version=" in _billing(request):
            return True
        reminded = any(text.startswith("<system-reminder>") for text in user_texts(request)[:3])
        return has_tools(request, "Bash", "Read", "Edit") and (reminded or "Skill" in request.tool_names)

    def in_use(self, workspace: Workspace) -> bool:
        return super().in_use(workspace) or workspace.file(workspace.locate("CLAUDE.md")) is not None

    def standing_file(self, workspace: Workspace) -> str:
        root = workspace.setting.root
        names = ("CLAUDE.md", os.path.join(".claude", "CLAUDE.md"), "CLAUDE.local.md", "AGENTS.md")
        present = next((name for name in names if workspace.file(os.path.join(root, name))), "CLAUDE.md")
        return os.path.join(root, present.replace(".local", ""))

    def load(self, survey: Survey) -> None:
        workspace, home = survey.workspace, self.home(survey.workspace)
        settings = Layers(workspace, *self.settings_paths(survey))
        instructions = Instructions(survey, home, settings)
        instructions.add_standing(_MANAGED.get(workspace.setting.platform, "/etc/claude-code"))
        instructions.add_memory()
        instructions.leave_out()
        add_claude_skills(survey, home, settings)
        instructions.add_nested()
        folders = list(dict.fromkeys([*(os.path.join(folder, ".claude") for folder in survey.chain[::-1]), home]))
        agents = [file for folder in folders for file in survey.files_under(os.path.join(folder, "agents"), ".md")]
        agents += [
            file
            for plugin in survey.plugins
            if not plugin.off
            for file in survey.files_under(os.path.join(plugin.folder, "agents"), ".md")
        ]
        add_agents(survey, agents, (*NO_HEADER, "no-name", "no-description"), "the project's comes before the personal")
        self._add_output_styles(survey, folders, settings)
        settings.report(survey)
        where = f"in the working folder, the folders above and below it, and {survey.show(home)}"
        own = {"CLAUDE.md": where, "CLAUDE.local.md": "in the working folder and the folders above and below it"}
        add_lookalikes(survey, own | {"AGENTS.md": "in a project that has no CLAUDE.md"}, [home])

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
        return super().version(request) or (billed[1] if billed else None)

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
        # A compaction sends the whole prompt, with its own order behind the conversation.
        if any(text.startswith("CRITICAL: Respond with TEXT ONLY") for text in user_texts(request)[-1:]):
            return Identity("side", "compaction")
        return Identity(conversation=session)

    def question(self, request: Request) -> str | None:
        text = next((text for text in reversed(user_texts(request)) if not self.is_own_text(text)), None)
        command = re.search(r"<command-name>(.*?)</command-name>(?:\s*<command-args>(.*?)</command-args>)?", text or "")
        return " ".join(filter(None, command.groups())) if command else text

    def side_reply(self, request: Request) -> Reply | None:
        titles = self.identify(request).agent == "title" and request.reply_schema is None
        return Reply('{"title": "Offline session"}') if titles else None


RULES = ClaudeCode
