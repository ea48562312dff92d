"""What the rest of promptwire may ask of a harness."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from promptwire.harnesses.description import Description, FileKind
from promptwire.harnesses.loading.requests import agent_version, has_tools, opening, user_texts
from promptwire.harnesses.loading.skill_calls import offered_skill_call
from promptwire.model.causes import Loss
from promptwire.model.files import Channel
from promptwire.model.history import AgentKind
from promptwire.model.passage import Place
from promptwire.model.request import Reply, Request, ToolCall
from promptwire.model.workspace import Workspace

_OPENING = 2_000  # characters at the start of a prompt, in which a harness introduces itself


class Claim(Struct, frozen=True, gc=False):
    """Text of a request that a hook, a server or a plugin gave, or may have given."""

    block: int
    start: int
    end: int
    channel: Channel
    name: str  # the server, the plugin, or the hook's event
    place: Place  # where a setting sets it up


class Entry(Struct, frozen=True, gc=False):
    """How a harness treats one file.

    A file that it would be expected to read and does not (wrong name, wrong folder, a rival in its slot) has an
    entry too, with a loss that covers it whole.
    """

    path: str
    kind: FileKind
    loads: Literal["always", "on-trigger"]  # the body's layer, losses aside
    losses: tuple[Loss, ...] = ()
    name: str = ""  # of a skill or an agent
    trigger: str = ""  # what makes an on-trigger body load, to follow "it loads when"
    description: tuple[int, int] | None = None  # the part of an on-trigger file that is always on
    body: int = 0  # where the text after the front matter starts
    foreign: bool = False  # unread because it is meant for another harness or profile, which is rarely a mistake
    channel: Channel = "file"  # a `supplier` is a hook's script or a server's source: only its literals are prompt text
    claims: tuple[Claim, ...] = ()
    text: str | None = None  # set for a source that is no file, such as an argument; `path` is then only its name

    @property
    def takes_more(self) -> bool:
        """Whether a line that is added at the end of the file would be sent on every turn."""
        is_lost = any(loss.end is None and loss.cause != "other-agent" for loss in self.losses)
        return self.loads == "always" and self.channel == "file" and not is_lost


class Identity(Struct, frozen=True):
    kind: AgentKind = "main"
    agent: str = "main"
    conversation: str = ""  # the harness's own id, if it sends one


def sure_home(usual: str, entries: Mapping[str, Entry], root: str) -> str:
    """Where to add what must always arrive: the harness's usual file, unless text at the end of that one is lost."""
    if usual not in entries or entries[usual].takes_more:
        return usual
    sure = [entry.path for entry in entries.values() if entry.kind == "standing" and entry.takes_more]
    return max(reversed(sure), key=lambda path: path.startswith(root + os.sep), default=usual)


class Harness(ABC):
    def __init__(self, name: str, description: Description) -> None:
        self.name, self.description = name, description
        self.title, self.checked, self.commands = description.title, description.checked, description.commands
        self.key_variables = description.key_variables
        self.takes_effect, self.freezes = description.takes_effect, description.freezes

    def home(self, workspace: Workspace) -> str:
        variable = self.description.home_variable
        return workspace.locate((variable and workspace.variable(variable)) or self.description.home)

    def locate(self, path: str, workspace: Workspace, root: str = "", cwd: str = "") -> str:
        """A path as a description writes it."""
        path = path.replace("{home}", self.home(workspace)) if "{home}" in path else path
        return workspace.locate(path.replace("{root}", root or workspace.setting.root), cwd or workspace.setting.cwd)

    def signs(self, request: Request) -> bool:
        """Whether a header names this harness."""
        signs, agent = self.description.signs, request.headers.get("user-agent", "").lower()
        is_named = bool(signs.user_agent) and (
            agent.startswith(signs.user_agent.lower()) or bool(self.version(request))
        )
        return is_named or any(header in request.headers for header in signs.headers)

    def resembles(self, request: Request) -> bool:
        """Whether the request's tools or words are this harness's, for records that kept no headers."""
        signs = self.description.signs
        if signs.tools and has_tools(request, *signs.tools, at_least=signs.least_tools):
            return True
        start = request.instructions[:_OPENING] if signs.phrases else ""
        return any(phrase in start for phrase in signs.phrases)

    @abstractmethod
    def in_use(self, workspace: Workspace) -> bool:
        """Whether the files alone show that this harness is used here."""

    @abstractmethod
    def survey(self, workspace: Workspace, request: Request | None = None) -> list[Entry]:
        """Every file of this harness, in load order.

        Given a request, losses are those for the agent that made it, and markers in it make them observed.
        """

    @abstractmethod
    def standing_file(self, workspace: Workspace) -> str:
        """Where a rule that must hold on every turn belongs."""

    def skills_folder(self, workspace: Workspace) -> str:
        """Where a new skill belongs: in the project, if the harness looks there."""
        folders = self.description.skills.folders or ("{root}/.agents/skills",)
        return self.locate(min(folders, key=lambda folder: folder.startswith(("~", "{home}"))), workspace)

    def version(self, request: Request) -> str | None:
        product = self.description.signs.user_agent
        return agent_version(request, product) if product else None

    def identify(self, request: Request) -> Identity:
        return self.side_call(request) or Identity()

    def side_call(self, request: Request) -> Identity | None:
        if request.tool_names and not self.description.side_calls_have_tools:
            return None
        starts = [opening(request), *(text[:400] for text in user_texts(request)[:1])]
        calls = self.description.side_calls.items()
        return next((Identity("side", purpose) for words, purpose in calls if any(words in s for s in starts)), None)

    def question(self, request: Request) -> str | None:
        """What the person last asked, without the harness's wrapping. None leaves it to the last user block."""
        return None

    def is_own_text(self, text: str) -> bool:
        """Whether a user block was written by the harness and not by a person."""
        return text.lstrip().startswith(self.description.own_openings)

    def model_urls(self, workspace: Workspace) -> list[str]:
        """The base URLs in its settings."""
        return []

    def skill_call(self, name: str, request: Request, workspace: Workspace) -> ToolCall | None:
        """The tool call by which a model loads a skill."""
        skills = self.description.skills
        if not skills.tool:
            return offered_skill_call(name, request)
        return ToolCall(skills.tool, {skills.argument: name}) if skills.tool in request.tool_names else None

    def side_reply(self, request: Request) -> Reply | None:
        """What a side call needs to hear for the turn to go on."""
        return Reply("Offline session") if self.identify(request).agent == "title" else None
