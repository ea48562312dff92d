"""Turns a project's own way of deploying into rules that render the very same files."""

import json
import os
from contextlib import suppress

from msgspec import Struct

from promptwire.deploy.source_text import secret_in
from promptwire.model.errors import PromptwireError
from promptwire.model.files import File
from promptwire.model.workspace import Workspace
from promptwire.plan.profile import Profile
from promptwire.plan.recognising import Pair
from promptwire.plan.rendering import render
from promptwire.sources.data import syntax_of
from promptwire.text.secrets import is_key_file

_LONGEST_POINTER = 200


class Adopted(Struct, frozen=True):
    sources: tuple[str, ...]
    target: str
    separator: str | None = None


class Adoption(Struct):
    rules: list[Adopted] = []
    profile: str | None = None  # as the config spells it
    placeholders: dict[str, str] = {}  # the profile's key for each name that is spelt otherwise there
    new_files: dict[str, bytes] = {}


def _keys(profile: Profile, values: dict[str, str]) -> dict[str, str] | None:
    """None unless the profile has every value."""
    keys = {}
    for name, text in values.items():
        if (own := profile.get(name)) is None or own.text != text:
            if (other := next((each for each in profile.values if each.text == text), None)) is None:
                return None
            keys[name] = other.name
    return keys


def _as_chosen(workspace: Workspace, path: str) -> str:
    """Its path from the working folder, through the file that points to it, if there is one."""
    cwd = workspace.setting.cwd
    relative = os.path.relpath(path, cwd).replace(os.sep, "/")
    name = os.path.basename(path)
    for near in dict.fromkeys([*workspace.under(os.path.dirname(path), 1), *workspace.under(cwd, 1)]):
        said = file.text.strip() if (file := workspace.file(near)) and len(file.data) < _LONGEST_POINTER else ""
        if said in (relative, name, os.path.splitext(name)[0]):
            before, _, after = relative.rpartition(said)
            return f"{before}$(cat {os.path.relpath(near, cwd).replace(os.sep, '/')}){after}"
    return relative


def _find_profile(workspace: Workspace, data: list[File], values: dict[str, str], adoption: Adoption) -> Profile:
    for file in data:
        with suppress(PromptwireError):
            if (keys := _keys(Profile(file.path, file.text), values)) is not None:
                adoption.profile, adoption.placeholders = _as_chosen(workspace, file.path), keys
                return Profile(file.path, file.text, placeholders=keys)
    free = (f"profiles/recovered{number or ''}.json" for number in range(100))
    adoption.profile = next(path for path in free if not os.path.lexists(workspace.locate(path)))
    text = json.dumps(values, indent=2, ensure_ascii=False) + "\n"
    if secret_in(text):
        raise PromptwireError(
            "a value in a deployed file seems to be a credential", "take it out, or write the config by hand"
        )
    adoption.new_files[workspace.locate(adoption.profile)] = text.encode()
    return Profile(workspace.locate(adoption.profile), text)


def _rule(pair: Pair, data: list[File], profile: Profile | None, adoption: Adoption) -> Adopted:
    if not pair.header:
        return Adopted((pair.source.path,), pair.target.path)
    wanted = (pair.header + pair.body).encode()
    for header in (file for file in data if syntax_of(file.path) == "yaml" and b"description" in file.data):
        for separator in (None, ""):
            if render([header, pair.source], pair.target.path, profile, separator=separator).data == wanted:
                return Adopted((header.path, pair.source.path), pair.target.path, separator)
    path = os.path.splitext(pair.source.path)[0] + ".header.md"
    if os.path.lexists(path):
        raise PromptwireError(f"{path} is in the way of a skill's header", "move it, and run `promptwire init` again")
    adoption.new_files[path] = pair.header.encode()
    return Adopted((path, pair.source.path), pair.target.path, "")


def adopt(workspace: Workspace, pairs: list[Pair], project_paths: list[str]) -> Adoption:
    adoption, values = Adoption(), {name: text for pair in pairs for name, text in pair.values.items()}
    paths = (path for path in project_paths if pairs and syntax_of(path) and not is_key_file(path))
    data = [file for file in map(workspace.file, paths) if file]
    profile = _find_profile(workspace, data, values, adoption) if values else None
    adoption.rules = [_rule(pair, data, profile, adoption) for pair in pairs]
    return adoption
