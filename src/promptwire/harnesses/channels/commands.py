"""The files behind a command that a setting gives for a hook or a server."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from promptwire.harnesses.loading.settings import Settings, mapping, strings
from promptwire.harnesses.loading.survey import Survey
from promptwire.model.files import File
from promptwire.sources.literals import is_code
from promptwire.sources.project import DATA, PROSE
from promptwire.text.secrets import is_key_file

_PROJECT = r"\$\{?(?:\w+_PROJECT_DIR|workspacePath|PWD)\}?|\$\(git rev-parse --show-toplevel\)"
_PLUGIN = r"\$\{?(?:\w*PLUGIN_ROOT|extensionPath)\}?"


def holders(
    survey: Survey, settings: list[Settings], paths: list[str], in_plugins: list[str]
) -> Iterator[tuple[Settings, str]]:
    """The files that may set a supplier up, each with the folder of its plugin, if it has one."""
    own = [*settings, *(Settings(survey.workspace, path) for path in paths)]
    yield from ((each, "") for each in {each.path: each for each in own}.values() if each.file)
    for plugin in (plugin for plugin in survey.plugins if plugin.off is None):
        for file in survey.find_all([plugin.folder], in_plugins):
            yield Settings(survey.workspace, file.path), plugin.folder


def command_of(setup: Any) -> str:
    table = mapping(setup)
    program = table.get("command") or table.get("bash")
    words = [*(strings(program) if isinstance(program, list) else ()), *strings(table.get("args"))]
    return " ".join([*(strings(program) if isinstance(program, str) else ()), *map(shlex.quote, words)])


def files_of(survey: Survey, command: str, plugin: str) -> list[File]:
    """The scripts and texts that it names. A program that is found on PATH has no source here."""
    for pattern, folder in ((_PROJECT, "{root}"), (_PLUGIN, "{plugin}"), (r"\$\{?HOME\}?", "~"), (r"\$\{/\}", "/")):
        command = re.sub(pattern, folder, command)
    words = command.split()
    with suppress(ValueError):
        words = shlex.split(command)
    paths = (survey.locate(word.rstrip(";").replace("{plugin}", plugin)) for word in words if re.search("[./]", word))
    files = (survey.workspace.file(path) for path in dict.fromkeys(paths) if not is_key_file(path) and "\n" not in path)
    return [file for file in files if file and (is_code(file) or file.path.lower().endswith(PROSE + DATA))]
