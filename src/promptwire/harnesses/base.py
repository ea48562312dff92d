"""What every harness describes."""

import os
from abc import ABC, abstractmethod
from typing import Literal

from msgspec import Struct

from promptwire.model.causes import Loss
from promptwire.model.files import Channel
from promptwire.model.history import AgentKind
from promptwire.model.request import Reply, Request, ToolCall
from promptwire.model.workspace import Workspace

FileKind = Literal["standing", "memory", "import", "rule", "skill", "skill-file", "agent", "setting", "supplier"]


class Claim(Struct, frozen=True, gc=False):
    """Text of a request that a hook, a server or a plugin gave, or may have given."""

    block: int
    start: int
    end: int
    channel: Channel
    name: str  # the server, the plugin, or the hook's event
    line: int = 1  # where the entry's file sets it up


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


class Identity(Struct, frozen=True):
    kind: AgentKind = "main"
    agent: str = "main"
    conversation: str = ""  # the harness's own id, if it sends one


class Harness(ABC):
    name: str
    title: str
    checked: str  # the version that this description was checked against
    commands: tuple[str, ...] = ()  # the names it is run by
    key_variables: tuple[str, ...] = ()  # where it looks for a key, besides the providers' usual variables
    takes_effect: str  # when an edit reaches the model, to follow "it takes effect"
    project_skills = os.path.join(".agents", "skills")
    freezes: bool = False  # whether a conversation keeps the standing files that it began with

    def signs(self, request: Request) -> bool:
        """Whether the request names this harness, as in a header."""
        return False

    @abstractmethod
    def resembles(self, request: Request) -> bool:
        """Whether the request's tools and structure are this harness's, for records that kept no headers."""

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
        """Where a new skill belongs."""
        return workspace.locate(self.project_skills, workspace.setting.root)

    def version(self, request: Request) -> str | None:
        return None

    def identify(self, request: Request) -> Identity:
        return Identity()

    def question(self, request: Request) -> str | None:
        """What the person last asked, without the harness's wrapping. None leaves it to the last user block."""
        return None

    def is_own_text(self, text: str) -> bool:
        """Whether a user block was written by the harness and not by a person."""
        return False

    def model_urls(self, workspace: Workspace) -> list[str]:
        """The base URLs in its settings."""
        return []

    def skill_call(self, name: str, request: Request, workspace: Workspace) -> ToolCall | None:
        """The tool call by which a model loads a skill."""
        return None

    def side_reply(self, request: Request) -> Reply | None:
        """What a side call needs to hear for the turn to go on."""
        return None
