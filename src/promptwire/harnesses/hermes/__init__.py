"""Hermes Agent."""

import os
import re

from promptwire.harnesses.base import Identity
from promptwire.harnesses.hermes.context import PROJECT_HEADING, Context
from promptwire.harnesses.hermes.memory import add_memory
from promptwire.harnesses.hermes.skills import add_hermes_skills
from promptwire.harnesses.interpreter import Described
from promptwire.harnesses.loading.imports import ignore_imports
from promptwire.harnesses.loading.lookalikes import add_lookalikes
from promptwire.harnesses.loading.requests import has_tools, labelled, user_texts
from promptwire.harnesses.loading.settings import Settings, mapping, strings
from promptwire.harnesses.loading.survey import Survey
from promptwire.model.causes import Loss
from promptwire.model.request import Request
from promptwire.model.workspace import Workspace

_STOCK_IDENTITY = "You are Hermes Agent"
_CRON = "[IMPORTANT: You are running as a scheduled cr"
_REVIEW = "Review the conversation above"
_TOOLS = ("skill_view", "skills_list", "skill_manage", "delegate_task", "session_search", "search_files", "cronjob")


def _home(workspace: Workspace, request: Request | None = None) -> str:
    windows = workspace.variable("LOCALAPPDATA") if workspace.setting.platform == "win32" else None
    home = workspace.locate(
        workspace.variable("HERMES_HOME") or (os.path.join(windows, "hermes") if windows else "~/.hermes")
    )
    if os.path.basename(os.path.dirname(home)) == "profiles":
        return home
    sticky = workspace.file(os.path.join(home, "active_profile"))
    profile = labelled(request, r"\nActive Hermes profile: ([\w-]+)") or (sticky.text.strip() if sticky else "")
    named = re.fullmatch(r"[\w-]+", profile) and profile not in ("default", "custom")
    return os.path.join(home, "profiles", profile) if named else home


class Hermes(Described):
    def resembles(self, request: Request) -> bool:
        if has_tools(request, *_TOOLS, at_least=3) or self.identify(request).kind == "side":
            return True
        text = request.instructions
        return (
            sum(sign in text for sign in ("Hermes Agent", "\nActive Hermes profile: ", "\nConversation started: ")) >= 2
        )

    def in_use(self, workspace: Workspace) -> bool:
        cwd = workspace.setting.cwd
        paths = [os.path.join(cwd, name) for name in (".hermes.md", "HERMES.md")]
        paths += [os.path.join(_home(workspace), name) for name in ("config.yaml", "SOUL.md")]
        return any(workspace.file(path) for path in paths)

    def standing_file(self, workspace: Workspace) -> str:
        return os.path.join(_home(workspace), "SOUL.md")

    def home(self, workspace: Workspace) -> str:
        return _home(workspace)

    def load(self, survey: Survey) -> None:
        workspace, home = survey.workspace, _home(survey.workspace, survey.asked)
        config = Settings(workspace, os.path.join(home, "config.yaml"))
        context = Context(survey, config)
        context.add_soul(home)
        add_hermes_skills(survey, home, config)
        context.add_project()
        add_memory(survey, home, config)
        self._leave_out(survey)
        context.add_subfolders()
        ignore_imports(survey, survey.paths("standing", "rule"))
        self._add_settings(survey, config)

        for file in survey.find_all([_home(workspace).partition(f"{os.sep}profiles{os.sep}")[0]], ["SOUL.md"]):
            reason = f"it belongs to the default profile, and this one lives in {survey.show(home)}"
            fix = f"move the text into {survey.show(os.path.join(home, 'SOUL.md'))}"
            survey.refuse(file, "standing", Loss("not-discovered", reason, fix), foreign=True)
        here, memories = "in the folder that it is started in", os.path.join(home, "memories")
        own = dict.fromkeys(("AGENTS.md", "agents.md", "CLAUDE.md", "claude.md", ".cursorrules"), here)
        own |= dict.fromkeys((".hermes.md", "HERMES.md"), "between the working folder and the git root")
        own |= dict.fromkeys(("MEMORY.md", "USER.md"), f"in {survey.show(memories)}")
        add_lookalikes(survey, {"SOUL.md": f"in {survey.show(home)}", **own}, [home, memories])

    def _add_settings(self, survey: Survey, config: Settings) -> None:
        personalities = mapping(config.get("agent", "personalities"))
        config.report(survey, bool(personalities or strings(config.get("agent", "system_prompt"))))
        for name in personalities if survey.request else ():
            reason = f"a personality is sent only after `/personality {name}` has copied it into agent.system_prompt"
            fix = f"run `/personality {name}`, or set agent.system_prompt in {survey.show(config.path)}"
            survey.lose(config.path, Loss("not-triggered", reason, fix, *config.span("agent", "personalities", name)))

    def _leave_out(self, survey: Survey) -> None:
        """The standing files that this kind of run does without."""
        files, text = survey.paths("standing", "rule", "memory"), survey.instructions
        if survey.identity.agent == "delegate":
            reason = "a delegate_task child gets the stock identity and the skills, and none of the standing files"
            survey.withhold(files, reason, "have the parent pass the text in the task's context, or put it in a skill")
        elif survey.identity.agent == "cron":
            fix = f"move the text into {survey.show(self.standing_file(survey.workspace))}, or into the job's prompt"
            survey.withhold(survey.paths("memory"), "a cron job gets no memory", fix)
            if PROJECT_HEADING not in text:
                project = [path for path in survey.paths("standing", "rule") if not path.endswith("SOUL.md")]
                survey.withhold(project, "a cron job without a workdir gets no project files", fix)
        else:
            bare = text.startswith(_STOCK_IDENTITY) and PROJECT_HEADING not in text and "═══" not in text
            # In a later turn the same bare prompt may only be older than the files.
            if bare and survey.first_turn if survey.request else survey.flag("HERMES_IGNORE_RULES"):
                reason = "Hermes loads no SOUL.md, project file or memory here, as under `--ignore-rules`"
                variable = " and HERMES_IGNORE_RULES" if survey.flag("HERMES_IGNORE_RULES") else ""
                for path in files:
                    file = survey.workspace.file(path)
                    if file and not survey.loaded[path].losses and not file.text.startswith(_STOCK_IDENTITY):
                        survey.lose(path, Loss("disabled", reason, f"run without `--ignore-rules`{variable}"))

    def identify(self, request: Request) -> Identity:
        if side_call := self.side_call(request):
            return side_call
        text, users = request.instructions, user_texts(request)
        if "You are a focused subagent" in text or (
            "\nYOUR TASK:\n" in text and "delegate_task" not in request.tool_names
        ):
            return Identity("sub-agent", "delegate")
        if users and users[-1].startswith(_REVIEW):
            return Identity("side", "review")
        session = re.search(r"\nConversation started: .*\nSession ID: (\S+)", text)
        return Identity("main", "cron" if users and _CRON in users[0][:200] else "main", session[1] if session else "")


RULES = Hermes
