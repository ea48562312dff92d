"""What the flags of the recorded command add to a prompt, and switch off."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct

from promptwire.harnesses.base import Entry
from promptwire.harnesses.description import Flag
from promptwire.harnesses.loading.settings import Settings, strings
from promptwire.harnesses.loading.survey import Plugin, Survey, inside
from promptwire.model.causes import Loss

_SAMPLE = 200  # characters of a file's longest line, by which a request shows that it came all the same


class Used(Struct, frozen=True):
    flag: Flag
    name: str
    typed: str  # its value as it was given
    value: str  # the part of that which counts


class Given(Struct):
    used: list[Used] = []
    plugins: list[Plugin] = []
    servers: list[str] = []  # paths
    settings: list[str] = []


def _words(survey: Survey) -> list[str]:
    """For `sh -c "claude --bare …"`, those of the script."""
    command = list(survey.workspace.command)
    if len(command) > 2 and command[0].endswith("sh") and re.fullmatch(r"-\w*c", command[1]):
        with suppress(ValueError):
            return shlex.split(command[2])
    return command


def _used(survey: Survey) -> Iterator[Used]:
    words = _words(survey)
    for word, following in zip(words, [*words[1:], ""], strict=False):
        name, joined, value = word.partition("=")
        for flag in (flag for flag in survey.harness.description.flags if name in flag.names):
            typed = "" if flag.value is None else value if joined else following
            if found := re.fullmatch(flag.value or ".*", typed, re.DOTALL):
                yield Used(flag, name, typed, found[found.lastindex or 0])


def _located(survey: Survey, used: Used) -> str:
    return survey.workspace.locate(used.value, survey.workspace.started_in or survey.cwd)


def read(survey: Survey) -> Given:
    given = Given(list(_used(survey)))
    for used in given.used:
        if used.flag.gives == "plugin":
            folder = _located(survey, used)
            named = strings(
                Settings(survey.workspace, os.path.join(folder, ".claude-plugin", "plugin.json")).get("name")
            )
            given.plugins.append(Plugin(named[0] if named else os.path.basename(folder), folder))
        elif used.flag.gives in ("servers", "settings") and not used.value.startswith("{"):
            getattr(given, used.flag.gives).append(_located(survey, used))
    return given


def apply(survey: Survey, given: Given) -> None:
    kept = {_located(survey, used) for used in given.used if used.flag.gives == "file"}
    for used in given.used:
        for entry in list(survey.loaded.values()):
            if entry.kind in used.flag.off and entry.path not in kept and entry.text is None:
                _switch_off(survey, used, entry)
    for used in given.used:
        path = _located(survey, used) if used.flag.gives in ("file", "text") and "\n" not in used.value else ""
        if file := survey.workspace.file(path) if path else None:
            survey.add(file, "standing")
        elif used.flag.gives == "text":
            name = used.name if used.name not in survey.loaded else f"{used.name} ({len(survey.loaded)})"
            survey.loaded[name] = Entry(name, "standing", "always", name=name, channel="argument", text=used.value)


def _switch_off(survey: Survey, used: Used, entry: Entry) -> None:
    in_project = inside(entry.path, survey.root) and not inside(entry.path, survey.harness.home(survey.workspace))
    named = "." + entry.path[len(survey.root) :].replace(os.sep, "/") if in_project else entry.path
    file = survey.workspace.file(entry.path)
    is_plugins = any(inside(entry.path, plugin.folder) for plugin in survey.plugins)
    if file is None or is_plugins or not re.search(used.flag.only, named):
        return
    # The request outranks the description.
    if not survey.texts(max(map(str.strip, file.text.split("\n")), key=len)[:_SAMPLE]):
        typed = f"{used.name} {used.typed[:60]}".strip()
        reason = f"the command has `{typed}`, with which {survey.title} does not load it"
        fix = f"run without `{typed}`"
        fix = next((loss.fix for loss in entry.losses if loss.fix.startswith(fix)), fix)  # a variable may do the same
        survey.lose(entry.path, Loss("disabled", reason, fix, observed=True), first=True)
