"""`promptwire.toml`: found, read and checked. Paths in it are relative to its folder, and absolute from here on."""

import os
import re
from typing import Any, Literal, cast

from msgspec import Struct

from promptwire.model.errors import PromptwireError
from promptwire.model.files import File
from promptwire.model.workspace import Workspace
from promptwire.plan.prompt_tests import PromptTest, read_tests
from promptwire.plan.tables import Table
from promptwire.sources.data import read_data
from promptwire.text.display import short_path

CONFIG_NAME = "promptwire.toml"

Loads = Literal["always", "on-trigger", "data"]

_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}|\$(\w+)")
_SETTINGS = ("harness", "profile")


class Rule(Struct, frozen=True):
    """One `[[deploy]]` table."""

    sources: tuple[str, ...]
    target: str
    line: int
    source_lines: tuple[int, ...]
    target_line: int
    joins: bool = False  # `source` is a list
    into_folder: bool = False  # `target` ends with a slash
    loads: Loads | None = None
    template: bool = True
    exclude: tuple[str, ...] = ()
    separator: str | None = None  # between joined sources, in place of a blank line
    variables: dict[str, str] = {}  # those in `target`, with their values


class Budget(Struct, frozen=True):
    always_on_tokens: int | None = None
    line: int = 1


class Config(Struct, frozen=True):
    path: str
    top: Table  # `top.table("lint")` reads a table whose shape another package owns, with errors at their lines
    harness: str | None = None
    profile: str | None = None
    rules: tuple[Rule, ...] = ()
    budget: Budget = Budget()
    tests: tuple[PromptTest, ...] = ()
    lint: dict[str, Any] = {}
    prices: dict[str, Any] = {}
    placeholders: dict[str, str] = {}  # a profile's key, for each name that is spelt otherwise there
    pointer: str | None = None  # the file that names the profile

    @property
    def inputs(self) -> tuple[str, ...]:
        """The files that it was read from."""
        return (self.path, self.pointer) if self.pointer else (self.path,)

    @property
    def folder(self) -> str:
        return os.path.dirname(self.path)


def find_config(workspace: Workspace) -> File | None:
    """The nearest one in or above the working folder, no higher than the git root or the home folder."""
    setting = workspace.setting
    folder = setting.cwd
    while not (file := workspace.file(os.path.join(folder, CONFIG_NAME))):
        if folder in (setting.home, os.path.dirname(folder)) or (setting.git and folder == setting.root):
            return None
        folder = os.path.dirname(folder)
    return file


def load_config(workspace: Workspace) -> Config | None:
    """Raises PromptwireError for a config with any fault."""
    file = find_config(workspace)
    if file is None:
        return None
    shown = short_path(file.path, workspace.setting.cwd, workspace.setting.home)
    if file.problem:
        raise PromptwireError(f"{shown} cannot be read: {file.problem}", "check the file and its permissions")
    data = read_data(shown, file.text)
    top, folder = Table(shown, data, data.value), os.path.dirname(file.path)
    top.allow(*_SETTINGS, "deploy", "budget", "test", "lint", "prices", "placeholders")
    budget = top.table("budget")
    budget.allow("always_on_tokens", above=_SETTINGS)
    profile, pointer, names = top.get("profile", str), None, top.table("placeholders")
    if profile and (found := re.search(r"\$\(cat ([^)]+)\)", profile)):
        pointing = workspace.file(pointer := workspace.locate(found[1].strip(), folder))
        if pointing is None or not pointing.text.strip():
            raise top.error(f"{found[1]} is missing or empty", "write the name of a profile in it", "profile")
        profile = profile.replace(found[0], pointing.text.strip())
    return Config(
        path=file.path,
        top=top,
        harness=_harness(top, workspace, folder),
        profile=profile and _path(top, "profile", profile, workspace, folder),
        rules=tuple(_rule(table, workspace, folder) for table in top.tables("deploy")),
        budget=Budget(budget.count("always_on_tokens", least=0), budget.line("always_on_tokens")),
        tests=read_tests(top, workspace, folder, _SETTINGS),
        lint=top.table("lint").value,
        prices=top.table("prices").value,
        placeholders={name: names.require(name, str) for name in names.value},
        pointer=pointer,
    )


def _harness(top: Table, workspace: Workspace, folder: str) -> str | None:
    name = top.get("harness", str)
    if name is None:
        return None
    from promptwire.harnesses.registry import named

    try:
        return named(workspace.locate(name, folder) if name.endswith(".toml") else name.strip().lower()).name
    except PromptwireError as error:
        raise top.error(error.problem, error.fix, "harness") from None


def _path(table: Table, key: str, written: str, workspace: Workspace, folder: str) -> str:
    if not written.strip():
        raise table.error(f"`{key}` is empty", "give it a path", key)
    if re.search(r"[\x00-\x1f]", written):
        raise table.error(f"`{key}` holds a control character", "write the path with / and not with \\", key)
    # A config saved on Windows must mean the same here.
    path = re.sub(r"^(\$HOME|\$\{HOME\}|%USERPROFILE%)(?=/|$)", "~", written.replace("\\", "/"))
    # A variable that is not set stays as it is, and is refused below.
    path = _VARIABLE.sub(lambda found: workspace.variable(found[1] or found[3]) or found[2] or found[0], path)
    if found := re.search(r"\$\{?\w+\}?|%\w+%|\{\{.*?\}\}|^~[^/]+", path):
        fix = "set the variable, write it as ${NAME:-default}, or write the path out; `~/` is the home folder"
        raise table.error(f"`{key}` holds {found[0]}, which is not expanded in a path", fix, key)
    return workspace.locate(path, folder)


def _rule(table: Table, workspace: Workspace, folder: str) -> Rule:
    table.allow("source", "target", "loads", "template", "exclude", "separator", above=_SETTINGS)
    sources, target = table.texts("source"), table.require("target", str)
    if not sources:
        raise table.error("this rule has no `source`", "name a file, a folder, or a list of files to join", "source")
    return Rule(
        sources=tuple(_path(table, "source", source, workspace, folder) for source in sources),
        target=_path(table, "target", target, workspace, folder),
        line=table.line(),
        source_lines=tuple(table.line(*keys) for _, keys in table.items("source")),
        target_line=table.line("target"),
        joins=len(sources) > 1,
        into_folder=target.endswith(("/", "\\")),
        loads=cast(Loads | None, table.choice("loads", ("always", "on-trigger", "data"))),
        template=table.get("template", bool) is not False,
        exclude=tuple(table.texts("exclude")),
        separator="" if table.value.get("separator") == "" else table.get("separator", str),
        variables={name: workspace.variable(name) or "" for name in re.findall(r"\$\{?(?!HOME\b)(\w+)", target)},
    )
