"""Codex CLI."""

import json
import os
import shlex

from promptwire.harnesses.base import Identity
from promptwire.harnesses.codex.config import Config
from promptwire.harnesses.codex.instructions import HEADING, add_instructions
from promptwire.harnesses.codex.skills import add_codex_skills, read_listing
from promptwire.harnesses.interpreter import Described
from promptwire.harnesses.loading.imports import ignore_imports
from promptwire.harnesses.loading.lookalikes import add_lookalikes
from promptwire.harnesses.loading.requests import has_tools, user_texts
from promptwire.harnesses.loading.settings import mapping, strings
from promptwire.harnesses.loading.survey import Survey
from promptwire.model.request import Reply, Request, ToolCall
from promptwire.model.workspace import Workspace


def _turn(request: Request) -> dict[str, str]:
    key = "x-codex-turn-metadata"
    try:
        fields = mapping(json.loads(request.metadata.get(key) or request.headers.get(key) or "{}"))
    except (ValueError, RecursionError):
        return {}
    return {name: value for name, value in fields.items() if isinstance(value, str)}


class Codex(Described):
    def signs(self, request: Request) -> bool:
        return bool(_turn(request)) or super().signs(request)

    def resembles(self, request: Request) -> bool:
        texts = user_texts(request)[:4]
        tagged = any(text.startswith((HEADING, "<environment_context>\n  <cwd>")) for text in texts)
        return tagged or ("<permissions instructions>" in request.instructions and has_tools(request, "exec_command"))

    def in_use(self, workspace: Workspace) -> bool:
        root = workspace.setting.root
        marks = [os.path.join(root, name) for name in ("AGENTS.override.md", os.path.join(".codex", "config.toml"))]
        configured = workspace.file(os.path.join(self.home(workspace), "config.toml"))
        return any(map(workspace.file, marks)) or bool(configured and workspace.file(os.path.join(root, "AGENTS.md")))

    def standing_file(self, workspace: Workspace) -> str:
        override = os.path.join(workspace.setting.root, "AGENTS.override.md")
        return override if workspace.file(override) else os.path.join(workspace.setting.root, "AGENTS.md")

    def load(self, survey: Survey) -> None:
        config = Config(survey)
        config.add_entries()
        add_codex_skills(survey, config)
        add_instructions(survey, config)
        ignore_imports(survey, survey.paths("standing"))
        where = "between the git root and" if survey.git else "in a git repository, or else in"
        where = f"in {survey.show(config.home)} and {where} the folder that it is started in"
        add_lookalikes(survey, dict.fromkeys(("AGENTS.md", "AGENTS.override.md"), where), [config.home])

    def identify(self, request: Request) -> Identity:
        turn, headers = _turn(request), request.headers
        thread = turn.get("thread_id") or headers.get("thread-id") or headers.get("session-id", "")
        if (purpose := turn.get("request_kind", "turn")) != "turn":
            return Identity("side", purpose)
        # The interactive program names a conversation in a thread of its own, which no person started.
        if "title" in mapping(mapping(request.reply_schema).get("properties")) and turn.get("thread_source") != "user":
            return Identity("side", "title")
        if turn.get("thread_source") == "subagent" or "x-openai-subagent" in headers:
            return Identity("sub-agent", turn.get("agent_name", "").rpartition("/")[2] or "sub-agent", thread)
        return Identity(conversation=thread)

    def side_reply(self, request: Request) -> Reply | None:
        return None  # its title call gives a schema, which the stand-in follows

    def skill_call(self, name: str, request: Request, workspace: Workspace) -> ToolCall | None:
        """Codex has no skill tool: the model prints the file."""
        items = (read_listing(request.instructions) or {}).get(name, [])
        for path in strings([item.location for item in items]):
            command, tools = f"cat {shlex.quote(path)}", request.tool_names
            if "exec_command" in tools:
                return ToolCall("exec_command", {"cmd": command})
            if "exec" in tools:
                return ToolCall(
                    "exec", f"text(await tools.exec_command({json.dumps({'cmd': command})}))", namespace="functions"
                )
            if "shell_command" in tools:
                return ToolCall("shell_command", {"command": command})
            if "shell" in tools:
                return ToolCall("shell", {"command": ["cat", path]})
        return None


RULES = Codex
