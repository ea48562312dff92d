"""OpenClaw's settings, and the workspace of the agent that made a request."""

import os
from typing import Any

from promptwire.harnesses.loading.requests import labelled
from promptwire.harnesses.loading.settings import Layers, Settings, mapping, mappings, strings
from promptwire.model.passage import Place
from promptwire.model.request import Request
from promptwire.model.workspace import Workspace


def session_key(request: Request | None) -> tuple[str, str]:
    """The session's key, such as `agent:main:main`, and its id."""
    key = labelled(request, r"Runtime: agent=[^\n]*?\bsession=(\S+)") or ""
    return key, labelled(request, r"Runtime: agent=[^\n]*?\bsessionId=(\S+)") or key


class Config(Layers):
    def __init__(self, workspace: Workspace, request: Request | None = None) -> None:
        variable = workspace.variable
        profile = variable("OPENCLAW_PROFILE") or "default"
        default = ".openclaw" if profile == "default" else f".openclaw-{profile}"
        home = workspace.locate(variable("OPENCLAW_HOME") or "~")
        self.state = workspace.locate(variable("OPENCLAW_STATE_DIR") or os.path.join(home, default))
        self.path = workspace.locate(variable("OPENCLAW_CONFIG_PATH") or os.path.join(self.state, "openclaw.json"))
        included = strings(Settings(workspace, self.path).get("$include"))
        super().__init__(
            workspace, *(workspace.locate(path, os.path.dirname(self.path)) for path in included), self.path
        )

        self.agent = labelled(request, r"Runtime: agent=(\S+)") or "main"
        agents = {name: entry for entry in mappings(self.get("agents", "list")) for name in strings(entry.get("id"))}
        agents |= mapping(self.get("agents", "entries"))
        self._own = mapping(agents.get(self.agent))
        self.workspaces = {
            name: workspace.locate(folder)
            for name, entry in agents.items()
            for folder in strings(mapping(entry).get("workspace"))
        }
        self.folder = self._find_workspace(workspace, request)

    def of_agent(self, key: str) -> Any:
        return self._own.get(key, self.get("agents", "defaults", key))

    def place_of(self, key: str) -> Place:
        return (
            self.place("agents", "entries", self.agent, key)
            if key in self._own
            else self.place("agents", "defaults", key)
        )

    def _find_workspace(self, workspace: Workspace, request: Request | None) -> str:
        shown = labelled(request, r"\n## (.+)[/\\]AGENTS\.md\n") or labelled(request, r"\nWorking directory: (.+)")
        if shown and os.path.isabs(shown) and workspace.under(shown, 3):
            return os.path.normpath(shown)
        if chosen := [*strings(self.of_agent("workspace")), *strings(workspace.variable("OPENCLAW_WORKSPACE_DIR"))]:
            return workspace.locate(chosen[0])
        default, cwd = os.path.join(self.state, "workspace"), workspace.setting.cwd
        # With no workspace at the default place, a folder that looks like one is taken for it.
        if not workspace.file(os.path.join(default, "AGENTS.md")) and not workspace.under(default, 1):
            return cwd if workspace.file(os.path.join(cwd, "AGENTS.md")) else default
        return default
