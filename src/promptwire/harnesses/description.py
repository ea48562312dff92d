"""What is known of a harness, as data. docs/harnesses.md gives the format.

In a path, `~` is the user's home, `{home}` the harness's folder, and `{root}` the project's. Any other relative path
starts at the working folder.
"""

from typing import Literal

import msgspec
from msgspec import Struct, field

from promptwire.model.errors import PromptwireError

FileKind = Literal["standing", "memory", "import", "rule", "skill", "skill-file", "agent", "setting", "supplier"]


class _Table(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Signs(_Table, frozen=True, kw_only=True):
    """How its requests are known. A header outranks another harness's tools and phrases."""

    headers: tuple[str, ...] = ()  # their names
    user_agent: str = ""  # the product's name there, before its version
    tools: tuple[str, ...] = ()
    least_tools: int = 0  # how many of them a request must offer; by default all
    phrases: tuple[str, ...] = ()  # any one, near the start of its system prompt


class Files(_Table, frozen=True, kw_only=True):
    """Instruction files that are looked for together."""

    names: tuple[str, ...]  # may be patterns
    # Paths, or: `chain` (git root to working folder), `upward` (every folder above too), `below` (subfolders).
    folders: tuple[str, ...] = (".",)
    take: Literal["all", "first-in-folder", "first-name", "first"] = "all"
    cap: int = 0  # characters of one file
    sends_header: bool = True
    scope_keys: tuple[str, ...] = ()  # front matter keys that hold the patterns of files that trigger it
    always_key: str = ""  # a front matter key that must be true for it to be always on
    imports: int = 0  # how deep `@path` is followed


class Skills(_Table, frozen=True, kw_only=True):
    folders: tuple[str, ...] = ()  # strongest first
    depth: int = 1
    needs: tuple[Literal["header", "name", "description"], ...] = ("header", "description")
    tool: str = ""  # by which the model loads one, if the tools that it is offered do not show that
    argument: str = "name"


class Flag(_Table, frozen=True, kw_only=True):
    names: tuple[str, ...]
    value: str | None = None  # a pattern for its value, if it takes one; a group is the part that counts
    gives: Literal["", "text", "file", "plugin", "servers", "settings"] = ""
    off: tuple[FileKind, ...] = ()
    only: str = ""  # a pattern for the paths that it switches off, in which the project's folder is `.`


class Hooks(_Table, frozen=True, kw_only=True):
    files: tuple[str, ...] = ()  # besides the settings
    key: str = "hooks"
    scripts: tuple[str, ...] = ()  # patterns for hooks that are found by their place, each in a folder of its own
    at_start: tuple[str, ...] = ()  # events that fire in every conversation
    # The events on which each kind of output reaches the model.
    stdout: tuple[str, ...] = ()
    stderr: tuple[str, ...] = ()  # with exit status 2
    fields: dict[str, tuple[str, ...]] = {}  # of the JSON that is printed; the first is the one to recommend
    silent: tuple[str, ...] = ()  # other events that are known; of an unknown one nothing is concluded
    marker: str = ""  # a pattern that opens a hook's output in a request
    cap: int = 0  # characters


class Servers(_Table, frozen=True, kw_only=True):
    files: tuple[str, ...] = ()  # besides the settings
    key: str = "mcpServers"
    tool: str = "mcp__{}__"  # how the names of a server's tools begin
    heading: str = ""  # opens a server's instructions


class Description(_Table, frozen=True, kw_only=True):
    title: str
    checked: str = ""  # the version that it was checked against; empty if it never was
    commands: tuple[str, ...] = ()  # the names that it is run by
    one_turn: tuple[str, ...] = ()  # the words between the program and a question, for a run with no terminal
    key_variables: tuple[str, ...] = ()  # where it looks for a key, besides the providers' usual variables
    takes_effect: str = "when it next starts"
    freezes: bool = False  # whether a conversation keeps the standing files that it began with
    own_source: bool = False  # whether its own prompts are in an installed package, and are traced there
    home: str = "~"
    home_variable: str = ""
    marks: tuple[str, ...] = ()  # files or folders that show it to be used in a project
    signs: Signs = field(default_factory=Signs)
    working_folder: str = ""  # a pattern whose group is the folder that it tells the model it is in
    own_openings: tuple[str, ...] = ()  # of user messages that it writes itself
    side_calls: dict[str, str] = {}  # a purpose, by words near the start of such a request
    side_calls_have_tools: bool = False
    settings: tuple[str, ...] = ()  # weakest first
    host_lists: tuple[str, ...] = ()  # files in which it caches the URLs of the providers that it knows
    pointers: tuple[str, ...] = ()  # dotted keys of the settings that name further instruction files
    caps: tuple[str, ...] = ()  # dotted keys of the first settings file that limit the size of instruction files
    files: tuple[Files, ...] = ()
    skills: Skills = field(default_factory=Skills)
    flags: tuple[Flag, ...] = ()
    plugins: tuple[str, ...] = ()  # patterns for the code of plugins, whose literals may go into a prompt
    hooks: Hooks | None = None
    servers: Servers | None = None


def read_description(path: str, text: str) -> Description:
    import tomllib

    try:
        return msgspec.convert(tomllib.loads(text), Description)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise PromptwireError(f"{path} does not describe a harness: {error}", "see docs/harnesses.md") from None
